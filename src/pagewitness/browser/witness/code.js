// Code editors draw only the lines near the view. Most keep the whole text where their element leads to it.

import { box, queryAll } from "./dom.js";
import { isVisible } from "./sight.js";

export const CODE_EDITORS = ".cm-editor, .CodeMirror, .ace_editor, .monaco-editor";

/** @param {Element} editor */
export const drawnLinesOf = (editor) => Array.from(editor.querySelectorAll(".cm-line, .CodeMirror-line, .view-line, .ace_line")).sort((a, b) => box(a).top - box(b).top);

/** Null where the editor does not give it. @param {Element} element The editor, or a part of it. @returns {string | null} */
export function wholeCode(element) {
  const editor = /** @type {any} */ (element.closest(CODE_EDITORS));
  const content = editor?.querySelector(".cm-content");
  try {
    const text = (content?.cmTile ?? content?.cmView)?.view?.state.doc.toString() ?? (editor?.CodeMirror ?? editor?.env?.editor)?.getValue();
    return typeof text === "string" ? text : null;
  } catch {
    return null; // These are the libraries' own objects, and may change.
  }
}

/** @param {Element} editor */
function lacksLines(editor) {
  const [lines, whole] = [drawnLinesOf(editor), wholeCode(editor)];
  if (whole !== null) return whole.split("\n").length > lines.length;
  const [first, last] = [lines[0], lines[lines.length - 1]];
  return !!editor.querySelector(".cm-gap") || (!!first?.matches(".view-line") && (/** @type {HTMLElement} */ (first).offsetTop > 0 || box(last).bottom > box(editor).bottom + 1));
}

/** Whether only a part of the code around the element can be read. @param {Element} element */
export function hasUnreadCode(element) {
  const editor = element.closest(CODE_EDITORS);
  return !!editor && wholeCode(editor) === null && lacksLines(editor);
}

export const partlyDrawnEditors = () => queryAll(CODE_EDITORS).filter((editor) => isVisible(editor) && lacksLines(editor));
