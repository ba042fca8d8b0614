// Finds the point at which the pointer reaches an element, and makes sure that it did.

import { noteShown } from "./before.js";
import { openWork } from "./causes.js";
import { box, elementAt, forget, holds, labelsOf, nearest, parentOf, shadowOf, style } from "./dom.js";
import { Refusal, elementOf, unchangedElementOf } from "./handles.js";
import { lastUsed } from "./meaning.js";
import { listen, now, pristine, runsScripts } from "./natives.js";
import { noteControls } from "./reveals.js";
import { checkedState, isClickable, isControl, isDisabled, isEditor, takesText } from "./roles.js";
import { faceOf, isEmpty, overlap, scrollRange, showsText, sightOf, viewport } from "./sight.js";
import { fold, textOf } from "./text.js";
import { scrolling } from "./timers.js";
import { canScroll } from "./tracks.js";

/** @import { Brief, Given } from "./protocol.js" */
/** @typedef {(element: Element) => Brief} Describe */

const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92].flatMap((x) => [0.5, 0.2, 0.8].map((y) => [x, y]));
const PRESS_EVENTS = "pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu touchstart touchend".split(" ");
// Places along a line, or across a scroller, from the middle outwards.
const SHARES = [0.5, 0.6, 0.4, 0.7, 0.3, 0.8, 0.2, 0.9, 0.1];
// A press that is held longer opens a menu more often than it begins a drag.
const LONGEST_HOLD = 490;

/** The press that is about to come. @type {{handle: string, reveals: boolean, until: number, verdict: "" | "hit" | "missed"} | null} */
let expected = null;
let pointerSeenAt = 0;
/** Where the pointer rests, if the page has since put something else under it. @type {{x: number, y: number} | null} */
let overtaken = null;

/** Whether a press on `hit` is a press on the element, and not on another control inside it or its label.
 * @param {Element} element @param {Element | null} hit */
function reaches(element, hit, throughControls = false) {
  const faces = [element, faceOf(element), ...labelsOf(element)];
  // What a closed select shows may have a role of its own, and still only opens it.
  const isShown = (/** @type {Element} */ each) => element.matches("[aria-haspopup][aria-expanded=false]") && each.matches("[role=textbox], [role=listbox], [role=option]");
  const first = nearest(hit, (each) => faces.includes(each) || (!throughControls && isControl(each) && !isShown(each)));
  if (first && faces.includes(first)) return true;
  // An unseen file field lies over the button that is drawn for it.
  if (hit?.matches("input[type=file]") && sightOf(hit)?.faded && hit.parentElement?.contains(element)) return true;
  // A diagram's label leaves the pointer to the shape that it is drawn on.
  const isLabel = element instanceof SVGElement && hit instanceof SVGGeometryElement && style(element).pointerEvents === "none";
  if (isLabel && hit.parentNode?.contains(element) && hit.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING) return true;
  // Text and icons often leave the pointer to the control around them.
  const isPart = !isControl(element) || element.matches("input[role=combobox]"); // So does a select's text field.
  const item = checkedState(element) === null ? null : nearest(parentOf(element), (each) => each.matches("[role=treeitem], [role=option]")); // And an item's box.
  return !!hit && style(element).pointerEvents === "none" && (isPart || (!!item && holds(item, hit))) && holds(hit, element);
}

/** Where some words stand in a longer text or an editor. @param {Element} element @param {string} words @returns {DOMRect[]} */
function boxesOfWords(element, words) {
  if (!words || (isControl(element) && !isEditor(element))) return [];
  const escaped = words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  for (const pattern of [new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "iu"), new RegExp(escaped, "iu")]) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      const found = pattern.exec(node.nodeValue ?? "");
      if (!found || !showsText(/** @type {Element} */ (parentOf(node)))) continue;
      const range = document.createRange();
      range.setStart(node, found.index);
      range.setEnd(node, found.index + found[0].length);
      return Array.from(range.getClientRects());
    }
  }
  return [];
}

/** @param {Element} element @param {boolean} throughControls @param {string} words */
function freePoint(element, throughControls, words = "") {
  const face = faceOf(element) ?? element;
  const surfaces = [face, ...labelsOf(element), ...Array.from(face.children ?? []).slice(0, 5)];
  const rectangles = surfaces.flatMap((surface) => Array.from(surface.getClientRects()).slice(0, 5));
  // An element that is all those words is pressed in its middle, as it is by any other target.
  const ofWords = words && (isEditor(element) || fold(textOf(element)) !== fold(words)) ? boxesOfWords(element, words) : [];
  for (const rectangle of [...ofWords, ...rectangles]) {
    const area = overlap(rectangle, viewport());
    for (const [across, down] of isEmpty(area) ? [] : SPOTS) {
      const x = area.left + (area.right - area.left) * across;
      const y = area.top + (area.bottom - area.top) * down;
      if (reaches(element, elementAt(x, y), throughControls)) return { x, y };
    }
  }
  return surfaces.flatMap(pointsOnStroke).find(({ x, y }) => reaches(element, elementAt(x, y), throughControls)) ?? null;
}

