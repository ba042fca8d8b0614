"""Rows that the recording wrote, and the replay did not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from pagewitness.checks.format.row_effects import SOME, RecordedRow
from pagewitness.checks.running.rows.cells import has_other_state
from pagewitness.checks.running.rows.comparison import THEN, Comparison, group_of
from pagewitness.core.rows import RowChange, TracedRow
from pagewitness.core.text import count_of, one_line
from pagewitness.rules.rows.addressed import growth_of, rise_of


def missing_rows(comparison: Comparison, earlier: Sequence[TracedRow] = ()) -> Iterator[str]:
    """`earlier` rows came just before the step, and may be what it was credited with."""
    required = {(group_of(was), _gist(was)): was for was in comparison.recorded if comparison.is_required(was)}
    kinds = {group: was.kind for (group, _), was in required.items()}
    for group, count in Counter(group for group, _ in required).items():
        found = sum(one.row.count for one in (*comparison.seen, *earlier) if group_of(one.row) == group)
        if not found:
            yield no_row(kinds[group], group[0], count)
        elif found < count:
            yield f"fewer rows: {count_of(found, 'row')} {kinds[group]} in {one_line(group[0], 60)}, and {count} {THEN}"
    for was in _unwritten(comparison):
        if (rows := comparison.made(was.own)) and all(_lacks_a_state(was, row) for row in rows):
            yield no_row("written", was.table)
    yield from _stale_tallies(comparison)


def _stale_tallies(comparison: Comparison) -> Iterator[str]:
    for was in comparison.recorded:
        for column, table in was.tallies.items():
            count = growth_of(table, (one.row for one in comparison.seen))
            if count and not any(rise_of(now.row, column) == count for now in comparison.candidates(was)):
                told = f"{one_line(f'{was.table}.{column}', 120)} did not move by {count:+} with {one_line(table, 60)}"
                yield f"stored differently: {told}, and did {THEN}"


def states_to_look_up(comparison: Comparison) -> Iterator[tuple[str, dict[str, str]]]:
    """By table, those that it set in an older row, and now left no row for. They may have been there already."""
    for was in _unwritten(comparison):
        states = {name: cell.state for name, cell in was.written.items() if cell.state not in ("", SOME)}
        is_main = was.got_input or was.own.named_by or not comparison.recorded[1:]
        if states and was.is_alone and is_main and not was.own.is_new:
            yield was.table, states


def no_row(done: str, table: str, count: int = 1) -> str:
    return f"no row was {done} in {one_line(table, 60)}, and {count} {THEN}"


def _unwritten(comparison: Comparison) -> list[RecordedRow]:
    return [was for was in comparison.recorded if was.kind == "changed" and not comparison.candidates(was)]


def _lacks_a_state(was: RecordedRow, row: RowChange) -> bool:
    cells = ((name, cell) for name, cell in was.written.items() if cell.state != cell.was)
    return any(has_other_state(row.cells.get(name), name, cell) for name, cell in cells)


def _gist(was: RecordedRow) -> tuple[object, ...]:
    """Rows that differ only in older records that the step did not name count once: there may be fewer of those."""
    named = ((name, one.key) for name, one in was.referents.items() if one.named_by or one.is_new or one.is_guess)
    return (was.own.name, was.own.key, *named) if was.got_input or was.kind != "inserted" else tuple(named)
