// Finds passwords, so that they can be masked everywhere, also after the page reveals them.

import { attribute, queryAll, style } from "./dom.js";
import { listen, tell } from "./natives.js";

/** Fields that are, or once were, password fields. @type {Set<WeakRef<HTMLInputElement>>} */
const fields = new Set();
/** @type {WeakMap<Element, string>} */
const lastTold = new WeakMap();

/** @param {Element} field */
export function markSecret(field) {
  if (lastTold.has(field)) return;
  lastTold.set(field, "");
  fields.add(new WeakRef(/** @type {HTMLInputElement} */ (field)));
}

/** @param {Element} element */
export function isSecret(element) {
  if (element.localName !== "input") return false;
  const declared = /password/i.test(`${attribute(element, "type")} ${attribute(element, "autocomplete")}`);
  if (declared || /disc|circle|square/.test(style(element).getPropertyValue("-webkit-text-security"))) markSecret(element);
  return lastTold.has(element);
}

/** The passwords that have not been reported yet. @param {boolean} everywhere Also search shadow roots, which is slower. */
export function newSecrets(everywhere) {
  const selector = "input[type=password], input[autocomplete*=password]";
  (everywhere ? queryAll(selector) : document.querySelectorAll(selector)).forEach(markSecret);
  const values = [];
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
  listen(window, type, () => {
    const secrets = newSecrets(false);
    if (secrets.length) tell({ kind: "secrets", secrets });
  });
}
