// A calculation written out: a headline, and captioned rows that break where a reader expects.

import { add } from "./dom.js";

// Where a line may break, best place first: between clauses, before "=", between terms or factors.
const BREAKS = [/(?<=,) (?=where |since )| (?= \()/, / (?=[=≈←] )/, / (?=[-+→] )/, / (?=[·/] )/];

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
function typeset(parent, text, breaks = BREAKS) {
  if (!breaks.length) return parent.append(text);
  const pieces = text.split(breaks[0]);
  pieces.forEach((piece, i) => {
    if (i) parent.append(" ");
    typeset(pieces.length > 1 ? add(parent, "span", { class: "piece" }) : parent, piece, breaks.slice(1));
  });
}
