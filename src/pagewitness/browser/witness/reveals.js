// Which controls and headings a press brought up or took away: the one effect of opening a menu, a tab or a dialog.

import { attribute, forget, labelsOf, queryAll } from "./dom.js";
import { now } from "./natives.js";
import { CONTROL_SELECTOR } from "./roles.js";
import { isVisible } from "./sight.js";
import { clip, tidy } from "./text.js";

// On a bigger page, looking would slow each click down.
const MAX_ELEMENTS = 10_000;
const MAX_CONTROLS = 500;
const MAX_NAMES = 12;
// A button that copies a key or a recovery code is named by it, and the names go into a file that is shared.
const CODE = /\S{16}|\d{4}|\d[a-z]|[a-z]\d\w/i;
const TELLING = `${CONTROL_SELECTOR}, h1, h2, h3, h4, [role=heading]`;

/** @type {{at: number, pressed: Element, controls: Set<Element>} | null} */
let before = null;

function shownControls() {
  if (document.getElementsByTagName("*").length > MAX_ELEMENTS) return null;
  const drawn = [];
  for (const each of queryAll(TELLING)) {
    if (each.checkVisibility() && drawn.push(each) > MAX_CONTROLS) return null;
  }
  return new Set(drawn.filter(isVisible));
}

/** Read without styles, since it may be hidden by now, and never from what was typed. @param {Element} element */
function wordingOf(element) {
  const isField = element.matches("select, textarea, [contenteditable], [role=textbox], [role=combobox]");
  const own = element.matches("input[type=submit], input[type=button]") ? attribute(element, "value") : isField ? "" : element.textContent;
  const label = element.isConnected ? labelsOf(element)[0]?.firstChild?.textContent : "";
  const texts = [attribute(element, "aria-label"), own, label, ...["placeholder", "title"].map((name) => attribute(element, name))];
  const wording = texts.map((text) => tidy(text?.slice(0, 200) ?? "")).find(Boolean) ?? "";
  if (!wording) return clip(attribute(element, "name"), 60);
  return CODE.test(wording) || element.querySelector("code, kbd, samp") ? "" : clip(wording, 60);
}

/** Call it as the pointer goes down, so that what mere hovering shows does not count. @param {Element} pressed */
export function noteControls(pressed) {
  const controls = shownControls();
  before = controls && { at: now(), pressed, controls };
}

/** @param {number} since */
export function revealed(since) {
  if (!before || before.at < since) return null;
  forget();
  const { pressed, controls: was } = before;
  const present = shownControls();
  if (!present) return null;
  const only = (/** @type {Set<Element>} */ these, /** @type {Set<Element>} */ those) =>
    new Set(Array.from(these).filter((each) => !those.has(each) && each !== pressed).slice(0, 200).map(wordingOf));
  const [came, went] = [only(present, was), only(was, present)];
  // A control that was only drawn anew is in both.
  const apart = (/** @type {Set<string>} */ these, /** @type {Set<string>} */ those) => Array.from(these).filter((name) => name && !those.has(name)).slice(0, MAX_NAMES);
  return { shown: apart(came, went), hidden: apart(went, came) };
}
