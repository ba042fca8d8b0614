"""A write whose address names a table, such as `POST /expenses/2/pay`, held against that table's rows.

It needs no typed value, so it also covers a button, a tick and a deletion.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from pagewitness.core.rows import RowChange, Table
from pagewitness.rules.rows.dropped import ServerEffects, Stored, Submission, is_passing_address
from pagewitness.rules.rows.values import day_of, is_about_now, singular, text_of
from pagewitness.rules.volatile import ID_IN_PATH
from pagewitness.rules.words.actions import logs_out

_OVERWRITING = ("PUT", "PATCH", "DELETE")
_DELETES = re.compile(r"(?<![a-z])(delete|destroy)(?![a-z])")
_VERB = re.compile(r"^(edit|update|change|save|toggle|delete|remove)[_-]")
_ANY_TABLE = Table("the database", (), ())


@dataclass(frozen=True, slots=True)
class Miss:
    table: str
    others: int = 0  # The rows that went the same way as the addressed one. With none, no row was written.


def may_miss(sent: Submission, tables: Sequence[Table]) -> bool:
    """It names a table, or deletes a record of some table."""
    path = urlsplit(sent.url).path
    deletes = (sent.method == "DELETE" or _DELETES.search(path)) and ID_IN_PATH.search(path)
    return bool(tables) and not logs_out(sent.url) and bool(deletes or addressed(sent.url, tables))


def miss_of(sent: Submission, after: ServerEffects, tables: Sequence[Table]) -> Miss | None:
    if not may_miss(sent, tables):
        return None
    table = (addressed(sent.url, tables) or (_ANY_TABLE, ""))[0]
    if own := _own_rows(sent.url, table, after.rows):
        # With several, the key may be a child's by chance.
        own_row, others = min(((row, count_alike(row, after.rows)) for row in own), key=lambda pair: pair[1])
        return Miss(own_row.table, others) if others and own_row.kind != "inserted" else None
    has_routine_row = any(row.table == table.name for row in after.routine_rows)
    return Miss(table.name) if saves_nothing(sent, after) and not has_routine_row else None


def saves_nothing(sent: Submission, after: ServerEffects) -> bool:
    """A plain 200 to a POST may be a search or a preview. A typed value is followed on its own."""
    is_save = sent.method in _OVERWRITING or sent.status == 201 or 300 <= sent.status < 400 or after.said_success
    is_followed = sent.has_typed_value or sent.status == 202 or is_passing_address(sent) or logs_out(sent.url)
    has_effect = after.mails or not all(map(_only_notes_the_time, after.rows))
    return is_save and after.is_whole and not (is_followed or has_effect)


def _only_notes_the_time(row: RowChange) -> bool:
    """As `last_seen` does at every request. A time that gets its first value is news."""
    moved = (is_about_now(cell) and day_of(row.before.get(name)) for name, cell in row.written.items())
    return row.kind == "changed" and bool(row.written) and all(moved)


def _own_rows(url: str, table: Table, rows: Sequence[RowChange]) -> list[RowChange]:
    """Those whose key is in the address: after the table's name, or last."""
    keys = {unquote(urlsplit(url).path).strip("/").rpartition("/")[2], *(addressed(url, [table]) or ())[1:]}
    if table is _ANY_TABLE:
        keys |= set(ID_IN_PATH.findall(urlsplit(url).path)[-1:])
    own = (row for row in rows if row.table == table.name or (table is _ANY_TABLE and row.kind == "deleted"))
    return [row for row in own if key_of(row) and key_of(row) in keys]


def count_alike(own: RowChange, rows: Sequence[RowChange]) -> int:
    """The other rows of its table that went the same way."""
    return sum(row.count for row in rows if row is not own and row.table == own.table and _went_alike(own, row))


def has_cells(urls: Sequence[str], name: str, cells: Mapping[str, str], stored: Stored) -> bool:
    table = next((one for one in stored.tables if one.name == name and cells.keys() <= set(one.columns)), None)
    if table is None:
        return True
    keys = [found[1] for url in urls if (found := addressed(url, [table])) and len(table.key) == 1]
    own = next((where for key in keys if stored.has_row(table, where := {table.key[0]: key})), {})
    return stored.has_row(table, {**own, **cells})


def addressed(url: str, tables: Sequence[Table]) -> tuple[Table, str] | None:
    """The last table in the path, and what follows it there. Django puts its app's name before a table's."""
    segments = unquote(urlsplit(url).path).strip("/").split("/")
    for index in reversed(range(len(segments))):
        name = singular(_VERB.sub("", segments[index]))
        if table := next((one for one in tables if name and singular(one.name)[-len(name) :] == name), None):
            return table, "".join(segments[index + 1 : index + 2])
    return None


def is_id_of(table: str, key: str, segment: str) -> bool:
    """`4`, or `issue4` and `issue-4` for a table of issues."""
    return segment == key or (
        segment.endswith(key) and singular(segment.removesuffix(key)) == singular(table)[-1:] != []
    )


def growth_of(table: str, rows: Iterable[RowChange]) -> int:
    return sum(row.count * {"inserted": 1, "changed": 0, "deleted": -1}[row.kind] for row in rows if row.table == table)


def key_of(row: RowChange) -> str:
    return ",".join(text_of(row.cells.get(name)) for name in row.key)


def _went_alike(own: RowChange, other: RowChange) -> bool:
    """A list that is put in order, or a default that moves, gives the others different values."""
    if own.kind != other.kind or own.kind == "deleted":
        # Replies go with their comment.
        keys = {own.cells.get(name) for name in own.key}
        is_child = any(cell in keys for name, cell in other.cells.items() if "parent" in name.lower())
        return own.kind == other.kind and not is_child
    written = {name: cell for name, cell in other.written.items() if not is_about_now(cell)}
    return bool(written) and all(
        name in own.written and (cell == own.after[name] or rise_of(own, name) == rise_of(other, name) is not None)
        for name, cell in written.items()
    )


def rise_of(row: RowChange, column: str) -> float | None:
    before, after = row.before.get(column), row.after.get(column)
    return after - before if isinstance(before, int | float) and isinstance(after, int | float) else None
