// Finds the point at which the pointer reaches an element, and makes sure that it did.

import { box, elementAt, forget, holds, labelsOf, nearest, parentOf, style } from "./dom.js";
import { Refusal, elementOf, unchangedElementOf } from "./handles.js";
import { lastUsed } from "./meaning.js";
import { listen, now, pristine } from "./natives.js";
import { isClickable, isControl, isDisabled, takesText } from "./roles.js";
import { faceOf, isEmpty, overlap, scrollRange, viewport } from "./sight.js";
import { scrolling } from "./timers.js";

const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92].flatMap((x) => [0.5, 0.2, 0.8].map((y) => [x, y]));
const PRESS_EVENTS = "pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu".split(" ");

/** The press that is about to come. @type {{handle: string, until: number, verdict: "" | "hit" | "missed"} | null} */
let expected = null;
let pointerSeenAt = 0;

/** Whether a press on `hit` is a press on the element, and not on another control inside it or its label.
 * @param {Element} element @param {Element | null} hit */
function reaches(element, hit, throughControls = false) {
  const faces = [element, faceOf(element), ...labelsOf(element)];
  const first = nearest(hit, (each) => faces.includes(each) || (!throughControls && isControl(each)));
  if (first && faces.includes(first)) return true;
  // Text and icons often leave the pointer to the control around them.
  return !!hit && style(element).pointerEvents === "none" && !isControl(element) && holds(hit, element);
}

/** @param {Element} element @param {boolean} throughControls */
function freePoint(element, throughControls) {
  const face = faceOf(element) ?? element;
  const surfaces = [face, ...labelsOf(element), ...Array.from(face.children ?? []).slice(0, 5)];
  for (const rectangle of surfaces.flatMap((surface) => Array.from(surface.getClientRects()).slice(0, 5))) {
    const area = overlap(rectangle, viewport());
    for (const [across, down] of isEmpty(area) ? [] : SPOTS) {
      const x = area.left + (area.right - area.left) * across;
      const y = area.top + (area.bottom - area.top) * down;
      if (reaches(element, elementAt(x, y), throughControls)) return { x, y };
    }
  }
  return null;
}

/** @param {Element} element @param {ScrollLogicalPosition} block */
export function bringIntoView(element, block) {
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

/** @param {string} handle @param {{usable: boolean, press: boolean}} wish @param {(element: Element) => object} brief */
export function aim(handle, { usable, press }, brief) {
  const element = unchangedElementOf(handle);
  const asked = scrolling.asked;
  if (!faceOf(element)) throw new Refusal("hidden");
  if (usable && isDisabled(element)) throw new Refusal("disabled");
  if (isMoving(element)) throw new Refusal("moving");
  const throughControls = !press || takesText(element);
  let point = freePoint(element, throughControls);
  for (const block of /** @type {const} */ (["center", "start", "end"])) {
    if (point) break;
    bringIntoView(element, block);
    point = freePoint(element, throughControls);
  }
  // A cell or item that one link fills is that link, to a person.
  const isWrapper = !isControl(element) && !isClickable(element) && element.querySelectorAll("a, button, input").length === 1;
  point ??= isWrapper ? freePoint(element, true) : null;
  if (!point) {
    const cover = coverOf(element);
    throw cover ? new Refusal("covered", { by: brief(cover) }) : new Refusal("unreachable");
  }
  lastUsed.element = element;
  expected = press ? { handle, until: now() + 10_000, verdict: "" } : null;
  pointerSeenAt = 0;
  return { ...point, scrolled: scrolling.asked !== asked };
}

/** @param {string} handle @param {MouseEvent} event */
function isOnTarget(handle, event) {
  forget();
  try {
    return reaches(unchangedElementOf(handle, true), elementAt(event.clientX, event.clientY), true);
  } catch {
    return false;
  }
}

// The page can change between aiming and pressing. A press that would land elsewhere never reaches it.
for (const type of PRESS_EVENTS) {
  const guard = (/** @type {MouseEvent} */ event) => {
    if (!expected || !event.isTrusted || now() > expected.until) return;
    const { handle } = expected;
    if (type === "pointerdown") expected.verdict ||= pristine(() => isOnTarget(handle, event)) ? "hit" : "missed";
    if (expected.verdict !== "missed") return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  listen(window, type, guard, false);
}
listen(window, "pointermove", () => (pointerSeenAt = now()));

export const sawPointer = () => pointerSeenAt > 0;

export function pressVerdict() {
  const verdict = expected?.verdict ?? "hit";
  expected = null;
  return verdict;
}

/** A point in a frame, as a point in this document. @param {{handle: string, x: number, y: number}} wish @param {(element: Element) => object} brief */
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
  if (page.scrollHeight > page.clientHeight + 4) return page;
  const panes = Array.from(document.querySelectorAll("*")).filter((each) => each.clientHeight > innerHeight / 3 && scrollRange(each));
  return panes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ?? page;
}

/** Null when the element has no scroller that we can move. @param {Element | null} element @param {number} by */
export function scrollBy(element, by) {
  const scroller = element ? (nearest(element, scrollRange) ?? Array.from(element.querySelectorAll("*")).find(scrollRange)) : mainScroller();
  if (!scroller) return null;
  const before = scroller.scrollTop;
  if (element && parentOf(scroller)) bringIntoView(scroller, "nearest");
  scroller.scrollBy({ top: by, behavior: "instant" });
  scrolling.asked = now();
  return { moved: Math.round(scroller.scrollTop - before), at: Math.round(scroller.scrollTop), range: scroller.scrollHeight - scroller.clientHeight };
}
