"""A batch's reply for a caller who asked by expectations, and wants to hear only of what went otherwise."""

from __future__ import annotations

from collections.abc import Sequence

from pagewitness.core.facts import StepRecord
from pagewitness.replies.sections import PageSection, Sections


def keep_only_trouble(sections: Sections, records: Sequence[StepRecord]) -> bool:
    """Actions say nothing once the expectations or looks after them have held. Whether the last page was left out."""
    is_answered = was_asked = False
    for section, record in zip(reversed(sections.steps), reversed(records), strict=True):
        if record.step.only_reads:
            is_answered, was_asked = not record.failure and (is_answered or not was_asked), True
            continue
        is_doubted = record.failure or section.findings or any(write.doubt for write in record.writes)
        if is_answered and not is_doubted:
            section.writes = [f"  {note}" for note in record.row_notes]
            section.messages, section.page, section.is_page_named = [], [], False
        was_asked = False
    last = records[-1]
    if last.failure or not last.step.only_reads:
        return False
    sections.page = PageSection(notices=sections.page.notices)
    return True
