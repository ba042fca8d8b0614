// Roles, states and values, as the browser's accessibility tree has them.

import { drawnLinesOf, wholeCode } from "./code.js";
import { attribute, focused, holds, nearest, parentOf, referenced, remembered, style } from "./dom.js";
import { isReactRoot, reactProps } from "./frameworks.js";
import { apply, listen, wrap } from "./natives.js";
import { editorAround, faceOf, sightOf } from "./sight.js";
import { textOf } from "./text.js";

/** @param {string} words */
export const setOf = (words) => new Set(words.split(" "));
/** @param {string} pairs */
const mapOf = (pairs) => new Map(pairs.split(/\s+/).map((pair) => [pair.split(":")[0], pair.split(":").at(-1)]));

const BY_TAG = mapOf(`article aside:complementary blockquote button canvas caption code dd:definition details:group dialog
  dt:term fieldset:group figure h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading hr:separator iframe
  frame:iframe li:listitem main math menu:list meter nav:navigation ol:list optgroup:group option output:status
  p:paragraph progress:progressbar search summary:button table tbody:rowgroup textarea:textbox tfoot:rowgroup
  thead:rowgroup tr:row ul:list`);
const BY_TYPE = mapOf(`button checkbox file:button image:button number:spinbutton radio range:slider reset:button
  search:searchbox submit:button`);
export const CONTROLS = setOf(
  "button link checkbox radio switch textbox searchbox combobox listbox slider spinbutton option tab menuitem " +
    "menuitemcheckbox menuitemradio treeitem",
);
export const CONTROL_SELECTOR =
  "a[href], button, input:not([type=hidden]), select, textarea, summary, [contenteditable=true], [onclick], [role=button], [role=link], " +
  "[role=tab], [role^=menuitem], [role=option], [role=checkbox], [role=radio], [role=switch], [role=combobox], [role=textbox]";
export const GROUPS = setOf(
  "alert alertdialog article banner complementary contentinfo dialog feed form grid iframe listitem log main menu menubar " +
    "navigation radiogroup region row search status table tablist tabpanel toolbar tooltip tree treegrid",
);
export const NAMED_GROUPS = setOf("group list figure application");
export const PICTURES = setOf("img canvas progressbar meter");
export const CHECKABLE = setOf("checkbox radio switch menuitemcheckbox menuitemradio");
const KNOWN = setOf(
  "alert alertdialog application banner cell columnheader contentinfo document feed form grid gridcell img log marquee " +
    "menu menubar note radiogroup region rowheader scrollbar tablist tabpanel timer toolbar tooltip tree treegrid " +
    [...CONTROLS, ...BY_TAG.values()].join(" "),
);
const POINTER_EVENTS = setOf("click dblclick mousedown mouseup pointerdown pointerup touchstart contextmenu");

/** @type {WeakSet<EventTarget>} */
const listening = new WeakSet();
/** @type {Map<string, WeakSet<EventTarget>>} */
const typingListeners = new Map("keydown keypress keyup beforeinput input change".split(" ").map((type) => [type, new WeakSet()]));
wrap(EventTarget.prototype, "addEventListener", (original, self, args) => {
  const result = apply(original, self, args);
  if (self && POINTER_EVENTS.has(args[0])) listening.add(self);
  if (self) typingListeners.get(args[0])?.add(self);
  return result;
});

/** Whether it has a listener of its own for one of these events of typing. @param {any} target @param {string[]} types */
export function listensFor(target, ...types) {
  if (isReactRoot(target)) return false;
  const props = Object.entries(reactProps(target) ?? {}).flatMap(([name, given]) => (given ? name.toLowerCase() : []));
  return types.some((type) => typingListeners.get(type)?.has(target) || target[`on${type}`] || props.includes(`on${type}`));
}

/** @param {Element} element */
export const inputType = (element) => (element.localName === "input" ? /** @type {HTMLInputElement} */ (element).type : "");

/** @param {Element} element */
export function isEditor(element) {
  if (element.localName === "body" && document.designMode === "on") return true;
  const editable = element.getAttribute("contenteditable");
  if (editable === null) return !!(/** @type {any} */ (element).editContext);
  return editable !== "false" && !element.parentElement?.isContentEditable;
}

/** @param {Element} element */
const isLabelled = (element) => element.matches("[aria-label], [aria-labelledby], [title]");

