// Watches the document change: what ticks by itself, what says "busy", and messages that may not stay.

import { LIVE, noteRenewals, wasDrawn } from "./before.js";
import { currentCause, lastWork, waiter } from "./causes.js";
import { attribute, census, forget, isElement, nearest, parentOf, remembered, rootWatchers, style } from "./dom.js";
import { isDevBadge } from "./frameworks.js";
import { later, listen, now, pristine, tell, runsScripts } from "./natives.js";
import { judge, noteEffect } from "./rounds.js";
import { markSecret } from "./secrets.js";
import { isVisible, sightOf } from "./sight.js";
import { shapeOf, showsAnyText, textOf, tidy } from "./text.js";
import { toneOf } from "./tone.js";
import { BUSY_CLASS, BUSY_TEXT, TOAST } from "./words.js";
import { ownWork } from "./workload.js";

const BUSY = "[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow])";
const ROWS = "tr, li, [role=row], [role=listitem]";
const CHOICES = "td, a[href], button, [role=option], [role=menuitem], [role=tab]";
const LISTS = "[role=listbox], [role=option], [role=menu], [role=menuitem]";
const HOLDS_VALUE = /^(input|textarea|select|slider|spinbutton)$/;
const SHOWING = /\b(visibility|opacity):[^;]*;?|\s/g;
const BLINK = 250;
const ELEMENTS_SEARCHED = 3000;
const MESSAGE_LENGTH = 300;
const ENTRANCE = 1000;
const LOOK_AGAIN = 40;
// With more it is a calendar or a menu.
const MESSAGE_CHOICES = 5;
const RECORDS_READ = 300;
// A text that has changed this often by itself is a ticker, whatever it says.
const HABIT = 3;

/** What loops did to an element's text. @type {WeakMap<Element, {root: number, at: number, text: string, ticks: number, rewrites: number} | null>} */
const ticking = new WeakMap();
/** When an element, or something in it, last changed. @type {WeakMap<Element, number>} */
export const touchedAt = new WeakMap();
/** When a step, or any loop, last changed the page; `news` counts the changes worth a new look. */
export const changed = { byStep: 0, byAnything: 0, news: 0 };
/** When a field was last marked invalid. @type {WeakMap<Element, number>} */
export const marks = new WeakMap();
/** `text` is a plain message's, and `said` any short one's. @type {{element: Element, at: number, text: string, said: string, rewritten: boolean, speaks: boolean, looping: boolean}[]} */
let recent = [];
/** @type {WeakMap<Element, string>} */
const announced = new WeakMap();
let hasShadowRoots = false;
const allowance = { second: 0, left: 0, forMessages: 0 };

/** 3 for a ticker of any text, 2 for a clock, 1 for what may be one, 0 for neither; undefined when its parent decides.
 * @param {Element} element @param {number} since @param {number} lastRead */
export function tickLevel(element, since, lastRead) {
  // What a control holds is the user's, whatever goes on around it.
  if (HOLDS_VALUE.test(element.getAttribute("role") ?? "") || HOLDS_VALUE.test(element.localName)) return 0;
  const mark = ticking.get(element);
  if (!mark) return mark === null ? 0 : undefined;
  if (mark.root >= since) return 0;
  // A redraw from before the last read explains nothing that has changed since.
  return mark.rewrites >= HABIT ? 3 : mark.ticks >= HABIT ? 2 : mark.at >= lastRead ? 1 : undefined;
}

/** @param {Element} element @param {number} root @returns {boolean} Whether this is news. */
function noteTick(element, root) {
  const text = element.childElementCount > 200 ? `${element.childElementCount}` : (element.textContent ?? "").slice(-2000);
  const mark = ticking.get(element) ?? { root, text: "", ticks: 0, rewrites: 0 };
  const rewritten = shapeOf(text) !== shapeOf(mark.text);
  ticking.set(element, { root, at: now(), text, ticks: mark.ticks + +(text !== mark.text), rewrites: mark.rewrites + +rewritten });
  return rewritten && mark.rewrites < HABIT;
}

/** All that it shows was there as the action began, as in a pop-up that is closing. @param {Element} element */
const showsNothingNew = (element) =>
  wasDrawn(element) && Array.from(element.querySelectorAll("*")).every((each) => wasDrawn(each) || !each.checkVisibility());

/** Toasts that are yet to come into sight. @type {WeakSet<Element>} */
const entering = new WeakSet();

/** @param {Element} source @param {number} looks */
function announceOnceSeen(source, looks) {
  if (!looks || entering.has(source)) return;
  entering.add(source);
  const look = () => {
    entering.delete(source);
    forget();
    announce(source, true, looks - 1);
    forget();
  };
  later(() => pristine(() => ownWork(look)), LOOK_AGAIN);
}

