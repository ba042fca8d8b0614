// Selects that the page draws: what one shows as chosen, and the options that it has brought up.

import { attribute, box, census, focused, holds, labelsOf, nearest, parentOf, queryAll, referenced, style } from "./dom.js";
import { generatedAround } from "./drawn.js";
import { handleOf } from "./handles.js";
import { nameOf } from "./names.js";
import { checkedState, isClickable, isControl, isDisabled, roleOf, takesText } from "./roles.js";
import { faceOf, isVisible, showsText, sightOf } from "./sight.js";
import { selectAround } from "./standins.js";
import { fits, fold, gapAround, linesOf, textOf, tidy } from "./text.js";
import { canScroll, trackOf } from "./tracks.js";

/** @import { Answer, Brief } from "./protocol.js" */

const OPTION = "[role=option], [role^=menuitem], [role=treeitem], [role=radio], input[type=radio], [role=group] [aria-pressed]";
const LIST = "[role=listbox], [role=menu], [role=tree]";
const FIELD = "input:not([type=hidden], [aria-hidden=true]), select, textarea, [role=combobox]";
const DIAL = "input[type=number], [role=spinbutton]";
const SPOKEN = "[aria-live], [role=status], [role=alert], [role=log]";
const MAX_NAMES = 500;
// How much taller than its text field a control's box can be, when no border says where that ends.
const PADDING = 24;

/** @type {WeakSet<Element>} */
let seenBefore = new WeakSet();
/** @type {WeakRef<Element> | null} */
let focusedBefore = null;

/** @param {Element} element */
const hasOwnText = (element) =>
  Array.from(element.childNodes).some((node) => node.nodeType === 3 && !!node.nodeValue?.trim()) || (!element.textContent && generatedAround(element).some(Boolean));
/** Some options have no text but what a style sheet gives them. @param {Element} element */
const linesIn = (element) => (linesOf(element).length ? linesOf(element) : generatedAround(element).filter(Boolean));
/** @param {Element} root */
const textsIn = (root) => [root, ...census(root).elements].filter((each) => hasOwnText(each) && showsText(each));
/** The line of text that an element is a part of. @param {Element} element */
const blockOf = (element) => (element.textContent && nearest(element, (each) => gapAround(each) !== "")) || element;

/** @param {Element} element */
const isIconOption = (element) => /^(option|menuitem)/.test(attribute(element, "role")) && !element.textContent?.trim();

/** Call it before a list is opened: many are tied to their control by nothing but the time at which they come. */
export function noteTexts() {
  seenBefore = new WeakSet(census(document).elements.filter((each) => (hasOwnText(each) || each.matches(DIAL) || isIconOption(each)) && sightOf(each)?.seen));
  const focus = focused();
  focusedBefore = focus && new WeakRef(focus);
}

const newTexts = () => census(document).elements.filter((each) => !seenBefore.has(each) && hasOwnText(each) && showsText(each));

/** @param {Element} element @param {Element} control */
const floats = (element, control) => !!nearest(element, (each) => /absolute|fixed/.test(style(each).position) && !holds(each, control));

/** Whether a calendar or a clock has come up since `noteTexts`, or with an earlier focus. A tooltip is one text. @param {Element} control */
export const hasPicker = (control) =>
  (focusedBefore?.deref() === control ? textsIn(document.documentElement) : newTexts()).filter((each) => /^\d{1,4}$/.test(textOf(each)) && floats(each, control)).length >= 10 ||
  queryAll(DIAL).some((each) => !seenBefore.has(each) && isVisible(each) && floats(each, control));

/** @param {Element} element */
function isFramed(element) {
  const css = style(element);
  return parseFloat(css.borderBottomWidth) > 0 || css.boxShadow !== "none";
}

/** The box that a person takes for the control. Its text field is often only a part of that. @param {Element} control */
function shellOf(control) {
  const face = faceOf(control) ?? control;
  const around = parentOf(control);
  // An arrow that opens the list stands beside the choice.
  if (around && roleOf(control) === "button" && !textOf(control) && isClickable(around) && isFramed(around) && box(around).height <= box(control).height + PADDING) return around;
  let shell = face;
  for (let steps = 0; control.localName === "input" && steps < 5 && !isFramed(shell); steps++) {
    const parent = parentOf(shell);
    if (!parent || !isOnlyFieldIn(parent, control) || labelsOf(control).some((label) => holds(parent, label))) break;
    if (box(parent).height > box(face).height + (isFramed(parent) ? 5 : 1) * PADDING) break;
    shell = parent;
  }
  return shell;
}

