// The witness's one door. Every call takes JSON and returns JSON.

// First, so that no other listener of ours takes its key for input.
import { heardTestKey } from "./hearing.js";
import { aim, aimDrop, holdLeft, pressVerdict, reveal, sawPointer, scrollBy, throughFrame } from "./aim.js";
import { noteShown, pageBefore } from "./before.js";
import { audit, surveyAnew } from "./builtins.js";
import { loadingIn } from "./changes.js";
import { hasPicker, marksWhileShut, noteTexts, readChoice, suggestionsOf } from "./choices.js";
import { setClock } from "./clock.js";
import { partlyDrawnEditors, wholeCode } from "./code.js";
import { overlayOver } from "./covers.js";
import { brief, facts, inspect, markup, record } from "./describe.js";
import { makersOf } from "./components.js";
import { run } from "./data.js";
import { detailsOf, purposeOf } from "./details.js";
import { adoptRoot, box, focused, forget, holds, queryAll, style } from "./dom.js";
import { hasOnlyNewClasses, notePage, wasInVain } from "./drags.js";
import { blur, chooseOptions, copySelection, fieldIn, focus, holdForm, insertText, isPlainField, labelsToChoose, paste, readField, replaceLines, setField, statedNumber, valueToSet } from "./fields.js";
import { candidates } from "./fingerprint.js";
import { hydration } from "./frameworks.js";
import { Refusal, documentId, elementOf, handleOf, identityOf } from "./handles.js";
import { boxesOfTexts, shownTexts } from "./masks.js";
import { asScope, find, findHidden } from "./match.js";
import { readMenu } from "./menus.js";
import { drawn, now, pristine, toJson } from "./natives.js";
import { aftermath, isBlank } from "./notices.js";
import { asDrawn } from "./order.js";
import { hasNews, outline } from "./outline.js";
import { boxesFrom, readSegments } from "./parts.js";
import { endPeek, peek } from "./peek.js";
import { isPointerDown, personPastes, pickOption, watchPerson } from "./person.js";
import { dropVerdict } from "./pickers.js";
import { mayHideRoots } from "./roots.js";
import { newSecrets } from "./secrets.js";
import { covers, partsOf } from "./sections.js";
import { pendingTimers, settle } from "./settle.js";
import { faceOf, isVisible } from "./sight.js";
import { sightingOf } from "./sighting.js";
import { flushMessages } from "./streams.js";
import { noteCall } from "./surface.js";
import { tables } from "./tables.js";
import { linesOf } from "./text.js";
import { moveTrack, tracksOf } from "./tracks.js";
import { noteUpload, readUpload } from "./uploads.js";
import { describeList, listProgress, scrollList, virtualLists } from "./virtual.js";
import { ownWork, stoppedWorkAge } from "./workload.js";

const parse = JSON.parse;
// These run the page's listeners, so their time may be the app's.
const SENDS_EVENTS = new Set(["focus", "focusPlainField", "blur", "copySelection", "replaceLines", "insertText", "paste", "setField", "chooseOptions", "pickOption", "personPastes"]);

/** A page whose first tag has not come has no root, and reads as empty. */
const rootOf = () => document.documentElement ?? document.createElement("html");

/** @param {string | null} handle */
const scopeOf = (handle) => (handle ? partsOf(elementOf(handle)) : [document.body ?? rootOf()]);

/** @param {Element} element @param {string[] | null} within */
const isInside = (element, within) => !within || within.some((scope) => covers(elementOf(scope), element));

/** @param {Element} element @returns {import("./protocol.js").Answer<"boxes">[0]} */
function boxOf(element) {
  const { left, top, width, height } = box(faceOf(element) ?? element);
  return [left, top, width, height];
}

