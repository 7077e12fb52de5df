"use strict";

const byId = (id) => document.getElementById(id);
const DATA = JSON.parse(byId("data").textContent);

/** Add a child to `parent`, in the same language: HTML or SVG. Text always stays text. */
function add(parent, tag, attributes = {}, text = "") {
  const child = document.createElementNS(parent.namespaceURI, tag);
  set(child, attributes).textContent = text;
  return parent.appendChild(child);
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** Make the buttons, the slider and the keys call `show(position)`, from 0 to `last`. */
function startPlayer({ last, show, millisecondsPerStep }) {
  let position = 0;
  let timer = null;

  function go(wanted) {
    position = Math.max(0, Math.min(last, wanted));
    byId("slider").value = position;
    for (const id of ["first", "back"]) byId(id).ariaDisabled = position === 0;
    for (const id of ["forward", "last"]) byId(id).ariaDisabled = position === last;
    if (position === last) pause();
    show(position);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    byId("play").textContent = "Play";
  }

  function play() {
    timer = setInterval(() => go(position + 1), millisecondsPerStep);
    byId("play").textContent = "Pause";
    go(position === last ? 0 : position + 1);
  }

  function jump(wanted) {
    pause();
    go(wanted);
  }

  const actions = {
    first: () => jump(0),
    back: () => jump(position - 1),
    forward: () => jump(position + 1),
    last: () => jump(last),
    play: () => (timer === null ? play() : pause()),
  };
  const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last", " ": "play" };

  for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
  byId("slider").max = last;
  byId("slider").oninput = (event) => jump(Number(event.target.value));
  document.addEventListener("keydown", (event) => {
    const isBrowsers = event.altKey || event.ctrlKey || event.metaKey;
    if (!keys[event.key] || isBrowsers || event.target.matches("main input")) return;
    event.preventDefault();
    actions[keys[event.key]]();
  });
  // Space plays. It must not also press the button that was clicked last.
  document.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());

  go(0);
  return { jump, pause };
}

/** In a notebook, take its theme and just the height needed. Elsewhere, the system's theme. */
function suitSurroundings() {
  const root = document.documentElement;
  const frame = window.frameElement;
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

  function hasLightText(element) {
    const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g).map(Number);
    return red + green + blue > 3 * 128;
  }
  const retheme = () => root.classList.toggle("dark", frame ? hasLightText(frame) : systemIsDark.matches);

  retheme();
  systemIsDark.onchange = retheme;
  if (!frame) return;
  root.classList.add("framed");
  setInterval(retheme, 1000); // notebooks have no common signal for a change of theme
  new ResizeObserver(() => {
    frame.style.height = `${Math.ceil(document.body.getBoundingClientRect().height)}px`;
  }).observe(document.body);
}

suitSurroundings();
