"""The rows written to a PostgreSQL database, with no trigger and no server setting.

A row's `xmin` tells that it was written since the last look. The server no longer has what it held before, or which
rows are gone, so each table has a mirror here, in a temporary file.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import psycopg
from psycopg.sql import SQL, Identifier, Literal

from pagewitness.app.data import database
from pagewitness.app.data.database import MAX_NAMED, Database, paired, quoted, unread
from pagewitness.core.rows import Cell, Cells, RowChange, Table, Unreadable

_MAX_TABLE_BYTES = 500_000_000
# The lock's limit is below the server's `deadlock_timeout`, so against a migration it is we who give way.
_SETUP = (
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL lock_timeout = '200ms'; "
    "SET LOCAL statement_timeout = '20s'; SET LOCAL jit = off"
)
_SNAPSHOT = "SELECT pg_current_snapshot()::text"
_TABLES = """
SELECT c.oid::int8, n.nspname, c.relname, c.relkind = 'p',
    has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AND NOT row_security_active(c.oid),
    pg_relation_size(c.oid),
    ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
        ORDER BY attnum),
    ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY(i.indkey) ORDER BY attnum),
    (SELECT bool_and(atttypid IN (20, 21, 23)) FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY(i.indkey)),
    ARRAY(SELECT ARRAY[a.attname::text, concat_ws('.', nullif(m.nspname, 'public'), f.relname)] FROM pg_constraint k
        JOIN pg_attribute a ON a.attrelid = c.oid AND k.conkey = ARRAY[a.attnum]
        JOIN pg_class f ON f.oid = k.confrelid JOIN pg_namespace m ON m.oid = f.relnamespace
        WHERE k.conrelid = c.oid ORDER BY a.attnum)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisprimary
WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
ORDER BY c.oid
"""

Connection = psycopg.Connection[tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class _Source:
    oid: int
    table: Table = field(compare=False)
    sql: str  # The table, under the name `t`.
    row_id: str  # An expression that gives each row a 64-bit number.

    @property
    def rows(self) -> str:
        return f"SELECT {self.row_id}, t.xmin::text::int8, row_to_json(t.*)::text FROM {self.sql}"


class Postgres(Database):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url
        self._snapshot = ""
        self._sources: dict[str, _Source] = {}
        self._counts: dict[str, int] = {}
        self._lookout: Connection | None = None
        self._mirror = sqlite3.connect("", check_same_thread=False)  # SQLite removes it, even after a kill.
        self._mirror.execute("PRAGMA synchronous = OFF")

    def _connect(self, **other: Any) -> Connection:
        options = {"connect_timeout": 3, "application_name": "pagewitness", "client_encoding": "utf8", **other}
        return psycopg.connect(self._url, autocommit=True, prepare_threshold=None, **options)

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        """A connection that stayed would keep the app's database from being dropped and made anew."""
        try:
            with self._connect() as connection:
                connection.execute(_SETUP)
                yield connection
        except (psycopg.errors.LockNotAvailable, psycopg.errors.UndefinedTable) as error:  # A migration is under way.
            raise Unreadable(str(error).partition("\n")[0], pause=0) from None
        except (psycopg.Error, sqlite3.Error) as error:
            raise Unreadable(str(error).partition("\n")[0]) from None

    def may_have_changed(self) -> bool:
        if self._lookout:
            with suppress(psycopg.Error):
                return self._lookout.execute(_SNAPSHOT).fetchone() != (self._snapshot,)
            self._lookout.close()
            self._lookout = None
        return True

    def changes(self) -> list[RowChange]:
        with self._reading() as connection, self._mirror:
            self._mirror.execute("BEGIN")
            [(snapshot,)] = connection.execute(_SNAPSHOT)
            found = [] if snapshot == self._snapshot else self._catch_up(connection)
            self._snapshot = snapshot
        if self._lookout is None:
            # Transactions are counted for the whole server, so its maintenance database can tell of them.
            with suppress(psycopg.Error):
                self._lookout = self._connect(dbname="postgres", options="-c default_transaction_read_only=on")
        return found

    def _catch_up(self, connection: Connection) -> list[RowChange]:
        sources, unwatched = _survey(connection)
        unwatched |= {name: why for name, why in self.unwatched.items() if why == database.TOO_MANY_ROWS}
        sources = {name: source for name, source in sources.items() if name not in unwatched}
        oldest = int(self._snapshot.partition(":")[0] or 3) % 2**32
        is_recent = f"age(t.xmin) <= (SELECT age('{oldest}'::xid))"
        tallies = " UNION ALL ".join(
            f"SELECT {index}, count(*), count(*) FILTER (WHERE {is_recent}) FROM {source.sql}"
            for index, source in enumerate(sources.values())
        )
        found, counts, names = [], {}, list(sources)
        for index, count, recent in sorted(connection.execute(tallies)) if sources else ():
            source = sources[name := names[index]]
            if count > database.MAX_ROWS:
                unwatched[name] = database.TOO_MANY_ROWS
                continue
            counts[name] = count
            if source != self._sources.get(name):
                is_news = bool(self._snapshot) and name not in self._sources and name not in self.unwatched
                found += self._mirror_anew(connection, source, count if is_news else 0)
            elif recent or count != self._counts[name]:
                found += self._compare(connection, source, count, is_recent if recent else "false")
        self._sources, self._counts, self.unwatched = {name: sources[name] for name in counts}, counts, unwatched
        self.tables = {name: source.table for name, source in self._sources.items()}
        return found

    def _mirror_anew(self, connection: Connection, source: _Source, news: int) -> list[RowChange]:
        """`news` is how many of its rows count as inserted."""
        mirror = quoted(f"of {source.table.name}")
        self._mirror.execute(f"DROP TABLE IF EXISTS {mirror}")
        self._mirror.execute(f"CREATE TABLE {mirror} (id INTEGER PRIMARY KEY, xmin INTEGER, row TEXT)")
        for rows in _batches(connection, f"{source.rows} ORDER BY 1"):
            self._mirror.executemany(f"REPLACE INTO {mirror} VALUES (?, ?, ?)", rows)
        first = self._mirror.execute(f"SELECT id, row FROM {mirror} LIMIT {min(news, database.MAX_CHANGES)}")
        came: dict[object, Cells] = {id: _cells(row) for id, row in first}
        return paired(source.table, {}, came) + unread(source.table, inserted=news - len(came))

    def _compare(self, connection: Connection, source: _Source, count: int, is_recent: str) -> list[RowChange]:
        mirror = quoted(f"of {source.table.name}")
        went: dict[object, Cells] = {}
        came: dict[object, Cells] = {}
        inserted = changed = 0
        for rows in _batches(connection, f"{source.rows} WHERE {is_recent}"):
            for id, xmin, row in rows:
                old = self._mirror.execute(f"SELECT xmin, row FROM {mirror} WHERE id = ?", [id]).fetchone()
                if old and old[0] == xmin:
                    continue
                inserted, changed = inserted + (not old), changed + bool(old)
                if len(came) < database.MAX_CHANGES:
                    came[id] = _cells(row)
                    went |= {id: _cells(old[1])} if old else {}
            self._mirror.executemany(f"REPLACE INTO {mirror} VALUES (?, ?, ?)", rows)
        rest = {"inserted": inserted - (len(came) - len(went)), "changed": changed - len(went)}
        missing = self._counts[source.table.name] + inserted - count
        gone = self._gone(connection, source, mirror, missing) if missing else []
        for id in gone[: database.MAX_CHANGES]:
            went[id] = _cells(self._mirror.execute(f"SELECT row FROM {mirror} WHERE id = ?", [id]).fetchone()[0])
        self._mirror.executemany(f"DELETE FROM {mirror} WHERE id = ?", ([id] for id in gone))
        return paired(source.table, went, came) + unread(source.table, **rest, deleted=len(gone) - database.MAX_CHANGES)

    def _gone(self, connection: Connection, source: _Source, mirror: str, missing: int) -> list[int]:
        if missing == 1:  # Its id is what the sum of all lacks. They are summed by halves, which cannot overflow.
            halves = "SELECT coalesce(sum(id >> 32), 0), coalesce(sum(id & 4294967295), 0) FROM"
            [now] = connection.execute(f"{halves} (SELECT {source.row_id} AS id FROM {source.sql}) ids")
            [before] = self._mirror.execute(f"{halves} {mirror}")
            return [((before[0] - int(now[0])) << 32) + before[1] - int(now[1])]
        # Each list of ids comes as one text, which is many times quicker than as rows.
        [(theirs,)] = connection.execute(f"SELECT string_agg(({source.row_id})::text, ',') FROM {source.sql}")
        [(ours,)] = self._mirror.execute(f"SELECT group_concat(id) FROM {mirror}")
        return sorted(set(json.loads(f"[{ours or ''}]")).difference(json.loads(f"[{theirs or ''}]")))

    def has_row(self, table: str, texts: Mapping[str, str], *, any_column: bool = False) -> bool:
        tests = [
            SQL("lower({}::text) = lower({})").format(Identifier(column), text.replace("\0", ""))
            for column, text in texts.items()
        ]
        with self._reading() as connection:
            where = SQL(" OR " if any_column else " AND ").join(tests).as_string(connection)
            return bool(
                connection.execute(f"SELECT 1 FROM {self._sources[table].sql} WHERE {where} LIMIT 1").fetchone()
            )

    def rows_named_in(self, table: str, columns: Sequence[str], text: str) -> list[Cells]:
        names = self.tables[table].columns
        part = SQL("coalesce(length({0}::text) * sign(strpos({1}, lower({0}::text))), 0)")
        parts = SQL(" + ").join(part.format(Identifier(column), text.replace("\0", "")) for column in columns)
        cells = ", ".join(f"{quoted(name)}::text" for name in names)
        with self._reading() as connection:
            size = parts.as_string(connection)
            query = f"SELECT {cells} FROM {self._sources[table].sql} WHERE {size} > 1 ORDER BY {size} DESC"
            return [dict(zip(names, row, strict=True)) for row in connection.execute(f"{query} LIMIT {MAX_NAMED}")]

    def rows_with_keys(self, table: str, keys: Sequence[str]) -> list[Cells]:
        listed = SQL(", ").join(Literal(key.replace("\0", "")) for key in keys)
        with self._reading() as connection:
            where = SQL("{} IN ({})").format(Identifier(self.tables[table].key[0]), listed).as_string(connection)
            query = f"SELECT row_to_json(t.*)::text FROM {self._sources[table].sql} WHERE {where}"
            return [_cells(row) for (row,) in connection.execute(query)]

    def close(self) -> None:
        self._mirror.close()
        if self._lookout:
            self._lookout.close()