/** @type {import("./protocol.js").Handlers} */
const calls = {
  settle,
  drawn,
  sawPointer,
  heardTestKey,
  pressVerdict,
  dropVerdict,
  shownTexts,
  hasNews,
  hydration: ({ handle }) => hydration(() => elementOf(handle)),
  watchPerson,
  setClock,
  pickOption,
  personPastes,
  isPointerDown,
  outline: ({ scope, ...options }) => outline(scope ? elementOf(scope) : null, options),
  find({ target, want, within, roleAlone, limit, since, inOrder }) {
    const scopes = within?.map(elementOf);
    const { rank, elements } = find(target, want, scopes, roleAlone);
    const meant = want === "scope" ? Array.from(new Set(elements.map((each) => asScope(each, target)))) : elements;
    const first = (inOrder && meant.length > 1 ? asDrawn(meant) : meant).slice(0, limit);
    const sightings = since === null ? [] : first.map((each) => sightingOf(each, target, scopes ?? [], since));
    return { rank, count: meant.length, matches: first.map(brief), sightings };
  },
  findHidden: ({ target }) => findHidden(target).slice(0, 3).map(brief),
  record: ({ handle }) => record(elementOf(handle)),
  candidates: ({ within, ...sought }) => candidates({ ...sought, within: within?.map(elementOf) ?? null }).map(({ element, ...rest }) => ({ ...brief(element), ...rest })),
  details: ({ keys }) => detailsOf(keys),
  purposes: ({ handles }) => handles.map(purposeOf),
  loading: ({ within }) => loadingIn((within ?? [null]).flatMap(scopeOf)),
  noteShown: ({ since }) => noteShown(since),
  pageBefore: ({ since }) => pageBefore(since),
  overlay({ handle }) {
    const overlay = overlayOver(elementOf(handle));
    return overlay && brief(overlay);
  },
  virtualLists: ({ within }) => virtualLists(document).filter(({ rows }) => isInside(rows[0], within)).map(describeList),
  undrawnCode: ({ within }) =>
    partlyDrawnEditors().filter((editor) => isInside(editor, within) || within?.some((scope) => holds(editor, elementOf(scope)))).map(wholeCode),
  scrollList: ({ scroller, sideways, to }) => scrollList(elementOf(scroller), sideways ? elementOf(sideways) : null, to),
  listProgress: ({ room, scroller, sideways }) => listProgress(elementOf(room), elementOf(scroller), sideways ? elementOf(sideways) : null),
  paste: ({ text }) => paste(text),
  stoppedWorkAge,
  facts: ({ handle }) => facts(elementOf(handle)),
  makers: ({ handle }) => makersOf(elementOf(handle)),
  inspect: ({ handle }) => inspect(elementOf(handle)),
  aim: (given) => aim(given, brief),
  aimDrop: ({ handle }) => aimDrop(elementOf(handle), brief),
  throughFrame: (given) => throughFrame(given, brief),
  bringIntoView: ({ handle }) => reveal(elementOf(handle)),
  peek: ({ handle }) => peek(elementOf(handle)),
  endPeek,
  scrollBy: ({ scope, by }) => scrollBy(scope ? elementOf(scope) : null, by),
  fieldIn({ handle }) {
    const field = fieldIn(elementOf(handle));
    return { ...brief(field), field: readField(field) };
  },
  focusedField() {
    const element = focused();
    return element && element !== document.body ? { ...brief(element), field: readField(element) } : null;
  },
  readField: ({ handle }) => readField(elementOf(handle)),
  focusPlainField({ handle, since }) {
    const element = elementOf(handle);
    if (!isPlainField(element)) return false;
    ownWork(() => aim({ handle, usable: true, press: false, words: "", reveals: false, since }, brief));
    return focus(element, "all");
  },
  focus: ({ handle, select }) => focus(elementOf(handle), select),
  insertText: ({ text }) => insertText(text),
  valueToSet: ({ handle, value }) => valueToSet(elementOf(handle), value),
  setField: ({ handle, value }) => setField(elementOf(handle), value),
  labelsToChoose: ({ handle, values }) => labelsToChoose(elementOf(handle), values),
  readMenu,
  chooseOptions: ({ handle, values }) => chooseOptions(elementOf(handle), values),
  noteTexts,
  readChoice: ({ handle, value }) => readChoice(elementOf(handle), value, brief),
  marksWhileShut: ({ handle }) => marksWhileShut(elementOf(handle)),
  suggestions: ({ handle }) => suggestionsOf(elementOf(handle)),
  hasPicker: ({ handle }) => hasPicker(elementOf(handle)),
  segments: ({ handle }) => readSegments(elementOf(handle)),
  codeBoxes: ({ handle }) => boxesFrom(elementOf(handle)).map((each) => ({ handle: handleOf(each), value: each.value })),
  replaceLines: ({ handle, text }) => replaceLines(elementOf(handle), text),
  copySelection,
  blur,
  holdForm,
  isDraggable: ({ handle }) => !!elementOf(handle).closest("[draggable=true]"),
  notePage,
  hasOnlyNewClasses,
  wasInVain: ({ ends }) => wasInVain(ends.map(elementOf)),
  noteUpload,
  readUpload: ({ names }) => readUpload(names),
  holdLeft: ({ since }) => holdLeft(since),
  tracks: ({ within }) => tracksOf(virtualLists(document).filter(({ rows }) => isInside(rows[0], within)), queryAll("[role=grid], [role=treegrid]").filter((grid) => isInside(grid, within))),
  moveTrack: ({ scroller, sideways, to }) => moveTrack(elementOf(scroller), sideways, to),
  aftermath,
  isBlank,
  links: () => queryAll("a[href]").slice(0, 5000).map((each) => each.getAttribute("href")?.slice(0, 500) ?? ""),
  pendingTimers,
  mayHideRoots: ({ limit }) => mayHideRoots(limit),
  isInside: ({ handle, within }) => isInside(elementOf(handle), within),
  isNativeOption: ({ handle }) => !!elementOf(handle).closest("select:not([multiple], [size])"),
  sliderValue: ({ handle }) => statedNumber(elementOf(handle)),
  isVisible: ({ handle }) => isVisible(elementOf(handle)),
  text: ({ scope }) => scopeOf(scope).flatMap((part) => linesOf(part)),
  html: ({ scope }) => (scope ? scopeOf(scope) : [rootOf()]).map(markup).join(""),
  tables: ({ scope }) => scopeOf(scope).flatMap(tables),
  boxes: ({ handles }) => handles.map((handle) => boxOf(elementOf(handle))),
  boxesOfTexts: ({ indexes }) => boxesOfTexts(indexes),
  frameOrigin({ handle }) {
    const frame = elementOf(handle);
    return [box(frame).left + frame.clientLeft + parseFloat(style(frame).paddingLeft), box(frame).top + frame.clientTop + parseFloat(style(frame).paddingTop)];
  },
  matchesMedia: ({ query }) => matchMedia(query).matches,
  showsLoginForm: () => Array.from(document.querySelectorAll("input[type=password]")).filter((field) => field.checkVisibility()).length === 1,
  storageKeys() {
    try {
      return Object.keys(localStorage);
    } catch {
      return []; // The page has no origin, or may not store.
    }
  },
  page() {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? rootOf();
    return { title: document.title, url: location.href, scroll: [scrollX, scrollY], view: [innerWidth, innerHeight], ratio: devicePixelRatio, size: [scrollWidth, scrollHeight] };
  },
};

