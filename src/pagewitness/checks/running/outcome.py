"""The end of an attempt: what is still to be waited for, and its steps as a report shows them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pagewitness.checks.document import shown_path
from pagewitness.checks.running.verdict import Played
from pagewitness.checks.saving.detours import READS
from pagewitness.core.errors import PagewitnessError
from pagewitness.core.excuses import is_excused
from pagewitness.core.facts import Finding
from pagewitness.core.redaction import mask_fields
from pagewitness.core.requests import short_url
from pagewitness.evidence.model import CheckResult
from pagewitness.evidence.records import step_result
from pagewitness.session.session import Session

_REF = re.compile(r" \[e\d+\]")  # It means nothing once its session is over.


async def unanswered_writes(session: Session) -> list[Finding]:
    """A page may say "Saved" long before its server says no, so a check is not over while a write is under way."""
    browser, seconds = session.browser, session.settings.load_timeout

    def waiting() -> list[Finding]:
        found = []
        for entry in browser.network.entries:
            sent = entry.exchange
            is_open = sent.status is None and not (sent.finished or sent.background or sent.mocked)
            is_live = (tab := browser.tabs.get(sent.tab)) is not None and entry.load == tab.loads
            is_write = sent.method not in READS and sent.kind in ("fetch", "xhr", "document")
            if is_open and is_live and is_write and browser.watch.is_app(sent.url, entry.page_url):
                summary = f"{sent.method} {mask_fields(short_url(sent.url, entry.page_url))} -> no answer"
                found.append(Finding("problem", "request", f"{summary} in {seconds:g} s", exchange=sent))
        return [finding for finding in found if not is_excused(finding, session.noise.allow)]

    if browser.current:
        await browser.current.wait_until(lambda: not waiting(), seconds)
    return waiting()


def fill_in_result(result: CheckResult, played: Sequence[Played], session: Session, project: Path) -> None:
    result.reason = _REF.sub("", result.reason)
    for one in played:
        record = one.record
        if not record.secret:
            with suppress(PagewitnessError):  # Shown with what was remembered, if all of that is known.
                record = replace(record, step=session.variables.fill_in(record.step)[0])
        step = step_result(record, line=one.item.place.line or None, screenshot=one.screenshot, outline=one.outline)
        file = shown_path(one.item.place.file, project)
        step.text, step.phase, step.opinion = one.text or step.text, one.phase, one.opinion
        step.expectation, step.file = one.is_expectation, "" if file == result.file else file
        step.failure, step.hint = _REF.sub("", step.failure), _REF.sub("", step.hint)
        step.notes = [note for note in step.notes if not (record.file and record.file in note)]
        result.steps.append(step)