/** A line fills little or none of its box. @param {Element} shape */
function pointsOnStroke(shape) {
  if (!(shape instanceof SVGGeometryElement) || !shape.checkVisibility() || !shape.getTotalLength()) return [];
  const points = SHARES.map((share) => shape.getPointAtLength(shape.getTotalLength() * share).matrixTransform(shape.getScreenCTM() ?? undefined));
  return points.map(({ x, y }) => ({ x, y }));
}

/** Scrolls the element into the gap that sticky bars or frozen columns leave.
 * @template Found @param {Element} element @param {() => Found | null} find */
function inGap(element, find) {
  const face = faceOf(element) ?? element;
  const cover = coverOf(element);
  if (!cover || !nearest(cover, (each) => /sticky|fixed/.test(style(each).position))) return null;
  if (box(cover).width >= innerWidth * 0.95 && box(cover).height >= innerHeight * 0.95) return null;
  const page = document.scrollingElement;
  const scrollerOf = (/** @type {boolean} */ sideways) =>
    nearest(parentOf(face), (each) => canScroll(each, sideways) && style(each)[sideways ? "overflowX" : "overflowY"] !== "hidden");
  /** Puts the element at each share of the scroller in turn, until `then` finds something.
   * @param {Element | null} scroller @param {boolean} sideways @param {() => Found | null} then */
  const slide = (scroller, sideways, then) => {
    if (!scroller) return null;
    const [view, left, top] = [scroller === page ? viewport() : overlap(box(scroller), viewport()), scroller.scrollLeft, scroller.scrollTop];
    for (const share of SHARES) {
      const own = box(face);
      const across = own.left + own.width / 2 - view.left - (view.right - view.left) * share;
      const down = own.top + own.height / 2 - view.top - (view.bottom - view.top) * share;
      scroller.scrollBy({ left: sideways ? across : 0, top: sideways ? 0 : down, behavior: "instant" });
      forget();
      const found = then();
      if (found) return found;
    }
    scroller.scrollTo({ left, top, behavior: "instant" });
    forget();
    return null;
  };
  const [wide, tall] = [scrollerOf(true), scrollerOf(false)];
  const inRow = () => find() ?? slide(wide, true, find);
  scrolling.asked = now();
  return inRow() ?? slide(tall, false, inRow) ?? slide(page, false, inRow);
}

/** Into view, and out from under what is pinned there. @param {Element} element */
export function reveal(element) {
  bringIntoView(element, "center");
  if (!freePoint(element, true)) inGap(element, () => freePoint(element, true));
}

/** How many milliseconds a press has yet to be held, for a timer that it set to begin a drag. @param {number} since */
export function holdLeft(since) {
  const timers = Array.from(openWork).filter(({ kind, cause, delay }) => kind === "timer" && cause.root >= since && !cause.guessed && delay && delay <= LONGEST_HOLD);
  return Math.max(0, ...timers.map(({ started, delay }) => Math.max(1, started + delay - now())));
}

/** @param {Element} element @param {ScrollLogicalPosition} block */
function bringIntoView(element, block) {
  const face = faceOf(element) ?? element;
  const before = box(face);
  face.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  forget();
  if (box(face).top !== before.top || box(face).left !== before.left) scrolling.asked = now();
}

/** @param {Element} element */
function isMoving(element) {
  const moves = (/** @type {Animation} */ animation) => {
    const effect = /** @type {KeyframeEffect} */ (animation.effect);
    if (animation.playState !== "running" || !effect.target || !(Number(effect.getComputedTiming().endTime) < 3000)) return false;
    const changes = effect.getKeyframes().flatMap(Object.keys).join();
    return holds(effect.target, element) && /transform|translate|left|top|right|bottom|margin/.test(changes);
  };
  return document.getAnimations().some(moves);
}

/** What a person would say is in the way. @param {Element} element */
function coverOf(element) {
  const area = overlap(box(faceOf(element) ?? element), viewport());
  const hit = isEmpty(area) ? null : elementAt((area.left + area.right) / 2, (area.top + area.bottom) / 2);
  if (!hit || (holds(hit, element) && !document.querySelector(":modal"))) return null;
  const layer = nearest(hit, (each) => !holds(each, element) && /fixed|absolute|sticky/.test(style(each).position));
  return holds(hit, element) ? document.querySelector(":modal") : (layer ?? hit);
}