/** @typedef {{name: keyof typeof calls, given: any}} Call */
/** @typedef {{value?: any, refusal?: object}} Answer */

/** @param {Call} call @returns {Answer} */
function answerTo({ name, given }) {
  forget();
  try {
    return { value: pristine(() => (SENDS_EVENTS.has(name) ? calls[name](given) : ownWork(() => calls[name](given)))) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { refusal: error.facts };
  }
}

/** Answers the calls that the caller expects to make next. An empty handle stands for the one match that was found.
 * @param {Call[]} next @param {Answer} first */
function answersAhead(next, first) {
  const found = first.value?.count === 1 ? first.value.matches[0].handle : "";
  const ahead = [];
  for (const call of first.refusal ? [] : next) {
    if (call.given.handle === "" && !(call.given.handle = found)) break;
    ahead.push({ call, ...answerTo(call) });
  }
  return ahead;
}

/** @param {string} json A call, and those that will follow it. */
async function call(json) {
  /** @type {Call[]} */
  const asked = parse(json);
  const { name } = asked[0];
  noteCall();
  surveyAnew();
  const answer = answerTo(asked[0]);
  // Without a promise, nothing of the page's may run between an answer and those ahead.
  if (typeof answer.value?.then === "function") answer.value = await answer.value;
  const ahead = pristine(() => answersAhead(asked.slice(1), answer));
  const secrets = pristine(() => newSecrets(name === "outline" || name === "page"));
  forget();
  flushMessages();
  return toJson({ ...answer, ahead, secrets, document: documentId, now: now() });
}

/** @param {Element} element */
function adopt(element) {
  forget();
  return pristine(() => toJson({ handle: handleOf(element), key: identityOf(element) }));
}

export const door = Object.freeze({ call, audit, adopt, adoptRoot, elementOf, run });
Object.defineProperty(window, "__pagewitness", { value: door });
