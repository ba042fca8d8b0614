"""What one replay saw, and what two of them show together. Nothing here touches a browser or a file."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pagewitness.core.facts import Finding
from pagewitness.core.text import one_line
from pagewitness.review.live.trail import Entry
from pagewitness.review.replay.differences import Outcome
from pagewitness.review.replay.hunks import Hunk
from pagewitness.review.replay.results import HunkTrial, Trial

# How languages and bundlers say that one part of a program is without another.
_DOES_NOT_FIT = re.compile(
    r"\b(Syntax|Reference|Name|Import|ModuleNotFound|UnboundLocal|Indentation|TemplateSyntax|Parse)Error\b"
    r"|TemplateDoesNotExist|TemplateNotFound|NoReverseMatch|is not defined|does not provide an export"
    r"|Cannot find module|Failed to resolve import|Module not found|has no attribute|is not a function"
    r"|Unexpected (token|end of input|identifier)|positional argument|unexpected keyword argument"
)

# A copy has the change's schema and packages. By the files that alter those, how an older version trips over them.
_OUT_OF_STEP = {
    re.compile(r"(?i)migrat|schema|alembic|\.sql$"): re.compile(
        r"no such (column|table)|has no column|(column|relation) .* does not exist"
        r"|NOT NULL constraint|violates not-null"
    ),
    re.compile(r"(^|/)(package\.json|pyproject\.toml|requirements[^/]*\.txt|Gemfile|composer\.json)$"): re.compile(
        r"ModuleNotFoundError|Cannot find (module|package)|Failed to resolve import|Module not found"
    ),
}


@dataclass(frozen=True, slots=True)
class Answer:
    """To one expectation."""

    held: bool | None  # None if it was not tried…
    why: str = ""  # …and then why; or what was there instead.
    seconds: float = 0
    follows_write: bool = False  # One of the review's, which this replay did not send.


@dataclass(slots=True)
class Run:
    answers: dict[int, Answer] = field(default_factory=dict)  # All of these go by the entry's number.
    seconds: dict[int, float] = field(default_factory=dict)
    pictures: dict[int, str] = field(default_factory=dict)
    outcomes: dict[int, Outcome] = field(default_factory=dict)  # As an expectation held, if no write was left out.
    tried: set[int] = field(default_factory=set)  # The steps that had a fair trial.
    false_before: set[int] = field(default_factory=set)  # Expectations in code, tried before their action too.
    findings: Mapping[str, Finding] = field(default_factory=dict)  # By their signatures.
    failed_paths: set[str] = field(default_factory=set)  # Of the requests that went wrong.
    login: Any = None  # The browser's cookies and storage at its end, if it logged in.
    lacks_writes: bool = False
    is_shaky: bool = False  # It failed in a way that a bad copy would, too.

    @property
    def false(self) -> set[int]:
        return {number for number, answer in self.answers.items() if answer.held is False}

    def has_held(self, number: int) -> bool:
        return number in self.answers and self.answers[number].held is True


def confirms(live: Run, base: Run) -> bool:
    """Whether a replay on the app under review, which has the review's writes, shows the base's trial fair."""
    is_alike = all(live.has_held(number) and not base.answers[number].follows_write for number in base.false)
    return is_alike and not base.is_shaky


def out_of_step(run: Run, changed: Sequence[str]) -> str:
    """An error of an older version that comes from the change's schema or packages, and so shows nothing."""
    signs = [sign for files, sign in _OUT_OF_STEP.items() if any(map(files.search, changed))]
    texts = (f"{one.summary} {one.detail}" for one in run.findings.values())
    return next((one_line(text, 200) for text in texts if any(sign.search(text) for sign in signs)), "")


def trials_of(expectations: Sequence[Entry], base: Run, changed: Run | None) -> list[Trial]:
    """With no replay of the `changed` code, the review itself stands for one."""
    trials = []
    for number in (entry.number for entry in expectations):
        answer = base.answers.get(number, Answer(None, "the replay ended before it"))
        if answer.held is None:
            trials.append(Trial(number, "not tried", answer.why))
        elif answer.held:
            trials.append(Trial(number, "true"))
        elif changed is None or changed.has_held(number):
            trials.append(Trial(number, "false", answer.why))
        else:
            trials.append(Trial(number, "not tried", _why_not_repeatable(changed, number)))
    return trials


def _why_not_repeatable(changed: Run, number: int) -> str:
    answer = changed.answers.get(number)
    if answer and answer.held is None:
        return answer.why
    return f"it does not hold in a replay of the change either{f': {answer.why}' if answer else ''}"


def hunk_trial(hunk: Hunk, without: Run, changed: Run, base: Run, current: Sequence[Entry]) -> HunkTrial:
    """`current` are the expectations that held on the code as it is now."""
    place = hunk.path, hunk.line, hunk.last
    new = [one for key, one in without.findings.items() if key not in changed.findings and key not in base.findings]
    if broken := next(filter(_shows_misfit, new), None):
        return HunkTrial(*place, "inconclusive", why=one_line(broken.summary, 200))
    if missed_by := sorted(filter(changed.has_held, without.false)):
        return HunkTrial(*place, "noticed", tuple(missed_by))
    untried = [one.number for one in current if not (changed.has_held(one.number) and without.has_held(one.number))]
    if untried or not current:
        return HunkTrial(*place, "not tried", why=f"step {untried[0]} could not be replayed" if untried else "")
    return HunkTrial(*place, "unnoticed")


def _shows_misfit(finding: Finding) -> bool:
    lacks_code = finding.exchange is not None and finding.exchange.kind == "script"
    return lacks_code or bool(_DOES_NOT_FIT.search(f"{finding.summary} {finding.detail}"))
