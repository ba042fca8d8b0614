"""Gathers what went wrong since the last step, and says which of it is a problem."""

from __future__ import annotations

import asyncio
import re
from collections import deque
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Literal

from pagewitness.browser.logs.aftermath import aftermath_in
from pagewitness.browser.logs.consequences import Consequences
from pagewitness.browser.logs.reports import ExceptionReport, StorageReport
from pagewitness.browser.logs.sources import Sources
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.page.tabs import Tabs
from pagewitness.browser.witness import answers, calls
from pagewitness.core.errors import Refused
from pagewitness.core.facts import ConsoleEntry, Finding, Flag
from pagewitness.core.requests import short_url
from pagewitness.core.text import count_of, quote
from pagewitness.rules.caps import gravest
from pagewitness.rules.notices import logged_error, was_swallowed
from pagewitness.rules.words.messages import claims_success, has_broken_value, is_vague_failure, reports_a_failure

MAX_WAITING = 200
_DETAILED = 10
Trouble = ConsoleEntry | Finding
Severity = Literal["problem", "warning"]


class FindingLog:
    def __init__(self, browser: Tabs, consequences: Consequences, sources: Sources) -> None:
        self._browser, self._consequences, self._sources = browser, consequences, sources
        self._waiting: list[Trouble] = []
        self._dropped = 0
        self._reports: deque[ExceptionReport] = deque(maxlen=MAX_WAITING)
        self._blank: dict[Tab, Severity] = {}
        self._newly_blank: dict[Tab, Severity] = {}
        self._shown: list[Finding] = []
        self.success_step = 0  # The last one that led to a page with a message such as "Saved".
        self._alarms: list[Finding] = []  # They count only as the answer to a write.

    def add(self, trouble: Trouble) -> None:
        self._waiting.append(trouble)
        if len(self._waiting) > 2 * MAX_WAITING:
            self._dropped += len(self._waiting) - MAX_WAITING
            self._waiting = gravest(self._waiting, MAX_WAITING, _weight, _kind)

    def note(self, report: ExceptionReport) -> None:
        """An exception that a loop threw."""
        self._reports.append(report)

    def note_blank(self, tab: Tab, severity: Severity) -> None:
        """It is told if it is still blank the next time but one: the next step may be waiting for a slow start."""
        self._newly_blank[tab] = severity

    def note_storage(self, report: StorageReport) -> None:
        self.add(Finding("warning", "page", f"a write to {report.store} failed", report.error[:300]))

    def note_shown(self, texts: list[answers.NewText]) -> None:
        """A page may say that something broke, and log nothing. It is told unless a cause is."""
        if any(each["isNews"] and claims_success(each["text"]) for each in texts):
            self.success_step = self._browser.step_number
        texts = [each for each in texts if not each["isNews"]]
        for each in (each for each in texts if is_vague_failure(each["text"]) or has_broken_value(each["text"])):
            severity: Severity = "problem" if each["replaces"] and is_vague_failure(each["text"]) else "warning"
            self._shown = [*self._shown[:2], Finding(severity, "page", f"it now says {quote(each['text'], 150)}")]
        failures = (each["text"] for each in texts if each["looksBad"] and reports_a_failure(each["text"]))
        self._alarms += [Finding("warning", "page", f"it now says {quote(text, 150)}") for text in islice(failures, 1)]

    async def take(self, since: float) -> list[Finding]:
        """All that has not been reported yet. A loop that began before `since`, on the page's clock, is background."""
        waiting = list(self._waiting)
        detailed = {id(each) for each in gravest(waiting, _DETAILED, _weight, _kind)}
        others = await asyncio.gather(*(self._judge(each, since, id(each) in detailed) for each in waiting))
        starting = {tab: severity for tab, severity in self._blank.items() if self._consequences.awaits_code(tab)}
        due = [(tab, severity) for tab, severity in self._blank.items() if tab not in starting]
        others += [finding for tab, severity in due if (finding := await _if_blank(tab, severity))]
        requests = await self._consequences.take(since)
        # Nothing is awaited from here on, so a call that is cancelled loses nothing.
        taken = set(map(id, waiting))
        self._waiting = [each for each in self._waiting if id(each) not in taken]
        self._blank, self._newly_blank = starting | self._newly_blank, {}
        shown = self._shown or self._alarms[-1:] * self._consequences.has_written
        self._shown, self._alarms = [], []
        if shown and not self._has_cause([*requests, *others]):
            others.append(max(shown, key=lambda each: each.is_problem))
        if self._dropped:
            others.append(Finding("warning", "page", f"{count_of(self._dropped, 'more error')} left out"))
            self._dropped = 0
        return [*requests, *others]

    def _has_cause(self, findings: list[Finding]) -> bool:
        is_told = any(each.is_problem or each.exchange for each in findings)
        return is_told or self._consequences.is_tampered_with(self._browser.step_number)

    async def preview(self) -> list[Finding]:
        """What waits to be reported, for a person who watches. It is judged anew when it is reported."""
        waiting = gravest(self._waiting, _DETAILED, _weight, _kind)
        others = [each if isinstance(each, Finding) else _plain_finding(each) for each in waiting]
        return [*await self._consequences.preview(), *others]

    async def _judge(self, trouble: Trouble, since: float, in_detail: bool) -> Finding:
        if isinstance(trouble, Finding):
            return trouble
        source, stack = await self._sources.places_of(trouble.stack if in_detail else ())
        finding = replace(_plain_finding(trouble), source=source, stack=stack)
        if trouble.level != "exception":
            if in_detail and trouble.level in ("error", "assert") and (error := await self._swallowed(trouble)):
                return replace(finding, severity="problem", kind="exception", summary=error, flags=(Flag.SWALLOWED,))
            return finding
        if report := next((each for each in self._reports if trouble.text.endswith(each.message)), None):
            self._reports.remove(report)
            return replace(finding, flags=report.flags(since), background=report.is_background(since))
        return finding

    async def _swallowed(self, entry: ConsoleEntry) -> str:
        """The error, if the app caught it and broke all the same."""
        error, tab = logged_error(entry.text), self._browser.tabs.get(entry.tab)
        is_foreign = any(each.startswith("http") and not self._is_own(each, tab) for each in entry.stack[:1])
        failed = self._consequences.failures_since(entry.step)
        if not (error and tab) or is_foreign or any(each.mocked for each in failed):
            return ""
        page = await aftermath_in(tab.main, tab.acted_at, tab.acted_at)
        return error if was_swallowed(error, page, after_failed_request=bool(failed)) else ""

    def _is_own(self, url: str, tab: Tab | None) -> bool:
        return tab is not None and self._browser.is_app(url, tab.url)


async def _if_blank(tab: Tab, severity: Severity) -> Finding | None:
    with suppress(Refused):
        if not tab.obstacle() and await tab.main.call(calls.IsBlank()):
            return Finding(severity, "page", f"{short_url(tab.url, tab.url)} is blank")
    return None


def _plain_finding(entry: ConsoleEntry) -> Finding:
    summary = re.split(r"\n\s+at ", entry.text)[0]
    if entry.level == "exception":
        return Finding("problem", "exception", summary)
    return Finding("warning", "console", summary)


def _weight(trouble: Trouble) -> int:
    if isinstance(trouble, Finding):
        return 3 if trouble.is_problem else 0
    return 2 if trouble.level == "exception" else int(bool(logged_error(trouble.text)))


def _kind(trouble: Trouble) -> tuple[str, str]:
    level, text = (trouble.kind, trouble.summary) if isinstance(trouble, Finding) else (trouble.level, trouble.text)
    return level, re.sub(r"\d+", "0", text[:300])
