// Whether a drag, or an item of a menu, left anything behind.

import { census, holds, queryAll } from "./dom.js";
import { listen } from "./natives.js";
import { showsAnyText } from "./text.js";

// Libraries mark what was pressed, and take the mark back in a form of their own.
const LEFTOVERS = / (draggable="false"|class=""|style=""|aria-expanded="false")/g;

let before = "";
let hasEffect = false;
/** @type {Set<Node>} */
const scrolled = new Set();
/** Where the pointer went down, and where that element was then. @type {{element: Element, x: number, y: number, place: DOMRect, way: number} | null} */
let grip = null;

/** @param {string} _ @param {string} names */
const inOrder = (_, names) => ` class="${names.split(/\s+/).filter(Boolean).sort().join(" ")}"`;

export function pageMarkup() {
  const whole = census(document).roots.map((root) => (root === document ? document.documentElement : /** @type {Element} */ (root)).innerHTML).join("");
  // A screen reader is told of each drop, also of one that did nothing.
  const unseen = queryAll("[aria-live]").filter((region) => !region.firstElementChild && !showsAnyText(region));
  return unseen.reduce((markup, region) => markup.replace(region.outerHTML, ""), whole).replace(/ class="([^"]*)"/g, inOrder).replace(LEFTOVERS, "");
}

/** Just before the press. */
export function notePage() {
  [before, hasEffect, grip] = [pageMarkup(), false, null];
  scrolled.clear();
}

/** A list scrolls a little when something is dragged near its edge. A pane that is dragged follows the pointer. @param {Node} scroller */
function isScrolledOnPurpose(scroller) {
  if (!grip?.way || !(scroller === document || holds(/** @type {Element} */ (scroller), grip.element))) return true;
  const { left, top } = grip.element.getBoundingClientRect();
  return Math.hypot(left - grip.place.left, top - grip.place.top) > grip.way / 4;
}

const hasActed = () => hasEffect || Array.from(scrolled).some(isScrolledOnPurpose);

/** @param {string} markup */
const withoutClasses = (markup) => markup.replace(/ class="[^"]*"/g, "");

/** Those may only say where the pointer is. */
export function hasOnlyNewClasses() {
  const markup = pageMarkup();
  return !hasActed() && markup !== before && withoutClasses(markup) === withoutClasses(before);
}

/** What a canvas or a frame did with the pointer cannot be read, so there it is not known to be in vain. @param {Element[]} ends */
export function wasInVain(ends) {
  const isOpaque = ends.some((end) => [end, ...census(end).elements].some((each) => each.matches("canvas, iframe, video")));
  const isSame = !hasActed() && !isOpaque && pageMarkup() === before;
  before = "";
  return isSame;
}

// The browser sends `drop` only to what has agreed to take it.
for (const type of ["drop", "input"]) listen(window, type, () => void (hasEffect = true));
listen(window, "scroll", ({ target }) => before && scrolled.add(target));
listen(window, "pointerdown", (event) => {
  const element = before && event.composedPath()[0];
  if (element) grip = { element, x: event.clientX, y: event.clientY, place: element.getBoundingClientRect(), way: 0 };
});
listen(window, "pointerup", ({ clientX, clientY }) => grip && (grip.way = Math.hypot(clientX - grip.x, clientY - grip.y)));
