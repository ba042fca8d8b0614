// Functions that Python sends to a page one at a time, where JSON will not do. Each stands alone: see entries.py.

/** Undefined where there is no witness. @param {string} json */
export function call(json) {
  return window.__pagewitness?.call(json);
}

/** @param {Parameters<Window["__pagewitness"]["run"]>} given */
export function run(...given) {
  return window.__pagewitness.run(...given);
}

/** @param {Element} element */
export function adopt(element) {
  return window.__pagewitness.adopt(element);
}

/** @param {Element[]} elements @param {number} limit */
export function adoptFirst(elements, limit) {
  return elements.slice(0, limit).map((each) => window.__pagewitness.adopt(each));
}

/** @this {ShadowRoot} */
export function adoptRoot() {
  window.__pagewitness.adoptRoot(this);
}

/** @param {string} handle */
export function elementOf(handle) {
  return window.__pagewitness.elementOf(handle);
}

/** @param {(...elements: Element[]) => unknown} work @param {string[]} handles */
export function withElements(work, handles) {
  return () => work(...handles.map(window.__pagewitness.elementOf));
}

/** A dialog cuts a call short, so the result is kept in the page until it has been read. @param {() => unknown} make */
export function keepingResult(make) {
  const work = async (/** @type {unknown[]} */ given) => {
    const made = make();
    return typeof made === "function" ? made(...given) : made;
  };
  return (/** @type {unknown[]} */ ...given) => (window[Symbol.for("pagewitness.result")] = work(given));
}

export function keptResult() {
  return window[Symbol.for("pagewitness.result")];
}

export function dropResult() {
  delete window[Symbol.for("pagewitness.result")];
}

/** Whether the element accepted it. A file is its name, its type and its content in base64; `data` is JSON.
 * @param {Element} element @param {{files: string[][], data: string, x: number, y: number}} load */
export function dropOn(element, { files, data, x, y }) {
  const dataTransfer = new DataTransfer();
  for (const [name, type, text] of files) {
    dataTransfer.items.add(new File([Uint8Array.from(atob(text), (each) => each.charCodeAt(0))], name, { type }));
  }
  for (const [type, text] of Object.entries(JSON.parse(data))) dataTransfer.setData(type, text);
  const options = { bubbles: true, cancelable: true, composed: true, dataTransfer, clientX: x, clientY: y };
  const send = (/** @type {string} */ type) => element.dispatchEvent(new DragEvent(type, options));
  send("dragenter");
  const isAccepted = !send("dragover");
  send(isAccepted ? "drop" : "dragleave");
  return isAccepted;
}

/** In base64. Null if it is over the limit. @param {string} url @param {number} limit */
export async function readBlob(url, limit) {
  const blob = await (await fetch(url)).blob();
  const reader = new FileReader();
  if (blob.size > limit) return null;
  await new Promise((done) => ((reader.onloadend = done), reader.readAsDataURL(blob)));
  return `${reader.result}`.split(",").pop();
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((done) => setTimeout(done, milliseconds));
}

/** Chromium does not wait for an untouched page that it is told to leave, and a pause there would never end. */
export function breakOnLeaving() {
  let leavesByItself = false;
  Reflect.get(window, "navigation")?.addEventListener("navigate", () => {
    leavesByItself = true;
    setTimeout(() => (leavesByItself = false));
  });
  addEventListener("beforeunload", () => {
    if (leavesByItself || navigator.userActivation.hasBeenActive) debugger;
  });
}

/** Returns the way to stop, which tells whether the browser's own drag and drop began meanwhile. */
export function watchDrag() {
  /** @type {Event[]} */
  const starts = [];
  const note = (/** @type {Event} */ event) => void starts.push(event);
  addEventListener("dragstart", note, true);
  return () => {
    removeEventListener("dragstart", note, true);
    return starts.some((event) => event.isTrusted && !event.defaultPrevented);
  };
}

/** @param {HTMLInputElement} field */
export function fileNames(field) {
  return [...(field.files ?? [])].map((file) => file.name); // Old libraries replace `Array.from`.
}

/** @param {string} text */
export function copyText(text) {
  document.oncopy = (event) => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
  };
  document.execCommand("copy");
}
