"""All of a project's databases as one."""

from __future__ import annotations

import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from pagewitness.app.data.database import Address, Database
from pagewitness.app.data.find import MAX_FOUND, found_databases, name_of, named_databases
from pagewitness.app.data.sqlite import Sqlite
from pagewitness.app.scratch import new_folder
from pagewitness.core.errors import install_hint
from pagewitness.core.rows import Cells, RowChange, Table, Unreadable


class Databases:
    """Its methods block, and are called one at a time."""

    def __init__(self, project: Path, home: Path, named: Sequence[str] | None) -> None:
        """With no `named` ones, they are looked for."""
        self._project, self._home, self._named = project, home, named
        self._open: dict[Address, Database] = {}
        self._faults: dict[Address, str] = {}
        self._next_try: dict[Address, float] = {}
        self._scratch: Path | None = None
        self._found_all = False  # The last search did, so a file that it lacked was made since.

    def __bool__(self) -> bool:
        return bool(self._open or self._faults)

    def find(self) -> None:
        """Add those that are new."""
        if self._named is None:
            addresses = found_databases(self._project, self._home)
        else:
            addresses = named_databases(self._named, self._project)
        for address in addresses:
            if address not in self._open:
                try:
                    self._open[address] = self._connect(address)
                except ImportError:
                    self._faults[address] = f"it needs the `postgres` extra. {install_hint('postgres')}"
        self._found_all = len(addresses) < MAX_FOUND

    def _connect(self, address: Address) -> Database:
        if isinstance(address, Path):
            self._scratch = self._scratch or new_folder(self._home / "data")
            return Sqlite(address, Path(tempfile.mkdtemp(dir=self._scratch)), is_new=self._found_all)
        from pagewitness.app.data.postgres import Postgres

        return Postgres(address)

    def changes(self) -> list[RowChange]:
        """What was committed since the last call."""
        found = []
        for address, database in self._open.items():
            if time.monotonic() < self._next_try.get(address, 0):
                continue
            try:
                found += database.changes() if database.may_have_changed() else []
                self._faults.pop(address, None)
            except Unreadable as error:
                self._faults[address], self._next_try[address] = str(error), time.monotonic() + error.pause
            if isinstance(address, Path) and self._named and not address.exists():
                self._faults[address] = "there is no such file yet"
        return found

    @property
    def watched(self) -> dict[str, int]:
        """The names of those that could be read, each with its number of tables."""
        readable = (address for address in self._open if address not in self._faults)
        return {name_of(address, self._project): len(self._open[address].tables) for address in readable}

    @property
    def unwatched(self) -> dict[str, str]:
        """Databases and tables, each with the reason."""
        faults = {name_of(address, self._project): why for address, why in self._faults.items()}
        return faults | {name: why for each in self._open.values() for name, why in each.unwatched.items()}

    @property
    def tables(self) -> list[Table]:
        return [table for database in self._open.values() for table in database.tables.values()]

    def has_row(self, table: Table, texts: Mapping[str, str], *, any_column: bool = False) -> bool:
        return any(database.has_row(table.name, texts, any_column=any_column) for database in self._owners(table))

    def rows_named_in(self, table: Table, columns: Sequence[str], text: str) -> list[Cells]:
        return [row for database in self._owners(table) for row in database.rows_named_in(table.name, columns, text)]

    def rows_with_keys(self, table: Table, keys: Sequence[str]) -> list[Cells]:
        return [row for database in self._owners(table) for row in database.rows_with_keys(table.name, keys)]

    def _owners(self, table: Table) -> list[Database]:
        return [database for database in self._open.values() if database.tables.get(table.name) == table]

    def close(self) -> None:
        for database in self._open.values():
            database.close()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
