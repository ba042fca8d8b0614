// What there is to go by where a page gives no name or state: an id, a class, an icon, an address or a colour.

import { attribute, style } from "./dom.js";
import { isControl, takesText } from "./roles.js";
import { clip, textOf } from "./text.js";
import { STATE } from "./words.js";

// These follow the pointer, and would make every step look like a change.
const PASSING = /hover|focus/i;

/** @param {Element | null} element */
const classesOf = (element) => Array.from(element?.classList ?? []).filter((name) => !PASSING.test(name));

/** @param {string[]} classes */
const written = (classes) => classes.slice(0, 3).map((name) => `.${name}`).join("");

/** @param {Element | null} element */
const fileOf = (element) =>
  element && (attribute(element, "href") || attribute(element, "src")).replace(/^(data|javascript):.*/s, "").split("?")[0].split("/").filter(Boolean).at(-1);

/** A swatch or a shape is known by the colour that it was given. One from a style sheet is only the theme. @param {Element} element */
function paintOf(element) {
  const isShape = element.matches("circle, ellipse, rect, polygon, path");
  const own = /** @type {HTMLElement} */ (element).style;
  const colour = isShape ? (element.hasAttribute("fill") || own?.fill) && style(element).fill : own?.backgroundColor && style(element).backgroundColor;
  const parts = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(colour || "")?.slice(1);
  const paint = parts ? `fill=#${parts.map((part) => (+part).toString(16).padStart(2, "0")).join("")}` : "";
  return [isShape && element.localName, paint].filter(Boolean).join(" ");
}

/** For an element with no name. @param {Element} element */
export function hintFor(element) {
  const icon = takesText(element) ? null : element.querySelector("use, img, svg, i");
  const id = attribute(element, "id");
  const hint =
    (takesText(element) ? attribute(element, "data-placeholder") : textOf(element)) ||
    attribute(element, "data-testid") ||
    attribute(element, "name") ||
    // What has no role keeps its state in its classes.
    (/^[a-z][a-z_-]+\d{0,2}$/i.test(id) && `#${id}${isControl(element) ? "" : written(classesOf(element))}`) ||
    fileOf(element) ||
    fileOf(icon) ||
    written(classesOf(icon)) ||
    written(classesOf(element));
  return [clip(hint || "", 40), paintOf(element)].filter(Boolean).join(" ");
}

/** What tells one icon from another. @param {Element} icon */
export function hintForIcon(icon) {
  const own = attribute(icon, "data-testid") || attribute(icon, "data-icon") || fileOf(icon) || fileOf(icon.querySelector("use")) || written(classesOf(icon));
  const paint = [icon, ...icon.querySelectorAll("[fill], [style]")].map(paintOf).find((each) => each.includes("="));
  return [clip(own, 40), paint?.replace(/^\w+ /, "")].filter(Boolean).join(" ");
}

/** A class such as `active`, by which a page without ARIA marks the chosen tab, day or filter. It may be on a wrapper with no other words.
 * @param {Element} element */
export function stateClassOf(element) {
  for (let block = /** @type {Element | null} */ (element), steps = 0; block && steps < 4; block = block.parentElement, steps++) {
    const mark = written(classesOf(block).filter((name) => STATE.test(name)));
    if (mark) return block === element || (element.textContent?.trim() && block.textContent?.trim() === element.textContent.trim()) ? mark : "";
  }
  return "";
}

/** For elements with one and the same hint, the classes that each does not share with all. @param {Element[]} twins */
export function tellingClasses(twins) {
  const shared = classesOf(twins[0]).filter((name) => twins.every((twin) => twin.classList.contains(name)));
  return twins.map((twin) => clip(written(classesOf(twin).filter((name) => !shared.includes(name))), 40));
}
