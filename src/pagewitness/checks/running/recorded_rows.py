"""Holds a replayed step to what it did in the database when it was recorded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from pagewitness.checks.format.lock import Effects
from pagewitness.core.facts import Finding, StepRecord
from pagewitness.core.rows import RowChange, Table
from pagewitness.core.text import count_of, one_line
from pagewitness.rules.allow import is_excused
from pagewitness.rules.rows.addressed import addressed, count_alike, key_of
from pagewitness.rules.rows.links import is_link, refers_to
from pagewitness.rules.rows.mistaken import is_about_a_record
from pagewitness.session.session import Session


async def hold_to_recorded_rows(record: StepRecord, recorded: Effects, session: Session) -> None:
    """A warning that the recording did not draw is a problem now, and so is a difference that data cannot explain."""
    if not recorded.rows or record.failure or not record.writes:
        return
    server, journal = session.server, list(session.journal)
    is_of_one, is_new = is_about_a_record(journal), _is_about_a_new_record(journal)

    def lacks() -> list[str]:
        return [*_lacks(record.rows, recorded, is_of_one), *(_not_added(record.rows, recorded) if is_new else ())]

    is_warned = any(one.kind == "rows" for one in record.findings)
    is_whole = is_warned or await server.read_until(record, lambda: bool(record.rows) and not lacks())
    # An update may find its value already there, and so leave no row.
    idle = [] if record.rows else list(recorded.states.items())
    unset = [table for table, cells in idle if not await server.has_cells(record, table, cells)]
    if is_whole and not is_warned:
        told = [*lacks(), *(_extras(record.rows, recorded) if is_of_one else ())]
        told += [f"no row was written: it set a state in {one_line(table, 60)} when it was recorded" for table in unset]
        found = (Finding("problem", "rows", text) for text in told[:1])
        record.findings += [one for one in found if not is_excused(one, session.noise.allow)]
    kinds = ["rows"] * bool(recorded.rows == "deleted" or record.rows or unset) + ["data"] * recorded.keeps_values
    record.findings = [replace(one, severity="problem") if one.kind in kinds else one for one in record.findings]


def _is_about_a_new_record(journal: Sequence[StepRecord]) -> bool:
    """The last step's address names a row that an earlier step inserted, so no earlier run has added to it."""
    new = [row for record in journal[:-1] for row in record.rows if row.kind == "inserted" and row.key]
    found = (
        (row, addressed(write.url, [Table(row.table, (), row.key)])) for row in new for write in journal[-1].writes
    )
    paths = [urlsplit(write.url).path.split("/") for write in journal[-1].writes]
    return any(place and any(key_of(row) in path for path in paths) for row, place in found)


def _not_added(rows: Sequence[RowChange], recorded: Effects) -> Iterator[str]:
    for table, kind in recorded.lone.items():
        if kind == "inserted" and not any(row.table == table for row in rows):
            yield f"no row was inserted: it inserted one of {one_line(table, 60)} when it was recorded"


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
