// Follows causes through timers, frames and the other ways in which a page puts work off.

import { FAST, begin, currentCause, drop, enter, enterInput, finish } from "./causes.js";
import { apply, later, listen, now, pause, watchInstances, wrap } from "./natives.js";

/** @typedef {import("./causes.js").Work} Work */

const then = Promise.prototype.then;
const host = /** @type {any} */ (window);
/** Loops that were just cancelled: a framework re-arms an old poll on each render. @type {Map<string, Work>} */
const cancelledLoops = new Map();
const cancelTimer = clearTimeout.bind(window);
/** What each slow timer will run, for `skipTime`. @type {Map<unknown, {args: any[], repeating: boolean}>} */
const slowTimers = new Map();

/** @param {number} delay */
const siteOf = (delay) => (delay < FAST ? "soon" : `${delay} ${`${new Error().stack}`.split("\n", 6).slice(3)}`);

/** @param {string} start @param {string[]} cancels @param {Map<unknown, Work>} live @param {boolean} repeating */
function follow(start, cancels, live, repeating) {
  wrap(window, start, (original, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(original, self, args);
    const delay = start.startsWith("set") && typeof args[1] !== "object" ? +args[1] || 0 : 0;
    const site = siteOf(delay);
    let work = begin("timer", site, { delay }, cancelledLoops.get(site)?.cause);
    cancelledLoops.delete(site);
    if (repeating) work.cause = { ...work.cause, looping: true };
    args[0] = /** @this {unknown} */ function () {
      finish(work);
      if (repeating) live.set(id, (work = begin("timer", site, { delay }, work.cause)));
      else if (live.delete(id) && delay >= FAST) slowTimers.delete(id);
      return apply(callback, this, arguments);
    };
    const id = apply(original, self, args);
    live.set(id, work);
    if (delay >= FAST) slowTimers.set(id, { args, repeating });
    return id;
  });
  for (const cancel of cancels) {
    wrap(window, cancel, (original, self, args) => {
      const work = live.get(args[0]);
      if (cancelledLoops.size > 50) cancelledLoops.clear();
      if (work?.cause.looping && work.delay >= FAST && work.cause.loading) cancelledLoops.set(work.site, work);
      drop(work);
      if (work && work.delay >= FAST) slowTimers.delete(args[0]);
      live.delete(args[0]);
      return apply(original, self, args);
    });
  }
}

const timers = new Map();
follow("setTimeout", ["clearTimeout", "clearInterval"], timers, false);
follow("setInterval", [], timers, true);
follow("requestAnimationFrame", ["cancelAnimationFrame"], new Map(), false);
follow("requestIdleCallback", ["cancelIdleCallback"], new Map(), false);

/** Brings each timer nearer, as if the time had passed. An interval that falls due runs once. @param {number} milliseconds */
export function skipTime(milliseconds) {
  enterInput(false);
  const dueAt = (/** @type {unknown} */ id) => timers.get(id).started + timers.get(id).delay;
  for (const [id, { args, repeating }] of Array.from(slowTimers).sort(([one], [other]) => dueAt(one) - dueAt(other))) {
    const work = timers.get(id);
    work.started -= milliseconds;
    const left = Math.max(dueAt(id) - now(), 0);
    if ((repeating && left) || left >= 2 ** 31) continue;
    if (!left && !repeating) work.cause = currentCause();
    later(() => {
      if (timers.get(id) !== work) return;
      if (!repeating) cancelTimer(Number(id));
      apply(args[0], window, args.slice(2));
    }, left);
  }
  return pause(0);
}

/** The same outcome as `promise`, with the work's cause entered first. @param {Promise<any>} promise @param {Work} work @returns {Promise<any>} */
export const carrying = (promise, work) =>
  apply(then, promise, [
    (/** @type {unknown} */ value) => (finish(work), value),
    (/** @type {unknown} */ error) => {
      finish(work);
      throw error;
    },
  ]);

/** @param {any} owner @param {string} names @param {number} patience */
export function followPromises(owner, names, patience) {
  for (const name of names.split(" ")) {
    wrap(owner, name, (original, self, args) => {
      const promise = apply(original, self, args);
      return carrying(promise, begin("task", "", { label: `${name}()`, patience }));
    });
  }
}

