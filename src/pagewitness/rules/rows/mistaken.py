"""A write that went to another record than the one that was meant.

The meant one is named by the request's address, by the pressed control's row or card, or by the page's address.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Protocol
from urllib.parse import unquote, urlsplit

from pagewitness.core.facts import StepRecord
from pagewitness.core.rows import Cells, RowChange, Table
from pagewitness.core.text import fold
from pagewitness.core.traits import Trait
from pagewitness.rules.rows.addressed import Miss, addressed, count_alike, key_of
from pagewitness.rules.rows.dropped import Stored, Submission
from pagewitness.rules.rows.links import references_in
from pagewitness.rules.rows.values import is_about_now, is_wording, text_of
from pagewitness.rules.volatile import ID_IN_PATH

_SAVES_ITS_RECORD = re.compile(r"(/(edit|update|change|save))?/?")
_MAX_COMPARED = 200
_SHOWN_START = 24  # A page may cut a long text short.


class Searchable(Stored, Protocol):
    def rows_named_in(self, table: Table, columns: Sequence[str], text: str) -> list[Cells]: ...


@dataclass(frozen=True, slots=True)
class Mistake:
    table: str
    meant: str  # Its key.
    row: RowChange  # What was written in its place.


def mistake_of(
    sent: Submission, rows: Sequence[RowChange], stored: Searchable, steps: Sequence[StepRecord]
) -> Mistake | None:
    """`steps` end with the one that sent it."""
    if not (actions := [one for one in steps if one.step.spec.group == "action"]):
        return None
    groups = ([row for row in rows if row.table == table.name] for table in stored.tables if len(table.key) == 1)
    alone = [group[0] for group in groups if len(group) == 1 and group[0].cells]
    named = {found[0].name for found in [addressed(sent.url, stored.tables)] if found}
    sure = [row for row in alone if row.kind == "deleted" or row.table in named]
    # Any press may note a time in the row of whoever pressed.
    telling = [row for row in alone if row in sure or not all(map(is_about_now, row.written.values()))]
    by_text = _by_text(telling, stored, _beside(actions[-1]))
    if by_text is None and (opener := _opener(actions)):
        by_text = _by_text(sure, stored, _beside(opener))
    page = "" if _beside(actions[-1]) else actions[-1].url_before
    found = [*_by_address(sent, sure, stored, page), *(by_text or ())]
    # To follow someone, or to choose a manager, writes one's own row.
    referred_to = {key for row in rows for key in references_in(row).values()}
    return next((one for one in found if one.meant not in referred_to), None)


def others_beside(rows: Sequence[RowChange], action: StepRecord) -> Miss | None:
    """A button in one record's row did the same to other records."""
    if not (action.hit and action.hit.role in ("button", "link") and action.hit.fingerprint.get("row")):
        return None
    beside, written = _beside(action), [row for row in rows[:_MAX_COMPARED] if row.kind != "inserted"]
    shown = [
        _shown(row.before, [name for name, cell in row.before.items() if is_wording(cell)], beside) for row in written
    ]
    for row, own in zip(written, shown, strict=True):
        rivals = (other for one, other in zip(written, shown, strict=True) if one is not row and one.table == row.table)
        if own and all(other < own for other in rivals) and (others := count_alike(row, rows)):
            return Miss(row.table, others)
    return None


def is_about_a_record(steps: Sequence[StepRecord]) -> bool:
    """The last of these wrote to an address with an id, or a control in a row was pressed on the way to it."""
    way = [steps[-1], *takewhile(lambda one: not (one.writes or one.step.has(Trait.LOADS)), steps[-2::-1])]
    has_id = any(ID_IN_PATH.search(urlsplit(write.url).path) for write in steps[-1].writes)
    return has_id or any(one.hit and one.hit.fingerprint.get("row") for one in way if one.step.spec.group == "action")


def _beside(action: StepRecord) -> str:
    return fold(action.hit.context) if action.hit else ""


def _opener(actions: Sequence[StepRecord]) -> StepRecord | None:
    """The press that a form, a confirmation or a toolbar goes on from."""
    presses = (one for one in actions[-2::-1] if not one.step.has(Trait.TYPES) and one.step.spec.acts_on != "select")
    return next((one for one in islice(presses, 1) if not one.writes and not one.failure), None)


def _by_address(sent: Submission, alone: Sequence[RowChange], stored: Stored, page: str) -> Iterator[Mistake]:
    for url in (sent.url, page):
        table, meant = addressed(url, stored.tables) or (None, "")
        row = next((row for row in alone if table and row.table == table.name), None)
        if not (table and row and meant):
            continue
        # An address may go by another column, such as an issue's number in its project.
        cells = (text_of(cell) for name, cell in row.cells.items() if name in row.key or name not in row.written)
        if meant in cells or key_of(row) in re.split(r"[/?&=]", unquote(url)):
            continue
        if row.kind == "inserted":
            rest = unquote(urlsplit(url).path).rpartition(f"/{meant}")[2]
            is_its_form = url == sent.url and sent.has_typed_value and _SAVES_ITS_RECORD.fullmatch(rest)
            if not is_its_form or meant in map(text_of, row.cells.values()):
                continue
        if stored.has_row(table, {table.key[0]: meant}):
            yield Mistake(table.name, meant, row)


def _by_text(alone: Sequence[RowChange], stored: Searchable, beside: str) -> list[Mistake] | None:
    """Another row has all that the written one shares with the text, and more. None if the text names no row."""
    found = []
    for row in (row for row in alone if beside):
        table = next(table for table in stored.tables if table.name == row.table)
        if not (texts := [name for name, cell in row.before.items() if is_wording(cell) and name not in row.key]):
            continue
        shared = _shown(row.before, texts, beside)
        # The first text is nearly always the name, which spares a search of the table.
        others = [] if texts[0] in shared else stored.rows_named_in(table, sorted({*texts} - shared), beside)
        keys = (text_of(other[table.key[0]]) for other in others if _shown(other, texts, beside) > shared)
        if meant := next((key for key in keys if key != key_of(row)), None):
            found.append(Mistake(table.name, meant, row))
        elif shared:
            return []
    return found or None


def _shown(cells: Cells, columns: Sequence[str], text: str) -> set[str]:
    def is_there(cell: str) -> bool:
        end = r"(?!\w)" * (len(cell) <= _SHOWN_START)
        return len(cell) > 1 and bool(re.search(rf"(?<!\w){re.escape(cell[:_SHOWN_START])}{end}", text))

    return {name for name in columns if is_there(fold(text_of(cells.get(name))))}
