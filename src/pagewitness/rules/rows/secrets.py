"""Which cells of a row must not be shown."""

from __future__ import annotations

from dataclasses import replace

from pagewitness.core.rows import Cell, Cells, RowChange
from pagewitness.rules.rows.routine import is_login_session
from pagewitness.rules.rows.values import day_of, is_hash, text_of
from pagewitness.rules.secrets import MASK, Redactor, is_secret, is_secret_name
from pagewitness.rules.secrets.names import looks_random

MAX_CELL = 2000


def is_secret_cell(row: RowChange, column: str) -> bool:
    """By its column's name, its shape or its table; in a table of settings, by the name in the cell beside it."""
    texts = [text_of(cells[column]) for cells in (row.before, row.after) if cells.get(column) is not None]
    if is_secret_name(column) or any(is_secret(column, text) or is_hash(text) for text in texts):
        return True
    if not isinstance(cell := row.cells.get(column), str) or day_of(cell):
        return False
    if column.lower().endswith(("value", "val")):
        names = [text_of(each) for name, each in row.cells.items() if name != column]
        if any(len(name) < 80 and is_secret_name(name) for name in names):
            return True
    holds_secrets = is_login_session(row) or is_secret_name(row.table.removesuffix("s"))
    return holds_secrets and len(cell) >= 16 and column.lower() != "name"


def keys_in(row: RowChange) -> list[str]:
    """Random values under a secret's name, which the app is about to show or put into an address."""
    cells = (cell for name, cell in row.written.items() if isinstance(cell, str) and is_secret_name(name))
    return [cell for cell in cells if 16 <= len(cell) <= 200 and looks_random(cell) and not is_hash(cell)]


def masked_row(row: RowChange, redactor: Redactor) -> RowChange:
    """Its cells are JSON data of a bounded size. Of a change's old cells it keeps those that differ."""
    secret = {column for column in row.before | row.after if is_secret_cell(row, column)}

    def shown(column: str, cell: Cell) -> Cell:
        if column in secret and cell not in (None, ""):
            return MASK
        if isinstance(cell, bytes):
            return f"({len(cell):,} bytes)"
        return redactor.text(cell[: 2 * MAX_CELL])[:MAX_CELL] if isinstance(cell, str) else redactor.data(cell)

    def masked(cells: Cells) -> Cells:
        return {column: shown(column, cell) for column, cell in cells.items()}

    before = {column: row.before[column] for column in row.written} if row.kind == "changed" else row.before
    return replace(row, before=masked(before), after=masked(row.after))
