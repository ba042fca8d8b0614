// From a target to the elements that it means.

import { attribute, census, holds, isElement, labelsOf, nearest, parentOf, queryAll, elementAt, box, style } from "./dom.js";
import { generatedAround, labelBeside } from "./drawn.js";
import { Refusal, unchangedElementOf } from "./handles.js";
import { endsInsideWord, isPieceOfNumber } from "./highlights.js";
import { holderOf } from "./meaning.js";
import { nameOf, shownName } from "./names.js";
import { segmentsIn } from "./parts.js";
import { checkedState, inputType, isClickable, isControl, isDisabled, roleOf, setOf, shownRole, takesText } from "./roles.js";
import { HEADINGS, covers, flatSection, partsOf } from "./sections.js";
import { faceOf, isBehind, isVisible, showsText } from "./sight.js";
import { selectAround, standInFor } from "./standins.js";
import { mayGenerateText } from "./stylesheets.js";
import { UNSEEN, fits, fold, gapAround, linesOf, textOf } from "./text.js";
import { NEGATION } from "./words.js";

/** @typedef {import("./protocol.js").Target} Target */
/** What the caller means to do. `whole` and `part` are for expectations. @typedef {import("./protocol.js").Given<"find">["want"]} Want */
/** A lower rank is a better kind of match; Python compares ranks across frames. @typedef {{rank: number, elements: Element[]}} Found */

const BY_INNER_TEXT = setOf("row listitem dialog alertdialog article alert status clickable treeitem");
const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
const NAMED = "[aria-label], [aria-labelledby], [title], [alt], input, select, textarea, fieldset, svg, slot";

/** @type {Partial<Record<Want, (element: Element) => boolean>>} */
const SUITS = {
  click: (element) => isControl(element) || isClickable(element),
  fill: (element) => takesText(element) || /^(textbox|searchbox|combobox|slider|spinbutton)$/.test(roleOf(element)) || segmentsIn(element).length > 0,
  check: (element) => checkedState(element) !== null,
  select: (element) => /^(combobox|listbox|radiogroup)$/.test(roleOf(element)) || element.hasAttribute("aria-haspopup") || (inputType(element) === "text" && element.hasAttribute("readonly")) || (takesText(element) && !!selectAround(element)),
  upload: (element) => inputType(element) === "file",
};

class Needle {
  /** @param {string} value */
  constructor(value) {
    this.text = fold(value);
    // Replies end a long name with an ellipsis.
    this.pattern = this.text.length > 40 ? this.text.replace(/…$/, "*") : this.text;
    this.word = this.pattern.split(/[^\p{L}\p{N}]+/u).reduce((longest, word) => (word.length > longest.length ? word : longest));
  }

  /** A cheap test that spares most elements the computing of styles. @param {Element} element */
  mayBeIn(element) {
    return (element.textContent ?? "").replace(UNSEEN, "").normalize("NFC").toLowerCase().includes(this.word);
  }

  /** @param {Element} element */
  mayName(element) {
    return this.mayBeIn(element) || !element.textContent?.trim() || element.matches(NAMED) || !!element.querySelector(NAMED) || labelsOf(element).length > 0;
  }

  /** @param {string} text */
  isWhole(text) {
    return fits(this.pattern, fold(text));
  }

  /** @param {string} text */
  isPart(text) {
    return fits(`*${this.pattern}*`, fold(text)) || fold(`${text}.`).includes(this.text);
  }
}

/** A field goes by its label with or without the star that says it is required. @param {Element} element */
const namesOf = (element) => [nameOf(element), ...(element.matches("input, select, textarea") && /.\*$/.test(nameOf(element)) ? [nameOf(element).slice(0, -1)] : [])];

/** @param {Element[]} elements */
function innermost(elements) {
  const all = new Set(elements);
  const outer = new Set();
  for (const element of all) nearest(parentOf(element), (above) => outer.has(above) || void outer.add(above));
  return Array.from(all).filter((element) => !outer.has(element));
}

