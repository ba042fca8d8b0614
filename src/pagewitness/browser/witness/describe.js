// Facts about one element: for replies, for expectations, and for finding it again without a ref.

import { choiceBeside, hasChoiceBeside } from "./choices.js";
import { attribute, box, childrenOf, labelsOf, parentOf, queryAll, style, traverse } from "./dom.js";
import { kindOfField } from "./fields.js";
import { fingerprint } from "./fingerprint.js";
import { handleOf } from "./handles.js";
import { hintFor, stateClassOf } from "./hints.js";
import { asScope, find } from "./match.js";
import { contextOf, holderOf } from "./meaning.js";
import { isNamedApart, nameOf, shownName } from "./names.js";
import { checkedState, hasFocus, roleOf, shownRole, statesOf, valueOf } from "./roles.js";
import { isSecret } from "./secrets.js";
import { faceOf, isVisible } from "./sight.js";
import { clip, escapeStars, linesOf, textOf } from "./text.js";

/** @typedef {import("./match.js").Target} Target */

const STYLES =
  "display position visibility opacity color background-color font-family font-size font-weight margin padding border " +
  "overflow z-index cursor pointer-events transform";
const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;

/** @param {Element} element */
export function brief(element) {
  const name = clip(shownName(element), 200);
  return { handle: handleOf(element), role: shownRole(element) || "text", name, hint: name ? "" : hintFor(element) || element.localName, context: contextOf(element) };
}

/** @param {Element} element @returns {import("./protocol.js").State} */
export function stateOf(element) {
  const states = statesOf(element);
  if (hasFocus(element)) states.push("focused");
  const option = /** @type {HTMLSelectElement} */ (element);
  const text = element.matches("input[type=submit], input[type=button]") ? nameOf(element) : kindOfField(element) === "check" && !textOf(element) ? labelsOf(element).map(textOf).join(" ") : textOf(element);
  const value = valueOf(element) || (hasChoiceBeside(element) ? choiceBeside(element) : (valueOf(element) ?? ((roleOf(element) === "button" && isNamedApart(element) && text) || null)));
  return { text, value, optionValue: element.localName === "select" ? option.value : choiceBeside(element), states, stateClass: stateClassOf(element), checked: checkedState(element), secret: isSecret(element) };
}

/** @param {Element} element */
export const facts = (element) => ({ ...brief(element), ...stateOf(element) });

/** A selector for this element alone, within its own root. @param {Element} element */
export function selectorFor(element) {
  const path = [];
  for (let each = /** @type {Element | null} */ (element); each; each = each.parentElement) {
    const tag = CSS.escape(each.localName);
    const id = attribute(each, "id");
    const own = [/^[a-z][a-z_-]*\d{0,2}$/i.test(id) && `#${id}`, each.hasAttribute("name") && `${tag}[name=${JSON.stringify(attribute(each, "name"))}]`];
    const unique = own.find((selector) => selector && queryAll(selector).length === 1);
    if (unique) return [unique, ...path].join(" > ");
    const sameTag = Array.from(each.parentNode?.children ?? []).filter((other) => other.localName === each?.localName);
    path.unshift(sameTag.length > 1 ? `${tag}:nth-of-type(${sameTag.indexOf(each) + 1})` : tag);
  }
  return path.join(" > ");
}

/** @param {Target["kind"]} kind @param {string} value @returns {Target} */
const target = (kind, value, role = "") => ({ kind, value: kind === "role" || kind === "text" ? escapeStars(value) : value, role, whole: true });

/** Ways to name the element, the most readable first. @param {Element} element */
function namings(element) {
  const [role, name] = [shownRole(element), shownName(element)];
  const ways = [];
  if (name && name.length <= 100) ways.push(role && role !== "paragraph" ? target("role", name, role) : target("text", name));
  if (element.hasAttribute("data-testid")) ways.push(target("testid", attribute(element, "data-testid")));
  return ways;
}

/** Ways to name what is around the element, the nearest first. @param {Element} element */
function* surroundings(element) {
  const holder = holderOf(element);
  const role = holder ? roleOf(holder.element) : "";
  const texts = holder ? linesOf(holder.element).filter((text) => text.length <= 80 && text !== shownName(element)).slice(0, 4) : [];
  // Words outlast numbers, which are often ids or positions.
  for (const text of [...texts.filter((each) => /\p{L}/u.test(each)), ...texts]) {
    yield /^(row|listitem|article|dialog|alertdialog)$/.test(role) ? target("role", text, role) : target("text", text);
  }
  for (let block = parentOf(element); block; block = parentOf(block)) {
    if (roleOf(block) && nameOf(block) && !/cell|header/.test(roleOf(block))) yield target("role", nameOf(block), roleOf(block));
    else if (/^(main|navigation|banner|contentinfo|complementary|dialog|table)$/.test(roleOf(block))) yield target("text", roleOf(block), roleOf(block));
  }
}

/** @param {Element} element @returns {{target: Target, within: Target | null}} */
function durable(element) {
  const isOnly = (/** @type {Target} */ way, /** @type {Element[] | null} */ scopes) => {
    const { elements } = find(way, "any", scopes, !!scopes);
    return elements.length === 1 && elements[0] === element;
  };
  const ways = namings(element);
  const alone = ways.find((way) => isOnly(way, null));
  if (alone) return { target: alone, within: null };
  if (roleOf(element) && !ways.length) ways.push(target("text", roleOf(element), roleOf(element)));
  for (const within of ways.length ? surroundings(element) : []) {
    const scopes = find(within, "scope", null, true).elements.map((scope) => asScope(scope, within));
    const way = scopes.length === 1 && ways.find((each) => isOnly(each, scopes));
    if (way) return { target: way, within };
  }
  return { target: target("css", selectorFor(element)), within: null };
}

/** @param {Element} element */
export const record = (element) => ({ ...brief(element), ...durable(element), fingerprint: fingerprint(element) });

/** @param {Element} element */
export function inspect(element) {
  const own = box(faceOf(element) ?? element);
  const attributes = Array.from(element.attributes, ({ name, value }) => [name, name === "value" && isSecret(element) ? "•••" : clip(value, 300)]);
  return {
    ...facts(element),
    ...record(element),
    visible: isVisible(element),
    selector: selectorFor(element),
    box: [own.left, own.top, own.width, own.height].map(Math.round),
    attributes: Object.fromEntries(attributes),
    styles: Object.fromEntries(STYLES.split(" ").map((name) => [name, style(element).getPropertyValue(name)])),
  };
}

/** @param {string} text */
const escaped = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");

/** The markup as it is drawn, shadow roots inlined, without scripts, styles and passwords. @param {Element} root */
export function markup(root) {
  let html = "";
  traverse(root, {
    enter(element) {
      if (element.matches("script, style, noscript, template")) return null;
      const shown = Array.from(element.attributes).filter(({ name }) => !(name === "value" && isSecret(element)));
      html += `<${element.localName}${shown.map(({ name, value }) => ` ${name}="${escaped(clip(value, 500)).replace(/"/g, "&quot;")}"`).join("")}>`;
      return VOID.test(element.localName) ? null : element.matches("head, title, select, textarea, details") ? Array.from(element.childNodes) : childrenOf(element);
    },
    text: (node) => void (html += escaped(node.data)),
    leave: (element) => void (html += `</${element.localName}>`),
  });
  return html;
}
