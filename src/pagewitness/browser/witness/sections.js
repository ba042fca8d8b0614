// Sections that have no element of their own: headings and their contents stand side by side in one block.

import { attribute, holds, isElement, remembered } from "./dom.js";

export const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading], legend";

/** @param {Element} heading */
const levelOf = (heading) => +attribute(heading, "aria-level") || +heading.localName[1] || 2;

/** For each child of a block, the last heading up to it that is as high as the first. Empty if that one is alone. */
export const headingsOver = remembered((/** @type {Element} */ block) => {
  /** @type {Map<Element, Element>} */
  const over = new Map();
  const headings = Array.from(block.querySelectorAll(`:scope > :is(${HEADINGS})`));
  const peers = new Set(headings.filter((each) => levelOf(each) <= levelOf(headings[0])));
  let last = null;
  for (const child of peers.size > 1 ? Array.from(block.children) : []) {
    last = peers.has(child) ? child : last;
    if (last) over.set(child, last);
  }
  return over;
});

/** A heading and what follows it up to its like. Null if the block has no other such heading, or that part is empty or has loose text.
 * @param {Element} heading */
export function flatSection(heading) {
  const ends = (/** @type {Element} */ each) => each !== heading && each.matches(HEADINGS) && levelOf(each) <= levelOf(heading);
  if (!heading.matches(HEADINGS) || !Array.from(heading.parentElement?.children ?? []).some(ends)) return null;
  const parts = [heading];
  for (let node = heading.nextSibling; node && !(isElement(node) && ends(node)); node = node.nextSibling) {
    if (isElement(node)) parts.push(node);
    else if (node.nodeType === 3 && node.nodeValue?.trim()) return null;
  }
  return parts.length > 1 ? parts : null;
}

/** What `in` covers. @type {(scope: Element) => Element[]} */
export const partsOf = remembered((scope) => flatSection(scope) ?? [scope]);

/** @param {Element} scope @param {Element} element */
export const covers = (scope, element) => partsOf(scope).some((part) => holds(part, element));
