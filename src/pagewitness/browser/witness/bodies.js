// Reads answers: that of each write, and that of a read if it has a sign of an error. Python decides what they mean.
// The browser's own log cannot: it lacks a body that the page leaves unread, reads as a stream, or navigates away from.

import { begin, drop } from "./causes.js";
import { apply, now, pristine, toJson, wrap } from "./natives.js";
import { noteMessages } from "./streams.js";

/** @typedef {import("./causes.js").Work} Work */

const SUSPECT = /"(?:errors?|userErrors)"\s*:\s*(?:\[\s*[^\]\s]|[{"t])|"(?:ok|(?:is_?)?success(?:ful)?|succeeded)"\s*:\s*false|"(?:status|type|state|result|outcome)"\s*:\s*"[\w.]{0,30}(?:error|fail|fatal|denied)|^event: ?[\w.:-]{0,30}(?:error|fail|fatal|exception)|(?:^|\x1e)4(?:4[{/]|3[\d/]|2[^"]{0,40}"[^"]{0,40}(?:error|fail|exception))|grpc-status: ?[1-9]|<b>Fatal error/im;
const FALSE_JSON = /^\[?\{'\w+': |[:,[] ?-?(?:NaN|Infinity)\s*[,}\]]/;
const READABLE = /^$|^text\/|json|xml$|xml;|grpc|connect\+|multipart\/mixed/;
/** A longer answer with no sign of an error is data. */
const MAX_PLAIN = 30_000;
/** A read that is answered in so few plain words may have been a command. */
const MAX_REMARK = 200;
const STREAM = /event-stream|ndjson|jsonl|json-seq/;
const MAX_LENGTH = 2_000_000;
/** How long a stream may pause and still be waited for. */
export const PAUSE = 1500;

const { clone } = Response.prototype;
const { getReader } = ReadableStream.prototype;
const { read, cancel } = ReadableStreamDefaultReader.prototype;
const Decoder = TextDecoder;
const blobText = Blob.prototype.text;
/** @type {Set<ReadableStreamDefaultReader>} */
const streams = new Set();

/** @param {string} text @param {number} status */
export const isSuspect = (text, status) => status >= 400 || status === 207 || SUSPECT.test(text);

/** @param {string} text @param {number} status @param {Work} request */
const isWorthTelling = (text, status, request) =>
  isSuspect(text, status) ||
  (/^\s*[[{]/.test(text) && FALSE_JSON.test(text)) ||
  (request.cause.byInput && text.length <= MAX_REMARK && /^\s*\p{L}+:? /u.test(text)) ||
  (!!text && !request.label.startsWith("GET ") && (text.length <= MAX_PLAIN || /^\w:(E\{|")/m.test(text)));

/** @param {XMLHttpRequest} request @param {Work} work @param {(body: string) => void} report */
export function readXhrAnswer(request, work, report) {
  const { responseType: kind, response, status } = request;
  const told = (/** @type {string} */ text) => void ((!status || isWorthTelling(text, status, work)) && report(text.length <= MAX_LENGTH ? text : ""));
  if (!kind || kind === "text") return told(request.responseText);
  if (kind === "json") return told(response === null ? "" : toJson(response));
  const type = request.getResponseHeader("content-type") ?? "";
  if (!response || !READABLE.test(type) || (response.size ?? response.byteLength) > MAX_LENGTH) return told("");
  if (kind === "document") return told(response.documentElement?.outerHTML ?? "");
  if (kind === "arraybuffer") return told(decoderFor(type).decode(response));
  const reading = begin("stream", "", { label: work.label, patience: PAUSE }, work.cause);
  void apply(blobText, response, []).then(told, () => told("")).then(() => drop(reading));
}

/** Who is told if the page parses an answer in HTML as JSON. @type {WeakMap<Response, (body: string) => void>} */
export const misreadings = new WeakMap();
const responseText = Response.prototype.text;
wrap(Response.prototype, "json", (original, self, args) => {
  const report = misreadings.get(self);
  if (report && !self.bodyUsed && !self.body?.locked) {
    apply(responseText, apply(clone, self, []), []).then((/** @type {string} */ text) => /^\s*</.test(text) && report(text.slice(0, MAX_PLAIN)), () => {});
  }
  return apply(original, self, args);
});

/** @param {string} type */
function decoderFor(type) {
  try {
    return new Decoder(/charset\s*=\s*"?([\w:.-]+)/i.exec(type)?.[1]);
  } catch {
    return new Decoder();
  }
}

/** @type {WeakSet<ReadableStreamDefaultReader>} */
const stopped = new WeakSet();

/** @param {ReadableStreamDefaultReader} reader */
function stop(reader) {
  stopped.add(reader);
  apply(cancel, reader, []).catch(() => {});
}

/** The first and last lines, which say whether a stream was finished. @param {string} body */
const endsOf = (body) => (body.length <= MAX_PLAIN ? body : `${body.slice(0, body.indexOf("\n", 2000))}\n\n${body.slice(body.lastIndexOf("\n", body.length - 4000))}`);

// A connection stays open while a copy is read. Pipes hide which stream the page cancels, so all our copies end.
const iterator = /** @type {any} */ (ReadableStream.prototype).values && Object.getPrototypeOf(/** @type {any} */ (new ReadableStream()).values());
for (const [owner, name] of [[ReadableStream.prototype, "cancel"], [ReadableStreamDefaultReader.prototype, "cancel"], [iterator, "return"]]) {
  wrap(owner, name, (original, self, args) => (streams.forEach(stop), apply(original, self, args)));
}

/**
 * Reads a copy of the body, as part of the request's work.
 * @param {Response} response @param {Work} request @param {(body: string, isWhole?: boolean) => void} report
 */
export async function readAnswer(response, request, report) {
  const type = response.headers.get("content-type") ?? "";
  const length = response.headers.get("content-length");
  const isGet = request.label.startsWith("GET ");
  const isStream = response.ok && (STREAM.test(type) || (!isGet && length === null && type.startsWith("text/plain")));
  const isRemark = request.cause.byInput && length !== null && Number(length) <= MAX_REMARK;
  const isWanted = isStream ? !isGet || request.cause.byInput : type.includes("json") || (READABLE.test(type) && (!isGet || !response.ok || isRemark));
  if (!isWanted || !response.body || Number(length) > MAX_LENGTH) return void (response.status >= 400 && report(""));
  const reader = /** @type {ReadableStreamDefaultReader} */ (apply(getReader, apply(clone, response, []).body, []));
  const isAwaited = !isStream || request.cause.byInput;
  const work = begin(isAwaited ? "stream" : "feed", "", { label: request.label, patience: isAwaited ? PAUSE : 0 }, request.cause);
  if (isStream) streams.add(reader);
  const began = now();
  const decoder = decoderFor(type);
  let body = "";
  let unlogged = "";
  let isWhole = false;
  try {
    while (body.length < MAX_LENGTH) {
      const { done, value } = await apply(read, reader, []);
      isWhole = done && isStream && !stopped.has(reader);
      if (done) break;
      const text = decoder.decode(value, { stream: true });
      body += text;
      if (STREAM.test(type)) unlogged = pristine(() => noteMessages(response.url, type.includes("event-stream"), unlogged + text));
      work.started = now();
      if (work.started - began > PAUSE) streams.add(reader);
    }
  } catch {
    // The browser's log has why it broke off.
  }
  if (unlogged) pristine(() => noteMessages(response.url, type.includes("event-stream"), `${unlogged}\n\n`));
  stop(reader);
  streams.delete(reader);
  if (isWorthTelling(body, response.status, request)) report(body, isWhole);
  else if (isWhole && body) report(endsOf(body), true);
  drop(work);
}
