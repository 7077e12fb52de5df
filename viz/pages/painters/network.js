// The network: a button for each unit, and a line for each weight or for its gradient.

import { add, addButton, clamp, indexOfLeast, onResize, place, pointerIn, signed } from "./dom.js";
import { shadeMap } from "./shading.js";

const REACH = 12; // how near a finger must come to a line
const LEAST_GAP = 20; // between columns
const LABELS = { weights: { width: 60, height: 15 }, gradients: { width: 68, height: 15 } };

export function networkPainter(root, { shows = "weights", hint = "Choose a neuron to see its numbers.", onEdit, onUnit } = {}) {
  root.classList.add("network");
  const plot = add(root, "div", { class: "plot" });
  const sheet = add(plot, "div", { class: "sheet" });
  const details = add(root, "div", { class: "details" });
  sheet.dataset.shows = shows;
  let scene, frame, view;
  let chosen = null;
  let fields = [];

  function paint(newScene, newFrame) {
    if (newScene !== scene) {
      scene = newScene;
      view = null;
      const tallest = Math.max(...scene.columns.map(({ count }) => count));
      plot.style.flexBasis = `${clamp(tallest * (scene.hasMaps ? 64 : 44), 190, 520)}px`;
      choose(null);
    }
    frame = newFrame;
    view ??= layOut(sheet, scene, plot.clientWidth, plot.clientHeight, (unit) => choose(unit === chosen ? null : unit));
    const texts = { weights: frame.weights.split(" "), gradients: frame.gradients?.split(" ") ?? [] };
    scene.parameters.forEach((parameter, i) => {
      const isAside = chosen !== null && parameter.unit !== chosen;
      paintParameter(view.parameters[i], texts[shows][i] ?? "?", frame.largest[shows], isAside, scene.isSmall);
    });
    view.units.forEach(({ button, canvas, flag }, unit) => {
      button.ariaPressed = unit === chosen;
      flag.textContent = frame.flags?.[unit] ?? "";
      if (canvas) shadeMap(canvas, frame.maps[unit]);
    });
    for (const { i, weight, gradient } of fields) {
      if (!weight.matches(":focus")) weight.value = onEdit ? texts.weights[i] : signed(texts.weights[i]);
      gradient.textContent = frame.gradients ? `∇ ${signed(texts.gradients[i])}` : "";
    }
  }

  /** List the weights into a unit, and the bias, below the diagram. */
  function choose(unit, tapped = null) {
    const isNew = unit !== chosen;
    chosen = unit;
    details.replaceChildren();
    fields = scene.parameters.flatMap((parameter, i) =>
      parameter.unit === unit ? [{ i, ...addField(details, parameter, i === tapped, onEdit) }] : [],
    );
    if (!fields.length) add(details, "p", { class: "note" }, hint);
    if (view) paint(scene, frame);
    if (isNew) onUnit?.(unit);
  }

  sheet.onclick = (event) => {
    if (event.target.closest("button")) return;
    const pointer = pointerIn(sheet, event);
    const distances = view.parameters.map(({ ends }) => (ends ? distanceToLine(pointer, ...ends) : Infinity));
    const nearest = indexOfLeast(distances);
    choose(distances[nearest] <= REACH ? scene.parameters[nearest].unit : null, nearest);
  };
  function rearrange() {
    if (!scene) return;
    view = arrange(view, scene, plot.clientWidth, plot.clientHeight);
    paint(scene, frame);
  }
  onResize(plot, rearrange);

  function show(what) {
    if (what === shows) return;
    sheet.dataset.shows = shows = what;
    rearrange();
  }

  return { paint, show };
}

function addField(parent, { name, index }, isTapped, onEdit) {
  const label = add(parent, "label", { class: isTapped ? "tapped" : "" });
  add(label, "span", {}, name);
  const weight = onEdit ? add(label, "input", { type: "number", step: "any" }) : add(label, "output", { "aria-live": "off" });
  weight.onchange = () => Number.isFinite(weight.valueAsNumber) && onEdit(index, weight.valueAsNumber);
  return { weight, gradient: add(label, "span", { class: "grad" }) };
}

function paintParameter({ shape, label, ends }, text, largest, isAside, isSmall) {
  const number = Number(text) || 0;
  // In twentieths, since a line that stays as it is need not be drawn again.
  const size = Math.min(1, Math.round(20 * Math.sqrt(Math.abs(number) / largest)) / 20);
  const sign = String(Math.sign(number));
  if (shape.dataset.sign !== sign) shape.dataset.sign = sign;
  if (ends) {
    shape.style.strokeWidth = `${0.6 + (isSmall ? 5 : 2.5) * size}px`;
    shape.style.strokeOpacity = isAside ? 0.1 : isSmall ? 1 : 0.15 + 0.85 * size;
  } else {
    shape.style.setProperty("--thickness", `${1 + 2.5 * size}px`);
  }
  if (label) label.textContent = signed(text);
}