/** "Saved" in bold is no whole text when it follows "Not". @param {Element} element */
function isNegated(element) {
  if (gapAround(element) === "\n" || isControl(element)) return false;
  let inline = element;
  while (!inline.previousSibling && inline.parentElement && gapAround(inline.parentElement) !== "\n") inline = inline.parentElement;
  let before = "";
  for (let node = inline.previousSibling; node && before.length < 20; node = node.previousSibling) {
    if (isElement(node) && gapAround(node) === "\n") break;
    if (node.nodeType !== 8) before = (isElement(node) ? textOf(node) + gapAround(node) : node.textContent) + before;
  }
  return NEGATION.test((before + gapAround(element)).replace(/\s+/g, " ").replace(/’/g, "'").replace(/(?<![未不没無无非])\p{Script=Han}$/u, ""));
}

/** The innermost elements under `scope` whose visible text passes. @param {Element | Document} scope @param {Needle} needle @param {boolean} whole */
function byText(scope, needle, whole) {
  const pending = census(scope).roots.flatMap((root) => (isElement(root) ? [root] : Array.from(root.children)));
  const found = [];
  for (let element; (element = pending.pop()); ) {
    if (!needle.mayBeIn(element) || element.matches("head, script, style, select, textarea")) continue;
    for (let child = element.lastElementChild; child; child = child.previousElementSibling) pending.push(child);
    const hasOwnText = Array.from(element.childNodes).some((node) => node.nodeType === 3 && node.nodeValue?.trim());
    if (!hasOwnText && (element.textContent?.length ?? 0) > 2000 + needle.text.length * 4) continue;
    const passes = whole
      ? (needle.isWhole(textOf(element)) && !isNegated(element) && !endsInsideWord(element) && !isPieceOfNumber(element, textOf(element))) || (hasOwnText && ownTexts(element).some((text) => needle.isWhole(text)))
      : needle.isPart(textOf(element));
    if (passes && textOf(element)) found.push(element);
  }
  return innermost([...found, ...byGeneratedText(scope, needle, whole)]);
}

/** A style sheet's text counts by itself, as the outline prints it, and together with its element's.
 * @param {Element | Document} scope @param {Needle} needle @param {boolean} whole */
function byGeneratedText(scope, needle, whole) {
  const roots = new Set(census(scope).roots.map((root) => root.getRootNode()));
  return Array.from(roots).flatMap((root) => Array.from(mayGenerateText(root))).filter((element) => {
    const [before, after] = !isElement(scope) || holds(scope, element) ? generatedAround(element) : [];
    if (!before && !after) return false;
    const together = ["", " "].map((gap) => [before, textOf(element), after].join(gap));
    // A part of the element's own text has been found already, further in.
    if (!whole && needle.isPart(textOf(element))) return false;
    const isDenied = whole && NEGATION.test(`${textOf(element)} `);
    return [before, isDenied ? "" : after, ...together].some((text) => text && (whole ? needle.isWhole(text) : needle.isPart(text)));
  });
}

/** The texts that the outline prints for an element that also holds blocks or controls. @param {Element} element */
function ownTexts(element) {
  if (gapAround(element) !== "\n" || !showsText(element)) return [];
  const lines = linesOf(element);
  if (lines.length > 1) return lines;
  const isApart = (/** @type {Node} */ node) => isElement(node) && node.matches("button, input, select, textarea, [role=button], label:is([for], :has(input, select, textarea))");
  const nodes = Array.from(element.childNodes);
  const pieces = nodes.map((node) => (isApart(node) ? "\0" : node.nodeType === 8 ? "" : isElement(node) ? textOf(node) : node.nodeValue)).join("");
  return nodes.some(isApart) ? [pieces.replaceAll("\0", ""), ...pieces.split("\0")] : [];
}

/** The control that a text belongs to, else the text's own element. @param {Element} element */
function ownerOf(element) {
  const owner = nearest(element, (each) => isControl(each) || each.localName === "label");
  const control = owner?.localName === "label" ? /** @type {HTMLLabelElement} */ (owner).control : owner;
  if (owner?.localName === "label" && !(control && isVisible(control))) return standInFor(/** @type {HTMLLabelElement} */ (owner)) ?? element;
  return control && isVisible(control) && roleOf(control) !== "listbox" ? control : element;
}

