// Prepares fields for input, and sets those that take none from the keyboard.

import { enterInput } from "./causes.js";
import { suggestionsOf, withoutRemark } from "./choices.js";
import { attribute, census, focused, holds, nearest } from "./dom.js";
import { Refusal } from "./handles.js";
import { watchChoice } from "./menus.js";
import { later, listen } from "./natives.js";
import { segmentsIn } from "./parts.js";
import { checkedState, inputType, isEditor, isReadOnly, listensFor, roleOf, takesText, valueOf } from "./roles.js";
import { isSecret } from "./secrets.js";
import { EDITORS, editorAround, faceOf, isVisible, sightOf } from "./sight.js";
import { fold, tidy } from "./text.js";

/** @import { Field } from "./protocol.js" */

const SET_TYPES = /^(date|time|datetime-local|month|week|color|range)$/;
const setValue = /** @type {(value: string) => void} */ (Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")?.set);

/** A wrapper, or a custom element, stands for the one field in it. @param {Element} element */
export function fieldIn(element) {
  if (takesText(element) || element.localName === "select" || segmentsIn(element).length) return element;
  const control = element.localName === "label" && /** @type {HTMLLabelElement} */ (element).control;
  const inner = census(element).elements.filter((each) => (takesText(each) || each.matches("select, [role=slider]")) && isVisible(each));
  return control || (inner.length === 1 ? inner[0] : element);
}

/** How the element takes a value. @param {Element} element @returns {Field["kind"]} */
export function kindOfField(element) {
  if (element.localName === "select") return "select";
  if (inputType(element) === "file") return "file";
  if (SET_TYPES.test(inputType(element))) return "set";
  if (takesText(element)) return isEditor(element) || editorAround(element) ? "editor" : "text";
  if (segmentsIn(element).length) return "segments";
  return checkedState(element) !== null ? "check" : roleOf(element) === "slider" ? "slider" : "";
}

/** Some give up the role, which a phone's screen reader cannot work, and describe it instead. @param {Element} element */
const isDrawnNumber = (element) =>
  /^(text|tel)$/.test(inputType(element)) && (roleOf(element) === "spinbutton" || element.matches("[aria-roledescription]:is([inputmode=numeric], [inputmode=decimal])"));

/** @param {Element} element */
export const isPlainField = (element) =>
  element.matches("input, textarea") && kindOfField(element) === "text" && roleOf(element) !== "spinbutton" && !isDrawnNumber(element) && !isReadOnly(element);

/** A slider with uneven steps counts them in `aria-valuenow`, and has the number that people see as its text. @param {Element} element */
export function statedNumber(element) {
  const text = roleOf(element) === "slider" ? attribute(element, "aria-valuetext") : "";
  return parseFloat(/^-?\d+(\.\d+)?$/.test(text) ? text : attribute(element, "aria-valuenow"));
}

/** Which keys the page would miss if the text came without any. @param {Element} element @returns {Field["keys"]} */
function keysHeardBy(element) {
  if (element.localName !== "input" && element.localName !== "textarea") return "";
  if (listensFor(element, "keydown", "keypress") && !listensFor(element, "beforeinput", "input", "change")) return "each";
  return listensFor(document, "keyup") || nearest(element, (each) => listensFor(each, "keyup")) ? "last" : "";
}

/** @param {Element} element @returns {Field} */
export function readField(element) {
  const { selectionStart, selectionEnd } = /** @type {HTMLInputElement} */ (element);
  return {
    kind: kindOfField(element),
    type: inputType(element),
    value: valueOf(element),
    checked: checkedState(element),
    secret: isSecret(element),
    readOnly: isReadOnly(element),
    focused: holds(faceOf(element) ?? element, focused()) || element === focused(),
    hasSelection: element === focused() && (selectionStart !== selectionEnd || !!getSelection()?.toString()),
    isForCode: !!element.closest(`${EDITORS}, .cm-editor`),
    isTextArea: element.localName === "textarea" && !editorAround(element),
    isDrawnNumber: isDrawnNumber(element),
    isUnseen: faceOf(element) !== element || !!sightOf(element)?.faded,
    keys: keysHeardBy(element),
    hasSuggestions: suggestionsOf(element).length > 0,
    multiple: element.hasAttribute("multiple"),
    limits: ["min", "max", "step", "maxlength"].filter((name) => element.hasAttribute(name)).map((name) => `${name}=${attribute(element, name)}`),
  };
}

/** @param {Element} element @param {"all" | "end" | "none"} select */
export function focus(element, select) {
  const field = /** @type {HTMLInputElement} */ (element);
  const hadFocus = focused() === element;
  enterInput();
  field.focus({ preventScroll: true });
  if (focused() !== element && !holds(element, focused())) return false;
  if (select === "all") field.select?.();
  else if (select === "end" && !hadFocus && isEditor(element)) getSelection()?.collapse(element, element.childNodes.length);
  else if (select === "end" && !hadFocus && takesText(element)) getSelection()?.modify("move", "forward", "documentboundary");
  return true;
}

/** At the focus, for a browser that cannot be told to. @param {string} data */
export function insertText(data) {
  enterInput();
  const asking = new InputEvent("beforeinput", { inputType: "insertText", data, bubbles: true, cancelable: true, composed: true });
  if (focused()?.dispatchEvent(asking)) document.execCommand("insertText", false, data);
}

/** Offers a text at the focus as the clipboard would, which stays as it is. Whether the page took it. @param {string} text */
export function paste(text) {
  enterInput();
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return focused()?.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true })) === false;
}

