"""How a replayed step's rows differ from its recording, in ways that other data in the database cannot explain."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.row_effects import (
    FLAGS,
    SOME,
    UNIQUE,
    RecordedCell,
    RecordedReferent,
    RecordedRow,
    digest_of,
    has_changed,
    input_for,
    plain,
    recorded_referent,
)
from pagewitness.core.rows import Cell, Referent, RowChange, TracedRow
from pagewitness.core.text import count_of, one_line, quote
from pagewitness.rules.rows.addressed import count_alike, key_of
from pagewitness.rules.rows.columns import depends_on_other_rows, is_choice, is_time_of_creation, names_a_person
from pagewitness.rules.rows.tracing import NewRows, name_in
from pagewitness.rules.rows.values import is_about_now, is_opaque, text_of
from pagewitness.rules.secrets import MASK

_THEN = "when it was recorded"


@dataclass(frozen=True, slots=True)
class RowComparison:
    recorded: Sequence[RecordedRow]
    seen: Sequence[TracedRow]
    new: NewRows
    general: Generaliser
    is_of_one: bool  # The step is about one record. An action on a whole list may find more rows, or none.

    def missing(self, earlier: Sequence[TracedRow] = ()) -> Iterator[str]:
        """`earlier` rows came just before the step, and may be what it was credited with."""
        required = Counter(
            group for group, _ in {(_group(was), _gist(was)) for was in self.recorded if self._must(was)}
        )
        for (table, is_deletion), count in sorted(required.items()):
            rows = [one.row for one in (*self.seen, *earlier) if one.row.table == table]
            found = sum(row.count for row in rows if (row.kind == "deleted") == is_deletion)
            done = next(was.kind for was in self.recorded if _group(was) == (table, is_deletion))
            if not found:
                yield no_row(done, table, count)
            elif found < count:
                yield f"fewer rows: {count_of(found, 'row')} {done} in {one_line(table, 60)}, and {count} {_THEN}"
        for was in self.recorded:
            if was.kind == "changed" and not self._rivals(was) and (rows := self._made(was.own)):
                states = {name: cell for name, cell in was.written.items() if cell.state != cell.was}
                if all(
                    any(_differs(cell.state, row.cells.get(name), name) for name, cell in states.items())
                    for row in rows
                ):
                    yield no_row("written", was.table)

    def idle(self) -> Iterator[tuple[str, dict[str, str]]]:
        """The states that it set in an older row, and now left no row for. They may have been there already."""
        for was in self.recorded:
            states = {name: cell.state for name, cell in was.written.items() if cell.state not in ("", SOME)}
            is_main = was.got_input or was.own.named_by or not self.recorded[1:]
            if was.kind == "changed" and was.is_alone and is_main and not (was.own.is_new or self._rivals(was)):
                yield from [(was.table, states)] if states else []

    def differences(self) -> Iterator[str]:
        for was in self.recorded:
            rivals = self._rivals(was)
            # Of several rows, such as one for each watcher, only those that every run has can be paired.
            if rivals and (was.is_alone or self._must(was)):
                yield from min((list(self._compare(was, now)) for now in rivals), key=len)
        yield from self._extras()

    def _rivals(self, was: RecordedRow) -> list[TracedRow]:
        rows = [now for now in self.seen if (now.row.table, now.row.kind == "deleted") == _group(was) and now.row.cells]
        return [now for now in rows if now.row.kind == was.kind] or rows

    def _made(self, was: RecordedReferent) -> list[RowChange]:
        """This run's own records that are what this one was to the recording."""
        rows = self.new.of(was.table) if was.is_new else []
        return [row for row in rows if digest_of(name_in(row.cells, row.key), self.general) == was.name]

    def _must(self, was: RecordedRow) -> bool:
        """Whether every run has to write it. Any other may find that it is there already, or gone."""
        if was.kind == "deleted":
            others = {other.table for other in self.recorded if other.kind == "deleted"} - {was.table}
            is_part = any(one.table in others for one in was.referents.values()) or any(t in was.table for t in others)
            is_left = any(row.kind != "deleted" for row in self._made(was.own))
            # Beside an edit, it may be the clearing away of something that nothing uses any more.
            is_meant = bool(was.own.named_by) or not any(other.got_input for other in self.recorded)
            is_main = was.is_alone and self.is_of_one and is_meant and not is_part
            return is_main or (is_left and not self._rivals(was))
        return any(
            cell.digest == UNIQUE or bool(cell.refers_to and self._made(cell.refers_to))
            for cell in was.written.values()
        )

    def _compare(self, was: RecordedRow, now: TracedRow) -> Iterator[str]:
        row, table = now.row, one_line(was.table, 60)
        is_owner = was.got_input and names_a_person(was.table)
        if was.kind == row.kind != "inserted" and self._is_another(was.own, now.own, key_of(row), is_owner=is_owner):
            told = f"it {row.kind} {table} {_called(now.own, key_of(row))}"
            yield f"another record: {told}, not the one that it did {_THEN}"
        for column, referent in was.referents.items():
            is_written = column in was.written or column in row.written
            other, key = now.referents.get(column), text_of(row.cells.get(column))
            if other and (is_written or (referent.named_by and not was.own.named_by)):
                is_owner = was.is_alone and is_written and names_a_person(column)
                if self._is_another(referent, other, key, is_owner=is_owner):
                    told = f"{table}.{one_line(column, 60)} is {_called(other, key)}"
                    yield f"another record: {told}, not the one that it was {_THEN}"
        for column, cell in was.written.items():
            if cell.is_sent and (text := text_of(row.written.get(column))) and not self.general.is_unique(text):
                yield _other_value(row, column, "what was sent")
        if was.kind == row.kind == "inserted":
            yield from self._compare_inserted(was, now)
        elif was.kind == row.kind == "changed" and not _began_elsewhere(was, row):
            yield from self._compare_changed(was, now)

    def _is_another(self, was: RecordedReferent, referent: Referent, key: str, *, is_owner: bool) -> bool:
        """An id that differs says nothing alone, since the database may have been filled anew."""
        now = recorded_referent(referent, key, self.general)
        if self._made(was):
            return not now.is_new
        is_same = was.key == now.key or (was.name and was.name == now.name) or set(was.named_by) & set(now.named_by)
        if is_same or (now.is_new and (was.is_new or not was.name)):
            return False
        return bool(was.named_by or (is_owner and was.name and now.name))

    def _compare_inserted(self, was: RecordedRow, now: TracedRow) -> Iterator[str]:
        row, changed = now.row, [one.row.after for one in self.seen if one.row.kind == "changed"]
        for column, cell in was.cells.items():
            # A table of history repeats what the changed record has.
            is_copy = any(column in cells and cells[column] == row.after.get(column) for cells in changed)
            if column in row.after and not (is_copy or depends_on_other_rows(column)):
                yield from _other_state(row, column, cell)
                has_same_input = cell.input is not None and cell.input == input_for(now, column)
                if has_same_input and cell.digest != digest_of(text_of(row.after[column]), self.general):
                    yield _other_value(row, column, "another figure")

    def _compare_changed(self, was: RecordedRow, now: TracedRow) -> Iterator[str]:
        row = now.row
        for column, cell in ((name, cell) for name, cell in was.cells.items() if name in row.after):
            before, after = row.before.get(column, row.after[column]), row.after[column]
            if cell.was is None:
                if has_changed(row, column) and column not in now.sent and not self._is_as_then(cell, now, column):
                    told = f"{_place(row, column)} went from {_told(before)} to {_told(after)}"
                    yield f"another column too: {told}, and stayed as it was {_THEN}"
            elif cell.digest == UNIQUE and column not in row.before:
                yield f"stored differently: {_place(row, column)} stayed {_told(after)}, and changed {_THEN}"
            elif _is_in(cell.was, before):
                yield from _other_state(row, column, cell)

    def _is_as_then(self, cell: RecordedCell, now: TracedRow, column: str) -> bool:
        """The recording did not change the cell, since it already had this value."""
        value, referent = now.row.after[column], now.referents.get(column)
        if cell.refers_to and referent:
            return not self._is_another(cell.refers_to, referent, text_of(value), is_owner=True)
        if cell.state != SOME or not plain(value):
            return cell.state == plain(value)
        if is_about_now(value):
            return not is_time_of_creation(column)
        return value != MASK and cell.digest == digest_of(text_of(value), self.general)

    def _extras(self) -> Iterator[str]:
        for was in (was for was in self.recorded if was.is_alone):
            own = [now for now in self._rivals(was) if now.row.kind == was.kind]
            if not own:
                continue
            if was.kind == "inserted":
                is_many = len(own) > 1 and (
                    (self.is_of_one and _is_link(own[0])) or _lasting(own[0]) == _lasting(own[1])
                )
            else:
                is_many = self.is_of_one and count_alike(own[0].row, [now.row for now in self.seen]) > 0
            if is_many:
                yield f"other rows too: it {was.kind} several rows of {one_line(was.table, 60)}, and one {_THEN}"
        yield from self._unnamed()
        tables = {was.table for was in self.recorded}
        edited = {was.table for was in self.recorded if was.kind == "changed" and was.is_alone and self.is_of_one}
        for now in (now for now in self.seen if now.row.kind == "deleted" and now.row.table not in tables):
            if _is_link(now) and any(referent.table in edited for referent in now.referents.values()):
                yield f"other rows too: it deleted links in {one_line(now.row.table, 60)}, and none {_THEN}"

    def _unnamed(self) -> Iterator[str]:
        """An action on the ticked records of a list wrote those alone."""
        several = [was for was in self.recorded if was.kind != "inserted" and not (was.is_alone and self.is_of_one)]
        for table, kind in {(was.table, was.kind): None for was in several}:
            if all(was.own.named_by for was in several if (was.table, was.kind) == (table, kind)):
                rows = [now for now in self.seen if (now.row.table, now.row.kind) == (table, kind)]
                others = [now.row for now in rows if not now.own.named_by]
                if any(count_alike(now.row, others) for now in rows if now.own.named_by):
                    told = f"it {kind} rows of {one_line(table, 60)} that it did not name"
                    yield f"other rows too: {told}, and none {_THEN}"