/** @param {Element} block @param {Element} control */
const isOnlyFieldIn = (block, control) =>
  !block.matches("html, body") && !Array.from(block.querySelectorAll(FIELD)).some((each) => !holds(each, control) && !holds(control, each) && isVisible(each));

/** Some selects show what is chosen as a list too, apart from the one that opens. @param {Element} list */
function listsTheChosen(list) {
  const select = selectAround(list);
  if (!select || floats(list, select) || !Array.from(list.querySelectorAll(OPTION)).every((each) => attribute(each, "aria-selected") === "true")) return false;
  return select.querySelectorAll(LIST).length > 1 || expandedOf(select) === "false";
}

/** A list may be inside its control in the markup, but is drawn outside. @param {Element} shell @param {Element} element */
function liesIn(shell, element) {
  const [outer, { top, height }] = [box(shell), box(element)];
  const isListed = nearest(element, (each) => each === shell || (each.matches(LIST) && !listsTheChosen(each))) !== shell;
  return holds(shell, element) && !isListed && top + height / 2 >= outer.top && top + height / 2 <= outer.bottom;
}

/** @param {Element[]} texts */
const wordsOf = (texts) => Array.from(new Set(texts.map(blockOf)), (block) => linesIn(block)[0] ?? "").filter((text) => /[\p{L}\p{N}]/u.test(text));

/** @param {Element} control */
function shownTextsOf(control) {
  const shell = shellOf(control);
  return textsIn(shell).filter((each) => liesIn(shell, each) && !labelsOf(control).some((label) => holds(label, each) && !holds(label, shell)));
}

/** The choice that is drawn beside an empty text field; null for any other element. @param {Element} element */
export const choiceBeside = (element) => (element.matches("input[role=combobox]") && wordsOf(shownTextsOf(element)).join(", ")) || null;

/** Whether that is a choice, and no prompt. @param {Element} element */
export const hasChoiceBeside = (element) => !!choiceBeside(element) && !shownTextsOf(element).some(isPlaceholder);

/** The texts around a text field, where some pages put the chips of its choices. @param {Element} control */
function textsAround(control) {
  let block = control;
  for (let steps = 0, parent; takesText(control) && steps < 3 && (parent = parentOf(block)) && isOnlyFieldIn(parent, control); steps++) block = parent;
  return textsIn(block).filter((each) => !each.closest(`${LIST}, ${SPOKEN}`) && !floats(each, control));
}

/** @param {Element} control */
const holdsItsOptions = (control) =>
  (/^(listbox|radiogroup|tree)$/.test(roleOf(control)) && !control.matches("[aria-haspopup][aria-expanded]")) || (roleOf(control) === "group" && !!control.querySelector(OPTION));

/** @param {Element} control */
const expandedOf = (control) => (control.closest("[role=combobox][aria-expanded]") ?? control).getAttribute("aria-expanded");

/** What ARIA ties to the control. That may be an unseen stand-in, beside the list that is drawn. @param {Element} control */
function listsOf(control) {
  const named = ["aria-controls", "aria-owns"].flatMap((name) => referenced(control, name));
  const drawn = named.flatMap((list) => (expandedOf(control) === "true" && list.checkVisibility() ? nearest(list, isVisible) : list) ?? []);
  return drawn.filter((list) => !holds(list, control));
}

/** Some libraries give that role to whatever floats, a list too. @param {Element} text */
function isTooltip(text) {
  const tooltip = text.closest("[role=tooltip]");
  return !!tooltip && linesOf(tooltip).length === 1 && !tooltip.querySelector("input, li");
}

/** A line, or the link that is all its words: a press beside that does nothing. @param {Element} text */
function plainOptionAt(text) {
  const [line, link] = [blockOf(text), text.closest("a[href], button")];
  return link && holds(line, link) && textOf(link) === textOf(line) ? link : line;
}

