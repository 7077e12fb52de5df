
const NO_CLASS = 255;
const colourOf = (index) => (index === NO_CLASS ? "#888888" : DATA.colours[index % DATA.colours.length]);
const signed = (text) => String(text).replaceAll("-", "−");
const short = (x) => signed(Number(x.toPrecision(3)));
const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
const scale = ([low, high], from, to) => (x) => from + ((x - low) / (high - low)) * (to - from);
const polyline = (xs, ys) => xs.map((x, i) => `${x},${ys[i]}`).join(" ");

/** A few round numbers from `low` to `high`. */
function ticks([low, high], least = 0) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 6));
  const gap = Math.max(least, [1, 2, 5, 10].find((n) => (high - low) / (n * unit) <= 6) * unit);
  const first = Math.ceil(low / gap);
  const count = Math.floor(high / gap) - first + 1;
  return Array.from({ length: count }, (_, i) => Number(((first + i) * gap).toPrecision(12)));
}

// The plane: regions, points and lines

/** Shade each pixel by `at(across, up)`, which gives its class and a strength from 0 to 1. */
function paint(at) {
  const { width, height } = byId("regions");
  const image = new ImageData(width, height);
  const colours = [];
  for (let row = 0, i = 0; row < height; row++) {
    for (let column = 0; column < width; column++, i += 4) {
      const [index, strength] = at((column + 0.5) / width, 1 - (row + 0.5) / height);
      const rgb = (colours[index] ??= parseInt(colourOf(index).slice(1), 16));
      image.data[i] = rgb >> 16;
      image.data[i + 1] = (rgb >> 8) & 255;
      image.data[i + 2] = rgb & 255;
      image.data[i + 3] = 45 + 75 * strength;
    }
  }
  byId("regions").getContext("2d").putImageData(image, 0, 0);
}

/** Between the points of Python's grid, each corner votes for its class with its margin. */
function betweenGridPoints(regions) {
  const { grid: n, fullShade } = DATA.plane;
  const classes = bytesOf(regions.classes);
  const margins = Float64Array.from(bytesOf(regions.margins), (b) => ((b + 0.5) / 256) ** 2 * regions.largest);
  const offsets = [0, 1, n, n + 1];
  const votes = [0, 0, 0, 0];
  return (across, up) => {
    const x = across * (n - 1), y = up * (n - 1), u = x % 1, v = y % 1;
    const corner = Math.floor(y) * n + Math.floor(x);
    let winner = 0, most = -1, all = 0;
    for (let k = 0; k < 4; k++) {
      all += votes[k] = margins[corner + offsets[k]] * (k & 1 ? u : 1 - u) * (k & 2 ? v : 1 - v);
    }
    for (const offset of offsets) {
      let own = 0;
      for (let k = 0; k < 4; k++) if (classes[corner + offsets[k]] === classes[corner + offset]) own += votes[k];
      if (own > most) [winner, most] = [classes[corner + offset], own];
    }
    return [winner, fullShade ? Math.min(1, Math.abs(2 * most - all) / fullShade) : 0.6];
  };
}

/** Where the line w1·x1 + w2·x2 + b = 0 enters and leaves the plane; nothing if it misses. */
function crossings([w1, w2, b], { across, up }) {
  const within = (value, [low, high]) => value >= low && value <= high;
  const ends = [
    ...across.map((x) => [x, -(w1 * x + b) / w2]).filter(([, y]) => within(y, up)),
    ...up.map((y) => [-(w2 * y + b) / w1, y]).filter(([x]) => within(x, across)),
  ].sort((p, q) => p[0] - q[0] || p[1] - q[1]);
  return ends.length < 2 ? null : [ends[0], ends.at(-1)];
}