def no_row(done: str, table: str, count: int = 1) -> str:
    return f"no row was {done} in {one_line(table, 60)}, and {count} {_THEN}"


def _group(was: RecordedRow) -> tuple[str, bool]:
    """A row that is inserted in one run may be there, and be changed, in the next."""
    return was.table, was.kind == "deleted"


def _gist(was: RecordedRow) -> tuple[object, ...]:
    """Rows that differ only in older records that the step did not name count once: there may be fewer of those."""
    named = ((name, one.key) for name, one in was.referents.items() if one.named_by or one.is_new)
    return (was.own.name, was.own.key, *named) if was.got_input or was.kind != "inserted" else tuple(named)


def _began_elsewhere(was: RecordedRow, row: RowChange) -> bool:
    """A switch or a "next stage" button goes another way from another state, and all that follows from it may too."""
    for column, cell in was.written.items():
        if column in row.before and cell.was != cell.state and not _is_in(cell.was or "", row.before[column]):
            is_reversed = _is_in(cell.state, row.before[column]) and _is_in(cell.was or "", row.after[column])
            if is_reversed or not {cell.state, cell.was} & {"", SOME, *FLAGS}:
                return True
    return False


def _is_in(state: str, cell: Cell) -> bool:
    return bool(plain(cell)) if state == SOME else plain(cell) == state


