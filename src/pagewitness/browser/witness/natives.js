// The browser's own functions, taken before the page can replace them, and the means to wrap them unnoticed.

export const now = Date.now;
export const apply = Reflect.apply;
export const styleOf = getComputedStyle.bind(window);
export const later = setTimeout.bind(window);
const nextFrame = requestAnimationFrame.bind(window);
const addListener = EventTarget.prototype.addEventListener;
const stringify = JSON.stringify;
const { defineProperty, getOwnPropertyDescriptor } = Object;
const host = /** @type {any} */ (window);
const postTask = host.scheduler?.postTask?.bind(host.scheduler);
let binding = host.__pagewitnessTell;
delete host.__pagewitnessTell;

/** Runs before any other task that is waiting. @param {() => void} work */
export function soon(work) {
  if (postTask) postTask(work, { priority: "user-blocking" });
  else later(work);
}

/** @param {number} milliseconds @returns {Promise<void>} */
export const pause = (milliseconds) => new Promise((done) => later(done, milliseconds));

/** A hidden tab draws no frames, hence the timer. @returns {Promise<void>} */
export const drawn = () =>
  new Promise((done) => {
    nextFrame(() => later(done));
    later(done, 100);
  });

/** @param {EventTarget} target @param {string} type @param {(event: any) => void} listener */
export function listen(target, type, listener, passive = true) {
  apply(addListener, target, [type, (/** @type {Event} */ event) => void pristine(() => listener(event)), { capture: true, passive }]);
}

/**
 * Wraps a method. Through a proxy it keeps its name and length, and still prints as native code.
 * @param {any} owner @param {string} name
 * @param {(original: Function, self: any, args: any[]) => any} wrapper
 */
export function wrap(owner, name, wrapper) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply: wrapper });
}

/** Hands each new instance of a global class to `adopt`. @param {string} name @param {(made: any, args: any[]) => void} adopt */
export function watchInstances(name, adopt) {
  const { construct } = Reflect;
  if (!host[name]) return;
  host[name] = host[name].prototype.constructor = new Proxy(host[name], {
    construct(Original, args, Target) {
      const made = construct(Original, args, Target);
      adopt(made, args);
      return made;
    },
  });
}

/** @type {{owner: any, key: string, value: unknown}[]} */
const builtIns = [Array, Array.prototype, Object, JSON, Math, Number, String.prototype, RegExp.prototype].flatMap(
  (owner) =>
    Object.entries(Object.getOwnPropertyDescriptors(owner))
      .filter(([key, { value }]) => typeof value === "function" && key !== "constructor")
      .map(([key, { value }]) => ({ owner, key, value })),
);
for (const owner of /** @type {any[]} */ ([Element.prototype, Document.prototype])) {
  for (const key of ["querySelector", "querySelectorAll", "getAttribute", "matches", "closest", "elementFromPoint"]) {
    if (key in owner) builtIns.push({ owner, key, value: owner[key] });
  }
}
builtIns.push({ owner: Element.prototype, key: "getBoundingClientRect", value: Element.prototype.getBoundingClientRect });
for (const owner of [Array.prototype, Object.prototype]) builtIns.push({ owner, key: "toJSON", value: undefined });

/**
 * Runs `work` with the built-ins that the page replaced put back for that long.
 * @template T
 * @param {() => T} work
 */
export function pristine(work) {
  /** @type {{owner: any, key: string, theirs: PropertyDescriptor}[]} */
  const swapped = [];
  for (let index = 0; index < builtIns.length; index++) {
    const { owner, key, value } = builtIns[index];
    const theirs = owner[key] === value ? undefined : getOwnPropertyDescriptor(owner, key);
    if (!theirs?.configurable) continue;
    swapped[swapped.length] = { owner, key, theirs };
    defineProperty(owner, key, { value, writable: true });
  }
  try {
    return work();
  } finally {
    for (let index = 0; index < swapped.length; index++) {
      defineProperty(swapped[index].owner, swapped[index].key, swapped[index].theirs);
    }
  }
}

/** @param {unknown} value */
export const toJson = (value) => pristine(() => stringify(value));

/** Sends a fact at once, for those that a navigation would otherwise take with it. @param {object} fact */
export function tell(fact) {
  binding ??= host.__pagewitnessTell;
  pristine(() => binding?.(stringify(fact))?.catch(() => {}));
}
