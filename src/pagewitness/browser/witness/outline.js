// The page as a tree of what a person can see and use. Python turns it into lines.

import { changed, marks, tickLevel, watch } from "./changes.js";
import { suggestionsOf } from "./choices.js";
import { hasUnreadCode } from "./code.js";
import { attribute, census, childrenOf, labelsOf, shadowOf, style, traverse } from "./dom.js";
import { barValue, clippedText, fillIn, generatedText, iconIn, labelBeside, paintsAnything, shownOnHover } from "./drawn.js";
import { handleOf, identityOf } from "./handles.js";
import { hintFor, stateClassOf, tellingClasses } from "./hints.js";
import { contextOf, holderOf, likeSiblings } from "./meaning.js";
import { SHORT_TEXT, isNamedApart, nameOf, shownName } from "./names.js";
import { now } from "./natives.js";
import { restyled } from "./restyling.js";
import { CONTROLS, GROUPS, NAMED_GROUPS, PICTURES, hasFocus, inputType, invitesClicks, isClickable, isCodeField, isEditor, roleOf, statesOf, takesText, valueOf } from "./roles.js";
import { isSecret } from "./secrets.js";
import { partsOf } from "./sections.js";
import { faceOf, floatsAbove, isBehind, isVisible, openModal, scrollRange, showsText, sightOf } from "./sight.js";
import { clip, fold, gapAround, textOf, tidy } from "./text.js";
import { Chooser, distance } from "./unread.js";
import { BAD_CLASS, GOOD_CLASS, TOAST } from "./words.js";

/**
 * `far` is the distance from the viewport in pixels; `fringe` marks a row that only the moving window added or dropped.
 * `card` is the node's place, from 1, among the parts of a card.
 * @typedef {{key: string, role: string, name: string, far: number, handle?: string, states?: string[], value?: string,
 *   hint?: string, context?: string, options?: string[], optionCount?: number, children?: OutlineNode[], skipped?: number,
 *   tick?: number, behind?: boolean, fringe?: string, selection?: string, isRough?: boolean, beside?: string,
 *   onHover?: string[][], card?: number, isNotice?: boolean}} OutlineNode
 */
/** @typedef {{element: Element, into: OutlineNode[], node?: OutlineNode, mute: boolean, tick: number, behind: boolean, fringe: string, plain: boolean, depth: number,
 *   root: Node, start: number, struck: boolean, onHover?: string[][]}} Level */

const INNER_CONTROLS = "a, button, input, select, textarea, [role], [contenteditable], [onclick]";
const SPECIAL_TYPES = /^(password|date|time|datetime-local|month|week|color|file)$/;
const MAX_DEPTH = 30;
const CARD = { parts: 14, text: 200 };

const lastOutline = { at: 0, news: -1 };

/** @param {Element} element */
function progressOf(element) {
  const value = valueOf(element);
  if (value === null) return textOf(element) || fillIn(element);
  const most = element.matches("progress, meter") ? `${/** @type {HTMLProgressElement} */ (element).max}` : attribute(element, "aria-valuemax");
  return most && most !== "100" && !element.hasAttribute("aria-valuetext") ? `${value} of ${most}` : value;
}

