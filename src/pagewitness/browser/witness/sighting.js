// What a match is worth to an expectation.

import { LIVE, wasThereBefore } from "./before.js";
import { CODE_EDITORS, hasUnreadCode, wholeCode } from "./code.js";
import { overlayOver } from "./covers.js";
import { brief, stateOf } from "./describe.js";
import { attribute, holds } from "./dom.js";
import { generatedAround } from "./drawn.js";
import { nameOf } from "./names.js";
import { isCodeField } from "./roles.js";
import { fits, fold, linesOf, textOf } from "./text.js";
import { editorThatTook, untypedText } from "./typed.js";

/** @import { Sighting, Target } from "./protocol.js" */

/** @param {Element} element @param {Target} target @param {Element[]} scopes */
function typedIn(element, target, scopes) {
  const editor = target.kind === "text" && editorThatTook(element, target.value);
  if (!editor) return null;
  const goesByIt = [nameOf(element), attribute(element, "placeholder")].some((name) => name && fits(fold(target.value), fold(name)));
  return goesByIt || scopes.some((scope) => holds(editor, scope)) ? null : editor;
}

/** @param {Element} element @param {Target} target @param {Element[]} scopes @param {number} since The last action's start. @returns {Sighting} */
export function sightingOf(element, target, scopes, since) {
  const [overlay, editor, state] = [overlayOver(element), typedIn(element, target, scopes), stateOf(element)];
  const generated = generatedAround(element).filter(Boolean).join(" ");
  // A style sheet's text comes and goes with no change to its element.
  const isGenerated = !!generated && !fits(fold(target.value), fold(textOf(element)));
  const isCode = isCodeField(element) || element.matches(CODE_EDITORS);
  return {
    ...state,
    // With a line for each block, since that ends a number.
    text: (isCode ? wholeCode(element) : null) ?? untypedText(element) ?? ((state.text === textOf(element) ? linesOf(element).join("\n") : state.text) || (state.value === null ? generated : "")),
    isPartial: isCode && hasUnreadCode(element),
    overlay: overlay && brief(overlay),
    typedIn: editor && brief(editor),
    wasThere: !isGenerated && wasThereBefore(element, since),
    isMessage: !!element.closest(LIVE),
  };
}
