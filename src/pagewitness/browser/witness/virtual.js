// Lists and grids that draw only the rows in view, and the way through them.

import { attribute, box, census, nearest, parentOf, queryAll, remembered, style } from "./dom.js";
import { handleOf } from "./handles.js";
import { nameOf } from "./names.js";
import { now } from "./natives.js";
import { roleOf } from "./roles.js";
import { EDITORS, isVisible } from "./sight.js";
import { scrolling } from "./timers.js";

/** @import { Answer, Given, VirtualList } from "./protocol.js" */
/** `room` is what the rows would fill: the scroller or, where the page scrolls, a block that was given their height.
 * @typedef {{scroller: Element, room: Element, rows: Element[]}} List */

// A list that is drawn in part is small; that is its purpose.
const MAX_ELEMENTS = 8000;
const MIN_ROWS = 3;
const EMPTY_WIDTH = 40;
const COLLECTION = /^(table|grid|treegrid|list|listbox|tree|feed|menu)$/;
const SIZED = "[style*=height], [style*=padding]";

const pageScroller = () => document.scrollingElement ?? document.documentElement;
/** @param {Element} element */
const hasContent = (element) => !!element.textContent?.trim() || !!element.querySelector("img, input, canvas");

/** @param {Element[]} elements */
function spanOf(elements) {
  const boxes = elements.map(box).filter(({ height }) => height);
  return { top: Math.min(...boxes.map(({ top }) => top)), bottom: Math.max(...boxes.map(({ bottom }) => bottom)) };
}

/** The tallest stack of like siblings. @param {Element} room */
function rowsIn(room) {
  const stacks = [room, ...census(room).elements].filter((each) => each.childElementCount >= MIN_ROWS).map((parent) => {
    const filled = Array.from(parent.children).filter(hasContent);
    const rows = filled.filter((each) => each.localName === filled[filled.length >> 1].localName && box(each).height);
    const { top, bottom } = spanOf(rows);
    return { rows, height: new Set(rows.map((row) => box(row).top)).size >= MIN_ROWS ? bottom - top : 0 };
  });
  return stacks.filter(({ height }) => height).sort((a, b) => b.height - a.height)[0]?.rows ?? [];
}

/** @param {Element} scroller */
function viewOf(scroller) {
  const top = scroller === pageScroller() ? 0 : box(scroller).top + scroller.clientTop;
  return { top, bottom: top + scroller.clientHeight };
}

/** How far down the scroller's content a height in the viewport is. @param {Element} scroller @param {number} y */
export const offsetIn = (scroller, y) => y - viewOf(scroller).top + scroller.scrollTop;

/** @param {List} list */
function extentOf({ scroller, room }) {
  if (room !== scroller) return box(room);
  const top = viewOf(scroller).top - scroller.scrollTop;
  return { top: top + parseFloat(style(room).paddingTop), bottom: top + scroller.scrollHeight - parseFloat(style(room).paddingBottom) };
}

/** How many rows a table says that it has, or items a list; 0 if it does not say. @param {Element} row */
export function declaredRows(row) {
  const stated = row.closest("[aria-rowcount]")?.getAttribute("aria-rowcount") ?? attribute(row, "aria-setsize");
  return stated === "-1" ? Infinity : +stated || 0;
}

/** @param {Element} row */
function lacksColumns(row) {
  const grid = row.closest("[aria-colcount]");
  const drawn = new Set(Array.from(grid?.querySelectorAll("[aria-colindex]") ?? [], (cell) => attribute(cell, "aria-colindex")));
  return !!grid && drawn.size > 0 && drawn.size < +attribute(grid, "aria-colcount");
}

/** @param {Element} element */
const scrollsSideways = (element) => element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 4 && style(element).overflowX !== "visible";

/** Whether script gave it a width, at either end of which nothing is drawn. @param {Element} scroller */
function hasEmptyWidth(scroller) {
  const isFull = (/** @type {Element} */ each) => box(each).width > scroller.scrollWidth - 20;
  if (!Array.from(scroller.querySelectorAll("[style*=width]")).slice(0, 5).some(isFull)) return false;
  const cells = census(scroller).elements.filter((each) => !isFull(each) && box(each).width && hasContent(each)).map(box);
  const [left, right] = [Math.min(...cells.map((each) => each.left)), Math.max(...cells.map((each) => each.right))];
  return right - left > scroller.clientWidth / 2 && scroller.scrollWidth - (right - left) > EMPTY_WIDTH;
}

/** What scrolls the rows sideways, if columns are left out. @param {Element} row */
function sidewaysOf(row) {
  const scroller = nearest(parentOf(row), scrollsSideways);
  return scroller && (lacksColumns(row) || (!scroller.matches("html, body") && hasEmptyWidth(scroller))) ? scroller : null;
}