function makePlane(plane) {
  const svg = byId("plane");
  const x = scale(plane.across, 50, 450), y = scale(plane.up, 410, 10);
  byId("plane-title").textContent = plane.title;
  add(svg, "rect", { class: "axis", x: 50, y: 10, width: 400, height: 400 });
  for (const t of ticks(plane.across)) add(svg, "text", { class: "tick", x: x(t), y: 422 }, signed(t));
  for (const t of ticks(plane.up)) add(svg, "text", { class: "tick end", x: 45, y: y(t) }, signed(t));
  add(svg, "text", { x: 250, y: 441 }, plane.axes[0]);
  add(svg, "text", { transform: "translate(8 210) rotate(-90)" }, plane.axes[1]);

  const inside = add(svg, "svg", { x: 50, y: 10, width: 400, height: 400, viewBox: "50 10 400 400" });
  const lines = add(inside, "g", { id: "lines" });
  const radius = plane.points.length > 200 ? 3 : plane.points.length > 20 ? 4.5 : 8;
  for (const [px, py, index, strength] of plane.points) {
    const [cx, cy, r] = [x(px), y(py), radius];
    const look = { class: "point", fill: colourOf(index), "fill-opacity": 0.25 + 0.75 * strength };
    if (index % 2) add(inside, "rect", { ...look, x: cx - 0.9 * r, y: cy - 0.9 * r, width: 1.8 * r, height: 1.8 * r });
    else add(inside, "circle", { ...look, cx, cy, r });
  }
  const rings = add(inside, "g", { id: "rings" });
  const response = add(inside, "polyline", { class: "response" });
  plane.classes.forEach((name, i) => {
    add(byId("legend"), "span", { style: `color: ${colourOf(i)}` }, `${i % 2 ? "■" : "●"} ${name}`);
  });
  for (const key of plane.keys) add(byId("legend"), "span", {}, key);

  function drawLines(all) {
    lines.replaceChildren();
    all.forEach((line, i) => {
      const ends = crossings(line, plane);
      if (!ends) return;
      const [x1, y1, x2, y2] = ends.flatMap(([px, py]) => [x(px), y(py)]);
      const isFew = all.length <= 4;
      add(lines, "line", { class: "neuron-line", x1, y1, x2, y2, "stroke-width": isFew ? 1.6 : 0.8, opacity: isFew ? 0.85 : 0.5 });
      const along = 0.2 + 0.15 * i;
      if (isFew) add(lines, "text", { class: "on-line", x: x1 + along * (x2 - x1), y: y1 + along * (y2 - y1) }, plane.lineNames[i]);
    });
  }

  function drawRings(wrong) {
    rings.replaceChildren();
    for (const [px, py] of wrong) add(rings, "circle", { class: "ring", cx: x(px), cy: y(py), r: 1.4 * radius + 2 });
  }

  function show(frame) {
    if (frame.regions) paint(betweenGridPoints(frame.regions));
    if (frame.response) {
      const step = 400 / (frame.response.length - 1);
      set(response, { points: polyline(frame.response.map((_, i) => 50 + i * step), frame.response.map(y)) });
    }
    drawLines(frame.lines ?? []);
    drawRings((frame.wrong ?? []).map((row) => plane.points[row]));
  }

  /** Geometry alone: the line, its two sides, and the points that lie on the wrong one. */
  function showLine([w1, w2, b]) {
    const side = (px, py) => Number(w1 * px + w2 * py + b >= 0);
    const toX = scale([0, 1], ...plane.across), toY = scale([0, 1], ...plane.up);
    const wrong = plane.hasTwoSides ? plane.points.filter(([px, py, index]) => side(px, py) !== index) : [];
    paint((across, up) => [side(toX(across), toY(up)), 0.6]);
    drawLines([[w1, w2, b]]);
    drawRings(wrong);
    return plane.hasTwoSides ? ` · ${wrong.length} of ${plane.points.length} points on the wrong side` : "";
  }

  return { show, showLine };
}

// The network, once with its weights and once with its gradients

/** A text on a patch that hides the line beneath it. Returns a function that sets the text. */
function makeLabel(parent, x, y, name) {
  const patch = add(parent, "rect", { class: "patch", y: y - 7, height: 14, rx: 4 });
  const label = add(parent, "text", { x, y, "data-name": name });
  return (text) => {
    label.textContent = text;
    set(patch, { x: x - 3.7 * text.length - 1, width: 7.4 * text.length + 2 });
  };
}

function makeNetwork(key) {
  const { columns, parameters, labelled, largest } = DATA.network;
  const svg = byId(key);
  const tallest = Math.max(...columns.map((column) => column.names.length + Boolean(column.more)));
  const width = Math.max(labelled ? (tallest > 2 ? 135 : 120) * columns.length : 0, 70 * columns.length, 320), height = Math.max(210, Math.min(labelled ? 340 : 280, 85 * tallest));
  const radius = Math.min(17, (0.4 * height) / tallest);
  set(svg, { viewBox: `0 0 ${width} ${height}`, style: `max-height: ${1.3 * height}px` });
  const place = (column, row) => [
    scale([0, columns.length - 1], 34, width - 34)(column),
    ((row + 0.5) * height) / (columns[column].names.length + Boolean(columns[column].more)),
  ];

  const [edges, units, labels] = [0, 1, 2].map(() => add(svg, "g"));
  const circles = columns.map(({ names, more }, column) => {
    if (more) add(labels, "text", { class: "tick on-line", x: place(column, 0)[0], y: place(column, names.length)[1] }, more);
    return names.map((name, row) => {
      const [cx, cy] = place(column, row);
      if (radius > 14) add(labels, "text", { x: cx, y: cy }, name);
      return add(units, "circle", { class: "unit", cx, cy, r: radius });
    });
  });
  const drawn = parameters.map(([name, column, row, from]) => {
    const [x2, y2] = place(column, row), [x1, y1] = place(column - 1, from ?? 0);
    const isBias = from === null;
    const shape = isBias ? circles[column][row] : add(edges, "line", { x1, y1, x2, y2 });
    const [before, after] = [column - 1, column].map((at) => columns[at].names.length);
    const along = after === 1 || y1 === y2 ? 0.5 : after > before ? 0.32 : 0.68; // clear of crossings
    const below = 2 * row + 1 < columns[column].names.length && tallest < 3 ? -1 : 1;
    const [x, y] = isBias ? [x2, y2 + below * (radius + 10)] : [x1 + along * (x2 - x1), y1 + along * (y2 - y1)];
    const label = labelled && makeLabel(labels, x, y, name);
    return { name, isBias, shape, label, tip: add(shape, "title") };
  });

  return (frame) =>
    frame[key].split(" ").forEach((text, i) => {
      const { name, isBias, shape, label, tip } = drawn[i];
      const number = Number(text) || 0;
      const size = Math.min(1, Math.sqrt(Math.abs(number) / largest[key]));
      const sign = number > 0 ? "positive" : number < 0 ? "negative" : "zero";
      set(shape, { class: isBias ? `unit ${sign}` : sign, "stroke-width": 0.6 + (labelled ? 5 : 2.5) * size });
      if (!labelled && !isBias) set(shape, { opacity: 0.12 + 0.88 * size });
      tip.textContent = `${key === "weights" ? name : `∂loss/∂${name}`}: ${signed(text)}`;
      if (label) label(signed(text));
    });
}

