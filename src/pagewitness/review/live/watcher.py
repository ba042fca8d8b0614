"""Follows the steps of a review, and keeps what its verdict will need."""

from __future__ import annotations

import asyncio
import re
import time
from collections import deque
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

from pagewitness.audits.layout import Layout, audit_layout
from pagewitness.browser.capture.coverage.recording import Recording
from pagewitness.browser.errors import BrowserError
from pagewitness.browser.page.tab import Tab
from pagewitness.core.errors import Refused
from pagewitness.core.facts import Finding, StepRecord
from pagewitness.core.steps import Step
from pagewitness.core.traits import Trait
from pagewitness.review.change.imports import SERVER_LANGUAGES, STYLES
from pagewitness.review.change.versions import Version
from pagewitness.review.live.causes import changed_rules
from pagewitness.review.live.current_change import CurrentChange
from pagewitness.review.live.reading import read_columns, read_links, read_page, read_served
from pagewitness.review.live.styled import changed_selectors, styling
from pagewitness.review.live.trail import Entry, page_of
from pagewitness.review.live.views import Sighting, View, fault_key
from pagewitness.rules.addresses import same_origin
from pagewitness.rules.allow import is_excused
from pagewitness.rules.frameworks import DEV_SERVER_MESSAGES, is_next_url
from pagewitness.session.observer import Observer
from pagewitness.session.server.submissions import Submissions
from pagewitness.session.session import Session

MAX_STEPS = 2000
# Code that may send the page to another site, and whose counts would go with it.
_LEAVES = re.compile(r"\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:assign|replace)\(")
_COUNTS_LOST = (
    "Coverage missed some of the last steps, as when a page leaves for another site. If they ran changed code, load "
    "the page again and repeat them."
)


