"""A step's rows in terms that are the same in every run. Of the database's own texts, a lock has only short digests."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from pagewitness.checks.format.generalize import Generaliser
from pagewitness.core.rows import Cell, Referent, RowChange, TracedRow
from pagewitness.rules.rows.addressed import growth_of, key_of, rise_of
from pagewitness.rules.rows.columns import counts_rows_of, depends_on_other_rows, is_amount, is_choice, is_passing_table
from pagewitness.rules.rows.values import is_about_now, numbers_in, states_set_in, text_of
from pagewitness.rules.secrets import MASK

SOME = "*"  # The state of a cell that has a value, but perhaps another in each run.
UNIQUE = "unique"  # In place of the digest of a text that only this run has.
FLAGS = ("0", "1")
_MAX_RECORDED = 60
_MAX_OF_A_TABLE = 6  # So that a search index does not crowd out the rest.
_WORD = re.compile(r"[A-Za-z][A-Za-z_-]{0,19}|-?\d{1,4}")


class RecordedReferent(BaseModel):
    table: str = ""
    key: str = ""  # A digest, like `name`.
    name: str = ""
    is_new: bool = False
    named_by: list[str] = []
    is_guess: bool = False


class RecordedCell(BaseModel):
    state: str = SOME  # Or else empty, a flag or a choice.
    was: str | None = None  # The state before, if the step changed the cell.
    digest: str = ""  # Of what is no state: in a changed row, or a figure that was worked out from `input`.
    input: str | None = None  # As `input_for` gives it.
    is_sent: bool = False  # It is unique, and is what the request had.
    refers_to: RecordedReferent | None = None


class RecordedRow(BaseModel):
    kind: Literal["inserted", "changed", "deleted"]
    own: RecordedReferent
    cells: dict[str, RecordedCell] = {}  # Not its own key. Of a deleted row, only the references.
    is_alone: bool = True  # The step did this to no other row of the table.
    got_input: bool = False  # The step wrote something of its request into it.
    tallies: dict[str, str] = {}  # By column: the table whose rows it went up or down with.

    @property
    def table(self) -> str:
        return self.own.table

    @property
    def written(self) -> dict[str, RecordedCell]:
        return {name: cell for name, cell in self.cells.items() if self.kind == "inserted" or cell.was is not None}

    @property
    def referents(self) -> dict[str, RecordedReferent]:
        return {name: cell.refers_to for name, cell in self.cells.items() if cell.refers_to}


def recorded_rows(rows: Sequence[TracedRow], general: Generaliser) -> list[RecordedRow]:
    counts = Counter((one.row.table, one.row.kind) for one in rows for _ in range(min(one.row.count, 2)))
    by_table: dict[str, list[TracedRow]] = {}
    for one in (one for one in rows if one.row.cells and not is_passing_table(one.row.table, one.row.cells)):
        by_table.setdefault(one.row.table, []).append(one)
    lasting = [one for group in by_table.values() for one in group[:_MAX_OF_A_TABLE]][:_MAX_RECORDED]
    growth = {table: growth_of(table, (one.row for one in rows)) for table in by_table}
    return [_row(one, general, growth, is_alone=counts[one.row.table, one.row.kind] == 1) for one in lasting]


def _row(traced: TracedRow, general: Generaliser, growth: Mapping[str, int], *, is_alone: bool) -> RecordedRow:
    row = traced.row
    columns = (name for name in row.cells if name in traced.referents or (row.after and row.key != (name,)))
    return RecordedRow(
        kind=row.kind,
        own=recorded_referent(traced.own, "" if row.kind == "inserted" else key_of(row), general),
        cells={name: _cell(traced, name, general) for name in columns},
        is_alone=is_alone,
        got_input=not traced.sent.isdisjoint(row.written),
        tallies={
            column: table
            for column in row.before
            for table, count in growth.items()
            if count and rise_of(row, column) == count and counts_rows_of(column, table)
        },
    )


def _cell(traced: TracedRow, column: str, general: Generaliser) -> RecordedCell:
    row, referent = traced.row, traced.referents.get(column)
    is_changed = has_changed(row, column)
    is_steady = column in traced.sent or is_choice(column) or (is_changed and column in states_set_in(row))

    def state_of(cell: Cell) -> str:
        text = plain(cell)
        if referent:
            return text if text in ("", "0") else SOME
        return text if text in ("", *FLAGS) or (is_steady and _WORD.fullmatch(general.text(text))) else SOME

    value = row.cells[column]
    cell = RecordedCell(state=state_of(value))
    if is_changed:
        cell.was = state_of(row.before[column])
    if referent:
        cell.refers_to = recorded_referent(referent, text_of(value), general)
    elif cell.state == SOME and value != MASK and not is_about_now(value):
        digest = digest_of(text_of(value), general)
        cell.input, cell.is_sent = input_for(traced, column), digest == UNIQUE and column in traced.sent
        cell.digest = digest if row.kind == "changed" or digest == UNIQUE or cell.input is not None else ""
    return cell


def input_for(traced: TracedRow, column: str) -> str | None:
    """A digest of what a new row's figure follows from. None if the same request need not give the same figure."""
    is_figure = traced.row.kind == "inserted" and numbers_in(text_of(traced.row.after[column]))
    if not is_figure or depends_on_other_rows(column) or not (column in traced.inputs or is_amount(column)):
        return None
    figures = (text for text in traced.inputs.values() if numbers_in(text))
    return _digest(traced.inputs.get(column) or " ".join(figures))


def has_changed(row: RowChange, column: str) -> bool:
    """Of a masked row, whose secrets all look the same."""
    return (
        row.kind == "changed" and column in row.before and bool(plain(row.before[column]) or plain(row.after[column]))
    )


def plain(cell: Cell) -> str:
    """Databases write a flag in two ways, and apps take NULL and an empty text for each other."""
    return {"true": "1", "false": "0"}.get(text := text_of(cell), text)


def recorded_referent(referent: Referent, key: str, general: Generaliser) -> RecordedReferent:
    return RecordedReferent(
        table=referent.table,
        key=_digest(key),
        name=digest_of(referent.name, general),
        is_new=referent.is_new,
        named_by=[general.text(place) for place in referent.named_by],
        is_guess=referent.is_guess,
    )


def digest_of(text: str, general: Generaliser) -> str:
    return UNIQUE if general.is_unique(text) else _digest(general.text(text))


def _digest(text: str) -> str:
    """Long enough to tell two texts apart, and shared by too many to spell one out."""
    return f"{zlib.crc32(text.encode(errors='replace')) & 0xFFFF:04x}" if text else ""