/** The elements of a scene. The buttons outlive a change of size, and so keep the focus. */
function layOut(sheet, scene, width, height, onPress) {
  sheet.replaceChildren();
  const svg = add(sheet, "svg", { "aria-hidden": true });
  const labels = add(sheet, "div", { class: "labels" });
  const units = scene.units.map(({ name }, unit) => {
    const button = addButton(sheet, "", () => onPress(unit), { class: scene.hasMaps ? "unit mapped" : "unit" });
    const canvas = scene.hasMaps ? add(button, "canvas") : null;
    add(button, "span", { class: "name" }, name);
    return { button, canvas, flag: add(button, "span", { class: "flag" }) };
  });
  return arrange({ sheet, svg, labels, units }, scene, width, height);
}

/** Give each unit its place, with scrolling rather than small text, and join them. */
function arrange({ sheet, svg, labels, units }, scene, roomAcross, roomDown) {
  const rowsOf = ({ count, more }) => count + Boolean(more);
  const tallest = Math.max(...scene.columns.map(rowsOf));
  const height = Math.max(roomDown, tallest * (scene.hasMaps ? 44 : 26));
  const unitHeight = scene.hasMaps ? clamp(height / tallest - 18, 26, 56) : clamp(height / tallest - 2, 24, 34);
  const rooms = scene.columns.map(({ longestName }) => Math.max(unitHeight, 14 + 7 * longestName));
  const widthOf = (unit) => (scene.hasMaps ? unitHeight : rooms[scene.units[unit].column]);
  const margin = scene.isSmall ? 22 : 4; // on the right, room for the last bias
  const taken = (columns) => rooms.slice(0, columns).reduce((sum, room) => sum + room, 4);
  const gap = Math.max(LEAST_GAP, (roomAcross - taken(rooms.length) - margin) / (rooms.length - 1));
  const x = (column) => taken(column) + column * gap + rooms[column] / 2;
  const width = Math.floor(x(rooms.length - 1) + rooms.at(-1) / 2 + margin);
  const y = (column, row) => ((row + 0.5) * height) / rowsOf(scene.columns[column]) - (scene.hasMaps ? 7 : 0);
  const centres = scene.units.map(({ column, row }) => [x(column), y(column, row)]);

  place(sheet, 0, 0, width, height);
  centres.forEach(([cx, cy], unit) => place(units[unit].button, cx - widthOf(unit) / 2, cy - unitHeight / 2, widthOf(unit), unitHeight));
  svg.replaceChildren();
  labels.replaceChildren();
  const write = (left, top, attributes, text) => add(labels, "span", { style: `left: ${left}px; top: ${top}px`, ...attributes }, text);
  scene.columns.forEach(({ count, more }, column) => more && write(x(column), y(column, count), {}, more));
  const room = LABELS[sheet.dataset.shows];
  const isLabelled = scene.isSmall && gap >= room.width && height / tallest >= 56;
  const addLabel = (name, kind, at) => isLabelled && at && write(...at, { class: kind, "data-name": name });
  const biasAt = ([cx, cy]) => [cx, cy + unitHeight / 2 + (scene.hasMaps ? 23 : 10)];

  // A number that is partly covered reads as another, so each takes a free place, or none.
  const filled = centres.flatMap((centre, unit) => [
    { at: centre, width: widthOf(unit), height: unitHeight },
    ...(scene.units[unit].column ? [{ ...room, at: biasAt(centre), width: room.width + 22 }] : []),
  ]);
  function takeFree(places) {
    const isClear = ([px, py], { at, width, height }) =>
      2 * Math.abs(px - at[0]) >= width + room.width || 2 * Math.abs(py - at[1]) >= height + room.height;
    const at = isLabelled && places.find((one) => filled.every((box) => isClear(one, box)));
    if (at) filled.push({ at, ...room });
    return at;
  }

  const parameters = scene.parameters.map(({ name, unit, from }) => {
    const [cx, y2] = centres[unit];
    if (from === null) return { shape: units[unit].button, label: addLabel(name, "bias", biasAt([cx, y2])) };
    const [x1, y1, x2] = [centres[from][0] + widthOf(from) / 2, centres[from][1], cx - widthOf(unit) / 2];
    const [before, after] = [from, unit].map((end) => scene.columns[scene.units[end].column].count);
    const along = after === 1 || y1 === y2 ? 0.5 : after > before ? 0.7 : 0.28; // clear of crossings
    const places = [along, 0.35, 0.65, 0.2, 0.8, 0.5].map((share) => [x1 + share * (x2 - x1), y1 + share * (y2 - y1)]);
    const label = addLabel(name, "weight", takeFree(places));
    return { shape: add(svg, "line", { x1, y1, x2, y2 }), label, ends: [[x1, y1], [x2, y2]] };
  });
  return { sheet, svg, labels, units, parameters };
}

function distanceToLine([x, y], [x1, y1], [x2, y2]) {
  const [dx, dy] = [x2 - x1, y2 - y1];
  const along = clamp(((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy), 0, 1);
  return Math.hypot(x1 + along * dx - x, y1 + along * dy - y);
}