/** @param {Element} element @param {OutlineNode} node */
function addValue(element, node) {
  const value = /progressbar|meter/.test(node.role) ? progressOf(element) : valueOf(element);
  const type = inputType(element);
  if (SPECIAL_TYPES.test(type)) node.states = [type, ...(node.states ?? [])];
  if (value) node.value = isSecret(element) ? "•••" : clip(value, 5000);
  if (value && isCodeField(element) && hasUnreadCode(element)) node.states = [...(node.states ?? []), "read in part"];
  if (isEditor(element) && hasFocus(element) && !isSecret(element)) node.selection = clip(tidy(`${getSelection() ?? ""}`), SHORT_TEXT) || undefined;
  if (element.localName === "select") {
    const options = /** @type {HTMLSelectElement} */ (element).options;
    node.options = Array.from(options).slice(0, 300).map((option) => tidy(option.label));
    node.optionCount = options.length;
  } else if (suggestionsOf(element).length) {
    node.options = suggestionsOf(element).slice(0, 300).map((option) => option.value);
    node.optionCount = suggestionsOf(element).length;
  } else if (value === null && isNamedApart(element) && !GROUPS.has(node.role)) {
    // A label can hide what the control shows, such as a count or the chosen option.
    const text = node.role === "listbox" ? "" : textOf(element);
    if (/[\p{L}\p{N}]/u.test(text) && !fold(node.name).includes(fold(text))) node.value = clip(text, SHORT_TEXT);
  }
  // `reportValidity()` stops a form and moves the focus to the field, which does not make it `:user-invalid`.
  if (marks.has(element) && hasFocus(element) && element.matches(":invalid") && !node.states?.includes("invalid")) node.states = [...(node.states ?? []), "invalid"];
  if (node.states?.includes("invalid")) node.hint = /** @type {HTMLInputElement} */ (element).validationMessage;
}

/** @param {Element} element @param {OutlineNode} node */
function addStateClass(element, node) {
  const mark = stateClassOf(element);
  if (mark && !node.hint?.includes(mark)) node.hint = [node.hint, mark].filter(Boolean).join(" ");
}

/** A field, or a wrapper around one, that is hidden while something else is drawn for it. @param {Element} element @returns {boolean} */
const hidesOnlyField = (element) =>
  element.localName === "input" ? isVisible(element) : element.childElementCount === 1 && element.children[0].localName === "input" && isVisible(element.children[0]);

/** @param {Element} element */
const isStruck = (element) => style(element).textDecorationLine.includes("line-through");

/** @param {Element} element */
function isNotice(element) {
  const names = `${attribute(element, "class")} ${element.parentElement ? attribute(element.parentElement, "class") : ""}`;
  return BAD_CLASS.test(names) || GOOD_CLASS.test(names) || TOAST.test(names);
}

/** A column's edge in the header does the same. @param {Element} element */
const repeatsResizer = (element) =>
  /^(ew|col)-resize$/.test(style(element).cursor) && !!element.parentElement?.matches("[role=row]") && !element.parentElement.querySelector("[role=columnheader]");

/** A chart or a map is one picture, unless its shapes can be clicked one by one. @param {Element} picture */
const hasLiveParts = (picture) => picture.localName === "canvas" ? childrenOf(picture).length > 0 : picture.localName === "svg" && Array.from(picture.querySelectorAll("*")).slice(0, 500).some((part) => CONTROLS.has(roleOf(part)) || isClickable(part));

class Walk {
  /** @param {Element} root @param {{whole: boolean, since: number, baseline: boolean}} options */
  constructor(root, options) {
    this.options = options;
    this.modal = openModal(document);
    /** @type {OutlineNode[]} */
    this.nodes = [];
    /** @type {Level[]} */
    this.levels = [{ element: root, into: this.nodes, mute: false, tick: 0, behind: isBehind(root), fringe: "", plain: true, depth: 0, root: root.getRootNode(), start: 0, struck: false }];
    this.run = { text: "", owner: root, level: this.levels[0], tick: 0 };
    this.isStruck = false;
    this.chooser = new Chooser(options, lastOutline.at);
    /** The cards that hold a control. @type {Set<Element>} */
    this.cards = new Set();
    /** @type {Map<string, {element: Element, node: OutlineNode}[]>} */
    this.namesakes = new Map();
  }

  get level() {
    return this.levels[this.levels.length - 1];
  }

  /** @param {Element} element @param {string} role @param {string} name @param {Level} level @returns {OutlineNode} */
  make(element, role, name, { tick, behind, fringe }) {
    const traits = { tick: tick || undefined, behind: behind || undefined, fringe: fringe || undefined };
    return { key: identityOf(element), role, name, far: distance(element), ...traits };
  }

