// Follows causes through requests, and reports who sent them and what may be wrong with their answers.

import { misreadings, readAnswer, readXhrAnswer } from "./bodies.js";
import { begin, currentCause, drop, enter, enterInput, finish, originOf } from "./causes.js";
import { apply, listen, now, pristine, tell, watchInstances, wrap } from "./natives.js";
import { noteAnswers, noteQuestions } from "./questions.js";
import { watchStorage } from "./storage.js";
import { carrying, followPromises } from "./timers.js";
import { sendsUpload } from "./uploads.js";

const then = Promise.prototype.then;
const POLLING = /EIO=.*transport=polling/;
const PARTING_EVENTS = ["beforeunload", "pagehide", "unload", "visibilitychange"];

export const lastWrite = { at: 0 };
/** The latest requests that loops sent. @type {Map<string, number>} */
export const polls = new Map();
/** @type {Map<string, number>} */
const repeatedWrites = new Map();
export const downloads = { asked: 0 };

/** An old loop may send what a step queued, so a write counts as a poll only once it keeps coming.
 * @param {string} method @param {string} path */
function isHabit(method, path) {
  if (method === "GET") return true;
  if (repeatedWrites.size > 200) repeatedWrites.clear();
  repeatedWrites.set(path, (repeatedWrites.get(path) ?? 0) + 1);
  return (repeatedWrites.get(path) ?? 0) > 3;
}

/** @param {string} verb @param {string} address @param {unknown} body */
function beginRequest(verb, address, body, keepalive = false, began = now()) {
  const method = verb.toUpperCase();
  const url = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI).href.split("#")[0] : address;
  const label = `${method} ${url.slice(0, 4000)}`;
  if (sendsUpload(body)) enterInput(false); // Also from a loop that began long before.
  const parent = currentCause();
  const work = begin("request", label, { label });
  const isPoll = work.cause.looping && isHabit(method, url.split("?")[0]);
  if (polls.size > 100) polls.delete(polls.keys().next().value ?? "");
  polls.delete(label);
  if (isPoll) polls.set(label, work.cause.root);
  const report = {
    kind: "request",
    label,
    began,
    sent: typeof body === "string" ? body.slice(0, 2000).replace(/[\ud800-\udfff][^]*/, "") : "",
    mayBeLeft: keepalive || PARTING_EVENTS.includes(window.event?.type ?? ""),
    byEdit: !!work.cause.edits,
    ...originOf(work.cause, isPoll),
    // The same request again at once is sent twice; after a pause, it is asked again.
    inLoop: parent.looping || (work.repeats > 0 && !!parent.timers),
  };
  if (method !== "GET") {
    work.cause.wrote = true;
    if (!parent.looping) lastWrite.at = began;
    tell(report);
    if (POLLING.test(url)) pristine(() => noteQuestions(url, body, null));
  }
  const origin = new Error();
  /** @param {number} status @param {string} text */
  const suspect = (status, text, answered = now(), more = {}) => tell({ ...report, answered, status, body: text, stack: `${origin.stack}`, ...more });
  const page = location.href;
  const noteAbort = () => {
    const { byInput, root, timers, guessed } = currentCause();
    const isCalledOff = byInput && root > work.cause.root && !timers && !guessed && page === location.href;
    if (isCalledOff && method !== "GET") suspect(0, "", now(), { isCalledOff });
  };
  return { work, suspect, noteAbort };
}

wrap(window, "fetch", (original, self, args) => {
  const began = now();
  const promise = apply(original, self, args);
  const [target, options] = args;
  const keepalive = !!(options?.keepalive ?? target?.keepalive);
  const { work, suspect, noteAbort } = beginRequest(`${options?.method ?? target?.method ?? "GET"}`, `${target?.url ?? target}`, options?.body, keepalive, began);
  const signal = options?.signal ?? target?.signal;
  let isAnswered = false;
  if (signal instanceof AbortSignal) listen(signal, "abort", () => isAnswered || noteAbort());
  const answered = (/** @type {Response} */ response) => {
    const at = now();
    isAnswered = true;
    if (response.ok && work.label.startsWith("GET ") && response.headers.get("content-type")?.includes("text/html")) {
      misreadings.set(response, (body) => suspect(response.status, body, at, { wantsJson: true }));
    }
    readAnswer(response, work, (body, isWhole) => suspect(response.status, body, at, { isWhole })).catch(() => {});
  };
  apply(then, promise, [answered, (/** @type {any} */ error) => error?.name === "AbortError" || suspect(0, "")]);
  return carrying(promise, work);
});
followPromises(Response.prototype, "json text blob arrayBuffer formData bytes", 10_000);
followPromises(ReadableStreamDefaultReader.prototype, "read", 1000);

/** @type {WeakMap<XMLHttpRequest, {method: string, url: string, sent?: ReturnType<typeof beginRequest>}>} */
const opened = new WeakMap();
watchInstances("XMLHttpRequest", (request) => {
  for (const type of ["readystatechange", "load", "error"]) {
    listen(request, type, () => {
      const sent = opened.get(request)?.sent;
      if (!sent) return;
      if (request.readyState < 4) return void enter(sent.work.cause);
      if (type === "readystatechange") {
        const [status, at] = [request.status, now()];
        readXhrAnswer(request, sent.work, (body) => sent.suspect(status, body, at));
        if (POLLING.test(request.responseURL)) noteAnswers(request.responseURL, request.response);
      }
      finish(sent.work);
    });
  }
});
wrap(XMLHttpRequest.prototype, "open", (original, self, args) => {
  drop(opened.get(self)?.sent?.work);
  opened.set(self, { method: `${args[0]}`, url: `${args[1]}` });
  return apply(original, self, args);
});
wrap(XMLHttpRequest.prototype, "abort", (original, self, args) => {
  if (self.readyState === 1) opened.get(self)?.sent?.noteAbort();
  return apply(original, self, args);
});
wrap(XMLHttpRequest.prototype, "send", (original, self, args) => {
  const request = opened.get(self);
  if (request) request.sent = beginRequest(request.method, request.url, args[0]);
  return apply(original, self, args);
});

watchStorage();

const navigation = /** @type {any} */ (window).navigation;
if (navigation) listen(navigation, "navigate", (event) => typeof event.downloadRequest === "string" && (downloads.asked = now()));

/** @param {string} message */
function noteBackgroundError(message) {
  const cause = currentCause();
  if (cause.looping) tell({ kind: "exception", message, ...originOf(cause, true) });
}
listen(window, "error", (event) => event.message && noteBackgroundError(`${event.error?.message ?? event.message}`));
