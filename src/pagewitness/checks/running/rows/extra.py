"""Rows that the replay wrote beyond those of the recording."""

from __future__ import annotations

from collections.abc import Iterator

from pagewitness.checks.format.row_effects import RecordedRow
from pagewitness.checks.running.rows.comparison import THEN, Comparison
from pagewitness.core.rows import Cells, TracedRow
from pagewitness.core.text import one_line
from pagewitness.rules.rows.addressed import count_alike
from pagewitness.rules.rows.columns import depends_on_other_rows
from pagewitness.rules.rows.links import is_link
from pagewitness.rules.rows.values import is_about_now, is_opaque


def extra_rows(comparison: Comparison) -> Iterator[str]:
    groups: dict[tuple[str, str], list[RecordedRow]] = {}
    for was in comparison.recorded:
        groups.setdefault((was.table, was.kind), []).append(was)
    for (table, kind), recorded in groups.items():
        rows, name = (
            [now for now in comparison.seen if (now.row.table, now.row.kind) == (table, kind)],
            one_line(table, 60),
        )
        if recorded[0].is_alone and rows[1:] and _is_repeated(rows, is_of_one=comparison.is_of_one):
            yield f"other rows too: it {kind} several rows of {name}, and one {THEN}"
        elif all(was.own.named_by for was in recorded):
            unnamed = [now.row for now in rows if not now.own.named_by]
            if any(count_alike(now.row, unnamed) for now in rows if now.own.named_by):
                yield f"other rows too: it {kind} rows of {name} that it did not name, and none {THEN}"
    tables = {was.table for was in comparison.recorded}
    edited = {
        was.table for was in comparison.recorded if was.kind == "changed" and was.is_alone and comparison.is_of_one
    }
    for now in (now for now in comparison.seen if now.row.kind == "deleted" and now.row.table not in tables):
        if is_link(now.row, now.referents) and any(referent.table in edited for referent in now.referents.values()):
            yield f"other rows too: it deleted links in {one_line(now.row.table, 60)}, and none {THEN}"


def _is_repeated(rows: list[TracedRow], *, is_of_one: bool) -> bool:
    first = rows[0]
    if first.row.kind == "inserted":
        return (is_of_one and is_link(first.row, first.referents)) or _lasting(first) == _lasting(rows[1])
    return is_of_one and count_alike(first.row, [now.row for now in rows]) > 0


def _lasting(now: TracedRow) -> Cells:
    """The cells that a second insert of the same thing would repeat."""
    row = now.row
    cells = ((name, cell) for name, cell in row.after.items() if row.key != (name,) and not depends_on_other_rows(name))
    return {name: cell for name, cell in cells if name in now.referents or not (is_about_now(cell) or is_opaque(cell))}