  flush() {
    const { text, owner, level, tick } = this.run;
    const name = text && tidy(text);
    if (name) level.into.push({ ...this.make(owner, "text", clip(name, 20_000), { ...level, tick }), states: this.isStruck ? ["struck through"] : undefined, isNotice: isNotice(owner) || undefined });
    this.run.text = "";
  }

  /** A text that is no part of the running one. @param {Level} level @param {string} text @param {string[]} [states] */
  addApart(level, text, states) {
    if (!text || level.mute) return;
    this.flush();
    level.into.push({ ...this.make(level.element, "text", clip(text, 400), level), states });
  }

  /** @param {Level} level A cell's, in which nothing else was found. */
  addIcon(level) {
    const icon = iconIn(level.element);
    if (!icon) return;
    this.flush();
    level.into.push({ ...this.make(level.element, "img", icon.name, level), hint: icon.hint || undefined });
  }

  /** @param {Text} node @param {Element} parent */
  text(node, parent) {
    const level = this.level;
    if (level.mute || (!this.run.text && !node.data.trim()) || !showsText(parent)) return;
    if (!this.run.text) this.run = { text: "", owner: parent, level, tick: 0 };
    if (node.data.trim()) this.isStruck = level.struck && (this.isStruck || !this.run.text);
    this.run.text += node.data;
    this.run.tick = Math.max(this.run.tick, level.tick);
  }

  /** @param {Element} element */
  separate(element) {
    const gap = this.run.text && gapAround(element);
    if (gap === "\n") this.flush();
    else this.run.text += gap;
  }

  /** @param {Element} element */
  enter(element) {
    const above = this.level;
    const place = this.chooser.places.get(element);
    if (place?.skipped) {
      this.flush();
      above.into.push({ ...this.make(element, "gap", "", above), skipped: place.skipped, isRough: place.isRough });
    }
    if (place?.isUnread) return null;
    const sight = sightOf(element);
    if (!sight?.seen && sightOf(above.element)?.seen && !above.mute) {
      const controls = shownOnHover(element);
      if (controls.length) above.onHover = [...(above.onHover ?? []), ...controls];
    }
    if (!sight && !hidesOnlyField(element)) return null;
    this.separate(element);
    const surfaces = above.behind && (element === this.modal || floatsAbove(element, this.modal));
    /** @type {Level} */
    const level = {
      element,
      into: above.into,
      mute: above.mute || isSpokenFor(element),
      tick: tickLevel(element, this.options.since, lastOutline.at) ?? above.tick,
      behind: element.hasAttribute("inert") || (above.behind && !surfaces),
      fringe: place?.fringe || above.fringe,
      plain: above.plain,
      depth: above.depth,
      root: shadowOf(above.element) || above.element.localName === "slot" ? element.getRootNode() : above.root,
      start: above.into.length,
      struck: above.struck || isStruck(element),
    };
    const node = this.describe(element, level);
    if (node) {
      this.flush();
      above.into.push(node);
      if (!node.children) return null;
      // Past a depth that no reader could follow, content stands beside its holder.
      if (above.depth < MAX_DEPTH) Object.assign(level, { node, into: node.children, depth: above.depth + 1 });
    }
    this.levels.push(level);
    if (sight && !sight.seen && sightOf(above.element)?.seen) this.addApart(level, clippedText(element), ["clipped to nothing"]);
    this.addApart(level, generatedText(element, "::before", level.root));
    return this.chooser.childrenOf(element);
  }

