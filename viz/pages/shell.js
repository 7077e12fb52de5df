// What a page of its own starts from. It may stand alone, or in a notebook's frame.

import { followTheme } from "painters/dom.js";

export const data = JSON.parse(document.querySelector('script[type="application/json"]').textContent);
export const main = document.querySelector("main");

document.documentElement.classList.toggle("framed", window.parent !== window);
followTheme(document.documentElement, window.frameElement);
