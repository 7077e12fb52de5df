// What opens over the page: the debugger, the diagnosis, and the ways out.

import { stepperPainter } from "painters/stepper.js";
import { showHtml } from "./controls.js";

const LOOK_UP = 400; // milliseconds for the eye to find the plane before the boundary moves

/** Returns the requests that open a dialog, by name. */
export function dialogs({ root, part, ask, act, say, pause }) {
  function open(name) {
    say("");
    part(name).showModal();
  }
  const close = () => root.querySelector("dialog[open]")?.close();

  for (const button of root.querySelectorAll("[data-closes]")) button.onclick = close;

  function apply() {
    close();
    setTimeout(act, LOOK_UP, { do: "apply" });
  }

  async function inside(request) {
    const reply = await ask(request);
    if (reply.error) return;
    open("inside");
    part("inside-title").textContent = reply.title;
    const stage = document.createElement("div");
    part("stepper").replaceChildren(stage);
    const stepper = stepperPainter(stage, reply.stepper, { onUpdate: apply });
    stage.firstChild.focus(); // so that the arrow keys step at once
    part("inside").onclose = () => stepper.stop();
  }

  async function diagnose(request) {
    showHtml(part("findings"), "<p>Trying remedies on copies of your network…</p>");
    open("diagnosis");
    const reply = await ask(request);
    showHtml(part("findings"), reply.findings ?? "");
  }
  part("findings").onclick = ({ target }) => target.matches("button") && close();

  async function share() {
    pause();
    open("sharing");
    part("script").textContent = (await ask({ do: "file", kind: "script" })).file?.text ?? "";
  }
  part("copy").onclick = async () => {
    part("link").select();
    await navigator.clipboard?.writeText(part("link").value).then(() => say("The link is copied."), () => {});
  };
  part("open").onclick = () => {
    close();
    act({ do: "open", link: part("link").value });
  };
  for (const button of root.querySelectorAll("[data-file]")) {
    button.onclick = async () => {
      const { file } = await ask({ do: "file", kind: button.dataset.file });
      if (file) download(file);
    };
  }
  return { inside, diagnose, share };
}

function download({ name, text }) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}
