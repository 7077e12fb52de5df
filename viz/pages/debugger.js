// The debugger's page: the stepper, and nothing else.

import { add } from "painters/dom.js";
import { stepperPainter } from "painters/stepper.js";
import { data, main } from "./shell.js";

stepperPainter(add(main, "div"), data, { keysIn: document.body });
