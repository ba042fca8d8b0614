"""What every kind of database offers, and the limits that hold for all."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from pagewitness.core.rows import Cell, Cells, RowChange, Table

MAX_ROWS = 2_000_000
MAX_CHANGES = 1000  # Of one table at one look. The rest are only counted.
MAX_NAMED = 20
TOO_MANY_ROWS = f"it has more than {MAX_ROWS:,} rows"


class Database(ABC):
    """Its methods block, and are called one at a time."""

    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}  # The watched ones.
        self.unwatched: dict[str, str] = {}  # The others, each with the reason.

    @abstractmethod
    def may_have_changed(self) -> bool:
        """Quick enough to ask at every step."""

    @abstractmethod
    def changes(self) -> list[RowChange]:
        """What was committed since the last call. The first only notes how things are."""

    @abstractmethod
    def has_row(self, table: str, texts: Mapping[str, str], *, any_column: bool = False) -> bool:
        """Whether a row has these texts in these columns, or in any one of them. Case does not count."""

    @abstractmethod
    def rows_named_in(self, table: str, columns: Sequence[str], text: str) -> list[Cells]:
        """Some rows that have a part of this lower-case text in one of the columns, the longest parts first."""

    @abstractmethod
    def rows_with_keys(self, table: str, keys: Sequence[str]) -> list[Cells]:
        """Of a table whose key is one column."""

    @abstractmethod
    def close(self) -> None: ...


Address = Path | str  # A SQLite file, or a PostgreSQL URL.


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def paired(table: Table, went: Mapping[object, Cells], came: Mapping[object, Cells]) -> list[RowChange]:
    """Old and new rows, each under where it is stored. A row that was replaced under its key has changed."""

    def by_key(rows: Mapping[object, Cells]) -> dict[object, Cells]:
        return {_key_of(row, table.key) or place: row for place, row in rows.items()}

    old, new = by_key(went), by_key(came)
    return [
        *(
            RowChange(table.name, "changed" if key in old else "inserted", table.key, old.get(key, {}), row)
            for key, row in new.items()
        ),
        *(RowChange(table.name, "deleted", table.key, row) for key, row in old.items() if key not in new),
    ]


def _key_of(row: Cells, key: Sequence[str]) -> tuple[Cell, ...]:
    cells = tuple(row.get(name) for name in key)
    return () if None in cells else cells


def unread(table: Table, *, inserted: int = 0, changed: int = 0, deleted: int = 0) -> list[RowChange]:
    counted = [
        RowChange(table.name, "inserted", count=inserted),
        RowChange(table.name, "changed", count=changed),
        RowChange(table.name, "deleted", count=deleted),
    ]
    return [change for change in counted if change.count > 0]
