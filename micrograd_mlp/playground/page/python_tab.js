// An editor, and a second Python to run its code in. Stop ends that one, and the playground goes on.

import { add } from "painters/dom.js";

const EXAMPLE = `from micrograd_mlp import MLP, datasets, fit, losses
from micrograd_mlp.debug import Debugger
from micrograd_mlp.viz import draw

net = MLP(2, [2, 1], activation="tanh", output="sigmoid", seed=0)
print(fit(net, *datasets.xor(), restarts=20))

loss = losses.bce(net([1, 0]), 1)
loss.backward()
display(draw(loss))
Debugger(loss)  # the last line is shown, as in a notebook
`;

export function pythonTab({ root, part, ask, act, pause }, startPython, fetchEditor) {
  const output = part("output");
  const status = (text) => (part("python-status").textContent = text);
  let python = null;
  let editor = null;
  let lastRun = "";

  async function showTab(isPython) {
    part("playground").hidden = isPython;
    part("python").hidden = !isPython;
    part("show-playground").ariaPressed = !isPython;
    part("show-python").ariaPressed = isPython;
    if (!isPython) return;
    pause();
    python ??= startPython(showOutput);
    editor ??= fetchEditor().then((packed) => makeEditor(part("editor"), packed, EXAMPLE));
  }

  function showOutput({ text, picture, page }) {
    if (picture) {
      add(output, "img", { alt: "A picture", src: `data:image/svg+xml,${encodeURIComponent(picture)}` });
    } else if (page) {
      add(output, "iframe", { title: "A page", sandbox: "allow-scripts", srcdoc: page });
    } else {
      (output.lastChild?.matches("pre") ? output.lastChild : add(output, "pre")).append(text);
    }
  }

  async function run() {
    if (part("run").disabled) return;
    setRunning(true);
    output.replaceChildren();
    lastRun = (await editor).read();
    act({ do: "set", changes: { code: lastRun } }); // into the address
    try {
      status("Running…");
      await python.call("run", lastRun);
      status("Done.");
    } catch (failure) {
      status(failure.message);
      python.stop();
      python = startPython(showOutput);
    }
    setRunning(false);
  }

  function setRunning(isRunning) {
    part("run").disabled = isRunning;
    part("stop").disabled = !isRunning;
  }

  part("tabs").hidden = false;
  part("show-playground").onclick = () => showTab(false);
  part("show-python").onclick = () => showTab(true);
  part("run").onclick = run;
  part("stop").onclick = () => python.stop();
  part("fetch-script").onclick = async () => {
    const { file } = await ask({ do: "file", kind: "script" });
    if (file) (await editor).write(file.text);
  };
  part("editor").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || event.shiftKey)) return;
    event.preventDefault();
    event.stopPropagation();
    run();
  }, { capture: true });
  root.addEventListener("panel", async ({ detail: { code, hasPython } }) => {
    part("tabs").hidden = !hasPython;
    if (!code || code === lastRun) return;
    lastRun = code;
    showTab(true);
    (await editor).write(code);
    status("This code came in the link. Read it before you press Run.");
  });
}

async function makeEditor(parent, packed, doc) {
  const sources = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const addresses = {};
  /** Makes a module importable, and with it those that it imports by name. */
  function addressOf(name) {
    const link = (whole, imported) => (imported in sources ? `from "${addressOf(imported)}"` : whole);
    return (addresses[name] ??= URL.createObjectURL(
      new Blob([sources[name].replace(/from ['"]([^'"]+)['"]/g, link)], { type: "text/javascript" }),
    ));
  }
  const { EditorView, basicSetup } = await import(addressOf("codemirror"));
  const { python } = await import(addressOf("@codemirror/lang-python"));
  const { indentUnit } = await import(addressOf("@codemirror/language"));
  const named = EditorView.contentAttributes.of({ "aria-label": "Python code", tabindex: "0" });
  const extensions = [basicSetup, python(), indentUnit.of("    "), EditorView.lineWrapping, named];
  const view = new EditorView({ parent, doc, extensions });
  return {
    read: () => view.state.doc.toString(),
    write: (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } }),
  };
}
