
const graph = byId("graph");
const svg = graph.querySelector("svg");
const all = (selector, within = svg) => [...within.querySelectorAll(selector)];
const handleOf = (element) => [...element.classList].find((name) => /^[nevg]\d+$/.test(name));
const parts = new Map(all(".node, .edge").map((part) => [handleOf(part), part]));

// A number that a frame writes is unknown until then. Any other, such as a layer's mean, appears
// once its box is done.
const written = new Set(DATA.frames.flatMap((frame) => Object.keys(frame.writes)));
const numbers = all(".value, .grad").map((element) => {
  const handle = handleOf(element);
  const doneAt = element.matches(".grad") ? DATA.completeAt : DATA.computedAt;
  const otherwise = element.matches(".grad") ? DATA.frames.length : 0;
  const from = written.has(handle) ? Infinity : (doneAt[handleOf(element.closest("g"))] ?? otherwise);
  return { element, handle, from, final: element.textContent };
});
const firstLit = new Map();
DATA.frames.forEach((frame, i) => frame.lit.forEach((handle) => firstLit.has(handle) || firstLit.set(handle, i + 1)));

// Where a line may break, best place first: between clauses, before "=", between terms or factors.
const BREAKS = [/(?<=,) (?=where |since )| (?= \()/, / (?=[=≈←] )/, / (?=[-+→] )/, / (?=[·/] )/];

/** Each piece is a box, so it breaks within itself only if it is longer than a whole line. */
function typeset(parent, text, breaks = BREAKS) {
  if (!breaks.length) return parent.append(text);
  const pieces = text.split(breaks[0]);
  pieces.forEach((piece, i) => {
    if (i) parent.append(" ");
    typeset(pieces.length > 1 ? add(parent, "span", { class: "piece" }) : parent, piece, breaks.slice(1));
  });
}

function writeOut(parent, { headline, rows }) {
  typeset(add(parent, "h2"), headline);
  const list = add(parent, "dl");
  for (const [caption, text] of rows) {
    typeset(add(list, "dt"), caption);
    typeset(add(list, "dd"), text);
  }
}

function fillIn(position) {
  const known = Object.assign({}, ...DATA.frames.slice(0, position).map((frame) => frame.writes));
  const fresh = DATA.frames[position - 1]?.writes ?? {};
  for (const { element, handle, from, final } of numbers) {
    const text = known[handle] ?? (position >= from ? final : "?");
    if (element.textContent !== text) element.textContent = text;
    element.classList.toggle("fresh", handle in fresh);
  }
}

function light(position, frame) {
  const lit = new Set(frame.lit);
  for (const [handle, part] of parts) {
    const isComputed = handle in DATA.computedAt || part.matches(".operation");
    part.classList.toggle("lit", lit.has(handle));
    part.classList.toggle("target", handle === frame.target);
    part.classList.toggle("waiting", isComputed && position < firstLit.get(handle));
  }
  for (const flag of all(".flag")) {
    const box = flag.classList[1].replace("-flag", "");
    flag.style.display = position < (DATA.computedAt[box] ?? DATA.completeAt[box]) ? "none" : "";
  }
}

/** Scroll the picture, and never the page around it. */
function bringIntoView(part) {
  const box = part.getBoundingClientRect(), view = graph.getBoundingClientRect();
  if (box.left < view.left || box.right > view.right - 20) graph.scrollLeft += (box.left + box.right - view.left - view.right) / 2;
  if (box.top < view.top || box.bottom > view.bottom - 20) graph.scrollTop += (box.top + box.bottom - view.top - view.bottom) / 2;
}

function show(position) {
  const last = DATA.frames.length;
  const frame = DATA.frames[position - 1] ?? { phase: "start", headline: "Nothing is computed yet.", rows: [], lit: [] };
  document.querySelector("main").className = frame.phase;
  byId("position").textContent = `step ${position} of ${last}`;
  byId("phase").textContent = { start: "Press Step or →", forward: "Forward", backward: "Backward" }[frame.phase];
  byId("lead").textContent = frame.lead ?? "";
  byId("line").textContent = frame.line ?? "";
  byId("working").replaceChildren();
  writeOut(byId("working"), frame);
  byId("ending").hidden = position < last;
  fillIn(position);
  light(position, frame);
  if (parts.has(frame.target)) bringIntoView(parts.get(frame.target));
}

function ask(asked) {
  for (const [handle, part] of parts) part.classList.toggle("asked", handle === asked);
  byId("why-panel").hidden = !asked;
  byId("why").replaceChildren();
  for (const why of DATA.whys[asked] ?? []) writeOut(byId("why"), why);
}

for (const [handle, part] of parts) {
  const hover = part.querySelector("title");
  if (hover) hover.textContent = hover.textContent.split(/\n|: /)[0]; // the rest tells the ending
  if (!DATA.whys[handle]) continue;
  set(part, { role: "button", tabindex: 0 });
  part.onclick = () => ask(handle);
  part.onkeydown = (event) => event.key === "Enter" && ask(handle);
}
byId("close").onclick = () => ask(null);
byId("zoom").onclick = () => (byId("zoom").textContent = graph.classList.toggle("fit") ? "Enlarge" : "Fit");
byId("hint").textContent = `Click a box to see where its gradient comes from. ${DATA.note}`;
for (const ending of DATA.endings) writeOut(byId("ending"), ending);

set(svg, { role: "group" });
const [width, height] = [svg.width.baseVal.value, svg.height.baseVal.value];
const enlargement = Math.max(1, Math.min(1.4, 560 / height));
set(byId("graph-panel"), { style: `--least-width: ${0.68 * width}px; --most-width: ${enlargement * width}px` });
new ResizeObserver(() =>
  requestAnimationFrame(() => {
    document.body.classList.toggle("stacked", byId("side").offsetTop > byId("graph-panel").offsetTop);
    const overflows = graph.scrollWidth > graph.clientWidth + 20 || graph.scrollHeight > graph.clientHeight + 20;
    byId("zoom").hidden = !overflows && !graph.matches(".fit");
  }),
).observe(graph);

startPlayer({ last: DATA.frames.length, show, millisecondsPerStep: 1200 });
