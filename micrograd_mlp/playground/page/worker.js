// Python in a worker, so that the page stays alive while it computes.
// The first message holds the parts. Each later one calls a function of hosts/browser.py.

const HOME = "https://parts.invalid/"; // a name for Pyodide to ask by; `fetch` below answers it

let python;

onmessage = async ({ data: { parts, call, text } }) => {
  if (parts) {
    python = start(parts);
    return;
  }
  try {
    postMessage({ text: (await python)[call](text, (output) => postMessage({ output })) });
  } catch (error) {
    postMessage({ failure: String(error.message ?? error) });
  }
};

async function start(parts) {
  const unpacked = (name, type = "") =>
    new Response(parts[name].stream().pipeThrough(new DecompressionStream("gzip")), {
      headers: { "Content-Type": type },
    });
  const load = async (name) => {
    const source = await unpacked(name, "text/javascript").blob();
    return import(new FileReaderSync().readAsDataURL(source)); // from a file, blob: is refused
  };
  self.fetch = async (address) => unpacked(String(address).replace(HOME, ""), "application/wasm");

  const packages = unpacked("packages.zip").arrayBuffer();
  const graphviz = load("viz.js").then((viz) => viz.instance());
  const [{ loadPyodide }, runtime] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(load));
  const pyodide = await loadPyodide({
    indexURL: HOME,
    createPyodideModule: runtime.default,
    lockFileContents: await unpacked("pyodide-lock.json").text(),
    env: { PYTHONDONTWRITEBYTECODE: "1" },
  });
  pyodide.unpackArchive(await packages, "zip", { extractDir: pyodide._api.sitePackages });
  const host = pyodide.pyimport("micrograd_mlp.playground.hosts.browser");
  const viz = await graphviz;
  host.start((source) => viz.renderString(source, { format: "json0" }));
  return host;
}