/** @param {Element | Document} scope @param {Needle} needle @param {boolean} whole @param {Want} want */
function byPlainText(scope, needle, whole, want) {
  const test = (/** @type {string} */ text) => !!text && (whole ? needle.isWhole(text) : needle.isPart(text));
  const hasName = (/** @type {Element} */ element) =>
    isControl(element) || element.matches("[aria-label], [aria-labelledby], img, fieldset, table, iframe, [title], output, progress, meter");
  const named = census(scope).elements.filter(
    (element) => hasName(element) && needle.mayName(element) && (namesOf(element).some(test) || test(attribute(element, "placeholder"))) && isVisible(element),
  );
  // A tooltip or label on an element that shows other words is not what a person reads there.
  const readable = want === "whole" ? named.filter((element) => isControl(element) || roleOf(element) || !textOf(element)) : named;
  const labels = new Set(readable.flatMap((element) => attribute(element, "aria-labelledby").split(" ")).filter(Boolean));
  const texts = byText(scope, needle, whole).filter((element) => !nearest(element, (each) => labels.has(attribute(each, "id"))));
  return innermost([...readable, ...texts].map(ownerOf));
}

/** @param {Element | Document} scope @param {string} role @param {Needle | null} needle @param {boolean} whole @param {Want} [want] */
function byRole(scope, role, needle, whole, want) {
  const hasRole = (/** @type {Element} */ element) => (role === "clickable" ? shownRole(element) : roleOf(element)) === role;
  const isCandidate = (/** @type {Element} */ element) => (role === "clickable" ? !needle || needle.mayName(element) : true) && hasRole(element);
  const candidates = census(scope).elements.filter(isCandidate);
  if (!needle) return candidates.filter(isVisible);
  const test = (/** @type {string} */ text) => (whole || !needle.text ? needle.isWhole(text) : needle.isPart(text));
  const goesBy = (/** @type {Element} */ element) => {
    if (role === "clickable" ? test(shownName(element)) : namesOf(element).some(test)) return true;
    if (isControl(element) && role !== "treeitem") return false;
    if (!needle.text) return false;
    const isOwn = (/** @type {Node} */ node) => node.nodeType === 3 && test(node.nodeValue ?? "");
    if (want === "scope" && BY_INNER_TEXT.has(role) && Array.from(element.childNodes).some(isOwn)) return true;
    return test(textOf(element)) || (BY_INNER_TEXT.has(role) && byPlainText(element, needle, whole, "any").length > 0);
  };
  return innermost(candidates.filter((element) => needle.mayName(element) && isVisible(element) && goesBy(element)));
}

/** @param {Target} target @returns {Element[]} */
function bySelector({ kind, value }) {
  try {
    if (kind === "css") return queryAll(value);
    if (kind === "testid") return queryAll(TEST_IDS.map((name) => `[${name}="${CSS.escape(value)}"]`).join());
    const found = document.evaluate(value, document, null, 7);
    const nodes = Array.from({ length: found.snapshotLength }, (_, index) => /** @type {Node} */ (found.snapshotItem(index)));
    return nodes.flatMap((node) => (isElement(node) ? node : (node.parentElement ?? [])));
  } catch {
    throw new Refusal("selector");
  }
}

/** @param {Element} element */
function isUncovered(element) {
  const { left, top, width, height } = box(faceOf(element) ?? element);
  const hit = elementAt(left + width / 2, top + height / 2);
  const cover = hit && !holds(element, hit) && nearest(hit, (each) => !holds(each, element) && box(each).width * box(each).height > innerWidth * innerHeight * 0.8);
  return !cover;
}

