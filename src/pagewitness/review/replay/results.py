"""What to replay, and what the replays showed, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from pagewitness.evidence.bundle.model import BeforeAfter
from pagewitness.review.live.views import Sighting

MAX_HUNKS = 20


@dataclass(frozen=True, slots=True)
class Wanted:
    """The defaults compare with the base, and write nothing."""

    base_url: str = ""  # A running server of the base, in place of a copy.
    repeat_writes: bool = False  # Even where the data cannot be kept apart.
    prove: bool = False  # With writes, where the data can be kept apart; and then each hunk reverted.
    paths: frozenset[str] | None = None  # The changed files whose hunks are reverted. None for all.


@dataclass(frozen=True, slots=True)
class Trial:
    """An expectation that held in the review, on the base. It is `false` only if it held in a replay of the change."""

    number: int  # Its entry's.
    outcome: Literal["false", "true", "not tried"]
    why: str = ""  # What the base showed instead, or why it was not tried.


@dataclass(frozen=True, slots=True)
class HunkTrial:
    path: str  # From the repository's root.
    line: int  # Its first, as the file is now.
    last: int
    outcome: Literal["noticed", "unnoticed", "inconclusive", "not tried"]
    missed_by: tuple[int, ...] = ()  # The entries that were false without it.
    why: str = ""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(slots=True)
class OnBase:
    """What the same steps did on the base commit."""

    signatures: set[str] = field(default_factory=set)
    lacks: set[str] = field(default_factory=set)  # Those that only the changed code showed on the same way.
    tried: set[int] = field(default_factory=set)  # The steps that were repeated there, or that it has no place for.
    sightings: list[Sighting] = field(default_factory=list)


@dataclass(slots=True)
class Replayed:
    base: OnBase | None = None  # None if it did not run…
    failure: str = ""  # …and then this says why, and what to do.
    trials: list[Trial] = field(default_factory=list)
    hunks: list[HunkTrial] = field(default_factory=list)
    turned_true: set[int] = field(default_factory=set)  # Expectations in code that were false before their action.
    # By expectations that hold on the base too: how the page differs there.
    differences: dict[int, str] = field(default_factory=dict)
    pictures: list[BeforeAfter] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cleanup: list[str] = field(default_factory=list)

    @property
    def false_on_base(self) -> set[int]:
        return {trial.number for trial in self.trials if trial.outcome == "false"}

    @property
    def shows_change(self) -> bool | None:
        """None if no expectation was tried."""
        return bool(self.false_on_base) if any(trial.outcome != "not tried" for trial in self.trials) else None

    @property
    def unnoticed(self) -> list[str]:
        return [hunk.place for hunk in self.hunks if hunk.outcome == "unnoticed"]


@dataclass(slots=True)
class LastLook:
    """The layout of the review's views, on the changed code."""

    sightings: list[Sighting] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
