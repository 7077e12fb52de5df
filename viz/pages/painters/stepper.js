// The debugger: the controls, the lit box and its arithmetic, always in view together.

import { add, addButton } from "./dom.js";
import { playerPainter } from "./player.js";
import { stagePainter } from "./stage.js";
import { writeOut } from "./working.js";

const PHASES = { start: "Press Step or →", forward: "Forward", backward: "Backward" };

export function stepperPainter(root, data, { onUpdate, keysIn } = {}) {
  root.replaceChildren();
  const stepper = add(root, "div", { class: "stepper", tabindex: -1 });
  const controls = add(stepper, "div", { class: "controls" });
  const [playerRow, skips] = [add(controls, "div"), add(controls, "div", { class: "skips" })];
  const body = add(stepper, "div", { class: "body" });
  const side = add(body, "div", { class: "side" });
  const addPanel = (name, label) => add(side, "section", { class: `panel ${name}`, tabindex: 0, "aria-label": label });
  const [step, why, ending] = [addPanel("step", "This step"), addPanel("why", "Why"), addPanel("ending", "The ending")];
  const stage = stagePainter(add(body, "div", { class: "stage" }), data, ask);
  const frames = [data.start, ...data.frames];
  let showsMatrices = false;
  let asker = null;

  step.ariaLive = "polite";
  why.hidden = true;
  data.endings.forEach((one, i) => {
    writeOut(ending, one);
    if (onUpdate && i === 0 && data.hasUpdate) {
      ending.firstChild.after(addButton(ending, "Apply this update", onUpdate, { class: "primary" }));
    }
  });

  /** Among the matrices, the steps of a whole layer are told as one. */
  function show(position) {
    const frame = (showsMatrices && data.layers[position]) || frames[position];
    const writtenFrom = (first) => Object.assign({}, ...frames.slice(first, position + 1).map(({ writes }) => writes));
    stepper.dataset.phase = frame.phase;
    step.replaceChildren();
    add(step, "p", { class: "phase" }, [PHASES[frame.phase], frame.lead].filter(Boolean).join(" · "));
    writeOut(add(step, "div", { class: "working" }), frame);
    if (frame.line) add(step, "code", {}, frame.line);
    ending.hidden = position < data.frames.length;
    stage.paint(position, frame, writtenFrom(0), position ? writtenFrom(frame.first ?? position) : {});
    return `step ${position} of ${data.frames.length}`;
  }

  function ask(handle, element) {
    const byRow = data.asks[handle];
    const answers = (byRow[frames[player.position()].row] ?? Object.values(byRow)[0]).map((i) => data.whys[i]);
    asker = element;
    why.replaceChildren();
    why.hidden = false;
    addButton(why, "×", closeWhy, { class: "close", "aria-label": "Close", title: "Close (Escape)" });
    add(why, "p", { class: "phase" }, "Why, once the pass is complete");
    if (showsMatrices) addButton(why, "Go to its node in the graph", () => goToNode(answers[0]));
    for (const answer of answers) writeOut(why, answer);
    stage.mark("asked", [handle, answers[0].box]);
    stage.mark("on-path", answers.flatMap(({ lit }) => lit));
  }

  function closeWhy() {
    if (why.contains(root.getRootNode().activeElement)) asker.focus({ preventScroll: true });
    why.hidden = true;
    for (const kind of ["asked", "on-path"]) stage.mark(kind, []);
  }

  /** To the step that computes a cell's number, or in the backward pass its gradient. */
  function goToNode({ box, usedAt, completeAt }) {
    const isBackward = frames[player.position()].phase === "backward";
    closeWhy();
    switchView(false);
    player.jump((isBackward && completeAt) || usedAt);
    stage.mark("asked", [box]);
    stage.keepInView([box]);
    step.focus({ preventScroll: true });
  }

  const player = playerPainter(playerRow, {
    last: data.frames.length,
    show,
    millisecondsPerStep: 1200,
    keysIn: keysIn ?? stepper,
    stops: () => (showsMatrices ? data.stops.layer : null),
  });
  (keysIn ?? stepper).addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || why.hidden) return;
    event.preventDefault(); // or a dialog around it would close as well
    closeWhy();
  });

  for (const [name, stops] of Object.entries(data.stops)) {
    addSkip(skips, "Next", name, () => player.jump(stops.find((stop) => stop > player.position()) ?? Infinity));
  }
  addSkip(skips, "Go to", "backward", () => player.jump(data.backwardAt));
  const views = add(skips, "div", { class: "views", role: "group", "aria-label": "View" });
  const viewButtons = ["Graph", "Matrices"].map((name, i) => addButton(views, name, () => switchView(i === 1)));
  views.hidden = !data.matrices.length;

  function switchView(toMatrices) {
    showsMatrices = toMatrices;
    viewButtons.forEach((button, i) => (button.ariaPressed = (i === 1) === toMatrices));
    stage.showMatrices(toMatrices);
    player.jump(player.position());
  }

  switchView(data.startsOnMatrices);
  return { jump: player.jump, stop: player.pause };
}

/** On a phone there is room for its last word alone. */
function addSkip(parent, verb, place, onclick) {
  const button = addButton(parent, "", onclick, { "aria-label": `${verb} ${place}` });
  add(button, "span", { class: "verb" }, `${verb} `).after(place);
}
