// The page, when `micrograd-mlp playground` serves it.

import { startInTab } from "./app.js";

const LOST =
  "The playground’s server does not answer. Your settings and weights are kept in this page’s " +
  "address. Reload the page; or, if the server was stopped, start it again and open this " +
  "address there, under “Share and save”.";

const address = `ask${location.search}&tab=${crypto.randomUUID()}`;
let last = null;

async function post(body, query) {
  const response = await fetch(address + query, { method: "POST", body }).catch(() => null);
  if (response?.ok) return response.text();
  throw new Error(response?.status === 413 ? await response.text() : LOST);
}

/** One at a time, so that they arrive in order. */
function send(text) {
  const next = () => post(text, "");
  last = last ? last.then(next, next) : post(text, "&new=yes");
  return last;
}

const { app } = startInTab(send);
app.part("link-note").append(
  "This address works only on this computer. For a class, run micrograd-mlp playground --export DIR.",
);