/** @param {Element} element @param {boolean} isRewritten */
function announce(element, isRewritten, looks = ENTRANCE / LOOK_AGAIN) {
  if (nearest(element, isDevBadge)) return "";
  const region = element.closest(LIVE) ?? element.querySelector(LIVE);
  const isLog = region?.matches("[role=log]") || (region?.textContent?.length ?? 0) > MESSAGE_LENGTH;
  const source = region && !isLog ? region : element;
  if ((source.textContent?.length ?? 0) > MESSAGE_LENGTH * 3 || !sightOf(source)) return "";
  const raw = tidy(/** @type {HTMLElement} */ (source).innerText ?? "");
  if (!region && (source.closest(LISTS) || source.querySelector(LISTS) || source.querySelectorAll(CHOICES).length > MESSAGE_CHOICES)) return "";
  const floats = style(source).position === "fixed" && (isRewritten || !isVisible(source) || !showsNothingNew(source));
  const isToast = region || TOAST.test(attribute(source, "class")) || floats;
  if (!isToast || source.querySelector("input, select, textarea")) return textOf(source);
  if (raw && raw.length <= MESSAGE_LENGTH && announced.get(source) !== raw && !BUSY_TEXT.test(raw)) {
    // A toast starts out transparent or off the screen, and a broken one stays there.
    if (!showsAnyText(source)) return (announceOnceSeen(source, looks), "");
    const role = !region ? "" : region.matches("[role=alert], [aria-live=assertive]") ? "alert" : "status";
    tell({ kind: "message", role, text: raw, tone: toneOf(source.contains(element) ? element : source) });
  }
  announced.set(source, raw);
  return "";
}

/** A live region or a toast, which no limit may hide. @param {Element} element */
const speaks = (element) => !!element.closest(LIVE) || TOAST.test(attribute(element, "class"));

/** One search of the page is cheaper than a look around each of many changes. Null where that would not do. */
const liveRegions = remembered((/** @type {Document} */ root) => {
  const regions = hasShadowRoots ? null : Array.from(root.querySelectorAll(LIVE));
  return regions && regions.length <= 10 ? regions : null;
});

/** @param {MutationRecord} record */
function mayBeMessage(record) {
  const { target } = record;
  const [element, regions] = [isElement(target) ? target : target.parentElement, liveRegions(document)];
  if (!element) return false;
  if (regions ? TOAST.test(attribute(element, "class")) || regions.some((region) => region.contains(element)) : speaks(element)) return true;
  return record.type === "childList" && Array.from(record.addedNodes).some((node) => isElement(node) && holdsMessage(node));
}

/** @param {Element} element */
const holdsMessage = (element) => speaks(element) || (!!element.firstElementChild && !!element.querySelector(LIVE));

/** Among many changes, only a toast is read: reading makes the browser lay the page out once more. @param {Element} element */
const mayBeToast = (element) => !element.closest(ROWS) && style(element).position === "fixed";

/** The last `count`, and any before them that may be a message. @template T @param {T[]} items @param {number} count @param {(item: T) => boolean} matters */
const latest = (items, count, matters) => (items.length <= count ? items : [...items.slice(0, -count).filter(matters), ...items.slice(-count)]);

/** @param {MutationRecord} record */
function noteMark({ target, attributeName, oldValue }) {
  if (attributeName === "type" && oldValue === "password") markSecret(/** @type {Element} */ (target));
  const isMark = attributeName === "aria-invalid" || (attributeName === "class" && !oldValue?.includes("is-invalid") && /** @type {Element} */ (target).classList.contains("is-invalid"));
  if (isMark) marks.set(/** @type {Element} */ (target), now());
}

/** It only shows or hides something with no content, as the caret that an editor draws. @param {MutationRecord} record */
function isBlink({ target, attributeName, oldValue }) {
  if (attributeName !== "style" || !isElement(target) || target.firstElementChild || target.textContent?.trim()) return false;
  return (oldValue ?? "").replace(SHOWING, "") === attribute(target, "style").replace(SHOWING, "");
}

/** A blink, a new tooltip, or writing what was there already. @param {MutationRecord} record */
function isIdleChange(record) {
  const { target, attributeName, oldValue, addedNodes, removedNodes } = record;
  if (attributeName) {
    const [before, after] = [oldValue ?? "", attribute(/** @type {Element} */ (target), attributeName)];
    return before === after || /title|label|tooltip/.test(attributeName) || isBlink(record);
  }
  const [added, removed] = [addedNodes, removedNodes].map((nodes) => (nodes.length === 1 && nodes[0].textContent ? nodes[0].textContent : null));
  return added !== null && added === removed;
}

