"""Runs a batch of steps, and gathers the sections of its one reply."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile

from pagewitness.browser.actions.handlers import Handler
from pagewitness.browser.actions.open_work import still_running
from pagewitness.browser.page.tab import Interrupted, Tab
from pagewitness.core import padding
from pagewitness.core.errors import Code, Refused
from pagewitness.core.facts import Finding, StepRecord
from pagewitness.core.reply import Reply
from pagewitness.core.steps import Step, parse_steps
from pagewitness.core.terms import terms
from pagewitness.core.text import count_of, quote_name
from pagewitness.core.traits import Trait
from pagewitness.replies import steps as words
from pagewitness.replies.budget import tokens
from pagewitness.replies.quiet import keep_only_trouble
from pagewitness.replies.sections import Sections, StepSection
from pagewitness.session.look import NO_CHANGE, look_step
from pagewitness.session.session import Session
from pagewitness.session.step_changes import StepChangeLog
from pagewitness.session.view import MIN_BUDGET, Update
from pagewitness.tools.common.news import take_news

_EARLIER_BUDGET = 300
_BUDGETS_FOR_LOOKS = 4  # What the `look` steps of one batch may take together.
_LONG_BATCH = 8
_MESSAGES_STILL_THERE = 3
_LEFT = "the page warned against leaving it, and was left; what it had not saved is lost"


@dataclass(slots=True)
class Batch:
    asked: int
    since: float  # When it began, on the page's clock.
    earlier: list[str]
    earlier_findings: list[Finding]
    changes: StepChangeLog
    records: list[StepRecord] = field(default_factory=list)


async def act(session: Session, steps: object, quiet: bool = False) -> Reply:
    batch = await run_batch(session, parse_steps(steps), step_by_step=True)
    sections = await sections_of(session, batch, quiet=quiet)
    page = [*(line for step in sections.steps for line in (*step.messages, *step.page)), *sections.page.lines()]
    data = {"outcome": sections.outcome, "steps": [words.record_data(record) for record in batch.records], "page": page}
    advice = [padding.ADVICE] if isinstance(steps, list) and any(map(padding.may_ask_less, steps)) else []
    return Reply("\n".join([*sections.lines(), *advice]), data, exit_code=int(sections.failed))


async def run_batch(
    session: Session, steps: Sequence[Step], by: Handler | None = None, *, step_by_step: bool = False
) -> Batch:
    """With `step_by_step` the page is read between actions too, so that the reply can say what each one did."""
    before = session.journal[-1] if session.journal else None
    told = len(before.writes) if before else 0
    batch = Batch(len(steps), 0, [], await session.catch_up(), StepChangeLog(session.view))
    with _keeping_if_cancelled(session, batch):
        writes = words.word_writes(before.writes[told:], before.url) if before else []
        batch.earlier = await _earlier_lines(session, steps[0], writes, batch.earlier_findings)
        tab, first_request = session.browser.current, session.browser.network.count
        batch.since, batch.changes = tab.now() if tab else 0, StepChangeLog(session.view)
        await _perform(session, batch, steps, by, step_by_step)
        batch.records[-1].running = await still_running(session.browser, batch.records, batch.since, first_request)
    return batch


@contextmanager
def _keeping_if_cancelled(session: Session, batch: Batch) -> Iterator[None]:
    """What a reply would have told is then left for the next one."""
    try:
        yield
    except asyncio.CancelledError:
        session.untold += [*batch.earlier_findings, *(each for record in batch.records for each in record.findings)]
        for record in batch.records:
            for line in words.word_writes(record.writes, record.url):
                session.browser.tell(line)
        raise


async def _perform(
    session: Session, batch: Batch, steps: Sequence[Step], by: Handler | None, step_by_step: bool
) -> None:
    looks = sum(step.has(Trait.READS_PAGE) for step in steps)
    budget = max(session.settings.budget * _BUDGETS_FOR_LOOKS // max(looks, _BUDGETS_FOR_LOOKS), MIN_BUDGET)

    def word(update: Update) -> list[str]:
        return batch.changes.share_out(update, budget).lines() or [NO_CHANGE]

    look = partial(look_step, session.view, budget, word=word)
    for index, step in enumerate(steps):
        batch.records.append(record := await session.perform(step, look if step.has(Trait.READS_PAGE) else by))
        if step_by_step and _may_leave(session, record, steps[index + 1 :]):
            record = batch.records[-1] = await _leave(session, record)
        batch.changes.note(index, record)
        if record.stops:
            break
        if step_by_step and (tab := session.browser.current):
            await batch.changes.after_step(index, steps, tab, batch.since)


def _may_leave(session: Session, record: StepRecord, rest: Sequence[Step]) -> bool:
    """The caller has planned steps for the next page. Edits that may be a person's are never given up."""
    tab = session.browser.tabs.get(record.tab)
    if not (words.is_held_back(record) and rest and tab and tab.ours) or rest[0].has(Trait.LOOKS_BACK):
        return False
    return not (session.settings.headed or any(each.by_person for each in session.journal))


async def _leave(session: Session, asked: StepRecord) -> StepRecord:
    """The answer is a step of the journal, so that a saved check has it. The reply tells the two as one."""
    answer = await session.perform(Step("dialog", "accept"))
    return replace(
        answer,
        step=asked.step,
        notes=[*asked.notes, *[_LEFT] * (not answer.failure), *answer.notes],
        findings=[*asked.findings, *answer.findings],
        writes=[*asked.writes, *answer.writes],
        rows=[*asked.rows, *answer.rows],
        mails=[*asked.mails, *answer.mails],
        seconds=asked.seconds + answer.seconds,
    )


