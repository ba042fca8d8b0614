"""What the witness answers. `python scripts/witness_types.py` turns these into its own types, in `protocol.d.ts`."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict

from pagewitness.core.targets import Kind

Box = tuple[float, float, float, float]  # Left, top, width and height, in the frame's viewport.
Pair = tuple[float, float]
FieldKind = Literal["text", "editor", "set", "select", "file", "check", "slider", "segments", ""]


class Target(TypedDict):
    kind: Kind
    value: str
    role: str
    whole: bool
    point: NotRequired[Pair | None]


class Brief(TypedDict):
    """Enough to name an element in a reply."""

    handle: str
    role: str
    name: str
    hint: str
    context: str


class State(TypedDict):
    """What expectations compare. The value is in clear."""

    text: str
    value: str | None
    optionValue: str | None
    states: list[str]
    stateClass: str  # Such as `.active`.
    checked: bool | Literal["mixed"] | None
    secret: bool


class Facts(Brief, State):
    pass


class Sighting(State):
    """What a match is worth to an expectation."""

    overlay: Brief | None  # It lies under this.
    typedIn: Brief | None  # It is what was typed into this editor.
    isPartial: bool  # Its text is only the lines that an editor has drawn.
    wasThere: bool  # Before the last action, and nothing has renewed it.
    isMessage: bool


class Recorded(Brief):
    """How to find the element again without a ref."""

    target: Target
    within: Target | None
    fingerprint: dict[str, Any]


class Inspected(Facts, Recorded):
    visible: bool
    selector: str
    box: list[int]
    attributes: dict[str, str]
    styles: dict[str, str]


class Maker(TypedDict):
    """A component that made an element, with a file, or else a frame of a served script."""

    name: str
    file: str
    line: int  # 0 when the framework keeps none.
    frame: str


class Candidate(Brief):
    disabled: bool
    fingerprint: dict[str, Any]


class Matches(TypedDict):
    rank: int  # Lower is a better kind of match.
    count: int
    matches: list[Brief]  # The first ones.
    sightings: list[Sighting]  # Of each of those, for an expectation.


class Field(TypedDict):
    kind: FieldKind
    type: str
    value: str | None
    checked: bool | Literal["mixed"] | None
    secret: bool
    readOnly: bool
    focused: bool
    hasSelection: bool
    isForCode: bool
    isTextArea: bool
    isDrawnNumber: bool  # A text field that a library has made a number field of.
    isUnseen: bool  # Something else is drawn for it.
    keys: Literal["each", "last", ""]  # Those that the page would miss if text came without any.
    hasSuggestions: bool
    multiple: bool
    limits: list[str]


class NamedField(Brief):
    field: Field


class Menu(TypedDict):
    isEchoed: bool  # The option's label has come up elsewhere.
    isReset: bool  # The page's own script put the prompt back at once.


class Suggestion(TypedDict):
    value: str
    label: str


class Segment(TypedDict):
    """A part of a date or time."""

    handle: str
    marks: str  # What its attributes call it.
    text: str
    now: str
    max: str


class CodeBox(TypedDict):
    handle: str
    value: str


class Track(TypedDict):
    """One direction of a scroller."""

    scroller: str
    sideways: bool
    at: float
    size: float


class TrackMoved(TypedDict):
    range: float
    isRedrawn: bool


class Option(Brief):
    lines: list[str]
    isDisabled: bool
    isSelected: bool  # Some lists say so of the option under the pointer.
    isTicked: bool
    isOneOfMany: bool  # Selected in a list that takes several. Some say that of the option that the keys are on.
    marks: int  # Icons and the like. Some lists show what is chosen by nothing but one more.
    isAction: bool  # An item of a menu, by its markup.


class Choice(TypedDict):
    """A select that the page draws."""

    control: Brief
    shell: str  # The handle of the box that is drawn for it.
    isControl: bool
    isDisabled: bool
    ownsFocus: bool  # The focus is in it, or in what it brought up.
    isList: bool  # Its options are always there, as in a group of radios.
    isOpen: bool
    takesEscape: bool  # The key is its own, and would not close a dialog or an editor around it.
    text: str  # In its own text field.
    shown: list[str]
    isIcon: bool  # It shows no words.
    isPlaceholder: bool
    around: list[str]
    names: list[str]  # Of the options that are drawn.
    matches: list[Option]
    fewestMarks: int  # On any option. An icon that all of them have marks no choice.
    track: Track | None


class Point(TypedDict):
    x: float
    y: float


class Spot(Point):
    scrolled: bool


class PressSpot(Spot):
    start: Point | None  # Where the pointer has to move first.


class DropSpot(Spot):
    under: Brief | None


class FrameSpot(Spot):
    turned: bool  # The frame is rotated or mirrored, so the point is no good.


class Scrolled(TypedDict):
    moved: int
    at: int
    range: int
    sideways: bool


class Loading(TypedDict):
    text: str
    isDeclared: bool


class PageBefore(TypedDict):
    title: str
    url: str


class Page(PageBefore):
    scroll: Pair
    view: Pair
    ratio: float
    size: Pair


class Outline(TypedDict):
    nodes: list[dict[str, Any]]
    restyled: list[tuple[str, str]]  # What the last action changed the style of, and how.
    title: str
    url: str


class Details(TypedDict):
    handle: str
    role: str
    isMixed: bool
    level: NotRequired[str]
    href: NotRequired[list[str]]
    focused: bool
    box: list[int]


class Purpose(TypedDict):
    """What a control's markup says that it does."""

    href: str
    type: str
    marks: str  # Its id, classes and form action.
    submits: bool


