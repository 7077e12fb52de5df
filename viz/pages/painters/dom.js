// What every painter needs: elements, scales, sizes and the theme.

const SVG = "http://www.w3.org/2000/svg";

/** Add a child to `parent`, in HTML or in SVG as its place demands. Text always stays text. */
export function add(parent, tag, attributes = {}, text = "") {
  const child = parent.ownerDocument.createElementNS(tag === "svg" ? SVG : parent.namespaceURI, tag);
  set(child, attributes).textContent = text;
  return parent.appendChild(child);
}

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function addButton(parent, text, onclick, attributes = {}) {
  return Object.assign(add(parent, "button", { type: "button", ...attributes }, text), { onclick });
}

/** Put an element at a place within its parent, in pixels. */
export function place(element, left, top, width, height) {
  for (const [side, length] of Object.entries({ left, top, width, height })) {
    element.style[side] = `${length}px`;
  }
  return element;
}

/** A number as it is printed: -1.5e-07 becomes −1.5e−7. */
export const signed = (text) => String(text).replace(/e\+?(-?)0*/, "e$1").replaceAll("-", "−");
export const clamp = (x, low, high) => Math.max(low, Math.min(high, x));
export const indexOfLeast = (numbers) => numbers.indexOf(Math.min(...numbers));

/** The function that takes one interval to another. */
export function scale([low, high], [from, to]) {
  return (x) => from + ((x - low) / (high - low)) * (to - from);
}

/** At most about `most` round numbers from `low` to `high`, at least `least` apart. */
export function ticks([low, high], most, least = 0) {
  const wanted = (high - low) / Math.max(2, most);
  const unit = 10 ** Math.floor(Math.log10(wanted));
  const gap = Math.max(least, unit * [1, 2, 5, 10].find((n) => n * unit >= wanted || n === 10));
  const first = Math.ceil(low / gap);
  const length = Math.floor(high / gap) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * gap).toPrecision(12)));
}

export function tickText(x) {
  const isLong = x !== 0 && (Math.abs(x) >= 1e6 || Math.abs(x) < 1e-3);
  return signed(isLong ? x.toExponential() : x);
}

/** Where a pointer is, from the top left corner of an element. */
export function pointerIn(element, { clientX, clientY }) {
  const { left, top } = element.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

export function onResize(element, repaint) {
  new ResizeObserver(() => requestAnimationFrame(repaint)).observe(element);
}

/** Be dark where `host`, an element of a notebook, has light text. With no host, as the system is. */
export function followTheme(root, host = null) {
  if (!host) return; // the stylesheet follows the system by itself
  function retheme() {
    const [red, green, blue] = getComputedStyle(host).color.match(/[\d.]+/g) ?? [];
    root.style.colorScheme = Number(red) + Number(green) + Number(blue) > 3 * 128 ? "dark" : "light";
  }
  retheme();
  // Notebooks have no common signal for a change of theme.
  const timer = setInterval(() => (root.isConnected ? retheme() : clearInterval(timer)), 1000);
}