followPromises(host.Scheduler?.prototype, "postTask yield", 1000);
followPromises(host.SubtleCrypto?.prototype, "digest deriveBits deriveKey encrypt decrypt sign verify generateKey", 3000);
followPromises(host.WebAssembly, "compile compileStreaming instantiate instantiateStreaming", 5000);
followPromises(Blob.prototype, "text arrayBuffer bytes", 3000);
// Clients wait for these just before they send: axios for its XSRF cookie, Supabase for a lock, an upload for its picture.
followPromises(host.CookieStore?.prototype, "get getAll set delete", 1000);
followPromises(window, "createImageBitmap", 3000);
followPromises(host.OffscreenCanvas?.prototype, "convertToBlob", 3000);
for (const [owner, name] of [[host.LockManager?.prototype, "request"], [HTMLCanvasElement.prototype, "toBlob"]]) {
  wrap(owner, name, (original, self, args) => {
    const index = args.findIndex((each) => typeof each === "function");
    if (index < 0) return apply(original, self, args);
    const [callback, work] = [args[index], begin("task", "", { patience: name === "request" ? 300 : 3000 })];
    args[index] = (/** @type {unknown} */ given) => (finish(work), callback(given));
    const result = apply(original, self, args);
    // A lock's promise settles in a task of its own, once the lock is released.
    if (!result) return result;
    const resume = () => enter(work.cause);
    return apply(then, result, [(/** @type {unknown} */ value) => (resume(), value), (/** @type {unknown} */ error) => (resume(), Promise.reject(error))]);
  });
}

/** Follows an object that ends its work with an event. @param {EventTarget} target @param {string[]} endings */
function followUntil(target, endings, patience = 3000) {
  const work = begin("task", "", { patience });
  for (let index = 0; index < endings.length; index++) listen(target, endings[index], () => finish(work));
  return target;
}

wrap(IDBFactory.prototype, "open", (original, self, args) => followUntil(apply(original, self, args), ["success", "error"]));
wrap(IDBDatabase.prototype, "transaction", (original, self, args) =>
  followUntil(apply(original, self, args), ["complete", "abort"]),
);
for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
  wrap(FileReader.prototype, name, (original, self, args) => (followUntil(self, ["load", "loadend"]), apply(original, self, args)));
}
wrap(Document.prototype, "startViewTransition", (original, self, args) => {
  const transition = apply(original, self, args);
  const work = begin("task", "", { patience: 1000 });
  apply(then, transition.finished, [() => drop(work), () => drop(work)]);
  return transition;
});

/** @type {Work | undefined} */
let traversal;
listen(window, "popstate", () => traversal && finish(traversal));
for (const name of ["back", "forward", "go"]) {
  wrap(History.prototype, name, (original, self, args) => {
    traversal = begin("task", "", { patience: 300 });
    return apply(original, self, args);
  });
}

// React's scheduler runs on a message channel.
/** What each port has sent and the other end has not yet received. @type {WeakMap<MessagePort, Work[]>} */
const inFlight = new WeakMap();
watchInstances("MessageChannel", ({ port1, port2 }) => {
  for (const [from, to] of [[port1, port2], [port2, port1]]) {
    /** @type {Work[]} */
    const queue = [];
    inFlight.set(from, queue);
    listen(to, "message", () => queue.length && finish(/** @type {Work} */ (queue.shift())));
  }
});
wrap(MessagePort.prototype, "postMessage", (original, self, args) => {
  const queue = inFlight.get(self);
  if (queue && queue.length < 100) queue[queue.length] = begin("task", "", { patience: 200 });
  return apply(original, self, args);
});

/** Observers report after the next frame, so only a page that has some needs that frame waited for. */
export const observers = { used: false };
for (const Observer of [ResizeObserver, IntersectionObserver]) {
  wrap(Observer.prototype, "observe", (original, self, args) => ((observers.used = true), apply(original, self, args)));
}

/** When the latest run of scroll events began, and when it last went on. */
export const scrolling = { began: 0, last: 0, asked: 0 };
listen(window, "scroll", () => {
  if (now() - scrolling.last > 200) scrolling.began = now();
  scrolling.last = now();
});
