// Sliders for a single neuron's line. Python has said which class each stretch of z means.

import { add, signed } from "painters/dom.js";

const short = (x) => String(Number(x.toPrecision(4)));

/** Calls `onMove(frame)` with a frame for the plane. Returns a function that resets the sliders. */
export function addSliders(root, sliders, plane, onMove) {
  let line;
  const setters = sliders.names.map((name, i) => {
    const row = add(root, "div");
    add(row, "span", {}, name);
    const slider = add(row, "input", { type: "range", "aria-label": name });
    const field = add(row, "input", { type: "number", step: "any", "aria-label": name });
    let stops;

    /** The slider stops at round numbers, and at this one, so that it can be moved back. */
    function setSlider(number) {
      stops = [...new Set([...sliders.stops, number])].sort((a, b) => a - b);
      Object.assign(slider, { max: stops.length - 1, value: stops.indexOf(number), ariaValueText: short(number) });
    }
    function move(number) {
      line[i] = number;
      onMove(frameOf(line, sliders, plane));
    }
    slider.oninput = () => {
      slider.ariaValueText = field.value = short(stops[slider.value]);
      move(stops[slider.value]);
    };
    field.oninput = () => {
      if (!Number.isFinite(field.valueAsNumber)) return;
      setSlider(field.valueAsNumber);
      move(field.valueAsNumber);
    };
    return (number) => {
      setSlider(number);
      field.value = short(number);
    };
  });
  return (frame) => {
    line = [...frame.lines[0]];
    setters.forEach((setTo, i) => setTo(line[i]));
  };
}

function frameOf([w1, w2, b], { cuts, classes, groups }, { axes, points }) {
  function classAt(x1, x2) {
    const noise = 1e-15 * (Math.abs(w1 * x1) + Math.abs(w2 * x2) + Math.abs(b)); // 0.2 + 0.7 − 0.9 is 0
    const z = w1 * x1 + w2 * x2 + b + noise;
    return classes[cuts.findLastIndex((cut) => z >= cut) + 1];
  }
  const isWrong = (row) => classAt(...points[row].at) !== points[row].shape;
  const wrong = groups.map(({ rows }) => rows.filter(isWrong));
  const [first, second, bias] = [w1, w2, b].map((number) => signed(short(number)));
  const equation = `Your line: ${first}·${axes[0]} + ${second}·${axes[1]} + ${bias} = 0`.replaceAll("+ −", "− ");
  const counts = groups.map(({ rows, name }, i) => `${wrong[i].length} of ${rows.length} ${name} wrong`);
  return { lines: [[w1, w2, b]], classAt, wrong: wrong.flat(), status: [equation, ...counts].join(" · ") };
}
