// What a person can see, or scroll to.

import { box, census, childrenOf, holds, labelsOf, nearest, parentOf, queryAll, remembered, style } from "./dom.js";
import { styleOf } from "./natives.js";

/** @typedef {{left: number, top: number, right: number, bottom: number}} Area */
/**
 * `seen` is about the element itself. `clip` bounds its children, `absoluteClip` those that are positioned.
 * What is `painted` has no box: it stands for a part of the canvas around it.
 * @typedef {{seen: boolean, faded: boolean, clip: Area, absoluteClip: Area, painted?: boolean}} Sight
 */

const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
const MAX_CONTROL_HEIGHT = 120;
const SCROLLBAR = 20;
export const EDITORS = ".CodeMirror, .monaco-editor, .ace_editor, .xterm";

/** @param {number} whole @param {number | undefined} inner On a phone, a page that is too wide makes these differ by more. */
const withoutScrollbar = (whole, inner = whole) => (inner < whole && whole - inner <= SCROLLBAR ? inner : whole);

export function viewport() {
  const page = document.scrollingElement;
  return { left: 0, top: 0, right: withoutScrollbar(innerWidth, page?.clientWidth), bottom: withoutScrollbar(innerHeight, page?.clientHeight) };
}

/** @param {Area} a @param {Area} b */
export const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @param {Area} area */
export const isEmpty = (area) => area.right <= area.left || area.bottom <= area.top;

/** Nobody can scroll to before the start of the page. @returns {Sight} */
function pageSight() {
  const rightToLeft = style(document.body ?? document.documentElement).direction === "rtl";
  const clip = { ...EVERYWHERE, left: rightToLeft ? -Infinity : -scrollX, top: -scrollY };
  return { seen: true, faded: false, clip, absoluteClip: clip };
}

