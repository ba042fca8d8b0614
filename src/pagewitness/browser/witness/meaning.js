// What an element stands for: its name, and the row, card or dialog around it. Lists reuse their nodes.

import { tickLevel } from "./changes.js";
import { attribute, childrenOf, holds, parentOf, remembered, traverse } from "./dom.js";
import { UNTELLING, nameWithoutFigures, piecesOf, withoutFigures } from "./figures.js";
import { shownName } from "./names.js";
import { listen, now } from "./natives.js";
import { isControl, roleOf, setOf, shownRole, takesText } from "./roles.js";
import { isSecret } from "./secrets.js";
import { HEADINGS, headingsOver } from "./sections.js";
import { scrollRange } from "./sight.js";
import { clip, linesOf, shapeOf, tidy } from "./text.js";

/** @typedef {{element: Element, kind: "row" | "dialog" | "section", heading?: Element | null}} Holder */
/** @typedef {{name: string, words: string, link: string, context: string, kind: string, keys: string, texts: string[], gist: string[], neighbours: string, gistBeside: string[], values: [WeakRef<HTMLInputElement>, string][]}} Meaning */

const ROWS = setOf("row listitem article treeitem");
const PAGE_PARTS = setOf("navigation banner contentinfo complementary menubar toolbar");
const KEY_ATTRIBUTES = ["data-id", "data-key", "data-row-key", "data-row-id"];

/** @type {{element: Element | null}} */
export const lastUsed = { element: null };
/** @type {WeakMap<EventTarget, string>} */
const typed = new WeakMap();
/** The field that took text, until something is pressed. @type {Element | null} */
let typingIn = null;
listen(window, "input", ({ target }) => {
  typed.set(target, target.value);
  typingIn = takesText(target) ? target : null;
});
listen(window, "pointerdown", () => (typingIn = null));
listen(window, "keydown", () => (typingIn = null));

/** The texts that say which record this is. Read without styles, since every row of a table needs them. */
export const textsOf = remembered((/** @type {Element} */ root) => {
  /** @type {string[]} */
  const texts = [];
  traverse(root, {
    enter(element) {
      const isClock = (tickLevel(element, now(), 0) ?? 0) > 1 && !element.childElementCount;
      return texts.length >= 30 || isClock || (element !== root && element.matches(UNTELLING)) ? null : childrenOf(element);
    },
    text: (node) => void (node.data.trim() && texts.push(tidy(node.data).slice(0, 200))),
  });
  return texts;
});

const firstLabelIn = remembered((/** @type {Element} */ block) => block.querySelector("label"));

/** What twins have in common. */
const buildOf = remembered((/** @type {Element} */ control) =>
  [control.textContent?.trim(), ...["aria-label", "type", "placeholder"].map((name) => attribute(control, name))].join("\0"),
);

/** @type {(block: Element) => Map<string, Set<string>>} */
const buildsByTag = remembered(() => new Map());

/** Of the block's first elements with that tag. Every control near the block asks, so it is read once. @param {Element} block @param {string} tag */
function buildsIn(block, tag) {
  let builds = buildsByTag(block).get(tag);
  if (!builds) {
    buildsByTag(block).set(tag, (builds = new Set()));
    const all = block.getElementsByTagName(tag);
    for (let index = 0, each; index < 20 && (each = all.item(index)); index++) builds.add(buildOf(each));
  }
  return builds;
}

/** The blocks beside this one that are built alike. */
export const likeSiblings = remembered((/** @type {Element} */ block) =>
  [block.previousElementSibling, block.nextElementSibling].flatMap((other) => (other?.localName === block.localName && other.classList[0] === block.classList[0] ? [other] : [])),
);

/** A block is a card when the one beside it is built alike and has the same control. @param {Element} block @param {Element} control */
function isCard(block, control) {
  const label = () => /** @type {HTMLInputElement} */ (control).form !== undefined && firstLabelIn(block);
  return likeSiblings(block).some(
    (other) =>
      buildsIn(other, control.localName).has(buildOf(control)) &&
      (!label() || firstLabelIn(other)?.textContent === firstLabelIn(block)?.textContent) &&
      textsOf(block).some((text) => text !== control.textContent?.trim()),
  );
}

const headingOf = remembered((/** @type {Element} */ block) =>
  Array.from(block.children ?? []).slice(0, 3).map((child) => (child.matches(HEADINGS) ? child : child.childElementCount < 4 && child.querySelector(`:scope > :is(${HEADINGS})`))).find(Boolean) || null,
);

/** @type {(element: Element) => Holder | null} */
export const holderOf = remembered((element) => {
  /** @type {Holder | null} */
  let section = null;
  let [depth, child] = [0, element];
  for (let block = /** @type {Element | null} */ (element); block && block !== document.body && depth < 30; child = block, block = parentOf(block), depth++) {
    const role = roleOf(block);
    if (ROWS.has(role) && !(block === element && isControl(element))) return { element: block, kind: "row" };
    if (role.endsWith("dialog")) return { element: block, kind: "dialog" };
    if (PAGE_PARTS.has(role)) break;
    if (block === element) continue;
    if (depth <= 6 && !role.endsWith("cell") && isCard(block, element)) return { element: block, kind: "row" };
    if (!section && (headingOf(block) || block.classList.contains("card"))) section = { element: block, kind: "section", heading: headingsOver(block).get(child) ?? headingOf(block) };
  }
  return section;
});