def _differs(state: str, cell: Cell, column: str) -> bool:
    text = plain(cell)
    if _is_in(state, cell) or not (state and text):
        return not _is_in(state, cell)
    if state in FLAGS:  # It may have been the start of a count.
        return text in FLAGS or is_choice(column)
    return not (state[0].isalpha() and text.startswith(state))  # A name that is taken gets a suffix.


def _other_state(row: RowChange, column: str, cell: RecordedCell) -> Iterator[str]:
    if _differs(cell.state, row.after[column], column):
        yield _other_value(row, column, "not empty" if cell.state == SOME else cell.state or "empty")


def _other_value(row: RowChange, column: str, then: str) -> str:
    return f"stored differently: {_place(row, column)} is {_told(row.after[column])}, and was {then} {_THEN}"


def _lasting(now: TracedRow) -> dict[str, Cell]:
    """The cells that a second insert of the same thing would repeat."""
    row = now.row
    cells = ((name, cell) for name, cell in row.after.items() if row.key != (name,) and not depends_on_other_rows(name))
    return {name: cell for name, cell in cells if name in now.referents or not (is_about_now(cell) or is_opaque(cell))}


def _is_link(now: TracedRow) -> bool:
    return len(now.referents) == 2 and all(
        name in now.referents or name in now.row.key or is_about_now(cell) for name, cell in now.row.cells.items()
    )


def _place(row: RowChange, column: str) -> str:
    return one_line(f"{row.table}.{column}", 120)


def _told(cell: Cell) -> str:
    return "empty" if not plain(cell) else quote(cell, 40) if isinstance(cell, str) else text_of(cell)


def _called(referent: Referent, key: str) -> str:
    return f"#{one_line(key, 13)} {quote(referent.name, 40) if referent.name else ''}".rstrip()
