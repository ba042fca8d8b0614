"""What the witness can be asked. A class's fields are the arguments, and its base names the answer.

To add a call: declare it here, run `python scripts/witness_types.py`, and `tsc` asks for its entry in `main.js`.
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Generic, Literal, TypeVar, dataclass_transform

from pagewitness.browser.witness import answers

Answer = TypeVar("Answer", covariant=True)
Want = Literal["click", "fill", "check", "select", "upload", "option", "scope", "any", "whole", "part"]
Selection = Literal["all", "end", "none"]


def script_name(name: str) -> str:
    """`ReadField` is `readField` to the witness, and `role_alone` is `roleAlone`."""
    first, *rest = name.split("_")
    return first[0].lower() + first[1:] + "".join(word.title() for word in rest)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class _Declared:
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(frozen=True)(cls)


class Call(_Declared, Generic[Answer]):
    def message(self) -> dict[str, Any]:
        given = {script_name(each.name): getattr(self, each.name) for each in fields(self)}
        return {"name": script_name(type(self).__name__), "given": given}


class ElementCall(Call[Answer]):
    """`Element.call` fills the handle in. In a look-ahead, none stands for the one match that was found."""

    handle: str = field(default="", kw_only=True)


# The page


class Page(Call[answers.Page]):
    pass


class SetClock(Call[None]):
    offset: int  # Milliseconds from the real time.
    skip: int  # By how many its timers come nearer.


class Drawn(Call[None]):
    """Waits for the next frame."""


class Settle(Call[answers.Settled]):
    since: float
    limit: float  # Milliseconds.
    timers: list[tuple[str, bool]]  # As earlier pages answered them.


class DropVerdict(Call[Literal["ignored", "welcome", "taken"]]):
    """Of the drag since the last time that this was asked: whether the page would take a drop, or read its files."""


class HasNews(Call[bool]):
    """Whether the page has changed since the last outline that was a baseline."""


class Loading(Call[answers.Loading | None]):
    within: list[str] | None


class NoteShown(Call[None]):
    """Before an action's input. Aiming does it too."""

    since: float


class PageBefore(Call[answers.PageBefore | None]):
    since: float


class StoppedWorkAge(Call[float]):
    """How many milliseconds ago the witness began the work in which it was stopped; 0 if it was not."""


class Aftermath(Call[answers.Aftermath]):
    since: float
    standing: float  # What came since then counts too, if it is still there.


class IsBlank(Call[bool]):
    pass


class Links(Call[list[str]]):
    pass


class PendingTimers(Call[list[answers.Timer]]):
    """Those that input set off since then, and that may yet write."""

    since: float


class ShowsLoginForm(Call[bool]):
    pass


class StorageKeys(Call[list[str]]):
    pass


class MatchesMedia(Call[bool]):
    query: str


class MayHideRoots(Call[bool]):
    limit: int  # Elements.


# Reading


class Outline(Call[answers.Outline]):
    scope: str | None
    whole: bool
    since: float
    baseline: bool


class Details(Call[dict[str, answers.Details]]):
    keys: list[str]


class Text(Call[list[str]]):
    scope: str | None


class Html(Call[str]):
    scope: str | None


class Tables(Call[list[answers.Table]]):
    scope: str | None


class ShownTexts(Call[answers.ShownTexts]):
    pass


class BoxesOfTexts(Call[list[answers.Box]]):
    indexes: list[int]


class Boxes(Call[list[answers.Box]]):
    handles: list[str]


class Purposes(Call[list[answers.Purpose | None]]):
    """None for a control that is gone."""

    handles: list[str]


class VirtualLists(Call[list[answers.VirtualList]]):
    within: list[str] | None


class UndrawnCode(Call[list[str | None]]):
    """The whole text of each code editor that draws only some of its lines. None where it does not give that."""

    within: list[str] | None


class ScrollList(Call[None]):
    scroller: str
    sideways: str | None
    to: answers.Pair


class ListProgress(Call[answers.ListProgress]):
    room: str
    scroller: str
    sideways: str | None


# Finding


class Find(Call[answers.Matches]):
    target: answers.Target
    want: Want
    within: list[str] | None
    role_alone: bool
    limit: int
    since: float | None = None  # For an expectation: when the last action began.
    in_order: bool = False  # As they are drawn.


class FindHidden(Call[list[answers.Brief]]):
    target: answers.Target


class Candidates(Call[list[answers.Candidate]]):
    role: str
    tag: str
    texts: list[str]
    limit: int
    within: list[str] | None