/** @param {Holder} holder */
function tellingTexts({ element, kind, heading }) {
  if (kind === "row") return textsOf(element);
  if (kind === "section") return textsOf(heading ?? element).slice(0, 2);
  // What a dialog asks stands above its fields; what follows them comes and goes.
  const firstLabel = tidy(element.querySelector("label")?.textContent ?? "");
  const end = textsOf(element).findIndex((text) => firstLabel.startsWith(text));
  return textsOf(element).slice(0, end < 0 ? 6 : Math.min(end, 6));
}

/** A row's texts without counts and amounts. The first may be its number. */
const gistOfRow = remembered((/** @type {Element} */ row) =>
  piecesOf(row).map((piece, index) => (index && /^[-−+×x]? ?\d{1,2}$/.test(piece) ? "" : withoutFigures(piece) || (index ? "" : piece))).filter(Boolean),
);

/** What says which record it is, without counts and amounts. A question means its figures. @param {Holder} holder */
function gistOf(holder) {
  const { element, kind } = holder;
  if (kind === "row") return gistOfRow(element);
  const pieces = piecesOf(holder.heading ?? element);
  const asks = kind === "dialog" && (roleOf(element) === "alertdialog" || pieces.some((piece) => /[?？]/.test(piece)));
  const own = pieces.slice(0, tellingTexts(holder).length);
  return asks ? own : own.map((piece, index) => (index && /^\d{1,2}$/.test(piece) ? "" : withoutFigures(piece))).filter(Boolean);
}

/** The text of the row, card or dialog around an element, to tell it from its twins. @param {Element} element */
export function contextOf(element) {
  const holder = holderOf(element);
  if (!holder) return "";
  const own = shownName(element);
  const shown = linesOf(holder.heading ?? holder.element);
  return clip(shown.filter((line) => line !== own).slice(0, 3).join(" "), 60);
}

/** @param {Element} element @returns {Meaning} */
export function meaningOf(element) {
  const holder = holderOf(element);
  const row = holder?.kind === "row" ? holder.element : null;
  const texts = holder ? tellingTexts(holder) : [];
  const fields = row && !texts.some((text) => /\p{L}/u.test(text)) ? Array.from(row.querySelectorAll("input")) : [];
  const isPane = !shownRole(element) && scrollRange(element) > 0;
  const name = isPane || (/^(alert|status|row|listitem|)$/.test(roleOf(element)) && (row === element || roleOf(element))) ? "" : shownName(element);
  const beside = row ? [row.previousElementSibling, row.nextElementSibling] : [];
  return {
    name,
    words: nameWithoutFigures(element, name),
    link: row ? attribute(element, "href") : "",
    context: clip(texts.slice(0, 3).join(" "), 60),
    kind: holder?.kind ?? "",
    keys: holder ? KEY_ATTRIBUTES.map((name) => attribute(holder.element, name)).join() : "",
    texts,
    gist: holder ? gistOf(holder) : [],
    neighbours: beside.map((other) => other && textsOf(other)).join("\n"),
    gistBeside: beside.map((other) => (other ? gistOfRow(other).join("\n") : "")),
    values: fields.filter((field) => !isSecret(field)).map((field) => [new WeakRef(field), field.value]),
  };
}

/** @param {Meaning} before @param {Meaning} after @param {Element} element */
export function sameName(before, after, element) {
  // A counter on the button that was just pressed, as in "Count is 2".
  const counted = lastUsed.element === element && after.kind !== "row" && shapeOf(before.name) === shapeOf(after.name);
  return (before.words === after.words || counted) && before.link === after.link;
}

/** @param {Meaning} before @param {Meaning} after @param {Holder | null} holder */
function onlyFiguresChanged(before, after, holder) {
  if (!holder || before.kind !== after.kind || !before.gist.some((text) => /\p{L}/u.test(text))) return false;
  const lost = before.gist.filter((text) => !after.gist.includes(text));
  if (before.kind !== "row") return !lost.length;
  // Rows that differ only in their figures go by them.
  if (before.gistBeside.includes(before.gist.join("\n")) || before.gistBeside.join() !== after.gistBeside.join()) return false;
  const isWorkedOn = holds(holder.element, lastUsed.element) && before.neighbours === after.neighbours;
  return lost.every((text) => isWorkedOn && text !== before.gist[0] && /^[\d.,]+$/.test(text));
}

/** @param {Meaning} before @param {Meaning} after @param {Element} element */
export function sameHolder(before, after, element) {
  const keepsValue = (/** @type {Meaning["values"][0]} */ [reference, value]) => {
    const field = reference.deref();
    return !field || field.value === value || field.value === typed.get(field);
  };
  if (!before.kind) return true;
  const holder = holderOf(element);
  // A card stops being one when its twins go, yet still shows the same record.
  const present = before.kind === after.kind && after.kind === "row" ? after.texts : textsOf(holder?.element ?? document.body);
  if ((before.kind === after.kind && before.keys !== after.keys) || !before.values.every(keepsValue)) return false;
  const lost = before.texts.filter((text) => !present.includes(text) && !after.texts.includes(text));
  if (!lost.length || onlyFiguresChanged(before, after, holder)) return true;
  if (before.kind !== "row") {
    const wasUsed = !!holder && holds(holder.element, lastUsed.element) && before.kind === "section";
    return wasUsed && lastUsed.element === element && shapeOf(before.texts.join()) === shapeOf(after.texts.join());
  }
  // A hint or a preview follows what is typed.
  if (holder && typingIn && holds(holder.element, typingIn) && before.neighbours === after.neighbours && before.neighbours.trim()) return true;
  // One cell changed, as a status does, while the row's first words and its neighbours stayed.
  const firstWords = before.texts.find((text) => /\p{L}/u.test(text));
  return lost.length === 1 && !!firstWords && lost[0] !== firstWords && lost[0] !== before.texts[0] && before.neighbours === after.neighbours;
}
