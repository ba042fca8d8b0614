// Who caused what. Every timer, request and message inherits the cause of the code that started it.

import { listen, now, soon } from "./natives.js";

/**
 * `root` is when the chain began. A chain is `looping` once it has come round to the same place again.
 * It is `byInput` unless it is known to have begun before any input.
 * @typedef {{root: number, visits: Map<string, number>, looping: boolean, loading: boolean, guessed: boolean, byInput: boolean}} Cause
 */
/**
 * Something begun and not finished. `delay` is a timer's; `patience` is how long anything else may take.
 * @typedef {{kind: string, label: string, site: string, cause: Cause, started: number, repeats: number, delay: number, patience: number}} Work
 */

// Tasks and frames hop many times without being a loop.
export const FAST = 50;
const FAST_HOPS = 10;
const INPUT_EVENTS =
  "pointerdown pointerup pointermove pointerover mousedown mouseup click dblclick contextmenu keydown keyup beforeinput input change wheel drop dragstart dragover";

/** @type {Set<Work>} */
export const openWork = new Set();
/** @type {{wake: (() => void) | null}} */
export const waiter = { wake: null };
export const lastWork = { endedAt: 0 };
/** Places reached with no known cause, which is how a loop through an API that we don't follow shows.
 * @type {Map<string, {root: number, count: number, byInput: boolean}>} */
const guesses = new Map();
/** @type {Cause | null} */
let current = null;
let ticket = 0;
let touched = document.readyState === "complete";

/** @param {boolean} guessed @returns {Cause} */
const newCause = (guessed) => ({ root: now(), visits: new Map(), looping: false, loading: guessed && !touched, guessed, byInput: touched });

/** For what arrives unasked, such as a ticker's messages. @param {boolean} byInput @returns {Cause} */
export const chatterCause = (byInput) => ({ root: 0, visits: new Map(), looping: true, loading: false, guessed: false, byInput });

/** Makes a cause the current one for the rest of this task, its microtasks included. @param {Cause} entered */
export function enter(entered) {
  const mine = ++ticket;
  current = entered;
  soon(() => void (mine === ticket && (current = null)));
  return entered;
}

/** What cannot be traced counts as new, so that it is waited for rather than missed. */
export const currentCause = () => current ?? enter(newCause(true));

export function enterInput() {
  touched = true;
  enter(newCause(false));
}

/** @param {string} site @param {Cause} cause */
function guessedRepeats(site, cause) {
  const last = guesses.get(site);
  const count = !last || cause.root - last.root > 1500 ? 0 : last.count + +(last.root !== cause.root);
  if (guesses.size > 500) guesses.clear();
  guesses.set(site, { root: cause.root, count, byInput: last && count ? last.byInput : cause.byInput });
  return count;
}

/**
 * @param {string} kind @param {string} site Equal for each round of a loop; empty for what never is one.
 * @param {{label?: string, delay?: number, patience?: number}} details
 */
export function begin(kind, site, { label = kind, delay = 0, patience = Infinity }, parent = currentCause()) {
  const repeats = parent.visits.get(site) ?? 0;
  let cause = parent;
  if (site && parent.guessed && !parent.visits.size && guessedRepeats(site, parent) >= FAST_HOPS) {
    cause = chatterCause(!!guesses.get(site)?.byInput);
  } else if (site) {
    const visits = new Map();
    if (parent.visits.size < 40) parent.visits.forEach((count, place) => visits.set(place, count));
    const looping = parent.looping || repeats >= (kind === "timer" && delay < FAST ? FAST_HOPS : 1);
    cause = { ...parent, visits: visits.set(site, repeats + 1), looping };
  }
  /** @type {Work} */
  const work = { kind, label, site, cause, started: now(), repeats, delay, patience };
  if (openWork.size > 5000) openWork.clear();
  openWork.add(work);
  return work;
}

/** @param {Work | undefined} work */
export function drop(work) {
  if (work && openWork.delete(work)) waiter.wake?.();
}

/** The work is done, and what runs now follows from it. @param {Work} work */
export function finish(work) {
  lastWork.endedAt = now();
  enter(work.cause);
  drop(work);
}

for (const type of INPUT_EVENTS.split(" ")) listen(window, type, (event) => event.isTrusted && enterInput());