/** @param {CSSStyleDeclaration} css */
function isClippedAway(css) {
  if (css.clipPath !== "none" && /^(inset\((50|100)%|circle\(0(px|%)?[ )])/.test(css.clipPath)) return true;
  return css.position === "absolute" && /^rect\([01]px,? [01]px,? [01]px,? [01]px\)$/.test(css.clip);
}

/** The far side of a card that flips. @param {Element} element @param {CSSStyleDeclaration} css */
function facesAway(element, css) {
  if (css.backfaceVisibility !== "hidden" || css.transformStyle === "preserve-3d") return false;
  let turn = new DOMMatrix();
  for (let each = /** @type {Element | null} */ (element); each; ) {
    const { transform, rotate } = style(each);
    const [, axis, angle] = /^([xy]) (\S+)$/.exec(rotate) ?? [];
    turn = new DOMMatrix(axis ? `rotate${axis}(${angle})` : "").multiply(new DOMMatrix(transform.startsWith("matrix") ? transform : "")).multiply(turn);
    each = parentOf(each);
    if (each && style(each).transformStyle !== "preserve-3d" && style(each).display !== "contents") break;
  }
  return turn.m33 < 0;
}

/** What is left of `outer` for the children of a box. Whatever a scroller holds can be scrolled to.
 * @param {Area} outer @param {DOMRect} own @param {CSSStyleDeclaration} css */
function clipInside(outer, own, css) {
  const [x, y] = [css.overflowX, css.overflowY];
  if ((x !== "visible" && own.width <= 1) || (y !== "visible" && own.height <= 1)) return NOWHERE;
  const cut = overlap(outer, own);
  if (x !== "visible" && y !== "visible" && isEmpty(cut)) return NOWHERE;
  const pick = (/** @type {string} */ overflow) =>
    overflow === "visible" ? outer : overflow === "hidden" || overflow === "clip" ? cut : EVERYWHERE;
  return { left: pick(x).left, right: pick(x).right, top: pick(y).top, bottom: pick(y).bottom };
}

/** @param {Element} element @param {Sight} parent @returns {Sight | null} Null when nothing in it can show. */
function look(element, parent) {
  const css = style(element);
  const display = css.display;
  if (parent.painted) return display === "none" || (element.parentElement?.localName === "canvas" && !childrenOf(element.parentElement).includes(element)) ? null : parent;
  if (display === "contents") return { ...parent, seen: parent.seen && css.visibility === "visible" };
  if (display === "none" || !element.checkVisibility() || isClippedAway(css) || facesAway(element, css)) return null;
  const position = css.position;
  const own = box(element);
  const pinned = position === "fixed" && !(/** @type {HTMLElement} */ (element).offsetParent);
  const outer = pinned ? viewport() : position === "absolute" || position === "fixed" ? parent.absoluteClip : parent.clip;
  const isPage = element === document.body || element === document.documentElement;
  const clip = isPage || display === "inline" || css.overflow === "visible" ? outer : clipInside(outer, own, css);
  const faded = parent.faded || css.opacity === "0" || (own.width + own.height === 0 && css.transform !== "none");
  // An empty box still shows what overflows it, so it is judged by where it stands.
  const reach = { left: own.left, top: own.top, right: own.right + +!own.width, bottom: own.bottom + +!own.height };
  const seen = !faded && css.visibility === "visible" && clip !== NOWHERE && (isPage || !isEmpty(overlap(outer, reach)));
  return { seen, faded, clip, absoluteClip: position === "static" && css.transform === "none" ? parent.absoluteClip : clip, painted: element.localName === "canvas" };
}

/** @type {((element: Element) => Sight | null) & {cache: Map<Element, Sight | null>}} */
export const sightOf = remembered((element) => {
  const unknown = [element];
  let above = parentOf(element);
  for (; above && !sightOf.cache.has(above); above = parentOf(above)) unknown.push(above);
  let sight = above ? sightOf(above) : element.isConnected ? pageSight() : null;
  for (const each of unknown.reverse()) sightOf.cache.set(each, (sight = sight && look(each, sight)));
  return sight;
});

const hasBackground = remembered((/** @type {Element} */ each) => style(each).backgroundImage !== "none" || style(each).backgroundColor !== "rgba(0, 0, 0, 0)");

/** Text in the colour of what is behind it. Anything that may lie in between, such as a photo, makes it count as seen.
 * @param {Element} element */
function blendsIn(element) {
  const [css, backdrop] = [style(element), nearest(element, hasBackground)];
  if (css.color !== (backdrop ? style(backdrop).backgroundColor : "rgb(255, 255, 255)")) return false;
  const scheme = css.colorScheme + (document.head?.querySelector("meta[name=color-scheme]")?.outerHTML ?? "");
  if (!backdrop && (/dark/.test(scheme) || window !== top)) return false;
  if (css.textShadow !== "none" || css.webkitTextFillColor !== css.color || parseFloat(css.webkitTextStrokeWidth) || "ownerSVGElement" in element) return false;
  const paints = (/** @type {Element} */ each) =>
    style(each).backgroundImage !== "none" || style(each).mixBlendMode !== "normal" || /inset/.test(style(each).boxShadow) ||
    ["::before", "::after"].some((part) => styleOf(each, part).content !== "none");
  if (nearest(element, (each) => paints(each) || each === backdrop) !== backdrop || (backdrop && paints(backdrop))) return false;
  const under = census(backdrop ?? document).elements;
  const liesBehind = (/** @type {Element} */ each) =>
    !holds(each, element) && !isEmpty(overlap(box(each), box(element))) && (hasBackground(each) || paints(each) || each.matches("img, video, canvas, svg, iframe"));
  return under.length < 5000 && !under.some(liesBehind);
}

/** Whether the element's own text nodes can be read. */
export const showsText = remembered((/** @type {Element} */ element) => {
  if (!sightOf(element)?.seen) return false;
  const css = style(element);
  const clear = /^rgba\(.*, 0\)$/.test(css.color) && !nearest(element, (each) => style(each).backgroundClip === "text");
  return parseFloat(css.fontSize) > 1 && !(parseFloat(css.textIndent) < -900) && (!clear || "ownerSVGElement" in element) && !blendsIn(element);
});

/** @param {Element} element @returns {boolean} */
function takesRoom(element) {
  const own = box(element);
  if (own.width > 1 && own.height > 1) return true;
  if (element instanceof SVGGeometryElement) return own.width + own.height > 1 && style(element).stroke !== "none";
  if (element.textContent?.trim() && showsText(element)) return true;
  return Array.from(element.children ?? []).some((child) => (child instanceof SVGGeometryElement ? takesRoom(child) : box(child).width > 1 && box(child).height > 1));
}

/** @param {Element} element */
const isDrawn = (element) => !!sightOf(element)?.seen && takesRoom(element);

/** The code editor that a hidden field takes the keys for. @param {Element} element */
export const editorAround = (element) => (element.matches("select, textarea, [role=textbox]:not(input)") ? element.closest(EDITORS) : null);

/** The thumb, box or switch that is drawn for a field which only keys and screen readers reach.
 * A plain text field that is hidden this way is more often a trap for robots. @param {Element} field */
function drawingOf(field) {
  const isTicked = field.matches("[type=checkbox], [type=radio]");
  if (!isTicked && !field.matches("input[type=range], input[role=combobox], input[aria-haspopup], input[aria-autocomplete], input[autocomplete=one-time-code]")) return null;
  if (!field.checkVisibility({ visibilityProperty: true }) || field.closest("[aria-hidden=true]") === field) return null;
  for (let block = parentOf(field), steps = 0; block && block !== document.body && steps < 3; block = parentOf(block), steps++) {
    if (block.querySelectorAll("input:not([type=hidden], [aria-hidden=true]), select, textarea").length > 1) return null;
    if (isDrawn(block)) return box(block).height <= MAX_CONTROL_HEIGHT && (!isTicked || style(block).cursor === "pointer") ? block : null;
    if (block.textContent?.trim()) return null; // More than the field is hidden.
  }
  return null;
}

/**
 * What a person sees of an element: itself or, for a hidden field, its editor, its label or what is drawn for it.
 * @type {(element: Element) => Element | null}
 */
export const faceOf = remembered((element) => {
  const isField = element.matches("input:not([type=hidden]), select, textarea, [role=textbox]");
  const editor = isField && editorAround(element);
  if (editor) return isDrawn(editor) ? editor : null;
  if (isDrawn(element)) return element;
  // The segments of an empty date are transparent until it has the focus.
  const group = element.matches("[role=spinbutton]") && sightOf(element)?.faded && element.closest("[role=group]");
  if (group && isDrawn(group) && style(element).visibility === "visible") return element;
  if (!isField) return null;
  const parent = parentOf(element);
  const isGlass = sightOf(element)?.faded && parent && sightOf(parent)?.seen && style(element).visibility === "visible";
  if (isGlass && takesRoom(element) && box(element).right > 0 && style(element).pointerEvents !== "none") return element;
  const isDrawnOver = element.matches("[type=checkbox], [type=radio], [type=file]");
  return (isDrawnOver && labelsOf(element).find(isDrawn)) || drawingOf(element);
});

/** @param {Element} element */
export const isVisible = (element) => !!faceOf(element);

/** The dialog that shuts out the rest of the page, if one is open. */
export const openModal = remembered((/** @type {Document} */ _) => {
  const modals = queryAll("dialog, [aria-modal=true]").filter((each) => each.matches(":modal, [aria-modal=true]"));
  return modals.filter((modal) => isVisible(modal) && !modal.closest("[inert]")).at(-1) ?? null;
});

const ABOVE_MODALS = "[role=listbox], [role=menu], [role=tooltip], [role=alert], [role=status], [role=dialog], :popover-open";

/** Whether a modal or `inert` keeps a person from using the element. @param {Element} element */
export function isBehind(element) {
  const modal = openModal(document);
  const decisive = nearest(element, (each) => each === modal || each.hasAttribute("inert") || floatsAbove(each, modal));
  return decisive ? decisive.hasAttribute("inert") : !!modal;
}

/** Menus and toasts are drawn outside the modal that they belong to. @param {Element} element @param {Element | null} modal */
export function floatsAbove(element, modal) {
  if (!modal || modal.localName === "dialog") return false;
  const follows = !!(modal.compareDocumentPosition(element) & 4);
  return follows && (element.matches(ABOVE_MODALS) || /absolute|fixed/.test(style(element).position));
}

/** How far the element scrolls, when it does. @param {Element} element */
export function scrollRange(element) {
  if (element === document.documentElement || !/auto|scroll/.test(style(element).overflowY)) return 0;
  const ownsThePage = element === document.body && style(document.documentElement).overflow === "visible";
  const range = ownsThePage ? 0 : element.scrollHeight - element.clientHeight;
  return range > 4 ? range : 0;
}
