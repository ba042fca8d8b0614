// A native select that is a menu of actions: it goes back to its prompt, and the choice shows elsewhere.

import { noteControls } from "./reveals.js";
import { fold } from "./text.js";

/** @type {{select: HTMLSelectElement, label: string, echoes: number, isReset: boolean} | null} */
let last = null;

/** How often the label is a text of its own, or is in a text area. @param {Element} select @param {string} label */
function echoesOf(select, label) {
  const root = /** @type {Document} */ (select.getRootNode());
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  let count = Array.from(root.querySelectorAll("textarea")).filter((each) => fold(each.value).includes(label)).length;
  for (let node; (node = texts.nextNode()); ) {
    const text = node.nodeValue ?? "";
    if (text.length < label.length + 200 && fold(text) === label && !node.parentElement?.closest("select")) count++;
  }
  return count;
}

/** @param {HTMLSelectElement} select @param {HTMLOptionElement[]} chosen @param {() => void} choose */
export function watchChoice(select, chosen, choose) {
  const [prompt, label] = [select.options[0], fold(chosen[0]?.label ?? "")];
  const isPrompting = !select.multiple && select.selectedIndex === 0 && (!prompt?.value || prompt.disabled || +prompt.value <= 0);
  last = isPrompting ? { select, label, echoes: echoesOf(select, label), isReset: false } : null;
  if (last) noteControls(select);
  choose();
  // React puts a select back at once whenever its state has not followed yet, so there that says nothing.
  if (last) last.isReset = select.selectedIndex === 0 && !Object.keys(select).some((key) => key.startsWith("__react"));
}

/** Null unless it showed a prompt before the choice, and does again. @returns {import("./protocol.js").Answer<"readMenu">} */
export function readMenu() {
  if (!last || last.select.selectedIndex > 0) return null;
  return { isEchoed: echoesOf(last.select, last.label) > last.echoes, isReset: last.isReset };
}