/** @param {Given<"aim">} given @param {Describe} brief */
export function aim({ handle, usable, press, words, reveals, since }, brief) {
  noteShown(since);
  const element = unchangedElementOf(handle);
  const asked = scrolling.asked;
  if (!faceOf(element)) throw new Refusal("hidden");
  if (element.localName !== "canvas" && sightOf(element)?.painted) throw new Refusal("painted");
  // What has no role can say only by its cursor that it is disabled, as a calendar's days do.
  if (usable && (isDisabled(element) || (!isControl(element) && style(element).cursor === "not-allowed"))) throw new Refusal("disabled");
  if (isMoving(element)) throw new Refusal("moving");
  const throughControls = !press || takesText(element);
  let point = freePoint(element, throughControls, words);
  for (const block of /** @type {const} */ (["center", "start", "end"])) {
    if (point) break;
    bringIntoView(element, block);
    point = freePoint(element, throughControls, words);
  }
  // A cell or item that one link fills is that link, to a person.
  const inner = element.querySelectorAll("a, button, input, [role=menuitem]");
  const isWrapper = inner.length === 1 && ((!isControl(element) && !isClickable(element)) || (!!textOf(element) && textOf(inner[0]) === textOf(element)));
  point ??= isWrapper ? freePoint(element, true) : null;
  point ??= inGap(element, () => freePoint(element, throughControls, words));
  if (!point) {
    const cover = coverOf(element);
    throw cover ? new Refusal("covered", { by: brief(cover) }) : new Refusal("unreachable");
  }
  lastUsed.element = element;
  expected = press ? { handle, reveals, until: now() + 10_000, verdict: "" } : null;
  pointerSeenAt = 0;
  return { ...point, scrolled: scrolling.asked !== asked, start: startInside(element) };
}

/**
 * A list that opens under a resting pointer may take the next movement as one on the item there, and choose that item.
 * A hand moves off before it arrives, so the pointer must too.
 * @param {Element} element
 */
function startInside(element) {
  const layer = overtaken && nearest(element, (each) => /absolute|fixed/.test(style(each).position));
  const under = overtaken && layer && elementAt(overtaken.x, overtaken.y);
  return layer && under && holds(layer, under) && !holds(element, under) && layer.matches(":is(ul, [role=listbox], [role=menu]), :has(> ul)") ? overtaken : null;
}

/**
 * A list gives an item's place to another once the pointer has passed its middle, so the very middle would be a toss-up.
 * @param {Element} goal @param {{x: number, y: number}} point
 */
function pastMiddle(goal, point) {
  const source = lastUsed.element;
  if (!source || source.localName !== goal.localName) return point;
  const [from, to] = [box(source), box(goal)];
  const beyond = (/** @type {number} */ way, /** @type {number} */ size) => (Math.abs(way) > size / 2 ? Math.sign(way) * size * 0.15 : 0);
  const past = { x: point.x + beyond(to.left - from.left, to.width), y: point.y + beyond(to.top - from.top, to.height) };
  const isAlike = Math.abs(from.width - to.width) < 8 || Math.abs(from.height - to.height) < 8;
  return isAlike && reaches(goal, elementAt(past.x, past.y), true) ? past : point;
}

/**
 * Where to let go of what is being dragged. That often lies over its goal, so being covered is no reason to scroll away.
 * @param {Element} element @param {Describe} brief
 */
export function aimDrop(element, brief) {
  const face = faceOf(element) ?? element;
  const middle = () => {
    const area = overlap(box(face), viewport());
    return { x: (area.left + area.right) / 2, y: (area.top + area.bottom) / 2, inView: !isEmpty(area) };
  };
  const root = /** @type {Document} */ (face.getRootNode());
  const scrolled = !freePoint(element, true) && !root.elementsFromPoint(middle().x, middle().y).includes(face);
  if (scrolled) bringIntoView(element, "center");
  // What is being dragged is no obstacle: beside it would be off the goal's middle.
  const isUnderDragged = middle().inView && !!lastUsed.element && holds(lastUsed.element, elementAt(middle().x, middle().y));
  const free = isUnderDragged ? null : freePoint(element, true);
  if (!free && !middle().inView) throw new Refusal("unreachable");
  const cover = free || isUnderDragged ? null : coverOf(element);
  const isDragged = cover && holds(cover, lastUsed.element);
  const point = free && pastMiddle(face, free);
  return { ...(point ?? middle()), scrolled, under: cover && !isDragged ? brief(cover) : null };
}

