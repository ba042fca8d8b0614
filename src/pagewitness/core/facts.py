"""What was observed, as plain data. Replies, reports and saved checks are views of these."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from pagewitness.core.errors import Code, PagewitnessError
from pagewitness.core.rows import Mail, RowChange, TracedRow
from pagewitness.core.steps import Step

Outcome = Literal["OK", "PROBLEM", "FAILED"]
# `unseen` is a write that outlives its page, and so its answer. `ignored` is nothing: a probe, a superseded search.
RequestOutcome = Literal["open", "done", "refused", "failed", "unseen", "ignored"]


class Flag(StrEnum):
    """What is known about a finding. Each value is how it is shown, in brackets after the source."""

    MOCKED = "mocked"
    OFFLINE = "offline"
    BLOCKED = "blocked by policy"
    STARTED_BY_STEP = "a step started it"  # It is in a loop that an earlier step's input began.
    RETRIED = "a retry worked"
    SWALLOWED = "caught and logged"
    EXPECTED = "expected"
    KNOWN_NOISE = "known noise"
    GUESSED = "the model's guess"
    SHARED_SERVER = "perhaps from another check"
    CHANGED = "changed"  # Its stack passes through a line of the change under review.


@dataclass(slots=True)
class Exchange:
    """A request and, once it has come, its answer."""

    id: int
    tab: str
    method: str
    url: str
    kind: str  # The browser's resource type: document, fetch, xhr, script, image…
    step: int  # The number of the step during or after which it began.
    status: int | None = None
    failure: str = ""
    cancelled: bool = False
    finished: bool = False
    mocked: bool = False
    held_back: bool = False  # By us, as an exploration or a healing does with writes.
    background: bool = False  # Sent by a poll, not because of the step.
    expected: bool = False  # An `expect_request` asked for its status, so a failure is no problem.
    milliseconds: float | None = None
    is_write: bool = False  # As `rules.writes` decided.
    operation: str = ""  # What it asks for, where its address does not say: a mutation's name.
    outcome: RequestOutcome = "open"  # As `rules.outcomes` decided.
    error: str = ""  # What went wrong, where `status` and `failure` do not say: `200 with an error`.
    doubt: str = ""  # What a write's answer said that is not plainly a success: `saved: false`.

    @property
    def answer(self) -> str:
        return self.error or self.failure or str(self.status or ("cancelled" if self.cancelled else "pending"))

    @property
    def is_steps_write(self) -> bool:
        """A write that a step caused, and no poll."""
        return self.is_write and not self.background

    @property
    def went_wrong(self) -> bool:
        return bool(self.error or self.failure) or (self.status or 0) >= 400


@dataclass(frozen=True, slots=True)
class Sent:
    """A write to the app, with its secrets."""

    method: str
    url: str
    body: bytes = field(repr=False)  # Empty when it is too large to keep.


@dataclass(frozen=True, slots=True)
class ConsoleEntry:
    id: int
    tab: str
    level: str  # log, info, warning, error, debug…, or `exception` for an uncaught one.
    text: str
    stack: tuple[str, ...]  # `url:line:column`, innermost first, before source maps.
    step: int


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that went wrong in the app: a problem, which decides verdicts, or a warning, which does not."""

    severity: Literal["problem", "warning"]
    kind: Literal["request", "exception", "console", "crash", "hang", "page", "repeat", "server", "data", "rows"]
    summary: str  # What `allow` patterns match: `PUT /api/profile -> 500`, or the error's message.
    detail: str = ""  # The start of the response's body.
    source: str = ""  # `src/App.jsx:45`, through source maps.
    flags: tuple[Flag, ...] = ()
    background: bool = False  # Not caused by the step in which it came.
    exchange: Exchange | None = None
    stack: tuple[str, ...] = ()  # Every call in the user's own code, innermost first, written like `source`.

    @property
    def is_problem(self) -> bool:
        return self.severity == "problem" and not (self.exchange and self.exchange.expected)

    @property
    def may_be_noise(self) -> bool:
        return self.background and Flag.STARTED_BY_STEP not in self.flags

    @property
    def mark(self) -> str:
        return ", ".join(self.flags)


@dataclass(frozen=True, slots=True)
class Hit:
    """The element that a target came to."""

    role: str
    name: str
    ref: str
    context: str  # The text of its row or card.
    target: str  # A durable target: it finds this element alone, without a ref…
    within: str | None  # …inside this one, when it has twins.
    fingerprint: dict[str, Any]  # Tag, attributes, neighbours and position.


