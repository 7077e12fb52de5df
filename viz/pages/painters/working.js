// A calculation written out: a headline, and captioned rows that break where a reader expects.

import { add } from "./dom.js";

// Where a line may break, best place first: between clauses, before "=", between terms or factors.
const BREAKS = [/(?<=,) | (?= \()/g, / (?=[=≈←] )/g, / (?=[-+→] )/g, / (?=[·/] )/g];

export function writeOut(parent, { headline, rows }) {
  typeset(add(parent, "h2"), headline);
  if (!rows.length) return;
  const list = add(parent, "dl");
  for (const [caption, text] of rows) {
    typeset(add(list, "dt"), caption);
    typeset(add(list, "dd"), text);
  }
}

/** Each piece is a box, so it breaks within itself only if it is longer than a whole line. */
function typeset(parent, text) {
  const spaces = bestBreaks(text);
  if (!spaces.length) return parent.append(text);
  [-1, ...spaces].forEach((space, i) => {
    if (i) parent.append(" ");
    typeset(add(parent, "span", { class: "piece" }), text.slice(space + 1, spaces[i]));
  });
}

/** The spaces that are within the fewest brackets, and of those the best kind. */
function bestBreaks(text) {
  const count = (sign, end) => text.slice(0, end).split(sign).length;
  const found = BREAKS.flatMap((pattern, kind) =>
    [...text.matchAll(pattern)].map(({ index }) => ({ index, cost: BREAKS.length * (count("(", index) - count(")", index)) + kind })),
  );
  const least = Math.min(...found.map(({ cost }) => cost));
  return found.filter(({ cost }) => cost === least).map(({ index }) => index);
}
