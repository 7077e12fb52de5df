// The loss over the epochs.

import { add, onResize, pointerIn, scale, set, ticks, tickText } from "./dom.js";
import { writeLegend } from "./legend.js";

const MARGIN = { left: 52, right: 22, top: 10, bottom: 36 };

export function curvePainter(root, { onPick } = {}) {
  root.classList.add("curve");
  const plot = add(root, "div", { class: onPick ? "plot pickable" : "plot" });
  const svg = add(plot, "svg", { role: "img" });
  const legend = add(root, "p", { class: "legend" });
  let data, epoch, view, size;

  function paint(newData, newEpoch = null) {
    if (newData !== data) {
      if (JSON.stringify(newData.legend) !== JSON.stringify(data?.legend)) writeLegend(legend, newData.legend);
      data = newData;
      view = null;
      svg.ariaLabel = data.title;
    }
    epoch = newEpoch;
    size ??= [plot.clientWidth, plot.clientHeight]; // asking makes the browser lay the page out
    view ??= layOut(svg, data, ...size);
    set(view.now, { x1: view.x(epoch), x2: view.x(epoch), visibility: epoch === null ? "hidden" : "visible" });
  }

  plot.onclick = (event) => onPick?.(view.epochAt(pointerIn(plot, event)[0]));
  onResize(plot, () => {
    view = size = null;
    if (data) paint(data, epoch);
  });
  return { paint };
}

function layOut(svg, { across, series, lastEpoch, kept, isLogarithmic, isCount }, width, height) {
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const heightOf = isLogarithmic ? Math.log10 : (value) => value;
  const heights = series.flatMap(({ values }) => values.map((value) => heightOf(value)));
  const low = Math.min(...heights, isLogarithmic ? Infinity : 0);
  const high = Math.max(...heights);
  const range = [low, high > low ? high : low + 1];
  const x = scale([0, lastEpoch], [left, right]);
  const y = scale(range, [bottom, top]);

  svg.replaceChildren();
  for (const t of ticks(range, (bottom - top) / 24, isLogarithmic || isCount ? 1 : 0)) {
    add(svg, "line", { class: "axis", x1: left, x2: right, y1: y(t), y2: y(t) });
    add(svg, "text", { class: "tick end", x: left - 6, y: y(t) }, tickText(isLogarithmic ? Number(`1e${t}`) : t));
  }
  for (const t of ticks([0, lastEpoch], (right - left) / 64, 1)) {
    add(svg, "text", { class: "tick", x: x(t), y: bottom + 12 }, tickText(t));
  }
  add(svg, "text", { x: (left + right) / 2, y: bottom + 28 }, across);
  if (kept !== null) add(svg, "line", { class: "kept", x1: x(kept), x2: x(kept), y1: top, y2: bottom });
  for (const { line, epochs, values } of series) {
    add(svg, "polyline", { class: line, points: epochs.map((at, i) => `${x(at)},${y(heightOf(values[i]))}`).join(" ") });
  }
  const now = add(svg, "line", { class: "now", y1: top - 4, y2: bottom + 4 });
  return { x, now, epochAt: scale([left, right], [0, lastEpoch]) };
}