/** @param {Element} control @returns {Element[]} */
function optionsOf(control) {
  if (holdsItsOptions(control)) return census(control).elements.filter((each) => each.matches(OPTION) && isVisible(each));
  const [shell, lists] = [shellOf(control), listsOf(control)];
  const around = parentOf(parentOf(shell) ?? shell);
  const isNear = (/** @type {Element} */ each) => !!around && isOnlyFieldIn(around, control) && holds(around, each);
  const fresh = newTexts().filter((each) => each.closest(OPTION) || (!each.closest(SPOKEN) && !isTooltip(each) && (floats(each, control) || isNear(each))));
  const icons = census(document).elements.filter((each) => isIconOption(each) && isVisible(each) && (!seenBefore.has(each) || lists.some((list) => holds(list, each))));
  const texts = [...lists.flatMap(textsIn), ...fresh, ...icons].filter((each) => !liesIn(shell, each));
  const options = Array.from(new Set(texts.map((each) => nearest(each, (above) => above.matches(OPTION)) ?? plainOptionAt(each))));
  if (options.length || expandedOf(control) !== "true") return options;
  return queryAll(OPTION).filter((each) => isVisible(each) && floats(each, control));
}

/** An option may end in a count or a code, as "Open (3)" does, or in dots. @param {string} label */
export const withoutRemark = (label) => label.replace(/(?<=\S) ?(\([^()]*\)|…|\.\.\.)$/, "");

/** Lower is better, and -1 is no match. An option may go on with a description. @param {Element} option @param {string} wanted */
function rankOf(option, wanted) {
  const is = (/** @type {string} */ text) => fits(wanted, fold(text));
  const lines = linesIn(option);
  const hasRole = option.matches(OPTION);
  // As in `Create "urgent"` and `Add urgent…`.
  const offersIt = (hasRole && fold(textOf(option)).endsWith(` "${wanted}"`)) || fold(textOf(option)).replace(/^\S+ /, " ") === ` ${wanted}…`;
  const rank = [is(textOf(option)) || (hasRole && is(nameOf(option))), is(lines[0] ?? ""), lines.some(is), is(withoutRemark(lines[0] ?? "")), is((lines[0] ?? "").replace(/ ?\/ ?/g, "/")), offersIt].indexOf(true);
  return rank < 0 ? rank : rank * 2 + +!hasRole;
}

/** @param {Element} option */
const isTicked = (option) => [option, ...option.querySelectorAll("input")].some((each) => checkedState(each) === true) || generatedAround(option).some((text) => /^[✓✔]$/.test(text));

/** The option, and what is around it with no other words. @param {Element} option */
function wrappersOf(option) {
  const parts = [option];
  for (let above; parts.length < 4 && (above = parentOf(parts[parts.length - 1])) && !option.matches(OPTION) && above.textContent?.trim() === option.textContent?.trim(); ) parts.push(above);
  return parts;
}

/** @param {Element} option */
const isOneOfMany = (option) => attribute(option, "aria-selected") === "true" && !!nearest(option, (above) => attribute(above, "aria-multiselectable") === "true");

/** Icons, boxes that only a class ticks, and ARIA's word. @param {Element} option @param {(part: Element) => boolean} shows */
function countMarks(option, shows) {
  const parts = Array.from(wrappersOf(option).at(-1)?.querySelectorAll("*") ?? []).slice(0, 40);
  return parts.filter((part) => (part.matches("svg, img, i") || /(^|\s|[^n][-_])checked(\s|$)/.test(attribute(part, "class"))) && shows(part)).length + +isOneOfMany(option);
}

/** @param {Element} option */
const marksOn = (option) => countMarks(option, (part) => isVisible(part) && !sightOf(part)?.faded);

/** Those that it would show if its list were open. Null where the styles do not tell. @param {Element} option */
export function marksWhileShut(option) {
  const shows = (/** @type {Element} */ part) => style(part).visibility === "visible" && style(part).opacity !== "0" && style(part).display !== "none";
  return shows(option) ? countMarks(option, shows) : null;
}

/** Where the drawn options have no role, an unseen twin of each says whether it is chosen. @param {Element} option @param {Element} control */
function hasSelectedTwin(option, control) {
  const twins = option.matches(OPTION) ? [] : referenced(control, "aria-controls").flatMap((list) => Array.from(list.querySelectorAll("[aria-selected=true]")));
  return twins.some((twin) => !isVisible(twin) && fold(attribute(twin, "aria-label") || (twin.textContent ?? "")) === fold(textOf(option)));
}