/** @param {string} handle @param {MouseEvent} event */
function isOnTarget(handle, event) {
  forget();
  try {
    const element = unchangedElementOf(handle, true);
    // The browser chose the event's target a moment ago. A closed shadow root shows only its host here.
    const target = /** @type {Element} */ (event.composedPath()[0]);
    return reaches(element, elementAt(event.clientX, event.clientY), true) && (!!shadowOf(target) || reaches(element, target, true));
  } catch {
    return false;
  }
}

// The page can change between aiming and pressing. A press that would land elsewhere never reaches it.
for (const type of PRESS_EVENTS) {
  const guard = (/** @type {MouseEvent} */ event) => {
    if (!expected || !event.isTrusted || now() > expected.until) return;
    const { handle } = expected;
    if (type === "pointerdown" && !expected.verdict) {
      expected.verdict = pristine(() => isOnTarget(handle, event)) ? "hit" : "missed";
      if (expected.verdict === "hit" && expected.reveals) pristine(() => noteControls(elementOf(handle)));
    }
    if (expected.verdict !== "missed") return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  listen(window, type, guard, false);
}
listen(window, "pointerover", (event) => event.isTrusted && (overtaken = { x: event.clientX, y: event.clientY }));
listen(window, "pointermove", () => ((pointerSeenAt = now()), (overtaken = null)));

export const sawPointer = () => (runsScripts ? pointerSeenAt > 0 : !!document.querySelector(":hover"));

export function pressVerdict() {
  const verdict = expected?.verdict ?? "hit";
  expected = null;
  return verdict;
}

/** A point in a frame, as a point in this document. @param {Given<"throughFrame">} given @param {Describe} brief */
export function throughFrame({ handle, x, y }, brief) {
  const frame = /** @type {HTMLElement} */ (elementOf(handle));
  const place = () => {
    const [own, css] = [box(frame), style(frame)];
    const scale = own.width / frame.offsetWidth;
    const [left, top] = [frame.clientLeft + parseFloat(css.paddingLeft), frame.clientTop + parseFloat(css.paddingTop)];
    return { x: own.left + (left + x) * scale, y: own.top + (top + y) * scale };
  };
  const isFree = () => elementAt(place().x, place().y) === frame;
  const scrolled = !isFree();
  if (scrolled) bringIntoView(frame, "center");
  if (!isFree()) {
    (nearest(frame, scrollRange) ?? window).scrollBy({ top: place().y - innerHeight / 2, behavior: "instant" });
    forget();
  }
  const turned = !!nearest(frame, (each) => style(each).rotate !== "none" || /^matrix\((-|[^,]+, (?!0,))|3d/.test(style(each).transform));
  const cover = turned || isFree() ? null : elementAt(place().x, place().y);
  if (!turned && !isFree()) throw cover ? new Refusal("covered", { by: brief(cover) }) : new Refusal("unreachable");
  return { ...place(), scrolled, turned };
}

/** The page itself or, in an app that fills the window, its largest pane. */
function mainScroller() {
  const page = document.scrollingElement ?? document.documentElement;
  if (!page || page.scrollHeight > page.clientHeight + 4) return page;
  const panes = Array.from(document.querySelectorAll("*")).filter((each) => each.clientHeight > innerHeight / 3 && scrollRange(each));
  return panes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ?? page;
}

/** @param {Element} element */
const scrollsOnlySideways = (element) => !scrollRange(element) && canScroll(element, true) && style(element).overflowX !== "hidden";

/** Down, or sideways where that is the only way. Null when the element has no scroller that we can move.
 * @param {Element | null} element @param {number} by */
export function scrollBy(element, by) {
  const inner = element ? Array.from(element.querySelectorAll("*")) : [];
  const own = element && ([element, ...inner].find(scrollRange) ? null : [element, ...inner].find(scrollsOnlySideways));
  const scroller = element ? (own ?? nearest(element, scrollRange) ?? inner.find(scrollRange) ?? nearest(element, scrollsOnlySideways)) : mainScroller();
  if (!scroller) return null;
  const sideways = !!element && scrollsOnlySideways(scroller);
  const place = () => (sideways ? scroller.scrollLeft : scroller.scrollTop);
  const before = place();
  if (element && parentOf(scroller)) bringIntoView(scroller, "nearest");
  scroller.scrollBy({ [sideways ? "left" : "top"]: by, behavior: "instant" });
  scrolling.asked = now();
  const range = sideways ? scroller.scrollWidth - scroller.clientWidth : scroller.scrollHeight - scroller.clientHeight;
  return { moved: Math.round(place() - before), at: Math.round(place()), range, sideways };
}
