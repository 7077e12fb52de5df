// Python writes the controls as HTML. This shows them, and turns their use into requests.

/** Calls `send(request)` whenever a control under `root` is used. */
export function listenToControls(root, send) {
  const set = (name, text) => send({ do: "set", changes: { [name]: text } });

  function changed({ target }) {
    if (!target.name || !target.closest("[data-controls]")) return;
    if (target.role === "switch") return set(target.name, target.checked ? "yes" : "no");
    // Fields of one name, such as the units of each layer, are one setting.
    const fields = [...root.querySelectorAll(`:is(input, select)[name="${target.name}"]`)];
    const chosen = fields.filter((field) => field.type !== "checkbox" || field.checked);
    return set(target.name, chosen.map((field) => field.value).join(","));
  }

  root.addEventListener("change", (event) => event.target.type === "range" || changed(event));
  root.addEventListener("input", (event) => event.target.type === "range" && changed(event));
  root.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.dataset.request) send(JSON.parse(button.dataset.request));
    if (button?.dataset.nudge) {
      const field = button.parentElement.querySelector("input");
      field.stepUp(Number(button.dataset.nudge));
      changed({ target: field });
    }
  });
}

/** Makes `element` hold this HTML, and keeps the elements that stay, so that the focus stays. */
export function showHtml(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  matchChildren(element, template.content);
}

function matchChildren(present, wanted) {
  const children = [...wanted.childNodes];
  const keys = new Set(children.map(keyOf));
  for (const child of [...present.childNodes]) if (!keys.has(keyOf(child))) child.remove();
  children.forEach((child, at) => {
    const old = present.childNodes[at];
    if (old && keyOf(old) === keyOf(child)) match(old, child);
    else present.insertBefore(child, old ?? null);
  });
  while (present.childNodes.length > children.length) present.lastChild.remove();
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key}`;

function match(present, wanted) {
  if (present.nodeType === Node.TEXT_NODE) {
    present.data = wanted.data;
    return;
  }
  const { value, checked } = wanted;
  for (const name of present.getAttributeNames()) {
    if (name !== "open" && !wanted.hasAttribute(name)) present.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (present.getAttribute(name) !== value) present.setAttribute(name, value);
  }
  matchChildren(present, wanted);
  if (present.matches("input, select")) Object.assign(present, { value, checked });
}
