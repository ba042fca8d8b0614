"""Holds a replayed step to what it did in the database when it was recorded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pagewitness.checks.format.lock import Effects
from pagewitness.core.facts import Finding, StepRecord
from pagewitness.core.rows import RowChange
from pagewitness.core.text import count_of, one_line
from pagewitness.rules.allow import is_excused
from pagewitness.rules.rows.addressed import count_alike
from pagewitness.rules.rows.links import is_link, refers_to
from pagewitness.rules.rows.mistaken import is_about_a_record
from pagewitness.session.session import Session


async def hold_to_recorded_rows(record: StepRecord, recorded: Effects, session: Session) -> None:
    """A warning that the recording did not draw is a problem now, and so is a difference that data cannot explain."""
    if not recorded.rows or record.failure or not record.writes:
        return
    is_of_one = is_about_a_record(list(session.journal))
    is_warned = any(one.kind == "rows" for one in record.findings)
    if not is_warned and await session.server.read_until(
        record, lambda: not any(_lacks(record.rows, recorded, is_of_one))
    ):
        told = [*_lacks(record.rows, recorded, is_of_one), *(_extras(record.rows, recorded) if is_of_one else ())]
        found = (Finding("problem", "rows", text) for text in told[:1])
        record.findings += [one for one in found if not is_excused(one, session.noise.allow)]
    # An update may find its value already there, and so leave no row.
    is_wrong = recorded.rows == "deleted" or bool(record.rows)
    for table, cells in recorded.states.items() if is_warned else ():
        is_wrong = is_wrong or not await session.server.has_cells(record, table, cells)
    kinds = ["rows"] * is_wrong + ["data"] * recorded.keeps_values
    record.findings = [replace(one, severity="problem") if one.kind in kinds else one for one in record.findings]


def _lacks(rows: Sequence[RowChange], recorded: Effects, is_of_one: bool) -> Iterator[str]:
    """An action on a whole list may find nothing to delete."""
    deleted = [table for table, kind in recorded.lone.items() if kind == "deleted"]
    if deleted and is_of_one and not any(row.kind == "deleted" and row.table in deleted for row in rows):
        yield f"no row was deleted: it deleted one of {one_line(deleted[0], 60)} when it was recorded"
    inserted = [row for row in rows if row.kind == "inserted"]
    for link in (link for link in recorded.links if any(row.table == link.to for row in inserted)):
        if (count := sum(row.count for row in inserted if row.table == link.table)) < link.count:
            now = f"{count_of(count, 'row')} of {one_line(link.table, 60)}"
            yield f"fewer rows: it inserted {now}, and {link.count} when it was recorded"


def _extras(rows: Sequence[RowChange], recorded: Effects) -> Iterator[str]:
    for table, kind in recorded.lone.items():
        own = [row for row in rows if (row.table, row.kind) == (table, kind)]
        if own and (own[1:] and is_link(own[0]) if kind == "inserted" else count_alike(own[0], own)):
            yield f"other rows too: it {kind} several rows of {one_line(table, 60)}, and one when it was recorded"
    edited = [row for row in rows if row.kind == recorded.lone.get(row.table) == "changed"]
    for row in (row for row in rows if row.kind == "deleted" and row.table not in recorded.tables):
        if is_link(row) and any(refers_to(row, own) for own in edited):
            yield f"other rows too: it deleted links in {one_line(row.table, 60)}, and none when it was recorded"
