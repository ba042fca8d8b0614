// Whether input reaches the page. Python lets go of a key that no keyboard has, and the page's own listeners never see it.

import { focused } from "./dom.js";
import { listen, runsScripts } from "./natives.js";

let wasHeard = false;

const hear = (/** @type {KeyboardEvent} */ event) => {
  if (event.code !== "F24" || event.key !== "Unidentified") return;
  wasHeard = true;
  event.stopImmediatePropagation();
};
listen(window, "keyup", hear, false);

/** Empty where the key was not due: it goes to the frame that has the focus, or to a picker that is open.
 * @returns {import("./protocol.js").Answer<"heardTestKey">} */
export function heardTestKey() {
  const heard = wasHeard;
  wasHeard = false;
  const goesElsewhere = !!focused()?.matches(":is(iframe, frame, embed, object, select:open, input:open)");
  return heard ? "heard" : runsScripts && document.hasFocus() && !goesElsewhere ? "missed" : "";
}
