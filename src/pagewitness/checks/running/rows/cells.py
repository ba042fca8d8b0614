"""How the cells of a replayed row differ from those of its recording."""

from __future__ import annotations

from collections.abc import Iterator

from pagewitness.checks.format.row_effects import (
    FLAGS,
    SOME,
    UNIQUE,
    RecordedCell,
    RecordedRow,
    digest_of,
    has_changed,
    input_for,
    plain,
)
from pagewitness.checks.running.rows.comparison import THEN, Comparison
from pagewitness.core.rows import Cell, Referent, RowChange, TracedRow
from pagewitness.core.text import one_line, quote
from pagewitness.rules.rows.addressed import key_of
from pagewitness.rules.rows.columns import depends_on_other_rows, is_choice, is_time_of_creation, names_a_person
from pagewitness.rules.rows.values import is_about_now, text_of
from pagewitness.rules.secrets import MASK


def other_cells(comparison: Comparison) -> Iterator[str]:
    """Each recorded row is held against the one that is most like it."""
    for was in comparison.recorded:
        candidates = comparison.candidates(was)
        # Of several rows, such as one for each watcher, only those that every run has can be paired.
        if candidates and (was.is_alone or comparison.is_required(was)):
            yield from min((list(_compare(comparison, was, now)) for now in candidates), key=len)


def _compare(comparison: Comparison, was: RecordedRow, now: TracedRow) -> Iterator[str]:
    row = now.row
    yield from _other_records(comparison, was, now)
    for column, cell in was.written.items():
        if cell.is_sent and (text := text_of(row.written.get(column))) and not comparison.general.is_unique(text):
            yield _other_value(row, column, "what was sent")
    if was.kind == row.kind == "inserted":
        yield from _in_new_row(comparison, was, now)
    elif was.kind == row.kind == "changed" and not _began_elsewhere(was, row):
        yield from _in_changed_row(comparison, was, now)


def _other_records(comparison: Comparison, was: RecordedRow, now: TracedRow) -> Iterator[str]:
    row, is_owner = now.row, was.got_input and names_a_person(was.table)
    if was.kind == row.kind != "inserted" and comparison.is_another(was.own, now.own, key_of(row), is_owner=is_owner):
        told = f"it {row.kind} {one_line(row.table, 60)} {_called(now.own, key_of(row))}".rstrip()
        yield f"another record: {told}, not the one that it did {THEN}"
    for column, referent in was.referents.items():
        is_written = column in was.written or column in row.written
        other, key = now.referents.get(column), text_of(row.cells.get(column))
        if other and (is_written or (referent.named_by and not was.own.named_by)):
            is_owner = was.is_alone and is_written and names_a_person(column)
            if comparison.is_another(referent, other, key, is_owner=is_owner):
                yield f"another record: {_place(row, column)} is {_called(other, key)}, not the one that it was {THEN}"


def _in_new_row(comparison: Comparison, was: RecordedRow, now: TracedRow) -> Iterator[str]:
    row, changed = now.row, [one.row.after for one in comparison.seen if one.row.kind == "changed"]
    for column, cell in was.cells.items():
        # A table of history repeats what the changed record has.
        is_copy = any(column in cells and cells[column] == row.after.get(column) for cells in changed)
        if column in row.after and not (is_copy or depends_on_other_rows(column)):
            yield from _other_state(now, column, cell)
            has_same_input = cell.input is not None and cell.input == input_for(now, column)
            if has_same_input and cell.digest != digest_of(text_of(row.after[column]), comparison.general):
                yield _other_value(row, column, "another figure")


def _in_changed_row(comparison: Comparison, was: RecordedRow, now: TracedRow) -> Iterator[str]:
    row = now.row
    for column, cell in ((name, cell) for name, cell in was.cells.items() if name in row.after):
        before, after = row.before.get(column, row.after[column]), row.after[column]
        if cell.was is None:
            if has_changed(row, column) and column not in now.sent and not _is_as_then(comparison, cell, now, column):
                told = f"{_place(row, column)} went from {_told(before)} to {_told(after)}"
                yield f"another column too: {told}, and stayed as it was {THEN}"
        elif cell.digest == UNIQUE and column not in row.before:
            yield f"stored differently: {_place(row, column)} stayed {_told(after)}, and changed {THEN}"
        elif _is_in(before, cell.was):
            yield from _other_state(now, column, cell)


def _is_as_then(comparison: Comparison, cell: RecordedCell, now: TracedRow, column: str) -> bool:
    """The recording did not change the cell, since it already had this value."""
    value, referent = now.row.after[column], now.referents.get(column)
    if cell.refers_to and referent:
        return not comparison.is_another(cell.refers_to, referent, text_of(value), is_owner=True)
    if cell.state != SOME or not plain(value):
        return cell.state == plain(value)
    if is_about_now(value):
        return not is_time_of_creation(column)
    return value != MASK and cell.digest == digest_of(text_of(value), comparison.general)


def _began_elsewhere(was: RecordedRow, row: RowChange) -> bool:
    """A switch or a "next stage" button goes another way from another state, and all that follows from it may too."""
    for column, cell in was.written.items():
        start = cell.was or ""
        if column in row.before and start != cell.state and not _is_in(row.before[column], start):
            is_reversed = _is_in(row.before[column], cell.state) and _is_in(row.after[column], start)
            if is_reversed or not {cell.state, start} & {"", SOME, *FLAGS}:
                return True
    return False


def _is_in(cell: Cell, state: str) -> bool:
    return bool(plain(cell)) if state == SOME else plain(cell) == state


def has_other_state(cell: Cell, column: str, recorded: RecordedCell) -> bool:
    text, state = plain(cell), recorded.state
    if text == "0" and state == SOME and (recorded.refers_to or recorded.was == "0"):  # There it stands for empty.
        return True
    if _is_in(cell, state) or not (state and text):
        return not _is_in(cell, state)
    if state in FLAGS:  # It may have been the start of a count.
        return text in FLAGS or is_choice(column)
    return not (state[0].isalpha() and text.startswith(state))  # A name that is taken gets a suffix.


def _other_state(now: TracedRow, column: str, cell: RecordedCell) -> Iterator[str]:
    row, text = now.row, plain(now.row.after[column])
    # A list sends the id of the option that was chosen, which is another in another database.
    is_sent_id = column in now.sent and text.isdigit() and cell.state.isdigit() and not {text, cell.state} <= {*FLAGS}
    if not is_sent_id and has_other_state(row.after[column], column, cell):
        yield _other_value(row, column, "not empty" if cell.state == SOME else cell.state or "empty")


def _other_value(row: RowChange, column: str, then: str) -> str:
    return f"stored differently: {_place(row, column)} is {_told(row.after[column])}, and was {then} {THEN}"


def _place(row: RowChange, column: str) -> str:
    return one_line(f"{row.table}.{column}", 120)


def _told(cell: Cell) -> str:
    return "empty" if not plain(cell) else quote(cell, 40) if isinstance(cell, str) else text_of(cell)


def _called(referent: Referent, key: str) -> str:
    return " ".join([f"#{one_line(key, 13)}"] * bool(key) + [quote(referent.name, 40)] * bool(referent.name))
