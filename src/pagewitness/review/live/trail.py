"""The steps of a review, each with what a verdict needs to know of its circumstances."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from urllib.parse import urlsplit

from pagewitness.core.facts import Exchange, Finding, StepRecord
from pagewitness.core.steps import Step
from pagewitness.core.targets import parse_target
from pagewitness.core.text import fold
from pagewitness.core.traits import Trait
from pagewitness.evidence.bundle.records import step_result
from pagewitness.review.change.versions import Version
from pagewitness.review.live.reading import Reading
from pagewitness.rules.frameworks import is_tooling
from pagewitness.rules.rows.sent import Field


@dataclass(slots=True)
class Entry:
    record: StepRecord
    number: int  # From 1, as the report counts.
    version: Version = field(default_factory=Version)
    dialogs: tuple[str, ...] = ()  # The page's own, open after the step.
    size: tuple[int, int] | None = None
    sent_on_socket: bool = False
    findings: list[Finding] = field(default_factory=list)  # With those that a reply hides because it has told them.
    late: list[Finding] = field(default_factory=list)  # Those of them that came after the step had ended.
    began: float = field(default_factory=time.time)
    ended: float = 0
    filled: Step | None = None  # With its variables filled in, so it may hold a secret.
    sent: list[Field] = field(default_factory=list)  # The typed values in its writes that were accepted.
    styled_by: frozenset[str] = frozenset()  # The changed selectors that have to do with its element.
    reading: Reading | None = None  # The page as an action began, or as an expectation held.
    links: tuple[str, ...] = ()  # Those of the page as an expectation held.
    columns: dict[str, bool] = field(default_factory=dict)  # Those of its tables, and whether each has data.
    served: str | None = None  # The markup of an expectation's page as it came, if scripts changed and it was at hand.

    @property
    def step(self) -> Step:
        return self.filled or self.record.step

    def was_running_at(self, moment: float) -> bool:
        return self.began <= moment <= self.ended

    @property
    def denies(self) -> bool:
        return self.record.step.has(Trait.DENIES) or self.record.step.count == 0

    @property
    def is_opaque(self) -> bool:
        """An expectation in code, of which the page's words cannot tell whether it holds."""
        step, hit = self.step, self.record.hit
        if step.spec.takes != "target":
            return step.has(Trait.RUNS_SCRIPT)
        has_words = step.text or step.contains or (hit and hit.name and step.count is None)
        return parse_target(step.subject).kind not in ("text", "role") and not has_words

    @property
    def is_action(self) -> bool:
        return self.record.step.spec.group == "action"

    @property
    def is_expectation(self) -> bool:
        return self.record.step.spec.group == "expectation"

    @property
    def page(self) -> str:
        return page_of(self.record.url)

    @property
    def writes(self) -> list[Exchange]:
        sent = self.record.exchanges
        return [one for one in sent if one.is_steps_write and not is_tooling(one.url)]

    @property
    def loaded_page(self) -> bool:
        """Whether the page came afresh from the server."""
        if self.record.step.travels:
            return False
        return any(
            one.kind == "document" and one.method == "GET" and page_of(one.url) == self.page.partition("#")[0]
            for one in self.record.exchanges
        )

    @property
    def durable_step(self) -> Step:
        """The step without refs, so that it means the same after a reload and in another tab."""
        step, hit, drop = replace(self.record.step, tab=None), self.record.hit, self.record.drop
        if hit and hit.target and step.spec.takes == "target" and not self.is_expectation:
            step = replace(step, subject=hit.target, within=hit.within, nth=None)
        elif hit and hit.target and step.into:
            step = replace(step, into=hit.target, within=hit.within, nth=None)
        return replace(step, to=drop.target) if drop and drop.target else step

    @property
    def gesture(self) -> tuple[str, ...]:
        """The same for two actions that do the same thing, however their targets were written."""
        step, hit = self.record.step, self.record.hit
        if step.has(Trait.LOADS):
            return "load", self.page
        key = step.subject if (step.has(Trait.KEYSTROKES) and not step.typed) or not hit else ""
        verb = "click" if step.spec.acts_on == "check" else "fill" if step.has(Trait.TYPES) else step.verb
        return verb, page_of(self.record.url_before), key, *((hit.role, fold(hit.name)) if hit else ())

    def __str__(self) -> str:
        return f"step {self.number} ({step_result(self.record).text})"


def page_of(url: str) -> str:
    """The path, with the fragment if the app routes by it."""
    parts = urlsplit(url)
    return (parts.path or "/") + (f"#{parts.fragment}" if parts.fragment.startswith(("/", "!/")) else "")


def last_action(entries: Sequence[Entry], entry: Entry) -> Entry | None:
    """The action that led to the entry: itself, if it is one."""
    earlier = (entries[index] for index in range(entry.number - 1, -1, -1))
    return next((one for one in earlier if one.is_action and not one.record.failure), None)


def until_next_action(later: Iterable[Entry]) -> list[Entry]:
    """Of the entries after an action, those that still see its outcome."""
    return list(takewhile(lambda one: not one.is_action, later))


def follows_secret(entries: Sequence[Entry], action: Entry) -> bool:
    """One was typed just before it, so what it sends is probably a login."""
    return any(one.record.secret for one in entries[max(action.number - 4, 0) : action.number])
