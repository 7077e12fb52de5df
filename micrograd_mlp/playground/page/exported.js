// The exported page, in which Python runs in the browser.

import { startInTab } from "./app.js";
import { pythonTab } from "./python_tab.js";

const data = JSON.parse(document.querySelector("script[data-data]").textContent);

/** A part, still compressed: from this very file if it holds them, or else from beside it. */
async function fetchPart(name) {
  const inline = document.querySelector(`script[data-name="${name}"]`);
  if (inline) return new Blob([Uint8Array.fromBase64(inline.textContent)]);
  if (location.protocol === "file:") {
    throw new Error("index.html needs a web server. From a folder, open playground.html.");
  }
  const response = await fetch(`parts/${name}.bin`);
  if (!response.ok) throw new Error(`The site lacks its file parts/${name}.bin.`);
  return response.blob();
}

const named = async (name) => [name, await fetchPart(name)];
const parts = Promise.all(data.parts.map(named)).then(Object.fromEntries);

/** Starts a Python of its own. `call(name, text)` runs a function of hosts/browser.py. */
function startPython(onOutput) {
  // From a file, a worker can be started only from a data: address.
  const source = `data:text/javascript,${encodeURIComponent(data.worker)}`;
  const worker = new Worker(source, { type: "module" });
  const started = parts.then((parts) => worker.postMessage({ parts }));
  const unanswered = []; // it answers in order
  const fail = (reason) => unanswered.splice(0).forEach(({ reject }) => reject(new Error(reason)));
  worker.onerror = () => fail("Python could not start. This page needs a browser of 2025 or later.");
  worker.onmessage = ({ data: { output, text, failure } }) => {
    if (output) onOutput(JSON.parse(output));
    else if (failure) unanswered.shift().reject(new Error(`Python has stopped: ${failure}`));
    else unanswered.shift().resolve(text);
  };
  return {
    async call(call, text) {
      await started;
      worker.postMessage({ call, text });
      return new Promise((resolve, reject) => unanswered.push({ resolve, reject }));
    },
    stop() {
      worker.terminate();
      fail("Stopped.");
    },
  };
}

const python = startPython(() => {});
const { app, opened } = startInTab((text) => python.call("ask", text), data.start.link);
if (!location.hash) app.show(data.start.reply);
app.part("starting").hidden = false;
opened.then(() => (app.part("starting").hidden = true));
app.part("licences").hidden = false;
app.part("licences").lastElementChild.textContent = data.licences;
pythonTab(app, startPython, () => fetchPart("editor.json"));
