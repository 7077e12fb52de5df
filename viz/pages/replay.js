// The replay page: a player over the snapshots of a fit.

import { curvePainter } from "painters/curve.js";
import { add, addButton, clamp, indexOfLeast } from "painters/dom.js";
import { networkPainter } from "painters/network.js";
import { planePainter } from "painters/plane.js";
import { playerPainter } from "painters/player.js";
import { data, main } from "./shell.js";
import { addSliders } from "./sliders.js";

const { frames } = data;
const header = add(main, "div", { class: "controls" });
const controls = add(header, "div");
const status = add(header, "p", { class: "status" });
const panels = add(main, "div", { class: "panels" });
const left = data.plane && add(panels, "div", { class: "left" });
const right = add(panels, "div", { class: "right" });
const views = [];

function addPanel(parent, name, title, note = "") {
  const section = add(parent, "section", { class: `panel ${name}-panel` });
  add(add(section, "h2", {}, `${title} `), "span", { class: "note" }, note);
  return add(section, "div", { class: name });
}

function jumpToEpoch(epoch) {
  player.jump(indexOfLeast(frames.map((frame) => Math.abs(frame.epoch - epoch))));
}

if (data.plane) {
  const plane = planePainter(addPanel(left, "plane", data.plane.title));
  views.push((frame) => plane.paint(data.plane, frame));
  if (data.sliders) {
    const root = addPanel(right, "sliders", "Move the line yourself", "w turns it, and b shifts it.");
    const returnTo = addSliders(root, data.sliders, data.plane, (frame) => {
      player.pause();
      main.classList.add("by-hand");
      status.textContent = frame.status;
      plane.paint(data.plane, frame);
    });
    views.push(returnTo, () => main.classList.remove("by-hand"));
  }
}

for (const [shows, title, note] of [
  ["weights", "Weights", "Dashed is negative. Rims are biases."],
  ["gradients", "Gradients", "Descent goes against them."],
]) {
  if (!frames[0][shows]) continue;
  const network = networkPainter(addPanel(right, shows, title, note), { shows });
  views.push((frame) => network.paint(data.network, frame));
}

const curve = curvePainter(addPanel(right, "curve", data.curve.title), { onPick: jumpToEpoch });
views.push((frame) => curve.paint(data.curve, frame.epoch));

const player = playerPainter(controls, {
  last: frames.length - 1,
  millisecondsPerStep: clamp(8000 / frames.length, 60, 700),
  keysIn: document.body,
  show(position) {
    const frame = frames[position];
    status.textContent = frame.status;
    for (const view of views) view(frame);
    return `epoch ${frame.epoch} of ${frames.at(-1).epoch}`;
  },
});
if (data.curve.kept !== null) addButton(controls, "Kept epoch", () => jumpToEpoch(data.curve.kept));
panels.before(add(main, "p", { class: "note verdict" }, data.notes.join(" ")));
player.jump(0);