/** Whether it keeps room, out of view, in which nothing is drawn. @param {List} list */
function hasEmptyRoom(list) {
  const { scroller, room, rows } = list;
  const [stack, extent, view] = [spanOf(rows), extentOf(list), viewOf(scroller)];
  const inView = Math.min(view.bottom, extent.bottom) - Math.max(view.top, extent.top);
  if (stack.bottom - stack.top < inView / 2) return false;
  const leaves = census(room).elements.filter((each) => !each.childElementCount && (hasContent(each) || each.matches("img, canvas, video, iframe, input")));
  const filled = [view, ...rows.map(box), ...leaves.map(box)].filter(({ top, bottom }) => bottom > top).sort((a, b) => a.top - b.top);
  let [reach, widestGap] = [filled[0].top, 0];
  for (const { top, bottom } of filled) [reach, widestGap] = [Math.max(reach, bottom), Math.max(widestGap, top - reach)];
  // A header or footer may lie beyond the room, but what is less than a screen apart is only spaced out.
  const empty = Math.max(filled[0].top - extent.top, extent.bottom - reach, widestGap > view.bottom - view.top ? widestGap : 0);
  const row = (stack.bottom - stack.top) / rows.length;
  return empty > (declaredRows(rows[0]) ? row / 2 : Math.max(2 * row, 100));
}

export const virtualLists = remembered((/** @type {Document} */ _) => {
  const page = pageScroller();
  const scrolls = (/** @type {Element} */ each) => each.clientHeight > 0 && each.scrollHeight > each.clientHeight + 4 && style(each).overflowY !== "visible";
  const scrollers = new Set(census(document).elements.filter((each) => each !== page && scrolls(each)));
  const scrollerOf = (/** @type {Element} */ each) => nearest(each, (above) => scrollers.has(above)) ?? page;
  // In a page or a pane with more in it, script gives the rows a block of their full height, or spacers.
  const sized = queryAll(SIZED).filter((each) => box(each).height > innerHeight).flatMap((each) => (hasContent(each) ? each : (each.closest("tbody") ?? parentOf(each) ?? [])));
  const grids = [...queryAll("[aria-colcount]"), ...queryAll("[style*=width]").flatMap((each) => (each.parentElement && scrollsSideways(each.parentElement) ? each.parentElement : []))];
  /** @type {Map<Element, List>} */
  const lists = new Map();
  for (const room of new Set([...scrollers, ...sized, ...grids])) {
    if (room.matches("html, body") || room.closest(`${EDITORS}, .cm-editor, [contenteditable]`) || census(room).elements.length > MAX_ELEMENTS) continue;
    const list = { scroller: scrollerOf(room), room, rows: rowsIn(room) };
    if (!list.rows.length || scrollerOf(parentOf(list.rows[0]) ?? room) !== list.scroller || lists.has(list.rows[0]) || !isVisible(room)) continue;
    if (hasEmptyRoom(list) || sidewaysOf(list.rows[0])) lists.set(list.rows[0], list);
  }
  return Array.from(lists.values());
});

/** @param {List} list @returns {VirtualList} */
export function describeList(list) {
  const { scroller, room, rows } = list;
  const whole = nearest(parentOf(rows[0]), (each) => COLLECTION.test(roleOf(each)));
  const [extent, stack, sideways] = [extentOf(list), spanOf(rows), sidewaysOf(rows[0])];
  const across = sideways ? sideways.scrollWidth / sideways.clientWidth : 1;
  const [view, halfRow] = [viewOf(scroller), box(rows[0]).height / 2];
  return {
    role: whole ? roleOf(whole) : "list",
    name: whole ? nameOf(whole) : "",
    rowRole: roleOf(rows[0]),
    whole: handleOf(whole ?? room),
    room: handleOf(room),
    scroller: handleOf(scroller),
    sideways: sideways && handleOf(sideways),
    at: [sideways?.scrollLeft ?? 0, scroller.scrollTop],
    start: Math.max(0, offsetIn(scroller, extent.top)),
    end: offsetIn(scroller, extent.bottom),
    lacksFirst: extent.top < Math.min(view.top, stack.top) - halfRow,
    lacksLast: extent.bottom > Math.max(view.bottom, stack.bottom) + halfRow,
    screens: Math.ceil(((extent.bottom - extent.top) / (stack.bottom - stack.top)) * across),
  };
}

/** @param {Element} scroller @param {Element | null} sideways @param {Given<"scrollList">["to"]} to */
export function scrollList(scroller, sideways, [left, top]) {
  scroller.scrollTo({ top, behavior: "instant" });
  sideways?.scrollTo({ left, behavior: "instant" });
  scrolling.asked = now();
}

/** Where to scroll for what follows the rows that are drawn now.
 * @param {Element} room @param {Element} scroller @param {Element | null} sideways @returns {Answer<"listProgress">} */
export function listProgress(room, scroller, sideways) {
  const [rows, view] = [rowsIn(room), viewOf(scroller)];
  const stack = spanOf(rows);
  const isDrawn = stack.bottom > view.top && stack.top < view.bottom;
  const isStuck = !isDrawn && !!rows.length && !!declaredRows(rows[0]);
  if (sideways && sideways.scrollLeft + sideways.clientWidth < sideways.scrollWidth - 1) {
    return { next: [sideways.scrollLeft + sideways.clientWidth / 2, scroller.scrollTop], isStuck };
  }
  if (scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 1) return { next: null, isStuck };
  // A row is kept in, as a header may lie over the first. One that has the focus may be drawn far from the others.
  let reach = view.top;
  for (const row of rows.map(box).sort((a, b) => a.top - b.top)) reach = row.top <= Math.max(reach + row.height, view.bottom) ? Math.max(reach, row.top) : reach;
  return { next: [0, scroller.scrollTop + Math.max(reach - view.top, scroller.clientHeight / 2)], isStuck };
}