  /** The node for an element that deserves one; it has `children` when its content is to be read too.
   * @param {Element} element @param {Level} level */
  describe(element, level) {
    const role = roleOf(element);
    const isControl = CONTROLS.has(role);
    const clickable = !isControl && level.plain && isClickable(element) && !repeatsResizer(element);
    const isField = takesText(element) || element.localName === "select";
    const range = isField ? 0 : scrollRange(element);
    const isGroup = GROUPS.has(role) || (NAMED_GROUPS.has(role) && !!nameOf(element));
    if (!(isControl || clickable || range || isGroup || role === "heading" || PICTURES.has(role))) {
      const value = !role && !level.mute && barValue(element);
      return value ? { ...this.make(element, "bar", "", level), value } : null;
    }
    // A bar at nought has no width.
    const face = faceOf(element) ?? (element.matches("[role=progressbar][aria-valuenow]") && sightOf(element) && sightOf(element.parentElement ?? element)?.seen ? element : null);
    if (!face && !(isGroup && sightOf(element)?.seen && role !== "iframe")) return null;
    const isPicture = PICTURES.has(role);
    if (isPicture && !clickable && ((level.mute && !/progressbar|meter/.test(role)) || (role === "img" && !nameOf(element)))) return null;
    const hasParts = isPicture && level.plain && hasLiveParts(element);
    const isHolder = isGroup || !!range;
    const word = isControl || isHolder || isPicture || /heading|header|cell/.test(role) ? role || "group" : "clickable";
    const node = this.make(element, word, word === "clickable" ? shownName(element) : nameOf(element), level);
    // The name of a pop-over is only its buttons run together.
    if (role === "tooltip" && !element.matches("[aria-label], [aria-labelledby]") && element.querySelector(INNER_CONTROLS)) node.name = "";
    if (isControl || clickable || range || /iframe|canvas/.test(role)) this.offer(element, node);
    const states = isControl || clickable || role === "row" ? statesOf(element) : [];
    const reach = element.localName === "textarea" ? scrollRange(element) : range;
    if (reach) states.push(`scrolled ${Math.round(element.scrollTop)}/${reach}`);
    if (level.struck || (/checkbox/.test(role) && labelsOf(element).some(isStruck))) states.push("struck through");
    if (states.length) node.states = states;
    else if (clickable || /^(button|link|tab|menuitem)$/.test(role)) addStateClass(element, node);
    if (isControl || isPicture) addValue(element, node);
    if (hasParts) node.children = [];
    else if (isHolder || word === "clickable" || role === "listbox" ? !isField : !isField && !isPicture && element.querySelector(INNER_CONTROLS)) {
      node.children = [];
      // The name already says what a control or heading holds; only other controls in it are news.
      level.mute = !isHolder && word !== "clickable" && role !== "listbox";
      level.plain = !isControl || isHolder || role === "listbox";
    }
    return node;
  }

  /** @param {Element} element @param {OutlineNode} node */
  offer(element, node) {
    node.handle = handleOf(element);
    if (!node.name && !/row|listitem/.test(node.role) && !element.matches("[role=listbox]") && (takesText(element) || !scrollRange(element))) node.hint = hintFor(element);
    if (!node.name) node.beside = labelBeside(element) || undefined;
    const holder = holderOf(element);
    const isCard = holder && holder.kind !== "dialog" && (holder.kind === "row" || holder.element.classList.contains("card") || likeSiblings(holder.element).length);
    if (isCard) this.cards.add(holder.element);
    const label = `${node.role} ${node.name} ${node.hint}`;
    if (!this.namesakes.has(label)) this.namesakes.set(label, []);
    this.namesakes.get(label)?.push({ element, node });
  }

