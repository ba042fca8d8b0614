// What a page shows of the files that it was given.

import { queryAll } from "./dom.js";
import { pageMarkup } from "./drags.js";

let before = "";

/** Just before the files are given. */
export function noteUpload() {
  before = pageMarkup();
}

/** Whether a request's body has a file, while a step gives some. @param {unknown} body */
export const sendsUpload = (body) => !!before && (body instanceof FormData ? [...body.values()] : [body]).some((each) => each instanceof Blob);

/** @param {string[]} names @returns {import("./protocol.js").Answer<"readUpload">} */
export function readUpload(names) {
  const now = pageMarkup();
  const isSame = now === before && !queryAll("canvas, iframe, video").length;
  before = "";
  const said = [now, ...queryAll("input, textarea").map((each) => /** @type {HTMLInputElement} */ (each).value)].join("\n");
  const escaped = (/** @type {string} */ name) => name.replaceAll("&", "&amp;");
  const fields = /** @type {HTMLInputElement[]} */ (queryAll("form[method=post i]:not([enctype*=multipart i], [hx-encoding]) input[type=file][name]"));
  const sendsNamesOnly = fields.some(({ files, form }) => !!files?.length && !form?.querySelector("[formenctype]"));
  return { isSame, sendsNamesOnly, unnamed: names.filter((name) => !said.includes(name) && !said.includes(escaped(name))) };
}
