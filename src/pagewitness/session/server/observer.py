"""Adds to each step the rows and the mail that it caused, and tells of a typed value that was not kept as it was."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from urllib.parse import unquote_plus

from pagewitness.app.activity import Activity
from pagewitness.browser.browser import Browser
from pagewitness.browser.logs.network import Entry
from pagewitness.core.errors import Unavailable
from pagewitness.core.facts import Finding, Flag, StepRecord
from pagewitness.core.rows import TracedRow, Unreadable
from pagewitness.core.steps import Step
from pagewitness.core.traits import Trait
from pagewitness.replies.rows import (
    NO_ROW,
    describe_fate,
    describe_miss,
    describe_mistake,
    describe_unwatched,
    describe_unwritten,
    word_mails,
    word_rows,
)
from pagewitness.rules.addresses import host_of, is_loopback, origin_of
from pagewitness.rules.outcomes import name_of
from pagewitness.rules.rows.addressed import Miss, has_cells, may_miss, miss_of, saves_nothing
from pagewitness.rules.rows.dropped import (
    ServerEffects,
    Submission,
    fates_to_tell,
    has_value_to_keep,
    is_passing_address,
    names_a_row,
)
from pagewitness.rules.rows.fates import Fate
from pagewitness.rules.rows.mistaken import mistake_of, others_beside
from pagewitness.rules.rows.read_back import gives_back
from pagewitness.rules.rows.sent import Field
from pagewitness.rules.rows.tracing import NewRows, Tracer
from pagewitness.rules.words.messages import claims_success
from pagewitness.session.observer import Observer
from pagewitness.session.server.by_person import give_to_persons_steps
from pagewitness.session.server.log import ActivityLog, SeenRow
from pagewitness.session.server.submissions import Submissions

_LATE_COMMIT_PAUSES = (0, 0.1, 0.3)  # Some servers answer first, and commit afterwards.
_MAX_SEARCHES = 3  # For each origin. An app may make its database with its first write.
_MAX_READS = 10
_MAX_MISSES = 3
_SHARED = f"rows and mail are {Flag.SHARED_SERVER}"


class ServerObserver(Observer):
    def __init__(self, browser: Browser, journal: Sequence[StepRecord]) -> None:
        self._browser, self._journal = browser, journal
        self.log = ActivityLog(browser.redactor)
        self.activity: Activity | None = None
        self.is_shared = False  # Other checks use the app meanwhile.
        self._submissions = Submissions()
        self._step = Step("reload")  # The one under way, with its variables filled in.
        self._action: StepRecord | None = None  # The last one, which whatever comes is put down to.
        self._has_written = False  # Since the last action began.
        self._unseen: set[str] = set()  # What was not watched as it began.
        self._requests_seen = 0
        self._searches: Counter[str] = Counter()
        self._told_unwatched: set[str] = set()

    async def admit(self, step: Step) -> None:
        self._step = step

    async def before_step(self, record: StepRecord) -> None:
        browser, step = self._browser, self._step
        self.activity = self.activity or Activity(browser.settings)
        address = step.subject.rpartition(" ")[2] if step.has(Trait.LOADS | Trait.BYPASSES_PAGE) else ""
        origin = origin_of(address) or origin_of(record.url_before) or origin_of(browser.base_url or "")
        if not self._searches[origin]:
            await self._search(origin)
        is_action = step.spec.group == "action" and not step.has(Trait.LOOKS_BACK)
        await self.read(self._action if is_action else record, is_late=True)
        if is_action:
            self._action, self._has_written = record, False
            self._unseen = set(self.activity.unwatched)

    async def after_step(self, record: StepRecord) -> None:
        self._submissions.note(self._step, record)
        if self.activity is None:
            return
        writes = self._new_writes()
        self._has_written |= bool(writes) or self._step.has(Trait.BYPASSES_PAGE | Trait.WAITS_FOR_PERSON)
        with suppress(Unavailable):  # The next step is refused with it.
            await self.read(record)
            if writes and not self.log.rows_since(record.number):
                await self._search(origin_of(record.url))
                await self.read(record)
            record.findings += await self._follow_values(writes, record)
            if record.rows and record is self._action:
                record.traced_rows = await self._trace(record, self.log.told_since(record.number))
        if writes and (untold := self.activity.unwatched.keys() - self._told_unwatched):
            self._told_unwatched |= untold
            self._browser.tell(describe_unwatched({name: self.activity.unwatched[name] for name in untold}))

    async def between_steps(self, findings: list[Finding]) -> None:
        if self.activity is None:
            return
        writes = self._new_writes()
        self._has_written |= bool(writes)
        with suppress(Unavailable):
            await self.read(None)
            findings += await self._follow_values(writes, None)

    async def _search(self, origin: str) -> None:
        """The project's own databases say nothing about a site that runs elsewhere."""
        assert self.activity
        self._searches[origin] += 1
        if self._searches[origin] <= _MAX_SEARCHES and self._is_served_here(origin):
            await asyncio.to_thread(self.activity.find_databases)

    def _is_served_here(self, url: str) -> bool:
        host = host_of(url)
        return bool(self._browser.settings.databases) or is_loopback(host) or host.endswith((".test", ".local"))

    def _new_writes(self) -> list[Entry]:
        browser = self._browser
        entries, self._requests_seen = browser.network.since(self._requests_seen), browser.network.count
        writes = (entry for entry in entries if entry.exchange.is_steps_write)
        return [entry for entry in writes if browser.is_app(entry.exchange.url, entry.page_url)]

    async def read(self, record: StepRecord | None, *, is_late: bool = False) -> None:
        """Take in what has come, for this record. With none, it is news for the next reply."""
        if self.activity is None or self.activity.is_idle:
            return
        rows, mails = await asyncio.to_thread(self.activity.take)
        if (action := self._action) is None or not (rows or mails):
            return
        is_own = record is action and not is_late
        if is_own and not self._has_written:
            only_looks = action.step.has(Trait.LOADS | Trait.BROWSES) and not self.is_shared
            self.log.routine.learn(rows, only_times=not only_looks)
        typed = (one.value for one in self._submissions.typed)
        # What a database brings when it can be read again may be from before the action.
        is_in_doubt = not self._unseen.isdisjoint(self.activity.watched)
        told_rows = self.log.add_rows(action.number - is_in_doubt, rows, typed, is_late=not is_own)
        told_mails = self.log.add_mails(action.number, mails)
        if not (is_own or self._has_written):
            told_rows = []  # They are someone else's, and stay in the log.
        give_to_persons_steps(told_rows, self._journal, action.number)
        if record is None:
            for line in (*word_rows(told_rows), *word_mails(told_mails)):
                self._browser.tell(line)
                action.notes.append(f"later: {line}")  # For reports.
            return
        record.rows += told_rows
        record.mails += told_mails
        if self.is_shared and (told_rows or told_mails) and _SHARED not in record.notes:
            record.notes.append(_SHARED)

    async def _follow_values(self, writes: list[Entry], record: StepRecord | None) -> list[Finding]:
        """A loss is a warning. Any other difference is a plain note."""
        assert self.activity
        if not self.activity.watched:
            return []
        told: dict[str, bool] = {}
        everything = self._submissions.accepted(writes)
        accepted = [(entry, sent) for entry, sent in everything if sent.has_typed_value]
        for entry, sent in accepted:
            fates: list[Fate] = []
            for pause in _LATE_COMMIT_PAUSES if self._is_served_here(sent.url) else ():
                await asyncio.sleep(pause)
                await self.read(record)
                fates = await self._judge(sent, entry.exchange.step)
                if not any(fate.is_loss or fate.kind == "unwritten" for fate in fates):
                    break
            if fates or self.log.told_since(entry.exchange.step):
                self._submissions.forget(sent)
            fates = [
                fate
                for fate in fates
                if fate.kind != "dropped" or not await self._came_back(fate.field, accepted[0][0])
            ]
            told |= {describe_fate(fate): fate.is_loss for fate in fates if fate.kind != "unwritten"}
            if unwritten := [fate for fate in fates if fate.kind == "unwritten"]:
                told[describe_unwritten(unwritten)] = sent.status == 201 or any(fate.is_loss for fate in fates)
        told = {self._browser.redactor.text(text): is_loss for text, is_loss in told.items()}
        for note in (text for text, is_loss in told.items() if not is_loss):
            (record.row_notes.append if record else self._browser.tell)(note)
        losses = [Finding("warning", "data", text) for text, is_loss in told.items() if is_loss]
        own = [(entry, sent) for entry, sent in everything if self._is_served_here(sent.url)]
        if record and own:
            record.saved_nothing = all(saves_nothing(sent, self._effects(entry.exchange.step)) for entry, sent in own)
        findings = [*losses, *(await self._misses(own, record) or await self._mistakes(own))]
        if record and not (findings or told) and self._left_no_trace(own, record):
            record.row_notes.append(NO_ROW)
        return findings

    def _left_no_trace(self, accepted: list[tuple[Entry, Submission]], record: StepRecord) -> bool:
        """Something was entered and sent. That may have been a filter or a preview, so it is a fact and no warning."""
        is_tick = record.step.spec.acts_on == "check"
        entered = [(entry, sent) for entry, sent in accepted if is_tick or has_value_to_keep(sent)]
        if not entered or is_passing_address(entered[0][1]):
            return False
        after = self._effects(entered[0][0].exchange.step)
        return after.is_whole and not (after.rows or after.mails)

    async def _misses(self, accepted: list[tuple[Entry, Submission]], record: StepRecord | None) -> list[Finding]:
        assert self.activity
        tables = await asyncio.to_thread(getattr, self.activity, "tables") if accepted else []
        named = [(entry, sent) for entry, sent in accepted if may_miss(sent, tables)]
        found: list[tuple[Entry, Miss]] = []
        for pause in _LATE_COMMIT_PAUSES:
            if pause:
                await asyncio.sleep(pause)
                await self.read(record)
            pairs = ((entry, miss_of(sent, self._effects(entry.exchange.step), tables)) for entry, sent in named)
            # Among several writes, each may have had a row of its own.
            found = [(entry, miss) for entry, miss in pairs if miss and not (miss.others and accepted[1:])]
            if all(miss.others for _, miss in found):
                break
        return [
            Finding("warning", "rows", describe_miss(name_of(entry.exchange, entry.page_url), miss))
            for entry, miss in found[:_MAX_MISSES]
        ]

    async def _mistakes(self, accepted: list[tuple[Entry, Submission]]) -> list[Finding]:
        assert self.activity
        if len(accepted) != 1:  # Of several, it is not known which wrote a row.
            return []
        entry, sent = accepted[0]
        if not (rows := self._effects(entry.exchange.step).rows):
            return []
        steps = [one for one in self._journal if one.number <= entry.exchange.step]
        if self._action and (miss := others_beside(rows, self._action)):
            return [Finding("warning", "rows", describe_miss(name_of(entry.exchange, entry.page_url), miss))]
        with suppress(Unreadable):
            if mistake := await asyncio.to_thread(mistake_of, sent, rows, self.activity, steps):
                told = describe_mistake(name_of(entry.exchange, entry.page_url), mistake)
                return [Finding("warning", "rows", self._browser.redactor.text(told))]
        return []

    async def tables_in_view(self, record: StepRecord) -> set[str]:
        """Those in which every row of the step would be seen."""
        if not (self.activity and self._is_served_here(record.url) and self._effects(record.number).is_whole):
            return set()
        return {table.name for table in await asyncio.to_thread(getattr, self.activity, "tables")}

    async def traced_around(self, record: StepRecord) -> tuple[list[TracedRow], list[TracedRow]]:
        """Its rows, also routine ones, and those that came late for the action before it."""
        actions = (one for one in reversed(self._journal) if one.step.spec.group == "action" and one is not record)
        previous = next((one.number for one in actions), record.number)
        rows = sorted(self.log.rows_since(previous), key=lambda seen: seen.is_routine)
        late = [seen for seen in rows if seen.step < record.number and seen.is_late and not self.is_shared]
        own = [seen for seen in rows if seen.step >= record.number]
        return await self._trace(record, own), await self._trace(record, late)

    async def _trace(self, record: StepRecord, rows: Sequence[SeenRow]) -> list[TracedRow]:
        if not (rows and self.activity):
            return []
        tracer = Tracer(self.activity, self.new_rows(), self.log.masked, record.sent, record.url_before)
        return await asyncio.to_thread(tracer.trace, [seen.row for seen in rows])

    def new_rows(self) -> NewRows:
        """What comes between its steps may be another check's."""
        return NewRows((seen.row for seen in self.log.rows if not (self.is_shared and seen.is_late)), self.log.masked)

    async def has_cells(self, record: StepRecord, table: str, cells: Mapping[str, str]) -> bool:
        """Whether the row that the step's write names has them, or else any row. True if that is not known."""
        if not (activity := self.activity):
            return True
        with suppress(Unreadable):
            return await asyncio.to_thread(has_cells, [one.url for one in record.writes], table, cells, activity)
        return True

    async def _came_back(self, field: Field, write: Entry) -> bool:
        """A later read of the app gave the value, and cannot have taken it from another row or from its address."""
        assert self.activity
        reads = [
            entry
            for entry in self._browser.network.since(write.exchange.id)
            if entry.exchange.method == "GET" and entry.exchange.kind in ("document", "fetch", "xhr")
            if entry.exchange.finished and not entry.exchange.mocked
            if field.value not in unquote_plus(entry.exchange.url.partition("?")[2])
        ]
        for body in await asyncio.gather(*(entry.body(1) for entry in reads[-_MAX_READS:])):
            if body and gives_back(body.decode(errors="replace"), field.value):
                with suppress(Unreadable):
                    return not await asyncio.to_thread(names_a_row, field, self.activity)
        return False

    def _effects(self, step: int) -> ServerEffects:
        assert self.activity
        records = [record for record in self._journal if record.number >= step]
        step = min(step, self._action.number) if self._action else step
        seen = self.log.rows_since(step)
        return ServerEffects(
            rows=[each.row for each in seen if not each.is_routine],
            routine_rows=[each.row for each in seen if each.is_routine],
            mails=self.log.mails_since(step),
            said_success=self._browser.findings.success_step >= step
            or any(claims_success(message.text) for record in records for message in record.messages),
            is_whole=not (self._unseen or self.activity.unwatched),
        )

    async def _judge(self, sent: Submission, step: int) -> list[Fate]:
        assert self.activity
        try:
            return await asyncio.to_thread(fates_to_tell, sent, self._effects(step), self.activity)
        except Unreadable:
            return []

    async def close(self) -> None:
        if activity := self.activity:
            self.activity = None
            await asyncio.to_thread(activity.close)
