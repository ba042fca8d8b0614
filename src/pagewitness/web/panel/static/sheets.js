// What a screencast leaves out, drawn over it: the page's dialogs, and the options of a select.

import { byId, make, write } from "./dom.js";
import { lastPress } from "./input.js";

/** @typedef {{kind: string, message: string, default: string}} Dialog */
/** @typedef {{name: string, options: {label: string, selected: boolean, disabled: boolean}[]}} Picker */

/** @type {Record<string, string>} */
const TITLES = { alert: "The page says", confirm: "The page asks", prompt: "The page asks", beforeunload: "Leave this page?" };
const [dialog, picker, options] = ["dialog", "picker", "options"].map(byId);
let drawnDialog = "";

/** @param {HTMLElement} sheet */
function close(sheet) {
  const hadFocus = sheet.contains(document.activeElement);
  sheet.hidden = true;
  if (hadFocus) byId("keys").focus({ preventScroll: true });
}

/** @param {Dialog | null} open @param {boolean} mayUse */
export function showDialog(open, mayUse) {
  if (drawnDialog === (drawnDialog = JSON.stringify([open, mayUse]))) return;
  if (!open) return close(dialog);
  write("dialog-title", TITLES[open.kind]);
  write("dialog-text", open.message || (open.kind === "beforeunload" ? "Changes may not be saved." : ""));
  Object.assign(byId("dialog-value"), { value: open.default, hidden: open.kind !== "prompt" });
  byId("dialog-dismiss").hidden = open.kind === "alert";
  for (const control of dialog.elements) control.disabled = !mayUse;
  dialog.hidden = false;
  if (mayUse) byId(open.kind === "prompt" ? "dialog-value" : "dialog-accept").focus();
}

/** @param {Picker | null} open */
export function showPicker(open) {
  if (!open) return close(picker);
  if (!picker.hidden) return;
  options.replaceChildren(...open.options.map(({ label, selected, disabled }) => make("option", { value: label, selected, disabled }, label)));
  Object.assign(options, { size: Math.min(10, Math.max(2, open.options.length)), ariaLabel: open.name || "Options" });
  picker.hidden = false;
  const stage = byId("stage");
  const { x, y } = lastPress.at ?? { x: (stage.clientWidth - picker.offsetWidth) / 2, y: 60 };
  picker.style.left = `${Math.max(0, Math.min(x - 20, stage.clientWidth - picker.offsetWidth - 8))}px`;
  picker.style.top = `${Math.max(0, Math.min(y + 14, stage.clientHeight - picker.offsetHeight - 8))}px`;
  options.focus();
}

/** @param {(type: string, facts?: object) => void} send */
export function answerSheets(send) {
  const answer = (/** @type {boolean} */ accept) => send("dialog", { accept, text: byId("dialog-value").value });
  dialog.addEventListener("submit", (/** @type {Event} */ event) => {
    event.preventDefault();
    answer(true);
  });
  byId("dialog-dismiss").addEventListener("click", () => answer(false));
  dialog.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && answer(false));

  const pick = () => options.selectedIndex >= 0 && send("pick", { text: options.value });
  options.addEventListener("click", (/** @type {any} */ event) => event.target.matches("option:enabled") && pick());
  options.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter") pick();
    if (event.key === "Escape") send("pick");
  });
  options.addEventListener("blur", () => picker.hidden || send("pick"));
}