/** Narrows matches to what can be acted on, as long as any is left. @param {Element[]} elements @param {Want} want @returns {Found} */
function prefer(elements, want) {
  let rank = 0;
  const tests = [(/** @type {Element} */ each) => !isBehind(each), SUITS[want], (/** @type {Element} */ each) => !SUITS[want] || !isDisabled(each)];
  for (const test of tests) {
    const kept = test ? elements.filter(test) : elements;
    rank = rank * 2 + +!kept.length;
    if (kept.length) elements = kept;
  }
  // The words of a row or card that shows a hand come before the same words in plain text.
  const inviting = want === "click" && rank & 2 ? elements.filter((each) => style(each).cursor === "pointer") : [];
  if (inviting.length) elements = inviting;
  const open = elements.length > 1 && elements.length <= 10 ? elements.filter(isUncovered) : [];
  return { rank, elements: open.length ? open : elements };
}

/** A field with no label goes by the text beside it, when that text has only one. @param {Element} text @param {Want} want */
function fieldBeside(text, want) {
  const [label, section] = [text.closest("label"), flatSection(text)];
  const inSection = section?.flatMap((part) => [part, ...census(part).elements]).filter((each) => SUITS[want]?.(each) && isVisible(each));
  if (inSection) return inSection.length === 1 && !nameOf(inSection[0]) ? inSection[0] : text;
  // A label that is tied to nothing says more than a placeholder, and any caption more than the choice that a select shows.
  const isUnnamed = (/** @type {Element} */ field) =>
    !nameOf(field) || (roleOf(field) === "combobox" && nameOf(field) === textOf(field)) || (!!label && !label.control && (nameOf(field) === attribute(field, "placeholder") || (field.hasAttribute("aria-haspopup") && !labelsOf(field).length)));
  const suitedIn = (/** @type {Element} */ block) =>
    census(block).elements.filter((each) => SUITS[want]?.(each) && !(want === "fill" && each.localName === "select") && (isVisible(each) || want === "upload"));
  const cell = text.closest("td, th");
  const inNextCell = cell?.nextElementSibling && !suitedIn(cell).length ? suitedIn(cell.nextElementSibling) : [];
  if (inNextCell.length === 1 && !nameOf(inNextCell[0])) return inNextCell[0];
  for (let block = /** @type {Element | null} */ (text), steps = 0; block && steps < 3; block = parentOf(block), steps++) {
    const suited = suitedIn(block);
    const fields = want === "select" ? suited.filter((each) => !suited.includes(selectAround(each) ?? text)) : suited;
    if (fields.length) return fields.length === 1 && (steps === 0 || isUnnamed(fields[0]) || holderOf(fields[0])?.element === holderOf(text)?.element && holderOf(text)?.kind === "row") ? fields[0] : text;
    // A drawn select may have no role at all.
    const drawn = label && want === "select" ? census(block).elements.filter((each) => !holds(label, each) && !holds(each, label) && shownRole(each) === "clickable" && isVisible(each)) : [];
    if (drawn.length) return drawn.every((each) => holds(drawn[0], each)) ? drawn[0] : text;
  }
  return text;
}

/** @param {Element | Document} scope @param {(scope: Element | Document) => Element[]} search */
function searchIn(scope, search) {
  const block = isElement(scope) && partsOf(scope).length > 1 && scope.parentElement;
  return block ? search(block).filter((each) => covers(scope, each)) : search(scope);
}

