// What the page has newly told its user, which shows whether a failure was explained or hidden.

import { wasDrawn } from "./before.js";
import { marks, recentChanges } from "./changes.js";
import { nearest, queryAll, style } from "./dom.js";
import { showsFallback } from "./frameworks.js";
import { apply, listen, now, wrap } from "./natives.js";
import { isVisible } from "./sight.js";
import { showsAnyText, textOf } from "./text.js";
import { ALERT, toneOf } from "./tone.js";

/** @typedef {import("./protocol.js").Answer<"aftermath">["notices"][number]} Notice */

const INVALID = "[aria-invalid=true], .is-invalid, :is(.field_with_errors, .has-error) :is(input, select, textarea)";
const MARKED = `${ALERT}, [class*=error i], [class*=danger i], [class*=invalid i], [id*=error i], [class*=text-red], [style*="color: red"], [style*="color:red"]`;
const CONTROLS = "input, select, textarea, button, label, a[href]";
const PICTURES = "img, svg, canvas, video, iframe, embed, object, input, select, textarea, button, [contenteditable], [role=progressbar]";
const ITEMS = "tr, li, article, [role=row], [role=listitem], [role=log], [contenteditable], pre, code";
const RECORDS = "tr, article, [role=row], [role=log], pre, code";
const GOOD_NEWS = "[role=status], [role=alert], [class*=success]";
const HEADLINES = `h1, h2, h3, ${ALERT}`;
const SHORT = 300;
const born = now();
/** @type {{element: Element, address: string} | undefined} */
let pressed;
/** @type {WeakMap<Element, number>} */
const toldAt = new WeakMap();
let lastAlert = { text: "", at: 0 };

wrap(window, "alert", (original, self, args) => {
  if (typeof args[0] === "string") lastAlert = { text: args[0], at: now() };
  return apply(original, self, args);
});
listen(window, "click", (event) => (pressed = { element: event.composedPath()[0], address: location.href }));
listen(window, "invalid", ({ target }) => marks.set(target, now()));

/** @param {Element} element @param {string} text @returns {Notice} */
const noticeOf = (element, text) => ({ text: text.slice(0, 5000), alert: !!element.closest(ALERT), tone: toneOf(element) });

/** @param {Element} element */
const isControl = (element) => !!nearest(element, (above) => above.matches(CONTROLS));

/** The page shows neither text nor anything that could stand for it. */
export function isBlank() {
  const body = document.body;
  if (!body || showsAnyText(body)) return false;
  return !queryAll(PICTURES).some((each) => isVisible(each)) && !queryAll("*").some((each) => style(each).backgroundImage !== "none");
}

/** Items of lists are data, and are left out. @param {number} since */
export function newTexts(since) {
  const changes = recentChanges(since).filter(({ element, at, looping }) => !looping && at > (toldAt.get(element) ?? 0));
  const isShort = (/** @type {Element} */ element) => (element.textContent?.length ?? 0) <= SHORT;
  const isNew = (/** @type {(typeof changes)[number]} */ { element, rewritten }) => element.isConnected && (rewritten || !wasDrawn(element));
  const elements = new Set(changes.filter(isNew).slice(-20).map((each) => each.element));
  for (const { element, at } of changes) toldAt.set(element, at);
  const fresh = Array.from(elements)
    .flatMap((element) => (isShort(element) ? [element] : Array.from(element.querySelectorAll(HEADLINES)).filter(isShort).slice(0, 3)))
    .filter((element) => !element.closest(ITEMS) && !element.querySelector(ITEMS));
  // A form's answer is a whole page, in which only what is marked stands out.
  const around = born >= since ? [document] : fresh;
  const marked = around.flatMap((each) => Array.from(each.querySelectorAll(MARKED)).slice(0, 20));
  const isBad = (/** @type {Element} */ element) => !isControl(element) && (toneOf(element) === "bad" || (element.matches(ALERT) && !toneOf(element)));
  const alarms = marked.filter((element) => isShort(element) && !element.closest(RECORDS) && isVisible(element) && isBad(element));
  const praise = born >= since ? Array.from(document.querySelectorAll(GOOD_NEWS)).slice(0, 20) : [];
  const news = praise.filter((element) => isShort(element) && !element.closest(RECORDS) && isVisible(element) && !isControl(element));
  return [
    ...news.map((element) => ({ text: textOf(element), replaces: false, looksBad: false, isNews: true })),
    ...fresh.map((element) => ({ text: textOf(element), replaces: isHeadline(element) && standsForOutcome(element), looksBad: isBad(element), isNews: false })),
    ...alarms.map((element) => ({ text: textOf(element), replaces: false, looksBad: true, isNews: false })),
  ];
}

/** @param {Element} element */
const isHeadline = (element) => element.matches(HEADLINES) || !!element.querySelector(HEADLINES);

/** It took the pressed control's place, or heads a new route that the control did not name. @param {Element} element */
function standsForOutcome(element) {
  if (!pressed) return false;
  if (pressed.address === location.href) return !pressed.element.isConnected;
  const label = pressed.element.textContent?.trim().toLowerCase();
  return !label || !textOf(element).toLowerCase().split(label).slice(1).some((rest) => !/^\p{L}/u.test(rest));
}

/** A form that changes a password, or signs up, has several such fields or says that it wants a new one. */
function isLoginForm() {
  const [field, other] = queryAll("input[type=password]").filter((each) => isVisible(each));
  const fields = Array.from(field?.closest("form")?.querySelectorAll("input:not([type=submit], [type=checkbox]), select, textarea") ?? []);
  return !!field && !other && field.getAttribute("autocomplete") !== "new-password" && fields.filter((each) => isVisible(each)).length <= 3;
}

/**
 * What came since `since`, and what came since `standing` and is still there.
 * @param {import("./protocol.js").Given<"aftermath">} given @returns {import("./protocol.js").Answer<"aftermath">}
 */
export function aftermath({ since, standing }) {
  const isNew = born >= since;
  const changes = recentChanges(standing);
  /** @type {Notice[]} */
  const notices = lastAlert.at >= since ? [{ text: lastAlert.text, alert: true, tone: "" }] : [];
  const added = isNew ? [document.documentElement] : changes.filter((each) => each.rewritten).map((each) => each.element);
  for (const { element, at, said, rewritten } of changes) {
    // A form that gained a class has not said all its text anew.
    const isText = rewritten || !element.querySelector(CONTROLS);
    const text = (isText && !isControl(element) && isVisible(element) && textOf(element)) || (at >= since ? said : "");
    if (text) notices.push(noticeOf(element, text));
  }
  for (const element of added.flatMap((each) => Array.from(each.querySelectorAll(MARKED)).slice(0, 20))) {
    const text = isVisible(element) && !isControl(element) ? textOf(element) : "";
    if (text.length > 1) notices.push(noticeOf(element, text));
  }
  const isMarked = (/** @type {Element} */ field) => (marks.get(field) ?? 0) >= standing || added.some((each) => each.contains(field));
  return {
    notices,
    marksField: queryAll(`${INVALID}, :invalid`).some((field) => (field.matches(INVALID) ? isMarked(field) : (marks.get(field) ?? 0) >= since) && isVisible(field)),
    asksForPassword: queryAll("input[type=password]").some((field) => isVisible(field)),
    isLoginForm: isNew && isLoginForm(),
    showsFallback: showsFallback(),
    hasLoaded: isNew && !isBlank(),
  };
}