class ReviewObserver(Observer):
    def __init__(self, session: Session, change: CurrentChange) -> None:
        self._session, self._change = session, change
        self.entries: list[Entry] = []
        self.sightings: list[Sighting] = []
        self.recording = Recording(keeps_counters=session.engine.keeps_counters, on_loss=self._on_lost_counts)
        self.notes: list[str] = []  # What a verdict must say of how it was measured.
        self._versions: list[asyncio.Future[Version]] = []  # One for each entry: no step waits for git.
        self._before_first: list[Finding] = []
        self._console_calls: deque[tuple[str, list[str]]] = deque(maxlen=50)
        self._told: set[object] = set()
        self._tabs: list[Tab] = []
        self._undo = ExitStack()
        self._filled: Step | None = None
        self._submissions, self._requests_seen = Submissions(), session.browser.network.count
        self._running = 0  # The record that the code which runs now is put down to.
        self._selectors: tuple[Version, list[str]] = Version(), []

    async def tab_opened(self, tab: Tab) -> None:
        if tab in self._tabs or not (tab.ours or tab is self._session.browser.current):
            return
        self._tabs.append(tab)
        self._undo.callback(tab.on_socket_message(self._on_socket_message))
        if tab.is_chromium:
            self._undo.callback(tab.listen("Runtime.consoleAPICalled", self._on_console))
            may_leave = any(_LEAVES.search(file.text) for file in self._change.files)
            with suppress(Refused, BrowserError):
                await asyncio.gather(tab.send("Runtime.enable"), self.recording.follow(tab, with_debugger=may_leave))

    def _on_lost_counts(self) -> None:
        self.notes = ["Some steps were not counted, so a line that is listed as never run may have run."]
        self._session.browser.tell(_COUNTS_LOST)

    def _on_socket_message(self, url: str, message: str | bytes) -> None:
        if not is_next_url(url) and self.entries and not str(message).startswith(DEV_SERVER_MESSAGES):
            self.entries[-1].sent_on_socket = True

    def _on_console(self, event: dict[str, Any]) -> None:
        """A framework that wraps `console.error` is the only caller that Playwright names."""
        if event["type"] in ("error", "assert") and event["args"]:
            frames = event.get("stackTrace", {}).get("callFrames", [])[:12]
            stack = [f"{one['url']}:{one['lineNumber'] + 1}:{one['columnNumber'] + 1}" for one in frames if one["url"]]
            if isinstance(text := event["args"][0].get("value"), str):
                self._console_calls.append((text[:200], stack))

    async def admit(self, step: Step) -> None:
        if len(self.entries) >= MAX_STEPS:
            raise Refused(f"A review takes {MAX_STEPS:,} steps.", hint="Finish this one.")
        self._filled = step

    async def before_step(self, record: StepRecord) -> None:
        self.recording.postpone()
        self.entries.append(Entry(record, len(self.entries) + 1, filled=self._filled))
        self._versions.append(asyncio.ensure_future(asyncio.to_thread(self._change.version)))
        if (tab := self._session.browser.tabs.get(record.tab)) and tab not in self._tabs:
            await self.tab_opened(tab)
        if record.step.only_reads or record.step.has(Trait.LOOKS_BACK):
            return
        if self.entries[-1].is_action and record.step.verb != "reload":
            self.entries[-1].reading = await read_page(tab)
        is_leaving = record.step.verb in ("close_tab", "open", "back", "forward")
        # Filling in a form and sending it count as one step, which saves asking the browser between them.
        goes_on = len(self.entries) > 1 and self.entries[-2].step.has(Trait.ENTERS) and not is_leaving
        if not goes_on and not (tab and tab.obstacle()) and (is_leaving or self._has_scripts()):
            await (self.recording.collect(leaving=tab) if is_leaving else self.recording.collect_if_due())
        if not goes_on:
            self.recording.mark(self._running)
        self._running = record.number

    def _has_scripts(self) -> bool:
        return not all(file.path.endswith((*SERVER_LANGUAGES, *STYLES)) for file in self._change.files)

    async def after_step(self, record: StepRecord) -> None:
        entry = self.entries[-1]
        entry.ended = time.time() if entry.is_action and entry.record is record else entry.ended
        entry.findings += [*self._before_first, *await self._take_in(record.findings)]
        self._before_first = []
        self._submissions.note(entry.step, record)
        self._note_sent()
        tab = self._session.browser.tabs.get(record.tab)
        if not tab or tab.obstacle() or not tab.url.startswith("http"):
            return
        entry.size = tab.size
        if entry.is_expectation and not record.failure:
            entry.reading, entry.links = await read_page(tab), await read_links(tab)
            entry.columns = await read_columns(tab) if any(one.role == "table" for one in entry.reading or ()) else {}
            entry.served = await read_served(self._session.browser, tab) if self._has_scripts() else None
        with suppress(Refused, BrowserError):
            if (
                entry.is_expectation
                and record.hit
                and record.hit.ref
                and (selectors := await self._changed_selectors())
            ):
                entry.styled_by = await styling(self._session.browser, record.hit.ref, selectors)
        with suppress(Refused, BrowserError):
            layout = await self.audit(tab, dialogs_only=True)
            entry.dialogs = layout.dialogs
            for fault in layout.faults:
                if (key := (fault_key(fault), layout.width, fault.pixels)) not in self._told:
                    self._told.add(key)
                    record.notes.append(str(fault))
        # A hot update replaces a sheet, and the browser forgets which of its rules were used.
        if any(file.path.endswith(STYLES) for file in self._change.files):
            self.recording.collect_styles()
        if record.step.verb != "open" and not same_origin(record.url, record.url_before):
            await self.recording.collect()  # So that this reply says if counts were left behind.
        self.recording.collect_when_idle()

    async def _changed_selectors(self) -> list[str]:
        if (version := await self._versions[-1]) != self._selectors[0]:
            await asyncio.to_thread(self._change.refresh)
            self._selectors = version, [name for file in self._change.files for name, _, _ in changed_selectors(file)]
        return self._selectors[1]

    def _note_sent(self) -> None:
        browser = self._session.browser
        new, self._requests_seen = browser.network.since(self._requests_seen), browser.network.count
        writes = [one for one in new if one.exchange.is_write and browser.is_app(one.exchange.url, one.page_url)]
        for write, sent in self._submissions.accepted(writes):
            if sender := next((one for one in self.entries[::-1] if one.record.number <= write.exchange.step), None):
                sender.sent += [field for field in sent.fields if field.typed]

    async def between_steps(self, findings: list[Finding]) -> None:
        self._note_sent()
        counted = await self._take_in(findings)
        if self.entries:
            self.entries[-1].findings += counted
            self.entries[-1].late += counted
        else:
            self._before_first += counted

    async def _take_in(self, findings: list[Finding]) -> list[Finding]:
        """Marks them in place. Returns those that no `allow` pattern excuses, whether or not they were told before."""
        findings[:] = [await self._with_stack(finding) for finding in findings]
        if any(finding.stack or finding.source for finding in findings):
            findings[:] = await asyncio.to_thread(self._change.marked, findings)
        return [finding for finding in findings if not is_excused(finding, self._session.noise.allow)]

    async def _with_stack(self, finding: Finding) -> Finding:
        calls = self._console_calls if finding.kind == "console" else ()
        if not (call := next((call for call in calls if finding.summary.startswith(call[0])), None)):
            return finding
        self._console_calls.remove(call)
        source, stack = await self._session.browser.sources.places_of(call[1])
        whole = tuple(dict.fromkeys((*finding.stack, *stack)))
        return replace(finding, source=finding.source if finding.stack or not stack else source, stack=whole)

    async def audit(self, tab: Tab, *, dialogs_only: bool = False) -> Layout:
        """The tab's layout now, which counts towards the verdict."""
        if not dialogs_only:
            await asyncio.to_thread(self._change.refresh)
        selectors, sources = list(changed_rules(self._change.files)), self._session.browser.sources
        layout = await audit_layout(tab, selectors, dialogs_only=dialogs_only, sources=sources)
        if layout.dialogs or not dialogs_only:
            view = View(page_of(tab.url), layout.dialogs[-1] if layout.dialogs else None)
            version = await (self._versions[-1] if dialogs_only else asyncio.to_thread(self._change.version))
            self.sightings.append(Sighting(view, layout.width, layout.faults, "", version, dialogs_only))
        return layout

    async def stop(self) -> None:
        self._undo.close()
        await self.catch_up()
        await self.recording.stop()

    async def catch_up(self) -> None:
        """Complete the recording and the entries, up to now."""
        await self.recording.collect()
        self.recording.mark(self._running)
        for entry, version in zip(self.entries, await asyncio.gather(*self._versions), strict=True):
            entry.version = version
