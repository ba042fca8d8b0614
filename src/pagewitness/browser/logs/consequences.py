"""Follows each request, socket and stream to its outcome, which `rules.outcomes` decides."""

from __future__ import annotations

import asyncio
import re
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Literal

from pagewitness.browser.logs.aftermath import aftermath_in
from pagewitness.browser.logs.console import frames_of
from pagewitness.browser.logs.network import Entry, Network
from pagewitness.browser.logs.questions import Questions
from pagewitness.browser.logs.reports import Report, SocketReport
from pagewitness.browser.logs.sources import Sources
from pagewitness.browser.page.document import Document
from pagewitness.browser.page.emulation import Emulation
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.page.tabs import Tabs
from pagewitness.core.facts import Exchange, Finding, Flag
from pagewitness.core.text import count_of
from pagewitness.rules.addresses import is_for_favicon
from pagewitness.rules.caps import gravest, weight_of
from pagewitness.rules.charsets import logged_text_of
from pagewitness.rules.envelopes import gist_of
from pagewitness.rules.floods import FLOOD, FLOOD_SECONDS
from pagewitness.rules.frameworks import is_optional_socket, is_polling_transport, is_tooling
from pagewitness.rules.notices import Aftermath
from pagewitness.rules.outcomes import (
    SCRIPTED,
    Decision,
    Observed,
    are_twins,
    decide,
    may_have_met_login,
    name_of,
    page_may_explain,
)

MAX_WAITING = 500
_DETAILED = 10
_BODY_SECONDS = 0.5
_REPORT_SECONDS = 0.5


@dataclass(slots=True)
class Case:
    """An exchange on its way to being told."""

    seen: Observed
    document: Document | None
    report: Report | None = None
    stack: str = ""
    answered: float = 0  # On the page's clock.
    entry: Entry | None = None
    decision: Decision = field(default=Decision("open"))