/** @param {Target} target @param {Want} want @param {(Element | Document)[]} scopes @param {boolean} roleAlone @returns {Found} */
function byWords(target, want, scopes, roleAlone) {
  const inScopes = (/** @type {(scope: Element | Document) => Element[]} */ search) => Array.from(new Set(scopes.flatMap((scope) => searchIn(scope, search))));
  const needle = new Needle(target.value);
  const isExpectation = want === "whole" || want === "part";
  const rate = (/** @type {Element[]} */ elements) => (isExpectation ? { rank: 0, elements } : prefer(elements, want));
  if (target.kind === "role") return rate(inScopes((scope) => byRole(scope, target.role, needle, want !== "part", want)));
  const ofRole = target.role && (roleAlone || want === "part") ? inScopes((scope) => byRole(scope, target.role, null, true)) : [];
  if (want === "part") return rate([...ofRole, ...inScopes((scope) => byPlainText(scope, needle, false, want))]);
  if (target.role && roleAlone) return rate(ofRole);
  const needsField = /fill|check|select|upload/.test(want);
  const search = (/** @type {boolean} */ whole) => {
    const found = inScopes((scope) => byPlainText(scope, needle, whole, want));
    const suits = (/** @type {Element} */ each) => !!SUITS[want]?.(each);
    if (!needsField || found.some(suits)) return rate(found);
    const fields = Array.from(new Set(found.map((each) => fieldBeside(each, want))));
    // As the outline has them.
    const isBeside = (/** @type {Element} */ each) => suits(each) && !nameOf(each) && isVisible(each) && needle.isWhole(labelBeside(each));
    const beside = whole && found.length && !fields.some(suits) ? inScopes((scope) => census(scope).elements.filter(isBeside)) : [];
    return rate(beside.length ? beside : fields);
  };
  const whole = search(true);
  const isGood = whole.elements.length && whole.rank < (needsField ? 2 : 4);
  if (isGood || target.whole || want === "whole") return whole;
  // `in: main` means the landmark, and not the "Main menu" that has the word in it.
  const landmarks = want === "scope" && target.role ? inScopes((scope) => byRole(scope, target.role, null, true)) : [];
  if (landmarks.length) return rate(landmarks);
  const part = search(false);
  // Behind a modal, the whole match is still the one that was meant.
  const takesPart = part.elements.length && (!whole.elements.length || (needsField && whole.rank & 2 && !(part.rank & 2)));
  return takesPart ? { rank: part.rank + 8, elements: part.elements } : { ...whole, rank: whole.rank + (needsField && whole.rank & 2 ? 16 : 0) };
}

/** @param {Target} target @param {Want} want @param {Element[] | null} within @param {boolean} roleAlone @returns {Found} */
export function find(target, want, within = null, roleAlone = false) {
  const isInside = (/** @type {Element} */ element) => !within || within.some((scope) => covers(scope, element));
  if (target.kind === "ref") {
    const element = unchangedElementOf(target.value, want === "whole" || want === "part");
    return { rank: 0, elements: isInside(element) && isVisible(element) ? [element] : [] };
  }
  if (target.point) return { rank: 0, elements: [elementAt(...target.point) ?? []].flat() };
  if (target.kind === "role" || target.kind === "text") return byWords(target, want, within ?? [document], roleAlone);
  const selected = bySelector(target).filter(isInside);
  const visible = selected.filter((element) => isVisible(element) || (want === "upload" && inputType(element) === "file"));
  return want === "whole" || want === "part" ? { rank: 0, elements: visible } : prefer(visible, want);
}

/** Elements that the target would match if they could be seen. @param {Target} target */
export function findHidden(target) {
  if (target.kind !== "role" && target.kind !== "text") return target.kind === "ref" ? [unchangedElementOf(target.value, true)] : target.point ? [] : bySelector(target);
  const needle = new Needle(target.value);
  const says = (/** @type {Element} */ each) => needle.isWhole(attribute(each, "aria-label") || (each.childElementCount < 3 && each.textContent) || "\0");
  return census(document).elements.filter((each) => (target.kind === "text" || roleOf(each) === target.role) && !each.matches("title, option") && says(each) && !isVisible(each));
}

/** What `in` means by an element: text stands for its row, card or section. @param {Element} element @param {Target} target */
export function asScope(element, target) {
  const isWords = target.kind === "text" && !target.role;
  const isLeaf = roleOf(element) === "heading" || (isWords && (isControl(element) || !nameOf(element) || /cell|header/.test(roleOf(element))));
  if (!isLeaf) return element;
  const heading = element.closest(HEADINGS);
  // A row or a card may have two headings, and is still one thing.
  if (heading && flatSection(heading) && holderOf(heading)?.kind !== "row") return heading;
  const card = nearest(element, (block) => census(block).elements.some((each) => isControl(each) && !holds(each, element) && !holds(element, each)));
  const holder = holderOf(element)?.element;
  return holder && (!card || holds(card, holder) || holderOf(element)?.kind === "row") ? holder : card && card !== document.body ? card : element;
}
