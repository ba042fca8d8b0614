"""Tables as they were read, put together from the screens of a virtual grid, and written out."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pagewitness.browser.witness import answers
from pagewitness.core.text import count_of, one_line, quote, to_json


@dataclass(slots=True)
class Table:
    name: str
    declared: int  # Its own word on how many rows it has, which may count other pages.
    has_undrawn: bool
    has_shifted: bool = False  # Its columns got other widths between two readings, which then do not fit together.
    cells: dict[int, dict[int, str]] = field(default_factory=dict)  # By row and column.

    @property
    def rows(self) -> list[list[str]]:
        return [[text for _, text in sorted(row.items())] for _, row in sorted(self.cells.items())]

    @property
    def lacks_cells(self) -> bool:
        return self.has_shifted and len(set(map(len, self.cells.values()))) > 1

    @property
    def is_partial(self) -> bool:
        return self.has_undrawn or self.declared > len(self.cells)

    @property
    def heading(self) -> str:
        name = f" {quote(self.name, 80)}" if self.name else ""
        count = len(self.cells)
        rows = f"{count:,} of {self.declared:,} rows" if self.declared > count else count_of(count, "row")
        return (
            f"table{name}, {rows}" + ": only what is in view is drawn; `find` and `file` read it all" * self.has_undrawn
        )

    def lines(self) -> list[str]:
        return [one_line(to_json(row), 2000) for row in self.rows]

    def to_data(self) -> dict[str, Any]:
        return {"name": self.name, "rows": self.rows, **({"partial": True} if self.is_partial else {})}


def merged(readings: Iterable[answers.Table], *, is_whole: bool) -> list[Table]:
    """`is_whole`: the readings are of every screen."""
    tables: dict[str, Table] = {}
    latest: dict[tuple[str, int], dict[int, str]] = {}
    for reading in readings:
        new = Table(reading["name"], reading["declared"], reading["isVirtual"] and not is_whole)
        table = tables.setdefault(reading["identity"], new)
        for row in reading["rows"]:
            known = latest.setdefault((reading["identity"], row["place"]), {})
            if reading["isPlaced"] and _has_shifted(known, dict(row["cells"])):
                known.clear()
                table.has_shifted = True
            known.update(row["cells"])
            if len(known) >= len(table.cells.get(row["place"], ())):
                table.cells[row["place"]] = dict(known)
    return list(tables.values())


def _has_shifted(known: dict[int, str], cells: dict[int, str]) -> bool:
    first, last = min(known, default=0), max(known, default=0)
    return any(first < at < last and at not in known for at in cells)


def file_of(tables: list[Table], file: str) -> str:
    if not file.lower().endswith(".csv"):
        return to_json([table.to_data() for table in tables]) + "\n"
    writer = csv.writer(buffer := io.StringIO())
    for number, table in enumerate(tables):
        writer.writerows([[]] * bool(number) + [[_inert(cell) for cell in row] for row in table.rows])
    return buffer.getvalue()


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_number = cell[1:].replace(".", "").replace(",", "").isdigit()
    return f"'{cell}" if cell.startswith(("=", "@", "+", "-")) and not is_number else cell
