// What was typed into editors. It shows as text of the page, and yet says nothing of the app.

import { holds, isElement, nearest } from "./dom.js";
import { listen } from "./natives.js";
import { isEditor } from "./roles.js";
import { EDITORS } from "./sight.js";
import { fold, linesOf } from "./text.js";

// A key or two that open a menu are in most texts.
const TELLING_LENGTH = 4;
const KEPT = 20;

/** For each editor, its stretches of typing. @type {WeakMap<Element, string[]>} */
const stretches = new WeakMap();
/** @type {WeakRef<Element>[]} */
let editors = [];
let isUnbroken = false;

/** @param {string} text */
const squeezed = (text) => fold(text).replace(/ /g, "");

/** @param {Element} element */
function editorAround(element) {
  const editor = element.closest(EDITORS) ?? nearest(element, (each) => isEditor(each) || each.getAttribute("contenteditable") === "false");
  return editor?.getAttribute("contenteditable") === "false" ? null : editor;
}

/** @param {Event} event @param {string | null | undefined} text */
function note(event, text) {
  const target = /** @type {Node} */ (event.composedPath()[0]);
  const editor = text && isElement(target) && editorAround(target);
  if (!editor) return;
  const own = stretches.get(editor) ?? [];
  if (!own.length) editors = [...editors.slice(-KEPT), new WeakRef(editor)];
  own.push((isUnbroken ? (own.pop() ?? "") : "") + text);
  stretches.set(editor, own.slice(-KEPT));
  isUnbroken = text.length === 1;
}

listen(window, "beforeinput", (event) => note(event, event.data));
listen(window, "paste", (event) => note(event, event.clipboardData?.getData("text/plain")));
for (const type of ["pointerdown", "focusin"]) listen(window, type, () => void (isUnbroken = false));

/** @param {Element} editor @param {string} text */
function wasTyped(editor, text) {
  const shown = squeezed(text);
  const typed = (stretches.get(editor) ?? []).map(squeezed);
  return !!shown && typed.some((each) => each.includes(shown) || (each.length >= TELLING_LENGTH && shown.includes(each)));
}

/** The editor around an element, if a text that fits the pattern was typed there. @param {Element} element @param {string} pattern */
export function editorThatTook(element, pattern) {
  const editor = editorAround(element);
  return editor && pattern.split("*").some((part) => wasTyped(editor, part)) ? editor : null;
}

/** An element's text without what was typed into editors inside it. Null if there is none, or nothing else. @param {Element} element */
export function untypedText(element) {
  const inner = editors.flatMap((each) => each.deref() ?? []).filter((editor) => editor !== element && editorAround(editor) && holds(element, editor));
  if (!inner.length) return null;
  const lines = [...linesOf(element)];
  for (const line of inner.flatMap((editor) => linesOf(editor).filter((each) => wasTyped(editor, each)))) {
    if (lines.includes(line)) lines.splice(lines.indexOf(line), 1);
  }
  return lines.join("\n") || null;
}