# One element


class Facts(ElementCall[answers.Facts]):
    pass


class Record(ElementCall[answers.Recorded]):
    pass


class Makers(ElementCall[list[answers.Maker]]):
    pass


class Inspect(ElementCall[answers.Inspected]):
    pass


class IsVisible(ElementCall[bool]):
    pass


class Overlay(ElementCall[answers.Brief | None]):
    """What hides it, if anything does."""


class IsInside(ElementCall[bool]):
    within: list[str] | None


class IsNativeOption(ElementCall[bool]):
    pass


class Hydration(ElementCall[Literal["other", "dry", "part", "ready"]]):
    """`part`: the root is hydrated and this element is not. Its code is on its way, or it is not React's."""


class FrameOrigin(ElementCall[answers.Pair]):
    pass


# The pointer


class Aim(ElementCall[answers.PressSpot]):
    usable: bool
    press: bool
    since: float  # When the step began.
    words: str = ""
    reveals: bool = False


class AimDrop(ElementCall[answers.DropSpot]):
    pass


class ThroughFrame(ElementCall[answers.FrameSpot]):
    x: float
    y: float


class HeardTestKey(Call[Literal["heard", "missed", ""]]):
    pass


class SawPointer(Call[bool]):
    pass


class PressVerdict(Call[Literal["hit", "missed", ""]]):
    pass


class IsPointerDown(Call[bool]):
    pass


class IsDraggable(ElementCall[bool]):
    """By the browser's own drag and drop."""


class NotePage(Call[None]):
    """Just before the press."""


class NoteUpload(Call[None]):
    """Just before files are given."""


class ReadUpload(Call[answers.Upload]):
    names: list[str]


class HasOnlyNewClasses(Call[bool]):
    """Since `NotePage`."""


class WasInVain(Call[bool]):
    """Whether the page is as it was, with nothing at either end that we cannot read."""

    ends: list[str]


class HoldLeft(Call[float]):
    """How many milliseconds the press that began then has yet to be held, before it can drag."""

    since: float


class Tracks(Call[list[answers.Track]]):
    within: list[str] | None


class MoveTrack(Call[answers.TrackMoved]):
    scroller: str
    sideways: bool
    to: float


class BringIntoView(ElementCall[None]):
    pass


class Peek(Call[bool]):
    """Scrolls it into view without the page's knowing. If it had to, `EndPeek` must follow."""

    handle: str


class EndPeek(Call[None]):
    pass


class ScrollBy(Call[answers.Scrolled | None]):
    scope: str | None
    by: float


# Fields


class FieldIn(ElementCall[answers.NamedField]):
    pass


class FocusedField(Call[answers.NamedField | None]):
    pass


class ReadField(ElementCall[answers.Field]):
    pass


class SliderValue(ElementCall[float | None]):
    pass


class Focus(ElementCall[bool]):
    select: Selection


class FocusPlainField(ElementCall[bool]):
    """Aims at an ordinary text field, and selects its text. False, with nothing done, for any other element."""

    since: float


class InsertText(Call[None]):
    text: str


class Paste(Call[bool]):
    """Whether the page took it."""

    text: str


class ValueToSet(ElementCall[str]):
    value: str


class SetField(ElementCall[None]):
    value: str


class LabelsToChoose(ElementCall[str]):
    values: list[str]


class ChooseOptions(ElementCall[None]):
    values: list[str]


class ReadMenu(Call[answers.Menu | None]):
    """About the native select in which an option was last chosen."""


class NoteTexts(Call[None]):
    """Before a list or picker is opened, so that what is new can be told."""


class ReadChoice(ElementCall[answers.Choice]):
    value: str


class Suggestions(ElementCall[list[answers.Suggestion]]):
    pass


class MarksWhileShut(ElementCall[int | None]):
    """Of an option whose list has closed."""


class HasPicker(ElementCall[bool]):
    pass


class Segments(ElementCall[list[answers.Segment]]):
    pass


class CodeBoxes(ElementCall[list[answers.CodeBox]]):
    """The row of narrow fields that begins with this one."""


class ReplaceLines(ElementCall[None]):
    text: str


class CopySelection(Call[str]):
    pass


class Blur(Call[None]):
    pass


class HoldForm(Call[None]):
    """The next Enter does not send a form."""


# A person in control


class WatchPerson(Call[None]):
    occasion: answers.Occasion | None


class PersonPastes(Call[bool]):
    """Whether the page took the text."""

    text: str


class PickOption(ElementCall[None]):
    index: int