/** @param {Element} element @returns {string} */
function implicitRole(element) {
  const tag = element.localName;
  if (isEditor(element)) return "textbox";
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "";
    case "input": {
      const role = inputType(element) === "hidden" ? "" : (BY_TYPE.get(inputType(element)) ?? "textbox");
      return /textbox|searchbox/.test(role) && referenced(element, "list").length ? "combobox" : role;
    }
    case "select": {
      const select = /** @type {HTMLSelectElement} */ (element);
      return select.multiple || select.size > 1 ? "listbox" : "combobox";
    }
    case "img":
      return element.getAttribute("alt") === "" && !isLabelled(element) ? "" : "img";
    case "svg":
      return "img";
    case "form":
    case "section":
      return isLabelled(element) ? (tag === "form" ? "form" : "region") : "";
    case "header":
    case "footer":
      return element.closest("article, aside, main, nav, section") ? "" : tag === "header" ? "banner" : "contentinfo";
    case "td":
      return element.closest("[role=grid], [role=treegrid]") ? "gridcell" : "cell";
    case "th": {
      const scope = attribute(element, "scope") || (element.parentElement?.querySelector("td") ? "row" : "col");
      return scope.startsWith("row") ? "rowheader" : "columnheader";
    }
    default:
      return BY_TAG.get(tag) ?? "";
  }
}

/** The ARIA role; empty for an element that has none. */
export const roleOf = remembered((/** @type {Element} */ element) => {
  for (const word of element.getAttribute("role")?.toLowerCase().split(/\s+/) ?? []) {
    if (word === "image") return "img";
    if (KNOWN.has(word)) return element.localName === "iframe" ? "iframe" : word;
    if (word === "none" || word === "presentation") {
      const own = implicitRole(element);
      return CONTROLS.has(own) || own === "iframe" ? own : "";
    }
  }
  return implicitRole(element);
});

/** @param {any} element */
function hasHandler(element) {
  if (element.onclick || element.onmousedown || element.onpointerdown || element.ondblclick) return !isReactRoot(element);
  if (listening.has(element)) return !isReactRoot(element);
  const props = reactProps(element);
  return !!(props?.onClick || props?.onMouseDown || props?.onPointerDown || props?.onDoubleClick);
}

/** Whether the page shows, by the cursor, that the element can be clicked or dragged. @param {Element} element */
export function invitesClicks(element) {
  const cursor = style(element).cursor;
  if (element.getAttribute("draggable") === "true") return true;
  const parent = /^(pointer|grab|move|.+-resize)$/.test(cursor) && parentOf(element);
  return !!parent && style(parent).cursor !== cursor;
}

/** A stop of the Tab key that listens for keys and holds nothing else, such as a slider's handle. @param {Element} element */
const isKeyedPart = (element) => !!typingListeners.get("keydown")?.has(element) && !element.childElementCount && attribute(element, "tabindex") === "0";

/** An element that reacts to the pointer, though no role says so. @param {Element} element */
export function isClickable(element) {
  if (element === document.body || element === document.documentElement || CONTROLS.has(roleOf(element))) return false;
  if (element.localName === "label" && /** @type {HTMLLabelElement} */ (element).control) return false;
  return hasHandler(element) || invitesClicks(element) || isKeyedPart(element);
}

/** @param {Element} element */
export const isControl = (element) => CONTROLS.has(roleOf(element));

/** The role as replies print it. @param {Element} element */
export function shownRole(element) {
  const role = roleOf(element);
  const isTelling = GROUPS.has(role) || NAMED_GROUPS.has(role) || PICTURES.has(role) || /heading|header|cell/.test(role);
  return !isTelling && isClickable(element) ? "clickable" : role;
}

/** @param {Element} element */
export function takesText(element) {
  if (element.localName === "input") return !/^(button|checkbox|file|hidden|image|radio|reset|submit)$/.test(inputType(element));
  return element.localName === "textarea" || isEditor(element);
}

/** @param {Element} element */
export const isDisabled = (element) =>
  element.matches(":disabled") || !!nearest(element, (each) => each.getAttribute("aria-disabled") === "true" || isDisabledComponent(each));

/** The browser heeds the attribute only on its own controls. @param {Element} element */
const isDisabledComponent = (element) => element.localName.includes("-") && /^(|true|disabled)$/.test(element.getAttribute("disabled") ?? "false");

/** @param {Element} element */
export const isReadOnly = (element) =>
  element.matches("input[readonly], textarea[readonly], [aria-readonly=true], [role=textbox][contenteditable=false]");