def _survey(connection: Connection) -> tuple[dict[str, _Source], dict[str, str]]:
    sources, unwatched = {}, {}
    for row in connection.execute(_TABLES):
        oid, schema, table, has_parts, may_read, size, columns, key, is_whole_number, foreign = row
        name = table if schema == "public" else f"{schema}.{table}"
        if not may_read:
            unwatched[name] = "this user may not read all of it"
        elif size > _MAX_TABLE_BYTES:
            unwatched[name] = f"it is larger than {_MAX_TABLE_BYTES // 1_000_000} MB"
        else:
            parts = ", ".join(f"t.{quoted(column)}" for column in key) or "t.tableoid, t.ctid, t.xmin"
            row_id = (
                f"{parts}::int8" if is_whole_number and len(key) == 1 else f"hashtextextended(ROW({parts})::text, 0)"
            )
            sql = f"{'' if has_parts else 'ONLY '}{quoted(schema)}.{quoted(table)} t"
            foreign_keys = tuple((column, other) for column, other in foreign)
            sources[name] = _Source(oid, Table(name, tuple(columns), tuple(key), foreign_keys), sql, row_id)
    return sources, unwatched


def _batches(connection: Connection, query: str) -> Iterator[list[tuple[Any, ...]]]:
    with connection.cursor("rows") as cursor:
        cursor.execute(query)
        while rows := cursor.fetchmany(20_000):
            yield rows


def _cells(row: str) -> Cells:
    def cell(value: Any) -> Cell:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value

    return {name: cell(value) for name, value in json.loads(row).items()}
