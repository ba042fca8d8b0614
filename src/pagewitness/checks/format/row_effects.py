"""What a step did in the database that every run of it must do too."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from urllib.parse import urlsplit

from pydantic import BaseModel

from pagewitness.core.facts import StepRecord
from pagewitness.core.rows import RowChange
from pagewitness.rules.rows.links import is_link, references_in, refers_to
from pagewitness.rules.rows.values import states_set_in
from pagewitness.rules.volatile import ID_IN_PATH


class Links(BaseModel):
    """The rows that joined a new record to others."""

    table: str
    to: str  # That record's table.
    count: int


def lone_rows(record: StepRecord) -> dict[str, str]:
    """By table, what became of the only row that was written there. An inserted one must belong to a record."""
    rows = record.rows
    counts = Counter(row.table for row in rows for _ in range(min(row.count, 2)))
    ids = {one for write in record.writes for one in ID_IN_PATH.findall(urlsplit(write.url).path)}

    def is_telling(row: RowChange) -> bool:
        if row.kind == "inserted":
            return is_link(row) or bool(ids & {*references_in(row).values()})
        return not (row.kind == "deleted" and _is_a_part(row, rows))

    return {row.table: row.kind for row in rows if counts[row.table] == 1 and is_telling(row)}


def _is_a_part(row: RowChange, rows: Sequence[RowChange]) -> bool:
    """It goes with a record, and so does not show that the record went. Its table may be named after the record's."""
    others = (other for other in rows if other.kind == "deleted" and other.table != row.table)
    return any(refers_to(row, other) or other.table in row.table for other in others)


def states_in(rows: Sequence[RowChange]) -> dict[str, dict[str, str]]:
    changed = [row for row in rows if row.kind == "changed"]
    return {row.table: states for row in changed if not changed[1:] and (states := states_set_in(row))}


def links_in(rows: Sequence[RowChange]) -> list[Links]:
    """Of a step's rows, that with the typed values is the first."""
    inserted = [row for row in rows if row.kind == "inserted" and row.cells]
    links = Counter(row.table for row in inserted[1:] if is_link(row) and refers_to(row, inserted[0]))
    return [Links(table=table, to=inserted[0].table, count=count) for table, count in links.items()]