class Row(TypedDict):
    place: int  # Puts rows in order, and tells one that was read twice.
    cells: list[tuple[int, str]]  # With the numbers of their columns.


class Table(TypedDict):
    identity: str  # Not `key`: readings are masked, and a random value under that name is taken for a secret.
    name: str
    rows: list[Row]
    declared: int  # How many rows it says that it has; 0 if it does not say.
    isPlaced: bool  # Its columns go by their place in pixels.
    isVirtual: bool


class VirtualList(TypedDict):
    """One that draws only the rows in view. `whole`, `room`, `scroller` and `sideways` are handles."""

    role: str
    name: str
    rowRole: str
    whole: str
    room: str
    scroller: str
    sideways: str | None
    at: Pair
    start: float
    end: float
    lacksFirst: bool  # Its first row is not drawn now.
    lacksLast: bool
    screens: int


class ListProgress(TypedDict):
    next: Pair | None
    isStuck: bool  # Rows should be in view, and none is.


class ShownTexts(TypedDict):
    texts: list[str]
    revealed: list[int]  # Which of them are passwords in clear.


class Revealed(TypedDict):
    shown: list[str]
    hidden: list[str]


class Notice(TypedDict):
    text: str
    alert: bool
    tone: Literal["bad", "good", ""]


class Aftermath(TypedDict):
    notices: list[Notice]
    marksField: bool
    asksForPassword: bool
    isLoginForm: bool  # The page is new, and has one.
    showsFallback: bool
    hasLoaded: bool


class Timer(TypedDict):
    label: str
    left: float  # Milliseconds.
    edits: bool  # Typing or choosing began it, so it may be a debounce.


class NewText(TypedDict):
    text: str
    replaces: bool  # It has a heading or is an alert, and stands where the control that was pressed is gone.
    looksBad: bool  # It is an alert, or styled as an error.
    isNews: bool  # A new page has it as a message, or styled as a success.


class Settled(TypedDict):
    blank: Literal["problem", "warning", ""]  # How grave it is, if the step left the page blank.
    running: list[str]
    polls: list[str]
    unawaited: list[str]
    passing: list[str]
    shown: list[NewText]  # Short texts that an input brought up and that are still there, each told once.
    timers: list[tuple[str, bool]]  # Places in the code that set a timer, and whether it goes round idly.
    download: bool
    revealed: Revealed | None


class Upload(TypedDict):
    isSame: bool  # The page is as it was, with nothing on it that we cannot read.
    unnamed: list[str]
    sendsNamesOnly: bool  # A file is in a form that posts, and is not multipart.


class Occasion(TypedDict):
    """Why a person has control."""

    asked: bool  # The automation asked for them.
    forSecret: bool  # Its reason speaks of a code or password.
    windowless: bool  # Nobody would see a pop-up of the browser's own.


class Objection(TypedDict):
    """Why the witness would not do it."""

    why: str
    was: NotRequired[str]
    now: NotRequired[str]
    by: NotRequired[Brief]
    type: NotRequired[str]
    limits: NotRequired[list[str]]
    value: NotRequired[str]
    options: NotRequired[list[str]]
