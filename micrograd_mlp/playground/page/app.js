// The page. It sends what the learner does to the core, and paints what comes back.
// A host is { send(text) -> Promise of text, lanes, onLink(link), addressOf(link) }.

import { curvePainter } from "painters/curve.js";
import { networkPainter } from "painters/network.js";
import { planePainter } from "painters/plane.js";
import { listenToControls, showHtml } from "./controls.js";
import { dialogs } from "./dialogs.js";
import { trainingLoop } from "./training.js";

const HINT = "Blue and green are positive, orange and brown negative. Choose a neuron for its numbers.";
const LOCKED = "In this link, the weights cannot be edited.";

export function startApp(root, host) {
  const part = (name) => root.querySelector(`[data-part="${name}"]`);
  let scene = null; // the points, and the network's shape
  let panel = null; // the controls
  let frame = null;
  let link = "";
  let pen = "0";
  let waiting = 0; // requests of the learner's that have no reply yet

  const plane = planePainter(part("plane"), { onPick: (row) => act({ do: "pick", row }) });
  const curve = curvePainter(part("curve"), {});
  const network = networkPainter(part("network"), {
    hint: HINT,
    onEdit: (index, weight) => (panel.editable ? act({ do: "edit", index, weight }) : say(LOCKED)),
  });
  const loop = trainingLoop(ask, host.lanes ?? 1, () => panel?.unpaced, onTrainingChange);
  const app = { root, part, ask, act, say, show, pause: loop.pause };
  const dialog = dialogs(app);

  /** Sends a request, shows its reply and returns it; a failure becomes a reply with an error. */
  async function ask(request) {
    let reply;
    try {
      reply = JSON.parse(await host.send(JSON.stringify({ ...request, scene: scene?.id, panel: panel?.id })));
    } catch (failure) {
      reply = { error: failure.message, stop: true };
    }
    show(reply);
    return reply;
  }

  /** A request that the learner made: the last message goes, and the address follows. */
  async function act(request) {
    if (["pick", "step", "inside", "diagnose"].includes(request.do)) loop.pause();
    if (request.do === "choose-file") return part("file").click();
    if (request.do in dialog) return dialog[request.do](request);
    say("");
    waiting += 1;
    const reply = await ask(request);
    waiting -= 1;
    if (!waiting && panel) showControls(); // after a refusal too, to put the control back
    if (!reply.error || request.do !== "open") host.onLink(link);
    if (reply.train) loop.start();
    return reply;
  }

  function show(reply) {
    link = reply.link ?? link;
    if (part("sharing").open) part("link").value = host.addressOf(link);
    if (reply.stop) loop.pause();
    if (reply.error || reply.notice) say(reply.error ?? reply.notice, Boolean(reply.error));
    scene = reply.scene ?? scene;
    if (reply.panel) {
      panel = reply.panel;
      root.dispatchEvent(new CustomEvent("panel", { detail: panel }));
      if (!waiting) showControls();
    }
    if (reply.frame) {
      frame = reply.frame;
      paintSoon();
    }
  }

  function say(text, isError = false) {
    const box = part("message");
    (root.querySelector("dialog[open]") ?? root).append(box); // or a dialog would cover it
    box.hidden = !text;
    box.classList.toggle("error", isError);
    part("message-text").textContent = text;
  }

  function showControls() {
    for (const slot of root.querySelectorAll("[data-controls]")) {
      showHtml(slot, slot.closest("dialog:not([open])") ? "" : panel.controls[slot.dataset.controls]);
    }
    network.show(panel.shows);
    choosePen(pen);
  }

  /** A pen is a class to draw, "erase", or "pick". */
  function choosePen(chosen) {
    const pens = [...root.querySelectorAll("[data-pen]")];
    pen = pens.some((button) => button.dataset.pen === chosen) ? chosen : "0";
    for (const button of pens) button.ariaPressed = button.dataset.pen === pen;
    plane.drawWith(pens.length && pen !== "pick" ? draw : null);
  }

  const stroke = [];
  /** A drag gives places faster than they are answered, so they go in bundles. */
  async function draw(x, y) {
    if (stroke.push([x, y]) > 1) return;
    while (stroke.length) {
      const places = [...stroke];
      await act({ do: "draw", places, pen });
      stroke.splice(0, places.length);
    }
  }

  let isPaintDue = false;
  function paintSoon() {
    if (!isPaintDue) requestAnimationFrame(paint);
    isPaintDue = true;
  }

  function paint() {
    isPaintDue = false;
    root.style.setProperty("--units", Math.max(...scene.network.columns.map(({ count }) => count)));
    network.paint(scene.network, frame.network);
    // While a neuron is pointed at, its map fills the plane.
    const unit = [...root.querySelectorAll(".unit")].findIndex((one) => one.matches(":hover, :focus-visible"));
    const isOutput = scene.network.units[unit]?.column === scene.network.columns.length - 1;
    const map = isOutput && scene.network.columns.at(-1).count === 1 ? null : frame.network.maps?.[unit];
    plane.paint(scene.plane, { ...frame.plane, map });
    if (!waiting) plane.select(frame.picked); // or it would undo a pick that is on its way
    curve.paint(frame.curve);
    for (const name of ["counted", "epoch", "remark"]) part(name).textContent = frame[name];
    showHtml(part("scores"), frame.scores);
  }

  function onTrainingChange(isOn) {
    part("train").classList.toggle("primary", !isOn);
    part("pause").classList.toggle("primary", isOn);
    part("status").textContent = isOn ? "Training" : "Paused";
    if (isOn) say("");
    else ask({ do: "look" }).then(() => host.onLink(link));
  }

  listenToControls(root, act);
  root.addEventListener("click", ({ target }) => {
    const chosen = target.closest("[data-pen]")?.dataset.pen;
    if (chosen) choosePen(chosen);
  });
  part("sharing").ontoggle = showControls;
  for (const event of ["pointerover", "pointerleave", "focusin", "focusout"]) {
    part("network").addEventListener(event, paintSoon);
  }
  part("train").onclick = loop.start;
  part("pause").onclick = loop.pause;
  part("step").onclick = () => act({ do: "step" });
  part("reset").onclick = () => act({ do: "reset" });
  part("dismiss").onclick = () => say("");
  part("file").onchange = async ({ target }) => {
    const [file] = target.files;
    const bytes = await file.slice(0, panel.mostFileBytes + 1).bytes(); // enough to be refused
    target.value = ""; // so that the same file can be chosen again, once it is mended
    act({ do: "upload", content: bytes.toBase64() });
  };
  return app;
}

/** For a host with an address bar: keeps the link in it, and opens one that is typed there. */
export function startInTab(send, usualLink = "") {
  const addressOf = (link) => location.href.split("#")[0] + (link === usualLink ? "" : `#${link || "preset="}`);
  const onLink = (link) => addressOf(link) === location.href || history.replaceState(null, "", addressOf(link));
  const app = startApp(document.querySelector("main"), { send, addressOf, onLink });
  const open = (address) => app.act({ do: "open", link: new URL(address).hash || usualLink });
  addEventListener("hashchange", ({ newURL }) => open(newURL));
  return { app, opened: open(location.href) };
}
