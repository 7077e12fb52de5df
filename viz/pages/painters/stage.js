// The debugger's two views of a pass: the picture of the graph, and the matrices.
// Python refers to their boxes and numbers by handles, which are classes such as n3 and v4.

import { add, addButton, clamp, onResize, set } from "./dom.js";

const LEAST_SCALE = 12 / 14; // the picture's text is 14 px
const MOST_SCALE = 1.8;
const PADDING = 4;

const handleOf = (element) => [...element.classList].map((name) => /^(c?[nevg]\d+)(-copy|-flag)?$/.exec(name)?.[1]).find(Boolean);

/** `onAsk(handle, element)` is called for a click, a tap or Enter on a box, an edge or a cell. */
export function stagePainter(root, data, onAsk) {
  const graph = add(root, "div", { class: "graph", role: "group", "aria-label": "The graph" });
  graph.innerHTML = data.svg; // drawn by Python, which has escaped all its text
  const svg = set(graph.querySelector("svg"), { role: "group", style: "" });
  const matrices = add(root, "div", { class: "matrices", role: "group", "aria-label": "The matrices", hidden: "" });
  for (const section of data.matrices) addSection(matrices, section);
  const all = (selector) => [...root.querySelectorAll(selector)].map((element) => ({ element, handle: handleOf(element) }));
  const [parts, numbers, flags] = [".node, .edge, .cell", ".value, .grad", ".flag"].map(all);
  let targets = [];
  let isWholeLayer = false;

  for (const { element, handle } of parts) {
    const hover = element.querySelector("title");
    if (hover) hover.textContent = hover.textContent.split(/\n|: /)[0]; // the rest tells the ending
    if (!(handle in data.asks)) continue;
    if (!element.matches("button")) set(element, { role: "button", tabindex: element.matches(".node") ? 0 : -1 });
    element.addEventListener("click", () => onAsk(handle, element));
  }
  for (const view of [graph, matrices]) view.addEventListener("keydown", (event) => pressOrMove(view, event));

  const zoom = addButton(root, "Fit", () => {
    zoom.ariaPressed = zoom.ariaPressed !== "true";
    resize();
  }, { class: "zoom", "aria-pressed": false, title: "Show the whole picture" });

  function resize() {
    const [width, height] = [svg.viewBox.baseVal.width, svg.viewBox.baseVal.height];
    const fitting = Math.min((root.clientWidth - 2) / width, (root.clientHeight - 2) / height);
    const scale = clamp(fitting, zoom.ariaPressed === "true" ? 0 : LEAST_SCALE, MOST_SCALE);
    set(svg, { width: scale * width, height: scale * height });
    zoom.hidden = graph.hidden || fitting >= LEAST_SCALE;
    if (graph.hidden) fitText(matrices);
    keepInView(targets);
  }
  onResize(root, resize);
  resize();

  /** Scroll the view, never the page around it, and only when the box would be out of sight. */
  function keepInView(handles) {
    const view = graph.hidden ? matrices : graph;
    const part = parts.find(({ element, handle }) => handles.includes(handle) && view.contains(element));
    if (!part) return;
    const layer = isWholeLayer && part.element.closest("div.layer");
    for (const element of layer ? [layer, part.element] : [part.element]) scrollTo(element, view);
  }

  function mark(kind, handles) {
    const marked = new Set(handles);
    for (const { element, handle } of parts) element.classList.toggle(kind, marked.has(handle));
  }

  function paint(position, frame, texts, fresh) {
    for (const { element, handle } of numbers) {
      if (handle in texts && element.textContent !== texts[handle]) element.textContent = texts[handle];
      element.classList.toggle("fresh", handle in fresh);
    }
    for (const { element, handle } of flags) element.classList.toggle("early", position < data.flagsFrom[handle]);
    isWholeLayer = "first" in frame;
    mark("lit", frame.lit);
    mark("target", (targets = frame.targets));
    keepInView(targets);
  }

  function showMatrices(wanted) {
    [graph.hidden, matrices.hidden] = [wanted, !wanted];
    resize();
  }

  return { paint, mark, keepInView, showMatrices };
}

/** As large as lets all the layers be seen together, but never under 12 px. */
function fitText(matrices) {
  matrices.style.fontSize = "12px";
  const layers = [...matrices.children];
  const width = Math.max(...layers.map((layer) => layer.offsetWidth));
  const height = layers.at(-1).offsetTop + layers.at(-1).offsetHeight;
  const scale = Math.min(matrices.clientWidth / width, matrices.clientHeight / height);
  matrices.style.fontSize = `${clamp(11 * scale, 12, 20)}px`;
}

function scrollTo(element, view) {
  const box = element.getBoundingClientRect();
  const { left, top } = view.getBoundingClientRect();
  view.scrollLeft += shiftToShow(box.left - left, box.width, view.clientWidth);
  view.scrollTop += shiftToShow(box.top - top, box.height, view.clientHeight);
}

function shiftToShow(start, length, room) {
  if (length > room) return start;
  const padding = Math.min(PADDING, (room - length) / 2);
  return start >= padding && start + length <= room - padding ? 0 : start + (length - room) / 2;
}

/** Tab stops at the boxes and at each matrix. ↓ and ↑ also reach the edges and the other cells. */
function pressOrMove(view, event) {
  const buttons = [...view.querySelectorAll('button, [role="button"]')];
  const at = buttons.indexOf(event.target);
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (at < 0 || !(move || event.key === "Enter" || event.key === " ")) return;
  event.preventDefault();
  if (move) buttons.at((at + move) % buttons.length).focus();
  else event.target.dispatchEvent(new MouseEvent("click"));
}

/** One layer: its matrices, with the signs between them. */
function addSection(parent, { title, terms }) {
  const section = add(parent, "div", { class: "layer" });
  add(section, "h2", {}, title);
  const equation = add(section, "div", { class: "equation" });
  for (const { sign, name, gradientName, columns, rows } of terms) {
    const term = add(equation, "div", { class: "term" });
    add(term, "span", { class: "sign" }, sign);
    const table = add(term, "table");
    add(add(table, "caption", {}, `${name} `), "span", { class: "grad" }, gradientName);
    const head = add(table, "tr", { class: "head" });
    add(head, "td");
    for (const column of columns) add(head, "th", { scope: "col" }, column);
    for (const { label, cells } of rows) {
      const row = add(table, "tr");
      if (label) add(row, "th", { scope: "row" }, label);
      for (const [box, value, grad] of cells) {
        const isFirst = !table.querySelector("button");
        const cell = add(add(row, "td"), "button", { type: "button", class: `cell ${box}`, tabindex: isFirst ? 0 : -1 });
        add(cell, "span", { class: `value ${value}` });
        if (grad) add(cell, "span", { class: `grad ${grad}` });
      }
    }
  }
}
