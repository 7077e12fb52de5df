// The marker of each class, and the legend that the plane and the curve share.

import { add } from "./dom.js";

// Corners around the origin. The first class is a circle.
const POLYGONS = [
  null,
  "-.88,-.88 .88,-.88 .88,.88 -.88,.88",
  "0,-1.25 1.15,.85 -1.15,.85",
  "0,-1.3 1.1,0 0,1.3 -1.1,0",
  "0,1.25 1.15,-.85 -1.15,-.85",
  "-.4,-1.15 .4,-1.15 .4,-.4 1.15,-.4 1.15,.4 .4,.4 .4,1.15 -.4,1.15 -.4,.4 -1.15,.4 -1.15,-.4 -.4,-.4",
  "1.25,0 -.85,1.15 -.85,-1.15",
];

/** A point. Its shape tells its class as well as its colour does, and a held-out one is hollow. */
export function addMarker(parent, x, y, radius, { shape = 0, colour, hollow = false, strength }) {
  const points = POLYGONS[shape % POLYGONS.length];
  const isGraded = strength !== undefined;
  const paint = isGraded ? `color-mix(in srgb, ${colour} ${Math.round(15 + 85 * strength)}%, var(--paper))` : colour;
  return add(parent, points ? "polygon" : "circle", {
    ...(points ? { points } : { r: 1 }),
    class: hollow ? "point held-out" : isGraded ? "point graded" : "point",
    transform: `translate(${x} ${y}) scale(${radius})`,
    style: `--paint: ${paint}`,
  });
}

/** Each key has a `text`, and is a marker, a `line` of some class, or a `ring`. */
export function writeLegend(legend, keys) {
  legend.replaceChildren();
  for (const key of keys) {
    const entry = add(legend, "span");
    const sample = add(entry, "svg", { width: key.line ? 26 : 16, height: 16, "aria-hidden": true });
    if (key.line) add(sample, "line", { class: key.line, x1: 1, x2: 25, y1: 8, y2: 8 });
    else if (key.ring) add(sample, "circle", { class: "ring", cx: 8, cy: 8, r: 6.5 });
    else addMarker(sample, 8, 8, 5.5, key);
    entry.append(key.text);
  }
}
