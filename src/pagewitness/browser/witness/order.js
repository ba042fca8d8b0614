// The order in which a person reads things. A list that gives each row its place reuses the rows in any order.

import { box, childrenOf, isElement, nearest, remembered, style, traverse } from "./dom.js";

const MIN_ROWS = 3;

const placesItsRows = remembered((/** @type {Element} */ list) => {
  const first = list.childElementCount >= MIN_ROWS && list.firstElementChild;
  const isRow = (/** @type {Element} */ each) => !!first && each.localName === first.localName && style(each).position === "absolute";
  return !!first && isRow(first) && Array.from(list.children).every(isRow);
});

/** @param {Element} one @param {Element} other */
const byPlace = (one, other) => box(one).top - box(other).top || (box(one).left - box(other).left) * (style(one).direction === "rtl" ? -1 : 1);

/** @param {Element} parent @param {Node[]} children */
export function childrenAsDrawn(parent, children) {
  const isOnlyRows = placesItsRows(parent) && children.every((child) => isElement(child) || child.nodeType === 8 || !child.nodeValue?.trim());
  return isOnlyRows ? children.filter(isElement).sort(byPlace) : children;
}

/** @param {Element[]} elements */
export function asDrawn(elements) {
  const left = new Set(elements);
  const onTheWay = new Set();
  for (const element of elements) nearest(element, (each) => onTheWay.has(each) || void onTheWay.add(each));
  /** @type {Element[]} */
  const reached = [];
  traverse(document.documentElement, {
    enter(element) {
      if (left.delete(element)) reached.push(element);
      return onTheWay.has(element) ? childrenAsDrawn(element, childrenOf(element)) : null;
    },
    text() {},
  });
  return [...reached, ...left];
}
