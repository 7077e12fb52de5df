// The buttons, the slider and the keys that move through a list of frames.

import { add, addButton, clamp } from "./dom.js";

const SPEEDS = [0.5, 1, 2, 4, 16];
const KEYS = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last", " ": "play" };

/**
 * Calls `show(position)`, from 0 to `last`, and displays the text that it returns.
 * `stops()` may give the positions at which Step and Back halt. Keys work within `keysIn`.
 */
export function playerPainter(root, { last, show, millisecondsPerStep, keysIn, stops = () => null }) {
  let position = 0;
  let timer = null;

  const next = () => stops()?.find((stop) => stop > position) ?? position + 1;
  const previous = () => (stops() ? (stops().findLast((stop) => stop < position) ?? 0) : position - 1);
  const actions = {
    first: () => jump(0),
    back: () => jump(previous()),
    forward: () => jump(next()),
    last: () => jump(last),
    play: () => (timer === null ? play(position === last ? 0 : next()) : pause()),
  };

  root.classList.add("player");
  const button = (name, text, title) => addButton(root, text, actions[name], { class: `go-${name}`, title });
  const backwards = [button("first", "Start", "To the start (Home)"), button("back", "‹ Back", "Back (←)")];
  const forwards = [button("forward", "Step ›", "Step (→)"), button("last", "End", "To the end (End)")];
  const playButton = button("play", "Play", "Play or pause (Space)");
  forwards[0].classList.add("primary");
  const speed = add(root, "select", { "aria-label": "Speed", title: "Speed" });
  for (const times of SPEEDS) add(speed, "option", { value: times }, `${times}×`);
  speed.value = 1;
  const track = add(root, "div", { class: "track" });
  const slider = add(track, "input", { type: "range", min: 0, max: last, value: 0, "aria-label": "Position" });
  const where = add(track, "span", { class: "position" });

  function go(wanted) {
    slider.value = position = clamp(wanted, 0, last);
    for (const one of backwards) one.ariaDisabled = position === 0;
    for (const one of forwards) one.ariaDisabled = position === last;
    if (position === last) pause();
    slider.ariaValueText = where.textContent = show(position);
  }

  function pause() {
    clearTimeout(timer);
    timer = null;
    playButton.textContent = "Play";
  }

  function play(wanted) {
    timer = setTimeout(() => play(next()), millisecondsPerStep / speed.value);
    playButton.textContent = "Pause";
    go(wanted);
  }

  function jump(wanted) {
    pause();
    go(wanted);
  }

  slider.oninput = () => jump(slider.valueAsNumber);
  keysIn.addEventListener("keydown", (event) => {
    if (!KEYS[event.key] || isForAnother(event)) return;
    event.preventDefault();
    actions[KEYS[event.key]]();
  });
  return { jump, pause, position: () => position };
}

/** Whether a key is meant for the browser, or for the control that has the focus. */
function isForAnother({ key, target, altKey, ctrlKey, metaKey, shiftKey, defaultPrevented }) {
  const hasOwnKeys = target.closest(key === " " ? "input, select, button, summary" : "input, select");
  return altKey || ctrlKey || metaKey || shiftKey || defaultPrevented || hasOwnKeys;
}
