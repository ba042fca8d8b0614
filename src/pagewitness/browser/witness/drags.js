// Whether a drag, or an item of a menu, left anything behind.

import { census } from "./dom.js";
import { listen } from "./natives.js";

// Libraries mark what was pressed, and take the mark back in a form of their own.
const LEFTOVERS = / (draggable="false"|class=""|style=""|aria-expanded="false")/g;

let before = "";
let hasEffect = false;

/** @param {string} _ @param {string} names */
const inOrder = (_, names) => ` class="${names.split(/\s+/).filter(Boolean).sort().join(" ")}"`;

export const pageMarkup = () => census(document).roots.map((root) => (root === document ? document.documentElement : /** @type {Element} */ (root)).innerHTML).join("").replace(/ class="([^"]*)"/g, inOrder).replace(LEFTOVERS, "");

/** Just before the press. */
export function notePage() {
  [before, hasEffect] = [pageMarkup(), false];
}

/** @param {string} markup */
const withoutClasses = (markup) => markup.replace(/ class="[^"]*"/g, "");

/** Those may only say where the pointer is. */
export function hasOnlyNewClasses() {
  const markup = pageMarkup();
  return !hasEffect && markup !== before && withoutClasses(markup) === withoutClasses(before);
}

/** What a canvas or a frame did with the pointer cannot be read, so there it is not known to be in vain. @param {Element[]} ends */
export function wasInVain(ends) {
  const isOpaque = ends.some((end) => [end, ...census(end).elements].some((each) => each.matches("canvas, iframe, video")));
  const isSame = !hasEffect && !isOpaque && pageMarkup() === before;
  before = "";
  return isSame;
}

// The browser sends `drop` only to what has agreed to take it.
for (const type of ["drop", "input", "scroll"]) listen(window, type, () => void (hasEffect = true));
