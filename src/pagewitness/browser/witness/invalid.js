// Whether the page marks a field invalid, which makes a 4xx an answer to bad input.

import { queryAll } from "./dom.js";
import { listen } from "./natives.js";
import { isVisible } from "./sight.js";

const INVALID = "[aria-invalid=true], :user-invalid:not(form), .is-invalid";

/** Fields of other forms that were invalid before the latest input, and so say nothing about it. @type {WeakSet<Element>} */
let unrelated = new WeakSet();
/** @type {EventTarget | null} */
let lastTarget = null;

/** @param {Element} element */
const formOf = (element) =>
  element.closest("dialog, [role=dialog]") ?? /** @type {HTMLButtonElement | null} */ (element.closest("button, input"))?.form ?? element.closest("form");

for (const type of ["pointerdown", "keydown", "input"]) {
  listen(window, type, ({ target }) => {
    if (target === lastTarget || !(target instanceof Element)) return;
    lastTarget = target;
    const own = formOf(target);
    unrelated = new WeakSet(Array.from(document.querySelectorAll(INVALID)).filter((field) => formOf(field) !== own));
  });
}

export const hasInvalidField = () => queryAll(INVALID).some((field) => !unrelated.has(field) && isVisible(field));