  /** @param {Element} element */
  leave(element) {
    const level = this.level;
    const { node } = level;
    this.addApart(level, generatedText(element, "::after", level.root));
    if (!node && !level.mute && level.into.length === level.start && /^(grid)?cell$/.test(roleOf(element))) this.addIcon(level);
    if (node) this.flush();
    else this.separate(element);
    this.levels.pop();
    if (level.onHover) {
      const last = node ?? (this.run.text ? null : level.into.slice(level.start).at(-1));
      const owner = last ?? this.level;
      owner.onHover = [...(owner.onHover ?? []), ...level.onHover];
    }
    if (this.cards.has(element) && !/row|listitem|group/.test(node?.role ?? "")) markCard(node?.children ?? level.into.slice(level.start, level.start + CARD.parts + 1));
    if (!node?.children) return;
    const siblings = this.level.into;
    if (!node.children.length && !node.handle && !node.onHover && !/dialog|row/.test(node.role) && (element.ariaHidden === "true" || !paintsAnything(element))) return void siblings.pop();
    const onlyText = node.children.every((child) => child.role === "text" || child.role === "img");
    const isWrapper = node.children.length === 1 && CONTROLS.has(node.children[0].role) && node.children[0].name === node.name;
    // A slider's track is still worth a ref, beside its handle.
    const isTrack = node.role === "clickable" && !node.name && node.children.length === 1 && node.children[0].role === "clickable";
    if (isTrack) return;
    if (node.role === "clickable" && onlyText && node.children.length <= 3 && textOf(element).length <= SHORT_TEXT) {
      node.children = undefined;
    } else if (node.role === "clickable" && (isWrapper || (!invitesClicks(element) && !(onlyText && node.children.length <= 3)))) {
      // A listener on a whole region serves what is in it, and a wrapper only repeats its control.
      siblings.pop();
      for (const child of node.children) siblings.push(child);
    } else if (isWrapper && CONTROLS.has(node.role) && /link|button/.test(node.children[0].role) && !node.children[0].states && !node.children[0].children) {
      node.children = undefined;
    } else if (node.role === "listitem" && node.children.length === 1 && CONTROLS.has(node.children[0].role)) {
      node.handle = node.hint = node.states = undefined;
    } else if (node.handle && !onlyText && !CONTROLS.has(node.role) && !node.states && !invitesClicks(element) && node.role !== "iframe") {
      node.handle = node.hint = undefined;
    }
  }

  tellTwinsApart() {
    for (const twins of this.namesakes.values()) {
      if (twins.length < 2 && twins[0].node.name) continue;
      const address = attribute(twins[0].element, "href");
      // Links to one place need no telling apart.
      if (twins[0].node.name && /^[^#]/.test(address) && !address.startsWith("javascript:") && twins.every(({ element }) => attribute(element, "href") === address)) continue;
      const classes = twins[0].node.hint?.startsWith(".") ? tellingClasses(twins.map(({ element }) => element)) : [];
      twins.forEach(({ element, node }, index) => {
        if (classes[index] && !node.hint?.includes(classes[index])) node.hint = [node.hint, classes[index]].filter(Boolean).join(" ");
        if (node.handle && !element.closest("tr") && !(node.beside && twins.every((twin) => twin.node === node || twin.node.beside !== node.beside))) node.context = contextOf(element) || undefined;
      });
    }
  }
}

/** Numbers the parts that open a card, if they are few enough for one line. @param {OutlineNode[]} nodes */
function markCard(nodes) {
  const end = nodes.findIndex((node) => node.children || node.card || node.skipped || node.name.length > CARD.text);
  const parts = end < 0 ? nodes : nodes.slice(0, end);
  if (parts.length <= CARD.parts && parts.some((node) => /text|heading|link/.test(node.role))) parts.forEach((node, index) => (node.card = index + 1));
}

/** Text that a listed field or group already has as its name. @param {Element} element */
function isSpokenFor(element) {
  const tag = element.localName;
  if (tag === "legend" || tag === "caption") return !element.parentElement?.matches("[aria-label], [aria-labelledby]");
  const control = tag === "label" && /** @type {HTMLLabelElement} */ (element).control;
  return !!control && isVisible(control) && !attribute(control, "aria-label") && !attribute(control, "aria-labelledby");
}

export const hasNews = () => lastOutline.news !== changed.news;

/**
 * @param {Element | null} scope
 * @param {{whole: boolean, since: number, baseline: boolean}} options
 */
export function outline(scope, options) {
  const root = scope ?? document.documentElement;
  const walk = root && new Walk(root, options);
  if (walk) {
    census(document).roots.forEach(watch);
    for (const part of partsOf(root)) traverse(part, walk);
    walk.flush();
    walk.tellTwinsApart();
  }
  if (options.baseline) Object.assign(lastOutline, { at: now(), news: changed.news });
  return { nodes: walk?.nodes ?? [], title: document.title, url: location.href, restyled: restyled() };
}
