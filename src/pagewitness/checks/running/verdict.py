"""From what an attempt saw to its verdict. Only expectations and observed problems count."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pagewitness.checks.format.lock import Recorded
from pagewitness.checks.format.model import Item, Line
from pagewitness.core.facts import Finding, Flag, StepRecord
from pagewitness.core.text import one_line
from pagewitness.core.verdicts import Verdict
from pagewitness.evidence.bundle.model import Mark

Phase = Literal["setup", "login", "steps", "teardown"]


@dataclass(slots=True)
class Played:
    """An item of a check, once it has run."""

    item: Item  # As written.
    phase: Phase
    record: StepRecord  # That of a command or a `do` is made up: only its failure and time mean anything.
    text: str = ""  # What to call it, if not by its record's step.
    screenshot: str = ""
    target: Mark | None = None
    outline: str = ""
    opinion: str = ""
    line: Line | None = None  # The step that ran, as it would be written: healed, or chosen by a model.
    is_healed: bool = False
    recording: Recorded | None = None  # Of a `do` step that was played to its end.

    @property
    def is_expectation(self) -> bool:
        return not self.text and self.record.step.spec.group == "expectation"


def excuse_problems(played: Iterable[Played], is_noise: Callable[[Finding], bool]) -> None:
    """Turn into warnings the failed requests that the check asked for, and known noise that no step caused."""

    def excused(finding: Finding) -> Finding:
        if finding.severity == "problem" and not finding.is_problem:
            return replace(finding, severity="warning", flags=(Flag.EXPECTED,))
        if finding.is_problem and finding.may_be_noise and is_noise(finding):
            return replace(finding, severity="warning", flags=(Flag.KNOWN_NOISE,))
        return finding

    for one in played:
        one.record.findings = list(map(excused, one.record.findings))


def judge(played: Sequence[Played], *, count_problems: bool = True) -> tuple[Verdict, str]:
    """The verdict, and its reason."""
    at = next((index for index, one in enumerate(played) if one.record.failure), None)
    if at is not None:
        return _of_failure(played[at], played[:at] if count_problems else ())
    if count_problems and (problem := _first_problem(played)):
        return "failed", problem
    if not any(one.phase == "steps" and one.is_expectation for one in played):
        return "untested", "Nothing was expected. Add an `expect` step."
    return "passed", ""


def _of_failure(failed: Played, earlier: Sequence[Played]) -> tuple[Verdict, str]:
    failure = one_line(failed.record.failure)
    if failed.record.unavailable and not _first_problem(earlier):
        return "blocked", failure
    # The cause is usually a request or an exception just before the step that noticed.
    problem = _first_problem([failed, *reversed(earlier)])
    reason = f"{failure} Before that: {problem}" if problem and problem not in failure else failure
    if failed.phase == "steps":
        return "failed", reason
    return "failed" if failed.phase == "teardown" else "blocked", f"The {failed.phase} failed: {reason}"


def _first_problem(played: Sequence[Played]) -> str:
    for finding in (finding for one in played for finding in one.record.findings if finding.is_problem):
        return one_line(" ".join(filter(None, (finding.summary, finding.detail, finding.source))))
    return ""