class Consequences:
    def __init__(self, browser: Tabs, network: Network, sources: Sources, emulation: Emulation) -> None:
        self._browser, self._network, self._sources, self._emulation = browser, network, sources, emulation
        self._waiting: dict[int, Entry] = {}
        self._sockets: list[Case] = []
        self.questions = Questions(browser)
        self._last_write = 0.0  # On the page's clock.
        self._dropped = 0
        self._done: list[Exchange] = []
        self._floods: list[Finding] = []
        self._recent_writes: deque[Observed] = deque(maxlen=100)
        self._explained: dict[tuple[object, ...], float] = {}  # When each kind of refusal was first explained.

    def note(self, entry: Entry) -> None:
        """There is news of this request."""
        sent = entry.exchange
        if entry.is_untold_flood and self._browser.is_app(sent.url, entry.page_url):
            entry.is_untold_flood = False
            summary = f"{name_of(sent, entry.page_url)} was sent {FLOOD} times or more within {FLOOD_SECONDS} s"
            self._floods = [*self._floods[:_DETAILED], Finding("warning", "repeat", summary)]
        if sent.is_write and not is_polling_transport(sent.url) and not (entry.report and entry.report.is_poll):
            self._last_write = max(self._last_write, entry.began)
        if not sent.is_write and not entry.may_have_failed:
            sent.outcome = decide(self._observe(entry)).outcome
            return
        if sent.outcome == "open" or (sent.outcome in ("done", "unseen") and entry.may_have_failed):
            self._waiting[sent.id] = entry
        if len(self._waiting) > 2 * MAX_WAITING:
            ended = [each for each in self._waiting.values() if each.exchange.status or each.exchange.finished]
            kept = gravest(ended, MAX_WAITING, lambda each: weight_of(each.exchange), _kind_of)
            for id in {each.exchange.id for each in ended} - {each.exchange.id for each in kept}:
                dropped = self._waiting.pop(id)
                dropped.exchange.outcome = decide(self._observe(dropped)).outcome
                self._dropped += dropped.exchange.outcome != "done"

    def note_socket(self, document: Document, report: SocketReport) -> None:
        url = re.sub("^ws", "http", report.url)
        if is_optional_socket(url, report.protocol, has_opened=report.has_opened):
            return
        sent = Exchange(0, document.tab.id, "GET", url, "websocket", self._browser.step_number, finished=True)
        sent.is_write, sent.status = report.was_asked, 101 if report.has_opened else None
        if report.code:
            sent.failure = f"closed with {report.code}" if report.has_opened else "no connection"
        elif report.is_lost:
            sent.failure = "a message was sent after it had closed"
        seen = Observed(sent, document.url, report.body, began=report.at, answered=report.at, by_input=report.by_input)
        self._sockets.append(Case(seen, document, report, report.stack, report.at))
        self._sockets = gravest(self._sockets, MAX_WAITING, lambda each: weight_of(each.seen.exchange), _problem_of)
        self._browser.wake()

    def open_writes(self) -> list[Entry]:
        """Those to the app that a step caused, and that have no outcome yet."""
        return [entry for entry in self._waiting.values() if entry.exchange.is_write and self.is_open(entry)]

    def is_open(self, entry: Entry) -> bool:
        """Whether a page or its data is still to come from the app. A feed of updates never ends, and is not."""
        sent, report = entry.exchange, entry.report
        if sent.outcome != "open" or sent.background or sent.kind not in (*SCRIPTED, "document", "script"):
            return False
        seen = self._observe(entry)
        if sent.status is not None and not (sent.is_write and seen.by_input):
            return False
        is_own = self._browser.is_app(sent.url, entry.page_url) and not is_tooling(sent.url)
        is_unasked = seen.is_prefetch or not sent.tab or (report is not None and report.is_poll)
        is_unasked |= is_polling_transport(sent.url) and not sent.is_write
        return is_own and not is_unasked and decide(seen).outcome == "open"

    def awaits_code(self, tab: Tab) -> bool:
        """Whether a script of the app is still on its way to that page."""
        own = self._network.unfinished_in(tab)
        return any(each.exchange.kind == "script" and self._browser.is_app(each.exchange.url, tab.url) for each in own)

    def failures_since(self, step: int) -> list[Exchange]:
        sent = (entry.exchange for entry in self._network.entries)
        return [each for each in sent if each.step >= step and each.kind in SCRIPTED and each.went_wrong]

    def is_tampered_with(self, step: int) -> bool:
        """Whether a failure in this step may be our own doing."""
        sent = (entry.exchange for entry in self._network.entries if entry.exchange.step >= step)
        return self._emulation.is_offline or any(each.mocked or each.held_back for each in sent)

    @property
    def has_written(self) -> bool:
        """Whether a write was done since `take_writes`."""
        return bool(self._done)

    def take_writes(self) -> list[Exchange]:
        """Those that were done since the last time, without those that no step asked for."""
        done, self._done = self._done, []
        return [*done, *self.questions.take_unseen()]

    async def take(self, since: float) -> list[Finding]:
        """Decide all that has ended. A loop that began before `since`, on the page's clock, is background."""
        held_back = await self.questions.held_back(self._last_write)
        if not (self._waiting or self._sockets):
            return [*held_back, *self._take_ready()]
        sockets = list(self._sockets)
        entries = sorted(self._waiting.values(), key=lambda each: each.exchange.id)
        detailed = {each.exchange.id for each in gravest(entries, _DETAILED, lambda each: weight_of(each.exchange))}
        cases = [*await asyncio.gather(*(self._case_of(each, each.exchange.id in detailed) for each in entries))]
        cases += sockets
        await self._decide(cases, since)
        ended = [case for case in cases if case.decision.outcome != "open"]
        troubled = [case for case in ended if case.decision.outcome in ("refused", "failed")]
        findings = await asyncio.gather(*(self._finding(case, since, detailed) for case in troubled))
        # Nothing is awaited from here on, so a call that is cancelled loses nothing.
        self._sockets = [case for case in self._sockets if not any(case is each for each in sockets)]
        for case in ended:
            findings += self._close(case)
        if self._dropped:
            findings.append(Finding("warning", "request", f"{count_of(self._dropped, 'more failed request')} left out"))
            self._dropped = 0
        return [*findings, *held_back, *self._take_ready()]

    def _take_ready(self) -> list[Finding]:
        floods, self._floods = self._floods, []
        return [*self.questions.take_lost(), *floods]

    async def preview(self) -> list[Finding]:
        """For a person who watches. It is decided anew when it is reported."""
        entries = [each for each in self._waiting.values() if each.may_have_failed][-_DETAILED:]
        cases = [Case(seen := self._observe(each), None, decision=decide(seen)) for each in entries]
        return [await self._finding(each, 0, set()) for each in cases if each.decision.outcome in ("refused", "failed")]

    def _observe(self, entry: Entry, body: str = "") -> Observed:
        seen = entry.observed(body, is_left=self._network.is_left(entry))
        # A page that sends something as it loads and moves on by itself has not been cut off.
        is_in_passing = not seen.by_input and entry.exchange.step == self._browser.step_number
        return replace(seen, may_be_left=True) if is_in_passing else seen

    async def _case_of(self, entry: Entry, in_detail: bool) -> Case:
        sent, tab = entry.exchange, self._browser.tabs.get(entry.exchange.tab)

        def is_reported() -> bool:
            return entry.answer is not None or self._network.is_left(entry)

        if tab and sent.kind in SCRIPTED and (sent.failure or (sent.status or 0) >= 400):
            # The answer can reach us before the witness's report, and a poll would then be blamed on the step.
            await tab.wait_until(is_reported, _REPORT_SECONDS)
        body = b""
        is_unread = not (entry.answer and entry.answer.body) and sent.kind in (*SCRIPTED, "document")
        # The witness is not in workers, so their answers come from the browser's log.
        is_workers = sent.is_write and sent.kind in SCRIPTED and sent.finished and entry.report is None
        is_html = entry.is_html_for_file or (entry.is_html_for_data and is_unread)
        if is_html or is_workers or (in_detail and is_unread and (sent.status or 0) >= 400):
            body = await entry.body(_BODY_SECONDS) or b""
        content_type = entry.response.headers.get("content-type", "") if entry.response else ""
        seen = self._observe(entry, "" if b"\0" in body[:200] else logged_text_of(body, content_type))
        answer = entry.answer
        stack, answered = (answer.stack, answer.answered) if answer else ("", entry.began)
        return Case(seen, tab.document_of(entry.request.frame) if tab else None, entry.report, stack, answered, entry)

    async def _decide(self, cases: list[Case], since: float) -> None:
        known = {id(case.seen.exchange): case.seen for case in cases}
        pages: dict[tuple[object, ...], Aftermath] = {}
        for case in cases:
            seen, sent = case.seen, case.seen.exchange
            if case.report:
                sent.background = case.report.is_background(since)
            if case.document and may_have_met_login(seen):
                is_form = (await aftermath_in(case.document, case.answered, case.answered)).is_login_form
                seen = case.seen = replace(seen, ends_at_login_form=is_form)
            case.decision = decide(seen)
            if case.decision.outcome in ("open", "done"):
                continue
            page = None
            if case.document and page_may_explain(seen) and self._browser.is_app(sent.url, seen.page_url):
                if (problem := _problem_of(case)) not in pages:
                    # The same refusal again changes nothing on a page that still explains it.
                    standing = self._explained.get(problem, case.answered)
                    pages[problem] = await aftermath_in(case.document, case.answered, standing)
                page = pages[problem]
            case.decision = decide(seen, self._later(case, known), page)
            if page and case.decision.outcome == "refused" and not case.decision.flag:
                self._explained = dict([*self._explained.items()][-50:])
                self._explained.setdefault(_problem_of(case), case.answered)

    def _later(self, case: Case, known: dict[int, Observed]) -> list[Observed]:
        if case.entry is None:
            return [each.seen for each in self._sockets if each.answered > case.answered]
        path = case.entry.exchange.url.partition("?")[0]
        later = [each for each in self._network.since(case.entry.exchange.id) if each.exchange.url.startswith(path)]
        return [known.get(id(each.exchange)) or self._observe(each) for each in later]

    def _close(self, case: Case) -> list[Finding]:
        """Store the outcome. A write that was sent twice gives a warning, as does a read of a failure."""
        seen, sent = case.seen, case.seen.exchange
        self._waiting.pop(sent.id, None)
        was_told, sent.outcome, sent.error = sent.outcome != "open", case.decision.outcome, case.decision.error
        is_news, sent.doubt = sent.doubt != case.decision.doubt, case.decision.doubt
        if is_news and not sent.is_write:
            return self._quote_read(case)
        if was_told or sent.outcome not in ("done", "unseen") or not self._is_worth_a_line(case):
            return []
        self._done.append(sent)
        twins = sum(are_twins(seen, other) for other in self._recent_writes)
        self._recent_writes.append(seen)
        if twins != 1:
            return []
        summary = f"{name_of(sent, seen.page_url)} was sent more than once, with the same body"
        return [Finding("warning", "repeat", summary)]

    def _quote_read(self, case: Case) -> list[Finding]:
        seen, sent = case.seen, case.seen.exchange
        is_asked_for = seen.by_input or not sent.background
        if not (sent.doubt and is_asked_for and self._browser.is_app(sent.url, seen.page_url)) or is_tooling(sent.url):
            return []
        summary = f"{name_of(sent, seen.page_url)} -> {sent.status}"
        flags = (Flag.MOCKED,) if sent.mocked else ()
        return [Finding("warning", "request", summary, sent.doubt, "", flags, sent.background, sent)]

    def _is_worth_a_line(self, case: Case) -> bool:
        seen, sent = case.seen, case.seen.exchange
        if not sent.is_write or sent.background or is_tooling(sent.url):
            return False
        if sent.kind == "websocket":
            return bool(sent.doubt)
        if seen.by_input:  # A service worker's request repeats its page's.
            is_own = self._browser.is_app(sent.url, seen.page_url)
            return sent.kind == "document" or (bool(sent.tab) and (is_own or sent.kind in SCRIPTED))
        is_routine = seen.in_loop or is_polling_transport(sent.url)
        return self._browser.is_app(sent.url, seen.page_url) and sent.outcome == "done" and not is_routine

    async def _finding(self, case: Case, since: float, detailed: set[int]) -> Finding:
        seen, sent, decision = case.seen, case.seen.exchange, case.decision
        frames = frames_of(case.stack) if sent.id in detailed or case.entry is None else ()
        source, stack = await self._sources.places_of(frames) if frames else ("", ())
        flags = tuple(filter(None, [self._asked_for(sent) or decision.flag]))
        base = case.entry.page_url if case.entry else seen.page_url
        is_own = self._browser.is_app(sent.url, base) and not is_for_favicon(sent.url, sent.kind)
        is_problem = decision.outcome == "failed" and is_own and not flags
        if is_problem and case.report:
            flags = case.report.flags(since)
        summary = f"{name_of(sent, base)} -> {replace(sent, error=decision.error).answer}"
        is_content = seen.is_html or (seen.is_whole and not seen.envelope)
        detail = "" if is_content else (seen.envelope and seen.envelope.message) or gist_of(seen.body)
        severity: Literal["problem", "warning"] = "problem" if is_problem else "warning"
        return Finding(severity, "request", summary, detail, source, flags, sent.background, sent, stack)

    def _asked_for(self, sent: Exchange) -> Flag | None:
        """Why the failure is our own doing."""
        if sent.failure and self._browser.policy.origins.refusal(sent.url):
            return Flag.BLOCKED
        if sent.mocked:
            return Flag.MOCKED
        is_cut = "DISCONNECTED" in sent.failure or (sent.kind == "websocket" and bool(sent.failure))
        return Flag.OFFLINE if is_cut and self._emulation.is_offline else None


def _kind_of(entry: Entry) -> tuple[object, ...]:
    sent = entry.exchange
    return sent.method, re.sub(r"\d+", "0", sent.url), sent.operation, sent.status, sent.failure, entry.may_have_failed


def _problem_of(case: Case) -> tuple[object, ...]:
    seen = case.seen
    return seen.exchange.tab, *seen.purpose, seen.status, seen.exchange.failure, seen.body[:500]
