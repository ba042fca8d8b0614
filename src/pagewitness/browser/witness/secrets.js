// Finds the fields for passwords, keys and cards, so that they can be masked everywhere, also after the page reveals them.

import { attribute, queryAll, style } from "./dom.js";
import { listen, tell } from "./natives.js";

// `bundle.py` fills these in from `rules/secrets/names.py`.
const SECRET_NAME = new RegExp("$SECRET_NAME", "u");
const NAME_END = new RegExp("$NAME_END", "u");
const NAMING = ["name", "id", "aria-label", "placeholder", "autocomplete"];
const MAX_LABELS = 200;
const MAX_BARE_LABEL = 40;
/** One long word in which letters and digits, or cases, take turns, other than a wallet's address. */
const KEY = /^(?!0x)(?=[\w+/=.-]{16,500}$)(?:.*?(?:[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}|[A-Z][a-z][A-Z])){3}/;
const CODE = /^(?=.{8,40}$)[a-z\d]{4,}(?:[ -][a-z\d]{4,})*$/i;
const HEADINGS = "h1, h2, h3, h4, h5, h6, legend";

/** Fields that are, or once were, for a secret. @type {Set<WeakRef<HTMLInputElement>>} */
const fields = new Set();
/** @type {WeakMap<Element, string>} */
const lastTold = new WeakMap();

/** @param {Element} field */
export function markSecret(field) {
  if (lastTold.has(field)) return;
  lastTold.set(field, "");
  fields.add(new WeakRef(/** @type {HTMLInputElement} */ (field)));
}

/** @param {string} name */
function isSecretName(name) {
  const spaced = name.trim().slice(0, 100).replace(/%[0-9A-F]{2}|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)/g, " ").toLowerCase();
  return SECRET_NAME.test(spaced.split(NAME_END)[0].match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? "");
}

/** @param {HTMLInputElement} field */
function isNamedSecret(field) {
  if (!/^(text|textarea|tel|number|url)$/.test(field.type) || /combobox|searchbox/.test(attribute(field, "role") ?? "")) return false;
  const root = /** @type {Document} */ (field.getRootNode());
  const named = (attribute(field, "aria-labelledby") ?? "").split(" ").map((id) => id && root.getElementById?.(id));
  // A label may go on with a hint, so its first words count too.
  const labels = [...(field.labels ?? []), ...named].flatMap((label) => (label ? [label, label.firstChild] : []));
  // Many apps say `new-password` only to keep autofill away.
  const names = NAMING.map((name) => attribute(field, name)).filter((name) => name !== "new-password");
  const own = [...names, ...labels.map((label) => label?.textContent)].flatMap((name) => name ?? []);
  if (own.some(isSecretName)) return true;
  // In an editor of variables or headers, the field before a value holds its name.
  if (own.some((name) => /value\W*$/i.test(name)) || !(labels.length || field.placeholder || field.ariaLabel)) {
    const name = fieldBefore(field)?.value ?? "";
    if (/^[\w.-]+$/.test(name) && isSecretName(name)) return true;
  }
  // Bare words before a field are its label, to a person.
  const words = labels.length ? "" : (field.previousSibling ?? field.closest("td")?.previousSibling)?.textContent?.trim().split("\n").at(-1) ?? "";
  if (/[:：]$/.test(words) && words.length <= MAX_BARE_LABEL && isSecretName(words)) return true;
  return !labels.length && KEY.test(field.value) && isSecretName(elementBefore(field)?.textContent ?? "");
}

/** @param {Element} element @param {number} levels @returns {Element | null} */
function elementBefore(element, levels = 3) {
  return element.previousElementSibling ?? (levels && element.parentElement ? elementBefore(element.parentElement, levels - 1) : null);
}

/** @param {HTMLInputElement} field */
function fieldBefore(field) {
  for (let around = field.parentElement, level = 0; around && level < 5; around = around.parentElement, level++) {
    const near = Array.from(around.querySelectorAll("input:not([type=checkbox]), textarea")).filter((each) => each === field || each.checkVisibility());
    if (near.length > 1) return /** @type {HTMLInputElement | undefined} */ (near[near.indexOf(field) - 1]);
  }
}