@dataclass(frozen=True, slots=True)
class Message:
    """A short text that appeared on the page."""

    role: str  # alert, status or log; empty for plain text that came and went.
    text: str
    looks_bad: bool = field(default=False, compare=False)  # It is red, or has the class of an error.


@dataclass(frozen=True, slots=True)
class Revealed:
    """The names of some controls and headings that a press brought up, and of some that it took away."""

    shown: list[str]
    hidden: list[str]


@dataclass(slots=True)
class Download:
    name: str
    step: int
    path: str = ""  # Set once it is saved.
    failure: str = ""


@dataclass(frozen=True, slots=True)
class TabEvent:
    kind: Literal["opened", "closed"]
    tab: str
    url: str = ""
    current: str = ""  # The tab that is in use after it closed.


@dataclass(frozen=True, slots=True)
class Dialog:
    kind: str  # alert, confirm, prompt or beforeunload.
    message: str
    default: str


@dataclass(frozen=True, slots=True)
class LinesRun:
    """Of the changed lines of one file, on a server."""

    path: str
    ran: tuple[int, ...]  # In this step.
    never: tuple[int, ...]  # In no step so far.


@dataclass(slots=True)
class StepRecord:
    """The journal's entry for one step."""

    number: int
    step: Step  # As it was asked, variables and secrets not expanded.
    tab: str = ""
    url_before: str = ""
    url: str = ""
    hit: Hit | None = None  # The step's target, or its `into`.
    drop: Hit | None = None  # A drag's `to`.
    scope: Hit | None = None  # Its `in`.
    secret: bool = False  # Its value is a password, and must not be shown or stored.
    by_person: bool = False  # Recorded during a hand-over.
    stands_for: str = ""  # Of a `human` step: what a person did that cannot be replayed, and why.
    failure: str = ""
    hint: str = ""
    code: Code | None = None  # Why it failed.
    culprit: str = ""  # The element that was in its way.
    notes: list[str] = field(default_factory=list)  # What reading back showed: `reformatted to "…"`.
    held_before: bool = (
        False  # An expectation that was true before the last action too, and so does not show its effect.
    )
    running: list[str] = field(default_factory=list)  # What had not finished at the limit.
    findings: list[Finding] = field(default_factory=list)
    hidden: int = 0  # Findings left out because they were told before, or are allowed.
    exchanges: list[Exchange] = field(default_factory=list)
    writes: list[Exchange] = field(default_factory=list)  # Done during it, also if an earlier step sent them.
    sent: list[Sent] = field(default_factory=list)  # The writes that went out during it, or after it.
    commands: list[str] = field(default_factory=list)  # What its writes asked for, where their address does not say.
    rows: list[RowChange] = field(default_factory=list)  # Masked, and without routine ones.
    traced_rows: list[TracedRow] = field(default_factory=list)  # Those of `rows` that came before the step ended.
    row_notes: list[str] = field(default_factory=list)  # Of typed values in another form or place, or in no row.
    saved_nothing: bool = False  # Its write looked like a save, and the watched databases are as they were.
    mails: list[Mail] = field(default_factory=list)  # Without their texts.
    lines: list[LinesRun] = field(default_factory=list)  # Only in a review.
    messages: list[Message] = field(default_factory=list)
    revealed: Revealed | None = None  # None when it was not looked for.
    downloads: list[Download] = field(default_factory=list)
    dialog: Dialog | None = None
    mocks: list[str] = field(default_factory=list)  # Those in force.
    actor: str = ""  # Whose step it was; empty until a session has a second person.
    clock: str = ""  # The page's time, while a `clock` step is in force.
    file: str = ""  # What a `screenshot` step saved.
    seen: list[str] = field(default_factory=list)  # What a `look` step read.
    is_soft_failure: bool = False  # A `soft` expectation was false.
    is_stand_in: bool = False  # A dialect did something that no step can say, and this is only the nearest.
    seconds: float = 0

    @property
    def stops(self) -> bool:
        """Whether the steps after it are not to run."""
        return bool(self.failure) and not self.is_soft_failure

    def fail(self, error: PagewitnessError) -> None:
        self.failure, self.hint, self.code, self.culprit = error.message, error.hint, error.code, error.culprit

    def clear_failure(self) -> None:
        self.failure, self.hint, self.code, self.culprit = "", "", None, ""

    @property
    def unavailable(self) -> bool:
        return self.code is Code.UNAVAILABLE

    @property
    def outcome(self) -> Outcome:
        if self.failure:
            return "FAILED"
        return "PROBLEM" if any(finding.is_problem for finding in self.findings) else "OK"