/** @param {MutationRecord[]} records */
function note(records) {
  noteRenewals(records);
  const cause = currentCause();
  const at = (changed.byAnything = now());
  /** @type {Set<Element>} */
  const fresh = new Set();
  /** @type {Set<Element>} */
  const rewritten = new Set();
  forget();
  records.forEach(noteMark);
  if (cause.run && !records.every(isIdleChange)) noteEffect(cause.run);
  const { work } = lastWork;
  if (work?.cause === cause && cause.looping && work.delay >= BLINK && records.every(isBlink)) judge(work.site, true);
  for (const record of latest(records, RECORDS_READ, mayBeMessage)) {
    const element = isElement(record.target) ? record.target : parentOf(record.target) ?? /** @type {any} */ (record.target).host;
    if (!element) continue;
    const isText = record.type !== "attributes";
    const isNews = !cause.looping || (isText ? noteTick(element, cause.root) : record.attributeName !== "style");
    if (isText && !cause.looping) ticking.set(element, null);
    if (!isNews) continue;
    changed.news++;
    const added = Array.from(record.addedNodes).filter(isElement);
    for (const each of added.length ? latest(added, 20, holdsMessage) : [element]) {
      nearest(each, (above) => touchedAt.get(above) === at || void touchedAt.set(above, at));
      if (added.length || !record.removedNodes.length || record.addedNodes.length) fresh.add(each);
      else announced.delete(each);
      if (isText) rewritten.add(each);
    }
  }
  if (!cause.looping) changed.byStep = at;
  if (at - allowance.second > 1000) Object.assign(allowance, { second: at, left: 100, forMessages: 300 });
  for (const element of latest(Array.from(fresh), 20, holdsMessage)) {
    const isSpeaker = holdsMessage(element);
    const text = (isSpeaker ? allowance.forMessages-- > 0 : allowance.left-- > 0 && (fresh.size <= 3 || mayBeToast(element))) ? announce(element, rewritten.has(element)) : "";
    // A row that fades out, or an option that is highlighted, was there all along.
    const isMessage = fresh.size <= 3 && text.length <= MESSAGE_LENGTH && (rewritten.has(element) || !(element.matches(ROWS) || element.closest(CHOICES)));
    const said = (isSpeaker && announced.get(element.closest(LIVE) ?? element)) || (isMessage ? text : "");
    const change = { element, at, said, rewritten: rewritten.has(element), speaks: isSpeaker, looping: cause.looping };
    const hasCome = isMessage && !!text && !cause.looping && (change.rewritten || !showsNothingNew(element));
    // A retry makes a loop of its cause, and what the page says after it still counts.
    if (!cause.looping || (cause.byInput && at - cause.root < 10_000)) recent.push({ ...change, text: hasCome ? text : "" });
  }
  recent = latest(recent, 100, (each) => each.speaks).slice(-200);
  forget();
  waiter.wake?.();
}

/** The place that is kept for a spinner may show an arrow meanwhile. @param {Element} element */
const isStillIcon = (element) =>
  !!element.querySelector("svg") && !element.textContent?.trim() && !element.querySelector("animate, animateTransform") &&
  !element.getAnimations({ subtree: true }).some((each) => each.effect?.getTiming().iterations === Infinity);

/** @param {Element} element */
function saysBusy(element) {
  const text = element.childElementCount < 4 ? tidy(element.textContent ?? "") : "";
  const marked = element.matches(BUSY) || (BUSY_CLASS.test(attribute(element, "class")) && !isStillIcon(element));
  return (marked || (text.length < 60 && BUSY_TEXT.test(text))) && isVisible(element);
}

/** A sign that content is still to come. ARIA and the parser declare it; a spinner or a word only suggests it.
 * @param {Element[]} scopes @returns {import("./protocol.js").Loading | null} */
export function loadingIn(scopes) {
  if (document.readyState === "loading") return { text: "", isDeclared: true };
  const elements = scopes.flatMap((scope) => [scope, ...census(scope).elements]);
  const declared = elements.find((each) => each.matches("[aria-busy=true]") && sightOf(each)?.seen);
  const sign = declared ?? elements.slice(0, ELEMENTS_SEARCHED).find(saysBusy);
  return sign ? { text: textOf(sign).slice(0, 40), isDeclared: !!declared } : null;
}

/** A spinner or "Saving…" that the step brought up and that is still there. @param {number} since */
export function busySign(since) {
  const candidates = recent.filter(({ at, looping }) => at >= since && !looping).map(({ element }) => element);
  return candidates.find((each) => saysBusy(each) || Array.from(each.querySelectorAll("*")).slice(0, 10).some(saysBusy));
}

/** The same for a page that has just loaded, where everything is new. */
export function looksUnfinished() {
  if (document.getElementsByTagName("*").length > 1500) return false;
  return !textOf(document.body ?? document.documentElement) || census(document).elements.some(saysBusy);
}

/** @param {number} since */
export const recentChanges = (since) => recent.filter(({ at }) => at >= since);

/** Plain texts that appeared during the step and are gone again. @param {number} since */
export function passingTexts(since) {
  const gone = recent.filter(({ element, at, text }) => at >= since && text && !textOf(element).includes(text));
  return gone.map(({ text }) => text).filter((text) => !BUSY_TEXT.test(text));
}

const observer = new MutationObserver((records) => pristine(() => ownWork(() => note(records))));
/** @type {WeakSet<Node>} */
const watched = new WeakSet();

/** @param {Node} root */
export function watch(root) {
  if (watched.has(root) || !runsScripts) return;
  watched.add(root);
  hasShadowRoots ||= root !== document;
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true });
}

function start() {
  watch(document);
  // What is there from the start is not a message.
  for (const region of document.querySelectorAll(LIVE)) announced.set(region, tidy(region.textContent ?? ""));
}

rootWatchers.push(watch);
// Watching the parser would slow a big page down, and tell nothing.
if (document.readyState === "loading") listen(document, "readystatechange", () => watched.has(document) || start());
else start();
