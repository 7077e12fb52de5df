// The plane: the rows as points, over what the network makes of every other point.

import { add, clamp, indexOfLeast, onResize, place, pointerIn, scale, set, ticks, tickText } from "./dom.js";
import { addMarker, writeLegend } from "./legend.js";
import { shadeClasses, shadeMap, shadeRegions } from "./shading.js";

const MARGIN = { left: 26, right: 12, top: 8, bottom: 38 };
const REACH = 24; // how near a finger must come to a point
const PEN_STRIDE = 14;
const MOST_NAMED_LINES = 4;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function planePainter(root, { onPick } = {}) {
  root.classList.add("plane");
  const plot = add(root, "div", { class: "plot", tabindex: 0, role: "application" });
  const canvas = add(plot, "canvas");
  const svg = add(plot, "svg", { "aria-hidden": true });
  const readout = add(plot, "p", { class: "readout", "aria-live": "polite" });
  const legend = add(root, "p", { class: "legend" });
  let scene, frame, view;
  let selected = null;
  let pen = null;
  let penAt = null;

  function paint(newScene, newFrame) {
    if (newScene !== scene) {
      scene = newScene;
      view = null;
      writeLegend(legend, scene.legend);
      plot.ariaLabel = `${scene.title}. The arrow keys go from row to row.`;
    }
    frame = newFrame;
    view ??= layOut(svg, canvas, scene, plot.clientWidth, plot.clientHeight);
    shade(canvas, scene, frame);
    drawLines(view, scene, frame.lines ?? []);
    drawResponse(view, frame.response ?? []);
    view.rings.replaceChildren();
    for (const row of frame.wrong ?? []) addRing(view.rings, view, row, "ring", 2);
    select(selected);
  }

  function select(row) {
    selected = scene?.points[row] ? row : null;
    const text = selected === null ? "" : scene.points[row].text;
    if (readout.textContent !== text) readout.textContent = text;
    view?.cursor.replaceChildren();
    if (selected !== null) addRing(view.cursor, view, row, "chosen", 6);
    if (pen && penAt) add(view.cursor, "path", { class: "pen", d: `M${penAt} m-8,0 h16 m-8,-8 v16` });
  }

  function pick(row) {
    select(row);
    if (row !== null) onPick?.(row);
  }

  function press([x, y]) {
    if (x < view.left || x > view.right || y < view.top || y > view.bottom) return;
    penAt = [x, y];
    pen(scale([view.left, view.right], scene.across)(x), scale([view.bottom, view.top], scene.up)(y));
  }

  plot.onclick = (event) => {
    if (pen) return;
    const [x, y] = pointerIn(plot, event);
    const distances = view.points.map(([px, py]) => Math.hypot(px - x, py - y));
    const nearest = indexOfLeast(distances);
    pick(distances[nearest] <= REACH ? nearest : null);
  };
  plot.onpointerdown = (event) => pen && press(pointerIn(plot, event));
  plot.onpointermove = (event) => {
    if (!pen || !penAt || !event.buttons) return;
    const [x, y] = pointerIn(plot, event);
    if (Math.hypot(x - penAt[0], y - penAt[1]) >= PEN_STRIDE) press([x, y]);
  };
  plot.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow && event.key !== "Enter") return;
    event.preventDefault();
    if (!pen) {
      const count = scene.points.length;
      return arrow && pick(selected === null ? 0 : (selected + arrow[0] + arrow[1] + count) % count);
    }
    const [x, y] = penAt ?? [(view.left + view.right) / 2, (view.top + view.bottom) / 2];
    if (!arrow) return press([x, y]);
    penAt = [clamp(x + PEN_STRIDE * arrow[0], view.left, view.right), clamp(y + PEN_STRIDE * arrow[1], view.top, view.bottom)];
    select(null);
  };
  onResize(plot, () => {
    view = penAt = null;
    if (scene) paint(scene, frame);
  });

  function drawWith(callback) {
    pen = callback;
    plot.classList.toggle("drawing", Boolean(pen));
    select(null);
  }

  return { paint, select, drawWith };
}

