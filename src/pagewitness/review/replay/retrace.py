"""Repeats a review's steps on one version of the app, and notes which expectations hold there."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from pagewitness.browser.actions.open_work import open_work
from pagewitness.browser.capture.step_picture import picture_step
from pagewitness.browser.errors import BrowserError
from pagewitness.core.errors import Refused
from pagewitness.core.facts import StepRecord
from pagewitness.core.files import unused_path
from pagewitness.core.steps import Step
from pagewitness.core.text import fold, one_line
from pagewitness.core.traits import Trait
from pagewitness.review.live.reading import read_links, read_page
from pagewitness.review.live.trail import Entry, page_of, until_next_action
from pagewitness.review.replay.acting_links import address_of
from pagewitness.review.replay.browsing import Browsing, Site, login_of
from pagewitness.review.replay.differences import outcome_of
from pagewitness.review.replay.runs import Answer, Run
from pagewitness.review.replay.script import MAX_STEPS, Script, logs_out
from pagewitness.rules.addresses import origin_of
from pagewitness.session.session import Session

MAX_PICTURES = 8
_LEAST_PATIENCE = 0.4
_BUSY_CPU_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class Rules:
    """What a replay may send. By default, nothing that writes."""

    writes: bool = False
    is_own: Callable[[str], bool] = lambda url: False  # Whether a URL is the copy's.
    why_not_apart: Callable[[], str] = lambda: "the data is not kept apart"  # It blocks.
    anywhere: bool = False  # The user has allowed writes, wherever they go.
    advice: str = ""  # How to have writes repeated.
    cpu_seconds: Callable[[], float] = lambda: 0  # Of the app's processes.


class Retrace(Browsing):
    def __init__(self, parent: Session, script: Script, site: Site, rules: Rules) -> None:
        super().__init__(parent, script.first_login, script.origin, site)
        self._script, self._rules, self._parent = script, rules, parent
        self._run = Run(findings=self.findings)
        self._tabs: dict[str, str] = {}
        self._is_writing = self._is_fair = self._follows_write = self._has_given_time = False
        self._left_out: list[Entry] = []  # The steps that wrote, and were not repeated.
        self._is_stale = False  # The page has not been loaded since the last of those.
        self._missing = ""  # The last action that could not be done here.
        self.refusal = ""  # Why a write that was wanted was not sent.

    def may_send(self, url: str) -> bool:
        return self._rules.anywhere or (self._is_writing and self._rules.is_own(url))

    async def run(self, known: Callable[[], Run | None], pictures: Path | None, *, until_false: bool = False) -> Run:
        """`known` gives a run of the changed code, if there is one: it tells how long a step may take."""
        lines, run = self._script.lines, self._run
        try:
            for index, entry in enumerate(lines[:MAX_STEPS]):
                if pictures and not run.pictures and self._is_fair and self._will_stop_at(entry):
                    await self._take_picture(lines[index - 1], pictures)  # No later outcome may be reached.
                began, reference = time.monotonic(), known()
                await self._go_on(entry, reference)
                run.seconds[entry.number] = time.monotonic() - began
                run.tried.update([entry.number] if self._is_fair else ())
                if until_false and entry.number in run.false and reference and reference.has_held(entry.number):
                    break
                ends_group = entry.is_expectation and not any(
                    one.is_expectation for one in lines[index + 1 : index + 2]
                )
                if pictures and ends_group and run.answers[entry.number].held is not None:
                    await self._take_picture(entry, pictures)
            for entry in lines[MAX_STEPS:]:
                run.answers[entry.number] = Answer(None, f"a replay takes the first {MAX_STEPS} steps")
            await self.session.catch_up()
            self._sum_up()
            run.login = await login_of(self.session) if self._script.logins else None
        finally:
            await asyncio.shield(self.end())
        return run

    async def _go_on(self, entry: Entry, reference: Run | None) -> None:
        record, step = entry.record, self._script.step_of(entry)
        if not self._tabs and not record.step.has(Trait.LOADS_ANEW) and record.url_before.startswith("http"):
            self._is_fair = await self.open(record.url_before)  # The review began on a page that was open.
        if entry.is_expectation:
            answer = self._run.answers[entry.number] = await self._expect(entry, step, reference)
            if answer.held and not answer.follows_write:
                await self._note_outcome(entry)
        elif step is None or (self._writes(entry) and not await self._may_repeat(entry, step)):
            await self._leave_out(entry)
        else:
            await self._act(entry, step, reference)
        if tab := self.session.browser.current:
            self._tabs.setdefault(record.tab, tab.id)

    async def _note_outcome(self, entry: Entry) -> None:
        tab, journal = self.session.browser.current, self.session.journal
        if reading := await read_page(tab):
            self._run.outcomes[entry.number] = outcome_of(reading, await read_links(tab), journal, self.site.folder)

    def _writes(self, entry: Entry) -> bool:
        record = entry.record
        if record.step.has(Trait.WAITS_FOR_PERSON) or logs_out(entry):
            return True
        if any(address_of(one.url) in self.acting_links for one in record.exchanges):
            return True
        if record.step.has(Trait.BYPASSES_PAGE):
            return not record.step.subject.upper().startswith(("GET ", "HEAD ", "/", "HTTP")) or bool(record.step.body)
        own = [one for one in entry.writes if self._parent.browser.is_app(one.url, record.url_before)]
        return not record.step.has(Trait.LOADS) and bool(own or entry.sent_on_socket)

    def _will_stop_at(self, entry: Entry) -> bool:
        return not self._rules.writes and entry.record.number not in self._script.logins and self._writes(entry)

    async def _may_repeat(self, entry: Entry, step: Step) -> bool:
        rules, is_login = self._rules, entry.record.number in self._script.logins
        if step.has(Trait.WAITS_FOR_PERSON):
            return False
        if rules.anywhere and not logs_out(entry):
            return True
        address = self.moved(step.subject.rpartition(" ")[2])
        if not (rules.writes or is_login) or (
            step.has(Trait.BYPASSES_PAGE) and origin_of(address) and not rules.is_own(address)
        ):
            return False
        why = await asyncio.to_thread(rules.why_not_apart)
        self._is_writing, self.refusal = not why, why if rules.writes else ""
        return not why

    async def _leave_out(self, entry: Entry) -> None:
        record = entry.record
        if login := self._script.logins.get(record.number):
            with suppress(Refused, BrowserError):
                await self.session.browser.set_storage_state(self.moved_login(login))
            self._is_fair = await self.open(record.url)
            self._run.is_shaky |= not self._is_fair
        elif entry.is_action:
            self._left_out.append(entry)
            self._is_stale, self._is_fair = True, False

    async def _act(self, entry: Entry, step: Step, reference: Run | None) -> None:
        record, blocked = entry.record, self.blocked
        if entry.is_action and self._is_stale:
            url = record.url if step.has(Trait.LOADS) else record.url_before
            if not step.has(Trait.LOADS_ANEW) and page_of(url) == page_of(self._left_out[-1].record.url_before):
                return  # It was done on a page that showed the write's result.
            self._is_stale, self._missing = False, ""
            if not step.has(Trait.LOADS) or step.is_bare:
                self._is_fair = await self.open(url)
                if step.is_bare:
                    return
        if step.has(Trait.LOADS) and self._rules.writes and entry.writes:
            await self._may_repeat(entry, step)
        if entry.is_action and not (reference or step.has(Trait.LOADS)):
            await self._try_early(entry)
        done = await self._perform(entry, step, reference)
        self._is_writing &= self._rules.writes  # A login alone opens the way for no other write.
        if not entry.is_action:
            return
        self._has_given_time = False
        if step.has(Trait.LOADS):
            self._is_fair = not done.failure and self.is_at(done.url, record.url)
            self._run.is_shaky |= not self._is_fair
            self._missing = ""
        elif done.failure:
            self._missing = self._missing or f"step {entry.number} cannot be done there"
        self._is_fair = self._is_fair and not done.unavailable and self.blocked == blocked
        if self.blocked > blocked:
            self._follows_write = True
            held_back = (one for one in done.exchanges if one.is_write and one.failure and not one.background)
            if not step.has(Trait.LOADS) and any(self.session.browser.is_app(one.url, done.url) for one in held_back):
                self._left_out.append(entry)  # It writes here, though not in the review.
                self._is_stale = True

    async def _try_early(self, action: Entry) -> None:
        """Nothing else can tell whether an expectation in code is the action's outcome, or always true."""
        later = (one for one in self._script.lines if one.number > action.number)
        for entry in until_next_action(later):
            if entry.is_expectation and entry.is_opaque and (step := self._script.step_of(entry)):
                step = replace(self._in_its_tab(entry, step.map_text(self.moved)), timeout=0, soft=None)
                done = await self.session.perform(step)
                self._run.false_before.update([entry.number] if done.failure and not done.unavailable else ())

    async def _expect(self, entry: Entry, step: Step | None, reference: Run | None) -> Answer:
        if step is None:
            return Answer(None, "it names a ref, which is of one page")
        if wrote := next((one for one in reversed(self._left_out) if self._may_rest_on(entry, one)), None):
            return Answer(None, f"step {wrote.number} writes, and was not repeated{self._rules.advice}")
        done = await self._perform(entry, step, reference)
        if done.unavailable or self.called_original:
            return Answer(None, one_line(done.failure, 200) or f"the page called {origin_of(self.called_original)}")
        why = self._missing or one_line(done.failure, 200).rstrip(".")
        return Answer(
            not done.failure, why if done.failure else "", done.seconds, self._follows_write or bool(self._left_out)
        )

    def _may_rest_on(self, expectation: Entry, write: Entry) -> bool:
        """It does not, if it is about another page, and about nothing that was typed."""
        record, step = write.record, expectation.record.step
        if (
            self._is_stale
            or step.has(Trait.READS_SERVER)
            or expectation.page in map(page_of, (record.url, record.url_before))
        ):
            return True
        said, typed = (
            fold(str(step.to_data())),
            (fold(one.record.step.typed) for one in self._script.entries[: write.number]),
        )
        return any(text and text in said for text in typed)

    async def _perform(self, entry: Entry, step: Step, reference: Run | None) -> StepRecord:
        """It waits about as long as the changed code took, and on while this version is at work."""
        step = self._in_its_tab(entry, step.map_text(self.moved))
        limit = step.timeout or self.session.settings.timeout
        took = reference.seconds.get(entry.number) if reference else None
        if took is None or not (entry.is_expectation or step.target):
            return await self.session.perform(step)
        took = max(took, entry.record.seconds) if step.timeout else took
        if not entry.is_expectation:  # An action is never tried twice, and its limit is also that of its settling.
            if (await self._perform_until_idle(Step("expect", step.target or "", step.within), took, limit)).failure:
                step = replace(step, timeout=_LEAST_PATIENCE + took)
            return await self.session.perform(step)
        return await self._perform_until_idle(replace(step, soft=None), took, limit)

    async def _perform_until_idle(self, step: Step, took: float, limit: float) -> StepRecord:
        end, browser = time.monotonic() + limit, self.session.browser
        patience = 2 * took + (0.05 if self._has_given_time else _LEAST_PATIENCE)
        while True:
            requests = browser.network.count
            sampling = asyncio.ensure_future(asyncio.to_thread(self._rules.cpu_seconds))
            done = await self.session.perform(replace(step, timeout=min(patience, limit)))
            cpu = await sampling
            if not done.failure or time.monotonic() > end or not browser.current:
                return done
            self._has_given_time, patience = True, _LEAST_PATIENCE
            is_busy = await asyncio.to_thread(self._rules.cpu_seconds) - cpu > _BUSY_CPU_SECONDS
            with suppress(Refused, BrowserError):
                is_busy = is_busy or bool(await open_work(browser, browser.current, self.session.last_action))
            last = next((one for one in reversed(self.session.journal) if one.number == self.session.last_action), None)
            if not (is_busy or browser.network.count > requests or (last and last.running)):
                return done

    def _in_its_tab(self, entry: Entry, step: Step) -> Step:
        """The review's tabs may have had other ids."""
        spare = [tab for tab in self.session.browser.tabs if tab not in self._tabs.values()]

        def own(tab: str) -> str:
            return self._tabs.get(tab) or (spare[0] if spare else tab)

        if step.has(Trait.CHANGES_TAB):
            return replace(step, subject=own(step.subject.lower()))
        return (
            replace(step, tab=own(step.tab) if self._tabs else None)
            if step.tab not in (None, "new") and step.tab
            else step
        )

    async def _take_picture(self, entry: Entry, folder: Path) -> None:
        if len(self._run.pictures) < MAX_PICTURES and (tab := self.session.browser.current) and not tab.obstacle():
            with suppress(Refused, BrowserError):
                content = (await picture_step(tab, self.session.journal[-1] if self.session.journal else None)).content
                file = unused_path(folder, f"outcome-of-step-{entry.number}.jpg")
                file.write_bytes(content)
                self._run.pictures[entry.number] = str(file)

    def _sum_up(self) -> None:
        run = self._run
        run.lacks_writes = bool(self._left_out)
        sent = [one for record in self.session.journal for one in record.exchanges if not one.mocked]
        wrong = [one for one in sent if one.went_wrong and not one.is_write and origin_of(one.url) == self._to]
        run.failed_paths = {urlsplit(one.url).path for one in wrong if one.kind in ("document", "script", "stylesheet")}
        # A 404 for a page or for data is how a base lacks what the change adds.
        run.is_shaky |= any(one.status != 404 or one.kind in ("script", "stylesheet") for one in wrong)
        # Another site's API may answer only pages at the review's own address.
        run.is_shaky |= any(one.failure and one.kind in ("fetch", "xhr") and not one.is_write for one in sent)
        run.is_shaky |= any(one.kind in ("server", "crash", "hang") for one in self.findings.values())
