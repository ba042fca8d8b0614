// Made by scripts/witness_types.py from calls.py and answers.py. Edit those.

export interface Target { kind: "ref" | "role" | "text" | "css" | "xpath" | "testid" | "at"; value: string; role: string; whole: boolean; point?: [number, number] | null }
export interface Brief { handle: string; role: string; name: string; hint: string; context: string }
export interface State { text: string; value: string | null; optionValue: string | null; states: Array<string>; stateClass: string; checked: boolean | "mixed" | null; secret: boolean }
export interface Facts { handle: string; role: string; name: string; hint: string; context: string; text: string; value: string | null; optionValue: string | null; states: Array<string>; stateClass: string; checked: boolean | "mixed" | null; secret: boolean }
export interface Sighting { text: string; value: string | null; optionValue: string | null; states: Array<string>; stateClass: string; checked: boolean | "mixed" | null; secret: boolean; overlay: Brief | null; typedIn: Brief | null; isPartial: boolean; wasThere: boolean; isMessage: boolean }
export interface Recorded { handle: string; role: string; name: string; hint: string; context: string; target: Target; within: Target | null; fingerprint: Record<string, any> }
export interface Inspected { handle: string; role: string; name: string; hint: string; context: string; text: string; value: string | null; optionValue: string | null; states: Array<string>; stateClass: string; checked: boolean | "mixed" | null; secret: boolean; target: Target; within: Target | null; fingerprint: Record<string, any>; visible: boolean; selector: string; box: Array<number>; attributes: Record<string, string>; styles: Record<string, string> }
export interface Maker { name: string; file: string; line: number; frame: string }
export interface Candidate { handle: string; role: string; name: string; hint: string; context: string; disabled: boolean; fingerprint: Record<string, any> }
export interface Matches { rank: number; count: number; matches: Array<Brief>; sightings: Array<Sighting> }
export interface Field { kind: "text" | "editor" | "set" | "select" | "file" | "check" | "slider" | "segments" | ""; type: string; value: string | null; checked: boolean | "mixed" | null; secret: boolean; readOnly: boolean; focused: boolean; hasSelection: boolean; isForCode: boolean; isTextArea: boolean; isDrawnNumber: boolean; isUnseen: boolean; keys: "each" | "last" | ""; hasSuggestions: boolean; multiple: boolean; limits: Array<string> }
export interface NamedField { handle: string; role: string; name: string; hint: string; context: string; field: Field }
export interface Menu { isEchoed: boolean; isReset: boolean }
export interface Suggestion { value: string; label: string }
export interface Segment { handle: string; marks: string; text: string; now: string; max: string }
export interface CodeBox { handle: string; value: string }
export interface Track { scroller: string; sideways: boolean; at: number; size: number }
export interface TrackMoved { range: number; isRedrawn: boolean }
export interface Option { handle: string; role: string; name: string; hint: string; context: string; lines: Array<string>; isDisabled: boolean; isSelected: boolean; isTicked: boolean; isOneOfMany: boolean; marks: number; isAction: boolean }
export interface Choice { control: Brief; shell: string; isControl: boolean; isDisabled: boolean; ownsFocus: boolean; isList: boolean; isOpen: boolean; takesEscape: boolean; text: string; shown: Array<string>; isIcon: boolean; isPlaceholder: boolean; around: Array<string>; names: Array<string>; matches: Array<Option>; fewestMarks: number; track: Track | null }
export interface Point { x: number; y: number }
export interface Spot { x: number; y: number; scrolled: boolean }
export interface PressSpot { x: number; y: number; scrolled: boolean; start: Point | null }
export interface DropSpot { x: number; y: number; scrolled: boolean; under: Brief | null }
export interface FrameSpot { x: number; y: number; scrolled: boolean; turned: boolean }
export interface Scrolled { moved: number; at: number; range: number; sideways: boolean }
export interface Loading { text: string; isDeclared: boolean }
export interface PageBefore { title: string; url: string }
export interface Page { title: string; url: string; scroll: [number, number]; view: [number, number]; ratio: number; size: [number, number] }
export interface Outline { nodes: Array<Record<string, any>>; restyled: Array<[string, string]>; title: string; url: string }
export interface Details { handle: string; role: string; isMixed: boolean; level?: string; href?: Array<string>; focused: boolean; box: Array<number> }
export interface Purpose { href: string; type: string; marks: string; submits: boolean }
export interface Row { place: number; cells: Array<[number, string]> }
export interface Table { identity: string; name: string; rows: Array<Row>; declared: number; isPlaced: boolean; isVirtual: boolean }
export interface VirtualList { role: string; name: string; rowRole: string; whole: string; room: string; scroller: string; sideways: string | null; at: [number, number]; start: number; end: number; lacksFirst: boolean; lacksLast: boolean; screens: number }
export interface ListProgress { next: [number, number] | null; isStuck: boolean }
export interface ShownTexts { texts: Array<string>; revealed: Array<number> }
export interface Revealed { shown: Array<string>; hidden: Array<string> }
export interface Notice { text: string; alert: boolean; tone: "bad" | "good" | "" }
export interface Aftermath { notices: Array<Notice>; marksField: boolean; asksForPassword: boolean; isLoginForm: boolean; showsFallback: boolean; hasLoaded: boolean }
export interface Timer { label: string; left: number; edits: boolean }
export interface NewText { text: string; replaces: boolean; looksBad: boolean; isNews: boolean }
export interface Settled { blank: "problem" | "warning" | ""; running: Array<string>; polls: Array<string>; unawaited: Array<string>; passing: Array<string>; shown: Array<NewText>; timers: Array<[string, boolean]>; download: boolean; revealed: Revealed | null }
export interface Upload { isSame: boolean; unnamed: Array<string>; sendsNamesOnly: boolean }
export interface Occasion { asked: boolean; forSecret: boolean; windowless: boolean }
export interface Objection { why: string; was?: string; now?: string; by?: Brief; type?: string; limits?: Array<string>; value?: string; options?: Array<string> }