async def _earlier_lines(session: Session, first: Step, writes: list[str], findings: list[Finding]) -> list[str]:
    lines = [*take_news(session), *writes, *words.word_findings(findings)]
    tab = session.browser.current
    if tab and not first.has(Trait.LOADS_ANEW):
        with suppress(Refused):
            if await session.view.has_changed_unseen(tab):
                lines += await session.view.changes(tab, _EARLIER_BUDGET)
    if tab:
        lines += words.word_passed([each for each in tab.take_new_messages() if not session.view.shows(tab, each.text)])
    return [f"earlier: {line}" for line in lines]


async def sections_of(session: Session, batch: Batch, *, quiet: bool = False) -> Sections:
    browser, records, last = session.browser, batch.records, batch.records[-1]
    tab = browser.tabs.get(last.tab) or browser.current
    sections = words.sections_of(records, batch.asked, batch.earlier_findings)
    sections.earlier = batch.earlier
    with _keeping_if_cancelled(session, batch):
        if tab and not (last.unavailable and tab.url.startswith(("chrome-error:", "about:"))):
            with suppress(Refused):
                await _add_page(session, tab, batch, sections)
        await session.catch_up()  # Reading the page took a moment.
    sections.outcome = words.outcome_of(records, batch.earlier_findings)
    words.add_findings(sections, records)
    sections.dialogs = [
        words.describe_dialog(each.dialog) + ("" if each is tab else f" ({terms().tab(each.id)})")
        for each in browser.tabs.values()
        if each.dialog and last.code is not Code.DIALOG_OPEN
    ]
    hidden = words.word_findings([], sum(record.hidden for record in records))
    sections.facts[:0] = [*hidden, *take_news(session)]
    is_silent = not (sections.dialogs or sections.facts or sections.page.lines())
    if is_silent and _shows_nothing(last, sections.steps[-1]):
        sections.steps[-1].page.append(NO_CHANGE)
    if quiet and keep_only_trouble(sections, records) and tab:
        session.view.withhold(tab)
    words.add_titles(sections, records, batch.asked)
    return sections


def _shows_nothing(record: StepRecord, section: StepSection) -> bool:
    is_told = record.failure or record.dialog or record.downloads or len(section.body) > len(section.writes)
    return record.step.has(Trait.PRESSES) and not is_told


async def _add_page(session: Session, tab: Tab, batch: Batch, sections: Sections) -> None:
    view, records, last = session.view, batch.records, batch.records[-1]
    budget = max(session.settings.budget - tokens("\n".join(sections.report())) - 30, MIN_BUDGET)
    try:
        needs_outline = last.stops and view.is_withheld(tab)
        update = await (view.whole(tab, budget) if needs_outline else view.update(tab, budget, batch.since))
    except Interrupted as interruption:
        batch.changes.tell_unfinished()
        if interruption.why == "navigation" and not (last.running or last.failure):
            sections.steps[-1].running.append("still running: a navigation")
    else:
        is_spared = bool(update.outline) and batch.changes.has_steps and _has_read_enough(records)
        if is_spared:
            view.withhold(tab)
        elif update.outline and last.code is Code.NOT_FOUND:
            sections.advice = [line for line in sections.advice if line != terms().look_around]
        sections.page = batch.changes.share_out(replace(update, outline=[]) if is_spared else update, budget)
        if is_spared:
            sections.facts.append(f"… the last page has {count_of(len(update.state.lines), 'line')}: look")
    for index, lines in batch.changes.lines.items():
        sections.steps[index].page += lines
        sections.steps[index].is_page_named = index in batch.changes.named
    for index, (record, section) in enumerate(zip(records, sections.steps, strict=True)):
        shown = "\n".join(line for each in sections.steps[index : index + 2] for line in each.page)
        section.messages = _word_messages(batch, index, shown)
        if index in batch.changes.idle and record is not last and _shows_nothing(record, section):
            section.page.append(NO_CHANGE)


def _has_read_enough(records: Sequence[StepRecord]) -> bool:
    """A batch that ends by reading what it wants, and finds it, has no use for the outline of its last page."""
    reads = list(takewhile(lambda record: record.step.only_reads, reversed(records)))
    is_deliberate = len(records) >= _LONG_BATCH or any(record.seen for record in reads)
    return bool(reads) and is_deliberate and not any(record.failure for record in reads)


def _word_messages(batch: Batch, index: int, shown: str) -> list[str]:
    """Those of a step that the reply lacks. One is said to have gone only if the page was seen without it."""
    record, changes = batch.records[index], batch.changes
    before, after, end = (
        changes.page_before(index),
        changes.page_after(index),
        changes.page_after(len(batch.records) - 1),
    )
    typed = {each.step.typed for each in batch.records[:index]}
    came, went = [], []
    for message in record.messages:
        text = message.text
        # An editor redraws the caller's own words, and a tab hides what was there all along.
        was_there = text in typed or (before and any(quote_name(text) in line.bare for line in before.lines))
        if not message.role and (was_there or (record.step.typed or "").startswith(text)):
            continue
        if quote_name(text) in shown or (end and end.shows(text)):
            continue
        if not (after.shows(text) if after else message.role):
            went.append(message)
        elif not all(quote_name(word)[1:-1] in shown for word in text.split()):
            came.append(f"+ {words.describe_message(message)}")
    return [*words.word_passed(went), *list(dict.fromkeys(came))[-_MESSAGES_STILL_THERE:]]