/** The whole text of the editor that has the focus, which draws only the lines in view. The clipboard stays as it is. */
export function copySelection() {
  const clipboardData = new DataTransfer();
  focused()?.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true, composed: true }));
  return clipboardData.getData("text/plain");
}

/** As a paste over the whole of a text area. The browser takes minutes to insert thousands of lines.
 * @param {Element} element @param {string} data */
export function replaceLines(element, data) {
  const area = /** @type {HTMLTextAreaElement} */ (element);
  const details = { inputType: "insertFromPaste", data, bubbles: true, composed: true };
  enterInput();
  if (!area.dispatchEvent(new InputEvent("beforeinput", { ...details, cancelable: true }))) return;
  area.setRangeText(area.maxLength < 0 ? data : data.slice(0, area.maxLength), 0, area.value.length, "end");
  area.dispatchEvent(new InputEvent("input", details));
  area.dispatchEvent(new Event("change", { bubbles: true }));
}

export function blur() {
  enterInput();
  /** @type {HTMLElement | null} */ (focused())?.blur();
}

/** Whether the next Enter is meant for a picker alone, and so must not send its form. */
let holdsForm = false;
export const holdForm = () => void (holdsForm = true);
listen(window, "keyup", () => holdsForm && later(() => (holdsForm = false), 0));
listen(window, "keypress", (event) => holdsForm && event.key === "Enter" && event.preventDefault(), false);

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** The value as a date, colour or range would hold it. @param {Element} element @param {string} value */
export function valueToSet(element, value) {
  const probe = /** @type {HTMLInputElement} */ (element.cloneNode());
  setValue.call(probe, value);
  const kept = probe.type === "range" ? value.trim() && +probe.value === +value : probe.value === value.toLowerCase().replace(/(\d)[t ](\d)/, "$1T$2").replace("-w", "-W");
  if (!kept) throw new Refusal("format", { type: probe.type, limits: readField(element).limits });
  return probe.value;
}

/** For dates, colours and ranges, whose keys depend on the locale. @param {Element} element @param {string} value */
export function setField(element, value) {
  focus(element, "none");
  setValue.call(element, value);
  announceChange(element);
}

/** @param {Element} element @param {string[]} values */
function optionsFor(element, values) {
  const select = /** @type {HTMLSelectElement} */ (element);
  const options = Array.from(select.options);
  const remarked = (/** @type {string} */ value) => {
    const found = options.filter((each) => withoutRemark(fold(each.label)) === fold(value));
    return found.length === 1 ? found[0] : undefined;
  };
  const chosen = values.map((value) => {
    const ways = [(/** @type {HTMLOptionElement} */ each) => tidy(each.label) === value, (/** @type {HTMLOptionElement} */ each) => fold(each.label) === fold(value)];
    const option = ways.map((way) => options.find(way)).find(Boolean) ?? options.find((each) => each.value === value) ?? remarked(value);
    if (!option) throw new Refusal("no-option", { value, options: options.slice(0, 500).map((each) => tidy(each.label)) });
    if (option.matches(":disabled")) throw new Refusal("disabled-option", { value });
    return option;
  });
  if (chosen.length !== 1 && !select.multiple) throw new Refusal("one-option");
  return options.filter((option) => chosen.includes(option));
}

/** What the select would show. @param {Element} element @param {string[]} values */
export const labelsToChoose = (element, values) => optionsFor(element, values).map((option) => option.label).join(", ");

/** @param {Element} element @param {string[]} values */
export function chooseOptions(element, values) {
  const chosen = optionsFor(element, values);
  watchChoice(/** @type {HTMLSelectElement} */ (element), chosen, () => setOptions(element, chosen));
}

/** @param {Element} element @param {HTMLOptionElement[]} chosen */
export function setOptions(element, chosen) {
  focus(element, "none");
  for (const option of Array.from(/** @type {HTMLSelectElement} */ (element).options)) option.selected = chosen.includes(option);
  announceChange(element);
}
