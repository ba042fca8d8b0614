"""From what an attempt saw to its verdict. Only expectations and observed problems count."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pagewitness.checks.format.lock import Effects, Recorded
from pagewitness.checks.format.model import Item, Line
from pagewitness.core.facts import Finding, Flag, StepRecord
from pagewitness.core.text import one_line
from pagewitness.core.verdicts import Verdict
from pagewitness.evidence.bundle.model import Mark
from pagewitness.rules.allow import is_excused
from pagewitness.rules.rows.addressed import count_alike
from pagewitness.rules.rows.mistaken import is_about_a_record
from pagewitness.session.session import Session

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


async def hold_to_recorded_rows(record: StepRecord, recorded: Effects, session: Session) -> None:
    """The recorded step drew no warning from the database, so one that comes now is a problem."""
    if recorded.lone and not any(one.kind == "rows" for one in record.findings):
        more = _more_rows(record, recorded, list(session.journal))
        record.findings += [one for one in more if not is_excused(one, session.noise.allow)]
    if not recorded.rows or not any(one.is_of_rows for one in record.findings):
        return
    # An update may find its value already there, and so leave no row.
    is_wrong = recorded.rows == "deleted" or bool(record.rows)
    for table, cells in recorded.states.items():
        is_wrong = is_wrong or not await session.server.has_cells(record, table, cells)
    kinds = ("data", "rows") if is_wrong else ("data",)
    record.findings = [replace(one, severity="problem") if one.kind in kinds else one for one in record.findings]


def _more_rows(record: StepRecord, recorded: Effects, journal: Sequence[StepRecord]) -> Iterator[Finding]:
    """An action on a whole list may find more rows than last time. One on a record may not."""
    for table, kind in recorded.lone.items() if journal and is_about_a_record(journal) else ():
        rows = [row for row in record.rows if (row.table, row.kind) == (table, kind)]
        if rows and count_alike(rows[0], rows):
            told = f"other rows too: it {kind} several rows of {one_line(table, 60)}, and one when it was recorded"
            yield Finding("warning", "rows", told)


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