/** What ARIA went on saying when the box last changed to the opposite. @type {WeakMap<EventTarget, string | null>} */
const outdated = new WeakMap();
listen(window, "change", (event) => {
  const input = event.composedPath()[0];
  if (input instanceof HTMLInputElement) outdated.set(input, statedFor(input) === `${input.checked}` ? null : statedFor(input));
});

/** @param {Element} input */
const statedFor = (input) => input.closest("input[aria-checked], [role=switch], [role=checkbox], [role=radio]")?.getAttribute("aria-checked") ?? null;

/** A switch that the page draws may cancel the click on its hidden box, and keep its state in ARIA. @param {HTMLInputElement} input */
function stateOfBox(input) {
  const stated = statedFor(input);
  const own = input.indeterminate ? "mixed" : input.checked;
  if (!stated || stated === `${own}` || stated === outdated.get(input)) return own;
  const showsItself = faceOf(input) === input && !sightOf(input)?.faded && style(input).appearance !== "none";
  return showsItself ? own : stated === "mixed" ? "mixed" : stated === "true";
}

/** A rating calls every lit star checked, and its value is the last. @param {Element} radio */
function isLastChecked(radio) {
  const stars = Array.from(radio.closest("[role=radiogroup]")?.querySelectorAll("[role=radio][aria-checked=true]") ?? []);
  return !stars.slice(stars.indexOf(radio) + 1).some((each) => each.textContent === radio.textContent);
}

/** True, false or "mixed"; null when the element cannot be ticked. @param {Element} element */
export function checkedState(element) {
  const input = /** @type {HTMLInputElement} */ (element);
  if (/^(checkbox|radio)$/.test(inputType(element))) return stateOfBox(input);
  const stated = element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  if (stated === "true" && roleOf(element) === "radio") return isLastChecked(element);
  return stated === "mixed" ? "mixed" : stated !== null || CHECKABLE.has(roleOf(element)) ? stated === "true" : null;
}

/** @param {Element} element @returns {string[]} */
export function statesOf(element) {
  const checked = checkedState(element);
  const expanded = element.localName === "summary" ? `${element.parentElement?.hasAttribute("open")}` : attribute(element, "aria-expanded");
  const flags = {
    [element.hasAttribute("aria-pressed") ? "pressed" : "checked"]: checked === true,
    mixed: checked === "mixed",
    selected: element.matches("[aria-selected=true], option:checked"),
    current: element.matches("[aria-current]:not([aria-current=false], [aria-current=''])"),
    expanded: expanded === "true",
    collapsed: expanded === "false",
    disabled: isDisabled(element),
    "read-only": isReadOnly(element),
    invalid: element.matches("[aria-invalid=true], input:user-invalid, select:user-invalid, textarea:user-invalid"),
    [`sorted ${attribute(element, "aria-sort")}`]: /^(asc|desc)ending$/.test(attribute(element, "aria-sort")),
  };
  return Object.keys(flags).filter((name) => flags[name]);
}

/** @param {Element} element */
export const hasFocus = (element) => element !== document.body && holds(element, focused());

/** @param {Element} element */
export const isCodeField = (element) => element.matches(".cm-content") || !!editorAround(element);

/** What an editor holds, without the placeholder and the line numbers that it draws. @param {Element} element */
function editorText(element) {
  const face = faceOf(element) ?? element;
  const whole = isCodeField(element) ? wholeCode(element) : null;
  if (whole !== null) return whole.replace(/\n+$/, "");
  const lines = drawnLinesOf(face);
  const hint = face.querySelector(".cm-placeholder, [data-slate-placeholder]")?.textContent;
  const text = lines.length ? lines.map((line) => line.textContent).join("\n") : /** @type {HTMLElement} */ (face).innerText;
  return hint && text.trim() === hint.trim() ? "" : text.replace(/\u00a0/g, " ").replace(/[\u200b\ufeff]/g, "").replace(/\n+$/, "");
}

/** The value in clear, passwords too; null when the element has none. @param {Element} element @returns {string | null} */
export function valueOf(element) {
  const field = /** @type {HTMLInputElement & HTMLSelectElement} */ (element);
  if (element.localName === "select") return Array.from(field.selectedOptions, (option) => option.label).join(", ");
  if (inputType(element) === "file") return Array.from(field.files ?? [], (file) => file.name).join(", ");
  if (takesText(element)) return isEditor(element) || editorAround(element) ? editorText(element) : field.value;
  if (element.matches("progress[value], meter")) return `${field.value}`;
  const stated = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  return stated ?? (/^(combobox|textbox|searchbox)$/.test(roleOf(element)) ? textOf(element) : null);
}
