// Accessible names (https://www.w3.org/TR/accname-1.2/).

import { attribute, childrenOf, isElement, labelsOf, referenced, remembered, style } from "./dom.js";
import { styleOf } from "./natives.js";
import { inputType, roleOf, setOf, shownRole, takesText, valueOf } from "./roles.js";
import { runsOn } from "./highlights.js";
import { isSecret } from "./secrets.js";
import { linesOf, textOf, tidy } from "./text.js";

const FROM_CONTENT = setOf(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio " +
    "rowheader switch tab tooltip treeitem",
);
const CAPTIONS = new Map([["fieldset", "legend"], ["table", "caption"], ["figure", "figcaption"], ["svg", "title"]]);
const MAX_DEPTH = 100;
export const SHORT_TEXT = 100;

/** @typedef {{visited: Set<Element>, depth: number, inReference?: boolean, hiddenToo?: boolean}} Trail */

/** @param {Element} element */
const isHidden = (element) =>
  style(element).display === "none" || style(element).visibility !== "visible" || element.getAttribute("aria-hidden") === "true";

/** @param {Element} element @param {string} pseudo */
export function generated(element, pseudo) {
  const css = styleOf(element, pseudo);
  if (!css.content.includes('"') || css.display === "none" || css.visibility !== "visible" || css.opacity === "0") return "";
  const strings = css.content.replace(/url\("(?:[^"\\]|\\.)*"\)/g, "").split(/(?<=^|"| )\/ (?=")/).at(-1) ?? "";
  const text = Array.from(strings.matchAll(/"((?:[^"\\]|\\.)*)"/g), (found) => found[1].replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1")).join("");
  return css.display === "inline" ? text : ` ${text} `;
}

/** @param {Element} element @param {Trail} trail */
function fromContent(element, trail) {
  const parts = childrenOf(element).map((child) => {
    if (!isElement(child)) return child.nodeType === 3 ? child.nodeValue : "";
    if ((isHidden(child) && !trail.hiddenToo) || child.matches("[role=group], [role=menu]")) return "";
    const text = compute(child, { ...trail, depth: trail.depth + 1 });
    return (/^(inline|contents)$/.test(style(child).display) && child.localName !== "br") || runsOn(child) ? text : ` ${text} `;
  });
  return generated(element, "::before") + parts.join("") + generated(element, "::after");
}

/** @param {Element[]} sources @param {Trail} trail */
const fromOthers = (sources, trail) =>
  sources.map((source) => compute(source, { ...trail, depth: trail.depth + 1, hiddenToo: isHidden(source) })).join(" ");

/** @param {Element} element @param {Trail} trail */
function fromMarkup(element, trail) {
  const type = inputType(element);
  const caption = CAPTIONS.get(element.localName);
  // A fieldset that is hidden from screen readers only draws a field's border, around a copy of its label.
  if (caption === "legend" && isHidden(element)) return "";
  if (caption) {
    const first = Array.from(element.children).find((child) => child.localName === caption);
    return !first ? "" : caption === "title" ? (first.textContent ?? "") : fromOthers([first], trail);
  }
  if (/^(button|submit|reset)$/.test(type)) {
    return element.getAttribute("value") ?? { submit: "Submit", reset: "Reset" }[type] ?? "";
  }
  const labelled = element.matches("input, select, textarea, button, meter, output, progress");
  const label = labelled ? fromOthers(labelsOf(element), trail) : "";
  if (label.trim()) return label;
  if (type === "file") return "Choose File";
  return element.matches("img, area, input[type=image]") ? attribute(element, "alt") : element.matches("optgroup, option") ? attribute(element, "label") : "";
}

/** @param {Element} element @param {Trail} trail @returns {string} */
function compute(element, trail) {
  if (trail.visited.has(element) || trail.depth > MAX_DEPTH) return "";
  const sources = trail.inReference ? [] : referenced(element, "aria-labelledby");
  const borrowed = fromOthers(sources, { ...trail, inReference: true });
  if (borrowed.trim()) return borrowed;
  trail.visited.add(element);
  const label = attribute(element, "aria-label");
  const isEmbedded = trail.depth > 0 && /^(textbox|searchbox|combobox|listbox|slider|spinbutton)$/.test(roleOf(element));
  if (isEmbedded && !(trail.inReference && label)) return isSecret(element) ? "" : (valueOf(element) ?? "");
  const own = label.trim() || fromMarkup(element, trail).trim();
  if (own) return own;
  const content = trail.depth > 0 || FROM_CONTENT.has(roleOf(element)) ? fromContent(element, trail) : "";
  if (tidy(content)) return content; // An icon font's glyph is no name.
  const placeholder = takesText(element) ? attribute(element, "placeholder") || attribute(element, "aria-placeholder") : "";
  return attribute(element, "title") || placeholder || content;
}

export const nameOf = remembered((/** @type {Element} */ element) => tidy(compute(element, { visited: new Set(), depth: 0 })));

/** Whether its name is other than what it shows. @param {Element} element */
export const isNamedApart = (element) => element.matches("[aria-label], [aria-labelledby]") || (element.localName === "button" && labelsOf(element).length > 0);

/** The name as replies print it: what has no name of its own goes by its text. @param {Element} element */
export function shownName(element) {
  const role = shownRole(element);
  if (role === "clickable" && !element.matches("[aria-label], [aria-labelledby]")) {
    const text = textOf(element);
    return (text.length > SHORT_TEXT ? linesOf(element)[0] : text) || nameOf(element) || iconName(element);
  }
  const goesByText = /^(|paragraph|row|listitem|alert|status|dialog|alertdialog|article|code|term|definition)$/.test(role);
  return nameOf(element) || (goesByText ? ((/row|listitem|dialog|article/.test(role) ? linesOf(element)[0] : textOf(element)) ?? "") : "");
}

/** @param {Element} element */
function iconName(element) {
  const icon = Array.from(element.querySelectorAll("img[alt], [aria-label], [title]")).find((each) => each.checkVisibility({ visibilityProperty: true }));
  return icon ? nameOf(icon) : "";
}
