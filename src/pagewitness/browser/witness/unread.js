// Which parts of a big page an outline reads: those near the viewport, and those that changed.

import { touchedAt } from "./changes.js";
import { box, childrenOf, focused, isElement, nearest, style } from "./dom.js";
import { childrenAsDrawn } from "./order.js";
import { faceOf, openModal, scrollRange } from "./sight.js";

/** `fringe` marks what only the moving window added or dropped. `skipped` counts what was passed over, before it.
 * @typedef {{fringe: string, skipped: number, isRough?: boolean, isUnread?: boolean}} Place */

// Of a longer list, only the part around the viewport is read.
const LONG_LIST = 150;
const WINDOW = { before: 15, after: 60, ends: 5 };
// On a page of more elements, so it is with blocks of any kind, unless they are small.
const BIG_PAGE = 4000;
const SMALL_BLOCK = 25;
const ONE_ITEM = 8;
const SCREENS = { above: 1, below: 4 };
const TOUCHED_READ = 30;
const FLOATING = "dialog[open], :popover-open, [role$=dialog], [role=alert], [role=status], [role=menu], [role=listbox], [role=tooltip]";
const LINES = "a[href], button, input, select, textarea, h1, h2, h3, h4, h5, h6, p, li, tr";

/** @type {WeakMap<Element, Set<Node>>} */
const lastWindows = new WeakMap();
/** Whether the last outline that was shown read a block. @type {WeakMap<Element, boolean>} */
const wasRead = new WeakMap();

/** @param {Element} element */
export function distance(element) {
  const { top, bottom } = box(faceOf(element) ?? element);
  return Math.round(top >= innerHeight ? top - innerHeight + 1 : bottom < 0 ? bottom : 0);
}

/** @param {Element} element @param {Element[]} items */
function firstInView(element, items) {
  const top = Math.max(0, scrollRange(element) ? box(element).top : 0);
  let [low, high] = [0, items.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    const drawnItem = items.slice(middle, middle + 20).find((item) => box(item).height) ?? items[middle];
    if (box(drawnItem).bottom < top) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Element} element */
function isFar(element) {
  const { top, height } = box(element);
  if (!height || style(element).display === "inline") return false;
  return top > SCREENS.below * innerHeight || (top < 0 && top + Math.max(height, element.scrollHeight) < -SCREENS.above * innerHeight);
}

/** @param {Element} element */
const isSmall = (element) => !element.getElementsByTagName("*")[SMALL_BLOCK];

/** What holds something that floats in view, wherever its own place is. */
function holdersOfFloating() {
  /** @type {Set<Element>} */
  const holders = new Set();
  const edges = [[0.5, 0.01], [0.5, 0.5], [0.5, 0.97], [0.97, 0.97]].map(([x, y]) => document.elementFromPoint(x * innerWidth, y * innerHeight));
  const floating = Array.from(document.querySelectorAll(FLOATING)).slice(-200).filter((each) => box(each).height && !isFar(each));
  for (const start of [openModal(document), focused(), ...edges, ...floating]) nearest(start, (each) => holders.has(each) || void holders.add(each));
  return holders;
}

export class Chooser {
  /** @param {{whole: boolean, baseline: boolean}} options @param {number} shownAt When the last outline was shown. */
  constructor(options, shownAt) {
    this.options = options;
    this.shownAt = shownAt;
    /** @type {Map<Node, Place>} */
    this.places = new Map();
    this.pinned = !options.whole && document.getElementsByTagName("*")[BIG_PAGE] ? holdersOfFloating() : null;
    /** Far blocks that are entered only for a change in them. @type {Set<Element>} */
    this.visited = new Set();
    this.touchedLeft = TOUCHED_READ;
  }

  /** @param {Element} element */
  isTouched(element) {
    return !!this.shownAt && (touchedAt.get(element) ?? 0) > this.shownAt;
  }

  /** @param {Element} element */
  childrenOf(element) {
    const children = childrenAsDrawn(element, childrenOf(element));
    const items = !this.options.whole && children.length > LONG_LIST ? children.filter(isElement) : [];
    if (items.length > LONG_LIST && style(items[items.length >> 1]).display !== "inline") return this.windowOf(element, children, items);
    const hasParts = this.visited.has(element) && element.localName !== "tr" && element.getElementsByTagName("*")[ONE_ITEM];
    if (!this.pinned && !this.options.whole) this.markRead(children);
    return this.pinned && (hasParts || box(element).height > innerHeight || !isSmall(element)) ? this.markFar(element, children) : children;
  }

  /** A small page may have been big, or become so. What is then newly read or passed over has not changed. @param {Node[]} children */
  markRead(children) {
    for (const block of children.filter(isElement)) {
      if (wasRead.get(block) === false) this.places.set(block, { fringe: "entering", skipped: 0 });
      if (this.options.baseline) wasRead.set(block, true);
    }
  }

  /** @param {Element} element @param {Node[]} children */
  markFar(element, children) {
    const blocks = children.filter(isElement);
    const isOnTheWay = this.visited.has(element) && blocks.some((block) => this.isTouched(block));
    for (const block of blocks) {
      const isWanted = !isFar(block) || !!this.pinned?.has(block) || (!isOnTheWay && isSmall(block));
      const before = wasRead.get(block);
      if (this.options.baseline && !this.visited.has(element)) wasRead.set(block, isWanted);
      if (isWanted) {
        if (before === false) this.places.set(block, { fringe: "entering", skipped: 0 });
      } else if (before || (this.isTouched(block) && (!isSmall(block) || this.touchedLeft-- > 0))) {
        if (!before) this.visited.add(block);
        this.places.set(block, { fringe: "leaving", skipped: 0 });
      } else {
        this.places.set(block, { fringe: "", skipped: block.querySelectorAll(LINES).length || 1, isRough: true, isUnread: true });
      }
    }
    return children;
  }

  /** @param {Element} element @param {Node[]} children @param {Element[]} items */
  windowOf(element, children, items) {
    const before = lastWindows.get(element);
    const first = firstInView(element, items);
    /** @type {Set<Node>} */
    const current = new Set();
    let skipped = 0;
    let touchedLeft = TOUCHED_READ;
    let reading = true;
    let index = -1;
    const chosen = children.filter((child) => {
      if (!isElement(child)) return reading;
      index++;
      const isTouched = this.isTouched(child) && (!!before || this.visited.has(element)) && touchedLeft-- > 0;
      const isEnd = index < WINDOW.ends || index >= items.length - WINDOW.ends;
      const isNear = index >= first - WINDOW.before && (index < first + WINDOW.after || (reading && index < first + 600 && !distance(child)));
      if (isTouched || isEnd || isNear || child === openModal(document)) current.add(child);
      reading = current.has(child) || !!before?.has(child);
      if (!reading) return void skipped++;
      const fringe = !current.has(child) || (isTouched && !isEnd && !isNear) ? "leaving" : (before ? !before.has(child) : this.visited.has(element)) && !isTouched ? "entering" : "";
      if (fringe === "leaving") current.delete(child);
      this.places.set(child, { fringe, skipped });
      skipped = 0;
      return true;
    });
    if (this.options.baseline) lastWindows.set(element, current);
    return chosen;
  }
}
