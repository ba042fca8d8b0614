// The widget that a library draws in place of a field that it has hidden. The label still points at the hidden one.

import { census, holds, labelsOf, nearest, parentOf, queryAll, referenced } from "./dom.js";
import { inputType, roleOf, shownRole, takesText } from "./roles.js";
import { isVisible } from "./sight.js";

/** The select that a search field, or a hidden native select, is a part of. @param {Element} field */
export function selectAround(field) {
  const select = nearest(parentOf(field), (each) => each.matches("[role=combobox], [role=listbox][aria-expanded]"));
  return select && isVisible(select) ? select : null;
}

/** @param {Element} block */
function onlyFieldIn(block) {
  const fields = [block, ...census(block).elements].filter((each) => (takesText(each) || roleOf(each) === "combobox" || inputType(each) === "file") && isVisible(each));
  return fields.length && fields.every((each) => holds(fields[0], each)) ? fields[0] : null;
}

/** @param {Element | null} neighbour */
function unlabelledFieldIn(neighbour) {
  const field = neighbour && onlyFieldIn(neighbour);
  return field && !labelsOf(field).length ? field : null;
}

/** For a label whose field is not to be seen. The widget has taken that one's id, is around it, or is right beside it.
 * @param {HTMLLabelElement} label */
export function standInFor(label) {
  const field = label.control;
  if (!field) return referenced(label, "for").map(onlyFieldIn)[0] ?? null;
  if (field.localName !== "select" && !takesText(field)) return null;
  // Where two fields have one id, the browser ties every label to the first.
  const twin = field.id && queryAll(`#${CSS.escape(field.id)}`).find((each) => each.localName === field.localName && isVisible(each));
  if (twin) return twin;
  const opener = field.hasAttribute("aria-haspopup") ? nearest(parentOf(field), (each) => shownRole(each) === "clickable" && !holds(each, label) && isVisible(each)) : null;
  return selectAround(field) ?? opener ?? unlabelledFieldIn(field.nextElementSibling) ?? unlabelledFieldIn(field.previousElementSibling);
}