/** The axes and the points, which stay until the scene or the size changes. */
function layOut(svg, canvas, scene, width, height) {
  const heights = ticks(scene.up, Math.min(width, height) / 64);
  const margin = MARGIN.left + 8 * Math.max(...heights.map((t) => tickText(t).length), 3);
  const side = Math.max(40, Math.min(width - margin - MARGIN.right, height - MARGIN.top - MARGIN.bottom));
  const left = margin + (width - margin - MARGIN.right - side) / 2;
  const top = MARGIN.top + (height - MARGIN.top - MARGIN.bottom - side) / 2;
  const [right, bottom] = [left + side, top + side];
  const x = scale(scene.across, [left, right]);
  const y = scale(scene.up, [bottom, top]);
  const square = { x: left, y: top, width: side, height: side };

  place(canvas, left, top, side, side);
  svg.replaceChildren();
  add(svg, "rect", { class: "axis", ...square });
  for (const t of ticks(scene.across, side / 56)) add(svg, "text", { class: "tick", x: x(t), y: bottom + 12 }, tickText(t));
  for (const t of heights) add(svg, "text", { class: "tick end", x: left - 5, y: y(t) }, tickText(t));
  add(svg, "text", { x: left + side / 2, y: bottom + 29 }, scene.axes[0]);
  add(svg, "text", { transform: `translate(${left - margin + 8} ${top + side / 2}) rotate(-90)` }, scene.axes[1]);

  const inside = add(svg, "svg", { ...square, viewBox: `${left} ${top} ${side} ${side}` });
  const [lines, markers, rings, cursor] = ["lines", "points", "rings", "cursor"].map((name) => add(inside, "g", { class: name }));
  const response = add(inside, "polyline", { class: "response" });
  const count = scene.points.length;
  const radius = (count > 300 ? 3 : count > 20 ? 4.5 : 8) * clamp(side / 400, 0.8, 1.4);
  const points = scene.points.map(({ at }) => [x(at[0]), y(at[1])]);
  scene.points.forEach((point, row) => {
    addMarker(markers, ...points[row], radius, { colour: scene.colours[point.shape], ...point });
  });
  return { x, y, left, right, top, bottom, radius, points, lines, rings, cursor, response };
}

function shade(canvas, scene, { map, regions, classAt }) {
  const [toX, toY] = [scene.across, scene.up].map((limits) => scale([0, 1], limits));
  if (map) shadeMap(canvas, map);
  else if (classAt) shadeClasses(canvas, scene.colours, (across, up) => classAt(toX(across), toY(up)));
  else if (regions) shadeRegions(canvas, scene.colours, regions);
  else canvas.width = 0;
}

function addRing(parent, view, row, kind, gap) {
  const [cx, cy] = view.points[row];
  add(parent, "circle", { class: kind, cx, cy, r: 1.4 * view.radius + gap });
}

function drawResponse({ response, left, right, y }, heights) {
  const x = scale([0, heights.length - 1], [left, right]);
  set(response, { points: heights.map((height, i) => `${x(i)},${y(height)}`).join(" ") });
}

function drawLines(view, scene, lines) {
  const areFew = lines.length <= MOST_NAMED_LINES;
  view.lines.replaceChildren();
  lines.forEach((line, i) => {
    const ends = crossings(line, scene);
    if (!ends) return;
    const [x1, y1, x2, y2] = ends.flatMap(([x, y]) => [view.x(x), view.y(y)]);
    add(view.lines, "line", { class: areFew ? "neuron-line" : "neuron-line faint", x1, y1, x2, y2 });
    const along = 0.2 + 0.15 * i;
    const at = { x: x1 + along * (x2 - x1), y: y1 + along * (y2 - y1) };
    if (areFew) add(view.lines, "text", { class: "haloed", ...at }, scene.lineNames[i]);
  });
}

/** Where the line w1·x1 + w2·x2 + b = 0 enters and leaves the plane; null if it misses. */
function crossings([w1, w2, b], { across, up }) {
  const within = (value, [low, high]) => value >= low && value <= high;
  const ends = [
    ...across.map((x) => [x, -(w1 * x + b) / w2]).filter(([, y]) => within(y, up)),
    ...up.map((y) => [-(w2 * y + b) / w1, y]).filter(([x]) => within(x, across)),
  ].sort((p, q) => p[0] - q[0] || p[1] - q[1]);
  return ends.length < 2 ? null : [ends[0], ends.at(-1)];
}