// The loss curve

function makeCurve({ title, lastEpoch, loss, validation, isLogarithmic, isCount }) {
  const svg = byId("curve");
  const height = (value) => (isLogarithmic ? Math.log10(value) : value);
  const heights = [...loss.values, ...validation.values].map(height);
  const low = Math.min(...heights, isLogarithmic ? Infinity : 0);
  const range = [low, Math.max(...heights, low + 1e-12)];
  const x = scale([0, lastEpoch], 56, 620), y = scale(range, 152, 12);
  byId("curve-title").textContent = title;
  for (const t of ticks(range, isLogarithmic || isCount ? 1 : 0)) {
    add(svg, "line", { class: "axis", x1: 56, x2: 620, y1: y(t), y2: y(t) });
    add(svg, "text", { class: "tick end", x: 50, y: y(t) }, isLogarithmic && Math.abs(t) > 3 ? `1e${signed(t)}` : short(isLogarithmic ? 10 ** t : t));
  }
  for (const t of ticks([0, lastEpoch], 1)) add(svg, "text", { class: "tick", x: x(t), y: 165 }, t);
  add(svg, "text", { x: 338, y: 182 }, "epochs done");
  for (const [name, { epochs, values }] of Object.entries({ loss, validation })) {
    add(svg, "polyline", { class: name, points: polyline(epochs.map(x), values.map(height).map(y)) });
  }
  const now = add(svg, "line", { id: "now", class: "now", y1: 6, y2: 156 });
  svg.onclick = ({ clientX, clientY }) => {
    const clicked = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse()).x;
    const distances = DATA.frames.map((frame) => Math.abs(x(frame.epoch) - clicked));
    player.jump(distances.indexOf(Math.min(...distances)));
  };
  return (frame) => set(now, { x1: x(frame.epoch), x2: x(frame.epoch) });
}

// Sliders for a single neuron

function makeTuner(plane, names) {
  let line;
  const sliders = names.map((name, i) => {
    const reach = 1.5 * Math.max(...DATA.frames.flatMap((frame) => frame.lines[0].map(Math.abs))) || 1;
    const row = add(byId("tuner"), "label");
    add(row, "span", {}, name);
    const input = add(row, "input", { id: name, type: "range", min: -reach, max: reach, step: "any" });
    const output = add(row, "output");
    input.oninput = () => {
      player.pause();
      line[i] = Number(input.value);
      output.textContent = short(line[i]);
      document.body.classList.add("by-hand");
      const [w1, w2, b] = line.map(short);
      const equation = `${w1}·x1 + ${w2}·x2 + ${b} = 0`.replaceAll("+ −", "− ");
      byId("status").textContent = `Your line: ${equation}${plane.showLine(line)}`;
    };
    return { input, output };
  });
  byId("tuner-panel").hidden = false;
  return (frame) => {
    line = [...frame.lines[0]];
    document.body.classList.remove("by-hand");
    sliders.forEach(({ input, output }, i) => ([input.value, output.textContent] = [line[i], short(line[i])]));
  };
}

const views = [makeCurve(DATA.curve)];
const plane = DATA.plane && makePlane(DATA.plane);
byId("plane-panel").hidden = !plane;
if (plane) views.push(plane.show);
if (DATA.plane?.sliders.length) views.push(makeTuner(plane, DATA.plane.sliders));
for (const key of ["weights", "gradients"]) {
  if (DATA.frames[0][key]) views.push(makeNetwork(key));
  else byId(`${key}-panel`).hidden = true;
}
byId("notes").textContent = DATA.notes.join(" ");

const player = startPlayer({
  last: DATA.frames.length - 1,
  millisecondsPerStep: Math.max(60, Math.min(700, 8000 / DATA.frames.length)),
  show(position) {
    const frame = DATA.frames[position];
    byId("position").textContent = `epoch ${frame.epoch} of ${DATA.frames.at(-1).epoch}`;
    byId("status").textContent = frame.status;
    for (const view of views) view(frame);
  },
});