/** @param {Element} option */
const isShut = (option) => isDisabled(option) || style(option).cursor === "not-allowed";

/** @param {Element} element */
const isPlaceholder = (element) => /placeholder/i.test(attribute(element, "class") + attribute(element, "id")) || !!element.closest("[data-placeholder]");

/** Plain text stands for what can be clicked around it. @param {Element} element */
function controlAt(element) {
  // The choice that is drawn beside a select's field stands for that field.
  const field = isControl(element) ? null : element.closest(":has(input[role=combobox])")?.querySelector("input[role=combobox]");
  if (field && !holds(element, field) && isVisible(field) && shownTextsOf(field).some((each) => holds(element, each))) return field;
  let block = /** @type {Element | null} */ (element);
  for (let steps = 0; block && steps < 3; steps++, block = parentOf(block)) {
    if (isControl(block) || isClickable(block) || holdsItsOptions(block) || block.hasAttribute("aria-haspopup")) return block;
  }
  return null;
}

/** @param {Element} element @param {string} value @param {(element: Element) => Brief} brief @returns {Answer<"readChoice">} */
export function readChoice(element, value, brief) {
  const control = controlAt(element) ?? element;
  const [options, wanted, isList] = [optionsOf(control), fold(value), holdsItsOptions(control)];
  const ranks = options.map((option) => rankOf(option, wanted));
  const best = ranks.reduce((least, rank) => (rank >= 0 && rank < least ? rank : least), Infinity);
  const matches = options.filter((_, index) => ranks[index] === best).slice(0, 20);
  const [shown, around] = [isList ? [] : shownTextsOf(control), textsAround(control)];
  const scroller = nearest(options[options.length >> 1] ?? null, (each) => canScroll(each, false) && (isList ? holds(control, each) : !holds(each, control)));
  const [expanded, focus] = [expandedOf(control), focused()];
  const isInDialog = !!nearest(control, (each) => roleOf(each).endsWith("dialog"));
  return {
    control: brief(control),
    shell: handleOf(shellOf(control)),
    isControl: !!controlAt(element),
    isDisabled: isDisabled(control),
    isList,
    // A field that wants no keyboard is not for searching: keys there choose the first option that they begin.
    ownsFocus: !!focus && attribute(focus, "inputmode") !== "none" && (holds(shellOf(control), focus) || floats(focus, control) || attribute(focus, "role") === "combobox"),
    isOpen: isList || (expanded ? expanded === "true" : options.some((each) => each.matches(OPTION) || floats(each, control))),
    takesEscape: (!isInDialog && (expanded !== null || options.some((each) => each.matches(OPTION)))) || (!!focus && floats(focus, control)),
    text: control.localName === "input" ? /** @type {HTMLInputElement} */ (control).value : "",
    shown: shown.length || isList ? wordsOf(shown) : [attribute(control, "title")].filter(Boolean), // An icon may stand for the choice.
    isIcon: !shown.length && !isList && control.localName !== "input",
    isPlaceholder: shown.some(isPlaceholder),
    around: Array.from(new Set([...wordsOf(around), ...around.map(textOf)])).slice(0, MAX_NAMES),
    names: options.slice(0, MAX_NAMES).map((each) => linesIn(each)[0] ?? nameOf(each)),
    matches: matches.map((each) => ({
      ...brief(each),
      lines: linesIn(each),
      isAction: attribute(each, "role") === "menuitem" || (!!each.closest("[role=menu]") && !each.matches(OPTION)),
      marks: marksOn(each),
      isDisabled: isShut(each),
      isSelected: isTicked(each) || wrappersOf(each).some((part) => attribute(part, "aria-selected") === "true"),
      // Elsewhere `aria-selected` may mean only that the pointer is on it.
      isTicked: isTicked(each) || hasSelectedTwin(each, control) || (attribute(each, "aria-selected") === "true" && isList),
      isOneOfMany: isOneOfMany(each),
    })),
    fewestMarks: matches.length && options.length > 1 ? Math.min(...options.slice(0, 30).map(marksOn)) : 0,
    track: scroller && trackOf(scroller, false),
  };
}

/** What a text field's `datalist` offers. @param {Element} element */
export const suggestionsOf = (element) =>
  Array.from(/** @type {HTMLInputElement} */ (element).list?.options ?? [], (option) => ({ value: option.value, label: tidy(option.label) }));
