"""The rows written to a SQLite file, as the difference between two copies of it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from pagewitness.app.data import database
from pagewitness.app.data.database import MAX_NAMED, Database, paired, quoted, unread
from pagewitness.app.data.sqlite_copy import Stamp, copy_database, remove_copy, stamp_of
from pagewitness.core.rows import Cells, RowChange, Table, Unreadable

_SHADOWS = ("data", "idx", "content", "docsize", "config", "segments", "segdir", "stat", "node", "parent", "rowid")


class Sqlite(Database):
    def __init__(self, file: Path, scratch: Path, *, is_new: bool = False) -> None:
        """`scratch` is a folder of its own for the copies. All rows of a file that `is_new` count as inserted."""
        super().__init__()
        self.file = file
        self._copy, self._spare = scratch / "a", scratch / "b"
        self._stamp: Stamp | None = None
        self._counts: dict[str, int] = {}
        self._is_new = is_new

    def may_have_changed(self) -> bool:
        return stamp_of(self.file) != self._stamp

    def changes(self) -> list[RowChange]:
        try:
            stamp = copy_database(self.file, self._spare)
            with _opened(old=self._copy, new=self._spare) as copies:
                tables, counts, unwatched = _survey(copies)
                # The first copy has nothing to differ from, nor has a table that was too large until now.
                is_first = self._stamp is None and not self._is_new
                known = [] if is_first else [name for name in tables if name not in self.unwatched]
                found = [change for name in known for change in self._compare(copies, tables[name], counts[name])]
        except (OSError, sqlite3.Error) as error:
            raise Unreadable(str(error)) from None
        self.tables, self._counts, self.unwatched, self._stamp = tables, counts, unwatched, stamp
        self._copy, self._spare = self._spare, self._copy
        remove_copy(self._spare)
        return found

    def _compare(self, copies: sqlite3.Connection, table: Table, count: int) -> list[RowChange]:
        name, earlier = quoted(table.name), self.tables.get(table.name)
        place = _place_of(copies, "new", table)
        if earlier is None or _place_of(copies, "old", earlier) != place:
            came = _read(copies, table, place, f"new.{name} n")
            return paired(table, {}, came) + unread(table, inserted=count - len(came))
        same_place = " AND ".join(f"o.{column} = n.{column}" for column in place)
        shared = [quoted(column) for column in table.columns if column in earlier.columns]
        is_new = f"o.{place[0]} IS NULL"
        differs = " OR ".join([is_new, *(f"n.{column} IS NOT o.{column} COLLATE BINARY" for column in shared)])
        places = ", ".join(f"n.{column} AS p{index}" for index, column in enumerate(place))
        copies.execute("DROP TABLE IF EXISTS temp.written")
        copies.execute(
            f"CREATE TEMP TABLE written AS SELECT {places}, {is_new} AS is_new "
            f"FROM new.{name} n LEFT JOIN old.{name} o ON {same_place} WHERE {differs}"
        )
        written, inserted = copies.execute("SELECT count(*), coalesce(sum(is_new), 0) FROM temp.written").fetchone()
        deleted = self._counts[table.name] + inserted - count
        if not (written or deleted):
            return []
        first = f"(SELECT * FROM temp.written LIMIT {database.MAX_CHANGES}) w CROSS JOIN"
        is_written = " AND ".join(f"n.{column} = w.p{index}" for index, column in enumerate(place))
        came = _read(copies, table, place, f"{first} new.{name} n ON {is_written}")
        replaced = _read(copies, earlier, place, f"{first} old.{name} n ON {is_written}")
        is_gone = f"NOT EXISTS (SELECT 1 FROM new.{name} o WHERE {same_place})"
        gone = _read(copies, earlier, place, f"old.{name} n WHERE {is_gone}", deleted)
        # Where rows only moved, as in a VACUUM, they come out as changed in nothing.
        found = [one for one in paired(table, replaced | gone, came) if one.kind != "changed" or one.written]
        return found + unread(
            table,
            inserted=inserted - (len(came) - len(replaced)),
            changed=written - inserted - len(replaced),
            deleted=deleted - len(gone),
        )

    def has_row(self, table: str, texts: Mapping[str, str], *, any_column: bool = False) -> bool:
        tests = (" OR " if any_column else " AND ").join(f"{quoted(column)} = ? COLLATE NOCASE" for column in texts)
        return bool(self._select(table, f"{tests} LIMIT 1", list(texts.values())))

    def rows_named_in(self, table: str, columns: Sequence[str], text: str) -> list[Cells]:
        size = " + ".join(
            f"ifnull(length({one}) * (instr(:text, lower({one})) > 0), 0)" for one in map(quoted, columns)
        )
        return self._select(table, f"{size} > 1 ORDER BY {size} DESC LIMIT {MAX_NAMED}", {"text": text})

    def rows_with_keys(self, table: str, keys: Sequence[str]) -> list[Cells]:
        return self._select(table, f"{quoted(self.tables[table].key[0])} IN ({', '.join('?' * len(keys))})", keys)

    def _select(self, table: str, where: str, values: Sequence[str] | Mapping[str, str]) -> list[Cells]:
        names = self.tables[table].columns
        query = f"SELECT {', '.join(map(quoted, names))} FROM new.{quoted(table)} WHERE {where}"
        try:
            with _opened(new=self._copy) as copy:
                return [dict(zip(names, row, strict=True)) for row in copy.execute(query, values)]
        except sqlite3.Error as error:
            raise Unreadable(str(error)) from None

    def close(self) -> None:
        remove_copy(self._copy)
        remove_copy(self._spare)


@contextmanager
def _opened(**copies: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.text_factory = lambda text: text.decode(errors="replace")
        for schema, file in copies.items():
            connection.execute(f"ATTACH ? AS {schema}", [str(file)])
            connection.execute(f"PRAGMA {schema}.synchronous = OFF")
        yield connection


def _survey(copies: sqlite3.Connection) -> tuple[dict[str, Table], dict[str, int], dict[str, str]]:
    """The tables to watch, their numbers of rows, and why the others are not watched."""
    listed = copies.execute("SELECT name, rootpage FROM new.sqlite_master WHERE type = 'table'").fetchall()
    # A virtual table is nearly always a search index, which repeats what another table has.
    indexes = {f"{name}_{suffix}" for name, page in listed if not page for suffix in _SHADOWS}
    tables, counts, unwatched = {}, {}, {}
    for name, page in listed:
        if not page or name in indexes or name.startswith("sqlite_"):
            continue
        try:
            (counts[name],) = copies.execute(f"SELECT count(*) FROM new.{quoted(name)} NOT INDEXED").fetchone()
        except sqlite3.OperationalError as error:  # It may need an extension or a collation of the app's.
            unwatched[name] = str(error)
            continue
        if counts[name] > database.MAX_ROWS:
            unwatched[name] = database.TOO_MANY_ROWS
            continue
        columns = copies.execute("SELECT name, pk FROM pragma_table_info(?, 'new')", [name]).fetchall()
        key = tuple(column for column, rank in sorted(columns, key=lambda each: each[1]) if rank)
        foreign = copies.execute("""SELECT "from", "table" FROM pragma_foreign_key_list(?, 'new')""", [name])
        tables[name] = Table(name, tuple(column for column, _ in columns), key, tuple(foreign))
    return tables, counts, unwatched


def _place_of(copies: sqlite3.Connection, schema: str, table: Table) -> list[str]:
    """The columns by which the table is stored, and so is quickest to join."""
    try:
        copies.execute(f"SELECT _rowid_ FROM {schema}.{quoted(table.name)} LIMIT 0")
    except sqlite3.OperationalError:
        return [quoted(column) for column in table.key]
    return ["_rowid_"]


def _read(
    copies: sqlite3.Connection, table: Table, place: list[str], source: str, most: int = database.MAX_ROWS
) -> dict[object, Cells]:
    """Rows of the table that `source` calls `n`."""
    columns = ", ".join(f"n.{column}" for column in (*place, *map(quoted, table.columns)))
    rows = copies.execute(f"SELECT {columns} FROM {source} LIMIT {min(most, database.MAX_CHANGES)}")
    return {row[: len(place)]: dict(zip(table.columns, row[len(place) :], strict=True)) for row in rows}
