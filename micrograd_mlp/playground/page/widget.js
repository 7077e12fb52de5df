// The page, in a notebook.

import { followTheme } from "painters/dom.js";
import { startApp } from "./app.js";

const PATIENCE = 10_000; // milliseconds
const SILENT = "The kernel does not answer. It may be busy; if it was restarted, run this cell again.";

function render({ model, el, signal }) {
  const root = document.createElement("div");
  root.className = "micrograd playground";
  root.onkeydown = (event) => event.stopPropagation(); // or the notebook takes them as commands
  root.innerHTML = model.get("_markup");
  el.append(root);
  requestAnimationFrame(() => followTheme(root, el.parentElement));

  const unanswered = new Map();
  model.on("msg:custom", ({ id, text }) => unanswered.get(id)?.(text));

  async function send(text) {
    const id = Math.random();
    const alarm = setTimeout(() => app.say(SILENT, true), PATIENCE);
    const reply = await new Promise((resolve) => {
      unanswered.set(id, resolve);
      model.send({ id, text });
    });
    clearTimeout(alarm);
    unanswered.delete(id);
    return reply;
  }

  const app = startApp(root, { send, lanes: 3, onLink() {}, addressOf: (link) => `#${link}` });
  app.act({ do: "look" });
  signal.addEventListener("abort", app.pause);
}

export default { render };