export interface Calls {
  page: { given: {}; answer: Page };
  setClock: { given: { offset: number; skip: number }; answer: void };
  drawn: { given: {}; answer: void };
  settle: { given: { since: number; limit: number; timers: Array<[string, boolean]> }; answer: Settled };
  dropVerdict: { given: {}; answer: "ignored" | "welcome" | "taken" };
  hasNews: { given: {}; answer: boolean };
  loading: { given: { within: Array<string> | null }; answer: Loading | null };
  noteShown: { given: { since: number }; answer: void };
  pageBefore: { given: { since: number }; answer: PageBefore | null };
  stoppedWorkAge: { given: {}; answer: number };
  aftermath: { given: { since: number; standing: number }; answer: Aftermath };
  isBlank: { given: {}; answer: boolean };
  links: { given: {}; answer: Array<string> };
  pendingTimers: { given: { since: number }; answer: Array<Timer> };
  showsLoginForm: { given: {}; answer: boolean };
  storageKeys: { given: {}; answer: Array<string> };
  matchesMedia: { given: { query: string }; answer: boolean };
  mayHideRoots: { given: { limit: number }; answer: boolean };
  outline: { given: { scope: string | null; whole: boolean; since: number; baseline: boolean }; answer: Outline };
  details: { given: { keys: Array<string> }; answer: Record<string, Details> };
  text: { given: { scope: string | null }; answer: Array<string> };
  html: { given: { scope: string | null }; answer: string };
  tables: { given: { scope: string | null }; answer: Array<Table> };
  shownTexts: { given: {}; answer: ShownTexts };
  boxesOfTexts: { given: { indexes: Array<number> }; answer: Array<[number, number, number, number]> };
  boxes: { given: { handles: Array<string> }; answer: Array<[number, number, number, number]> };
  purposes: { given: { handles: Array<string> }; answer: Array<Purpose | null> };
  virtualLists: { given: { within: Array<string> | null }; answer: Array<VirtualList> };
  undrawnCode: { given: { within: Array<string> | null }; answer: Array<string | null> };
  scrollList: { given: { scroller: string; sideways: string | null; to: [number, number] }; answer: void };
  listProgress: { given: { room: string; scroller: string; sideways: string | null }; answer: ListProgress };
  find: { given: { target: Target; want: "click" | "fill" | "check" | "select" | "upload" | "option" | "scope" | "any" | "whole" | "part"; within: Array<string> | null; roleAlone: boolean; limit: number; since: number | null; inOrder: boolean }; answer: Matches };
  findHidden: { given: { target: Target }; answer: Array<Brief> };
  candidates: { given: { role: string; tag: string; texts: Array<string>; limit: number; within: Array<string> | null }; answer: Array<Candidate> };
  facts: { given: { handle: string }; answer: Facts };
  record: { given: { handle: string }; answer: Recorded };
  makers: { given: { handle: string }; answer: Array<Maker> };
  inspect: { given: { handle: string }; answer: Inspected };
  isVisible: { given: { handle: string }; answer: boolean };
  overlay: { given: { handle: string }; answer: Brief | null };
  isInside: { given: { handle: string; within: Array<string> | null }; answer: boolean };
  isNativeOption: { given: { handle: string }; answer: boolean };
  hydration: { given: { handle: string }; answer: "other" | "dry" | "part" | "ready" };
  frameOrigin: { given: { handle: string }; answer: [number, number] };
  aim: { given: { handle: string; usable: boolean; press: boolean; since: number; words: string; reveals: boolean }; answer: PressSpot };
  aimDrop: { given: { handle: string }; answer: DropSpot };
  throughFrame: { given: { handle: string; x: number; y: number }; answer: FrameSpot };
  heardTestKey: { given: {}; answer: "heard" | "missed" | "" };
  sawPointer: { given: {}; answer: boolean };
  pressVerdict: { given: {}; answer: "hit" | "missed" | "" };
  isPointerDown: { given: {}; answer: boolean };
  isDraggable: { given: { handle: string }; answer: boolean };
  notePage: { given: {}; answer: void };
  noteUpload: { given: {}; answer: void };
  readUpload: { given: { names: Array<string> }; answer: Upload };
  hasOnlyNewClasses: { given: {}; answer: boolean };
  wasInVain: { given: { ends: Array<string> }; answer: boolean };
  holdLeft: { given: { since: number }; answer: number };
  tracks: { given: { within: Array<string> | null }; answer: Array<Track> };
  moveTrack: { given: { scroller: string; sideways: boolean; to: number }; answer: TrackMoved };
  bringIntoView: { given: { handle: string }; answer: void };
  peek: { given: { handle: string }; answer: boolean };
  endPeek: { given: {}; answer: void };
  scrollBy: { given: { scope: string | null; by: number }; answer: Scrolled | null };
  fieldIn: { given: { handle: string }; answer: NamedField };
  focusedField: { given: {}; answer: NamedField | null };
  readField: { given: { handle: string }; answer: Field };
  sliderValue: { given: { handle: string }; answer: number | null };
  focus: { given: { handle: string; select: "all" | "end" | "none" }; answer: boolean };
  focusPlainField: { given: { handle: string; since: number }; answer: boolean };
  insertText: { given: { text: string }; answer: void };
  paste: { given: { text: string }; answer: boolean };
  valueToSet: { given: { handle: string; value: string }; answer: string };
  setField: { given: { handle: string; value: string }; answer: void };
  labelsToChoose: { given: { handle: string; values: Array<string> }; answer: string };
  chooseOptions: { given: { handle: string; values: Array<string> }; answer: void };
  readMenu: { given: {}; answer: Menu | null };
  noteTexts: { given: {}; answer: void };
  readChoice: { given: { handle: string; value: string }; answer: Choice };
  suggestions: { given: { handle: string }; answer: Array<Suggestion> };
  marksWhileShut: { given: { handle: string }; answer: number | null };
  hasPicker: { given: { handle: string }; answer: boolean };
  segments: { given: { handle: string }; answer: Array<Segment> };
  codeBoxes: { given: { handle: string }; answer: Array<CodeBox> };
  replaceLines: { given: { handle: string; text: string }; answer: void };
  copySelection: { given: {}; answer: string };
  blur: { given: {}; answer: void };
  holdForm: { given: {}; answer: void };
  watchPerson: { given: { occasion: Occasion | null }; answer: void };
  personPastes: { given: { text: string }; answer: boolean };
  pickOption: { given: { handle: string; index: number }; answer: void };
}

export type Given<Name extends keyof Calls> = Calls[Name]["given"];
export type Answer<Name extends keyof Calls> = Calls[Name]["answer"];
export type Handlers = { [N in keyof Calls]: (given: Given<N>) => Answer<N> | Promise<Answer<N>> };