/** @param {Element} element */
export function isSecret(element) {
  if (element.localName !== "input" && element.localName !== "textarea") return false;
  if (lastTold.has(element)) return true;
  const field = /** @type {HTMLInputElement} */ (element);
  const isHidden = field.type === "password" || /disc|circle|square/.test(style(field).getPropertyValue("-webkit-text-security"));
  if (isHidden || isNamedSecret(field)) markSecret(field);
  return lastTold.has(field);
}

/** Values that are told already. @type {Set<string>} */
const shownSecrets = new Set();

/** What stands under a heading or beside a term that names a secret. @param {Element} label @returns {Element[]} */
function labelledBy(label) {
  const next = label.nextElementSibling;
  // A heading may be about much more than the key, so only what comes first under it counts.
  if (label.matches(HEADINGS)) return next ? [next, ...Array.from(next.querySelectorAll("*")).slice(0, 3)].filter((each) => !each.firstElementChild).slice(0, 1) : [];
  if (label.localName !== "th" || next?.localName === "td") return next ? [next] : [];
  const rows = Array.from(label.closest("table")?.rows ?? []).slice(0, MAX_LABELS);
  return rows.flatMap((row) => row.cells[/** @type {HTMLTableCellElement} */ (label).cellIndex] ?? []);
}

/** A set of codes under a heading such as "Recovery codes". They are short, and known by being alike. @param {Element} heading */
function codesUnder(heading) {
  const name = heading.textContent?.trim() ?? "";
  if (!/codes\W*$/i.test(name) || !isSecretName(name.replace(/s\W*$/i, ""))) return [];
  const section = heading.closest("section, dialog, [role=dialog], form, main, body") ?? heading;
  const walker = document.createTreeWalker(section, NodeFilter.SHOW_TEXT);
  walker.currentNode = heading.lastChild ?? heading;
  const lines = [];
  while (lines.length < MAX_LABELS && walker.nextNode()) {
    if (walker.currentNode.parentElement?.matches(HEADINGS) && !heading.contains(walker.currentNode)) break;
    lines.push(...(walker.currentNode.nodeValue ?? "").split("\n", MAX_LABELS).map((line) => line.trim()));
  }
  const codes = lines.filter((line) => CODE.test(line));
  return codes.filter((code) => {
    const alike = codes.filter((other) => other.length === code.length);
    return alike.length > 1 && alike.some((each) => /\d/.test(each));
  });
}

/** Keys that the page prints, such as in a table's "Secret" column. */
function newShownSecrets() {
  const [terms, headings, rowNames] = ["th, dt, label", HEADINGS, "td:first-child"].map((selector) => Array.prototype.slice.call(document.querySelectorAll(selector), 0, MAX_LABELS));
  const labels = [...terms, ...headings, ...rowNames];
  const cells = labels.filter((each) => isSecretName(each.textContent ?? "")).flatMap(labelledBy);
  const texts = cells.flatMap((cell) => [cell, ...Array.from(cell.querySelectorAll("*")).slice(0, 20)]).map((each) => each.firstChild?.nodeValue?.trim() ?? "");
  const found = [...texts.filter((text) => KEY.test(text)), ...headings.flatMap(codesUnder)].filter((text) => !shownSecrets.has(text));
  for (const text of found) shownSecrets.add(text);
  return found;
}

/** The secrets that have not been reported yet. @param {boolean} everywhere Also search shadow roots, which is slower. */
export function newSecrets(everywhere) {
  const selector = "input[type=password], input[autocomplete~=current-password]";
  (everywhere ? queryAll(selector) : document.querySelectorAll(selector)).forEach(markSecret);
  const values = everywhere ? newShownSecrets() : [];
  for (const reference of fields) {
    const field = reference.deref();
    if (!field) fields.delete(reference);
    else if (field.value !== lastTold.get(field)) values.push(field.value);
    if (field) lastTold.set(field, field.value);
  }
  return values;
}

// What a person typed, or the page filled in, leaves with the document.
for (const type of ["change", "submit"]) {
  listen(window, type, (event) => {
    isSecret(/** @type {Element} */ (event.composedPath()[0]));
    const secrets = newSecrets(false);
    if (secrets.length) tell({ kind: "secrets", secrets });
  });
}
