"""A write whose address names a table, such as `POST /expenses/2/pay`, held against that table's rows.

It needs no typed value, so it also covers a button, a tick and a deletion.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from pagewitness.core.rows import RowChange, Table
from pagewitness.rules.rows.dropped import ServerEffects, Stored, Submission, is_passing_address
from pagewitness.rules.rows.values import is_about_now, text_of, words_of
from pagewitness.rules.words.actions import logs_out

_OVERWRITING = ("PUT", "PATCH", "DELETE")


@dataclass(frozen=True, slots=True)
class Miss:
    table: str
    others: int = 0  # The rows that went the same way as the addressed one. With none, no row was written.


def miss_of(sent: Submission, after: ServerEffects, tables: Sequence[Table]) -> Miss | None:
    if logs_out(sent.url) or not (found := addressed(sent.url, tables)):
        return None
    table, key = found
    rows = [row for row in after.rows if row.table == table.name]
    if own := next((row for row in rows if key and key_of(row) == key), None):
        others = sum(row is not own and _went_alike(own, row) for row in rows)
        return Miss(table.name, others) if others and own.kind != "inserted" else None
    # A plain 200 to a POST may be a search or a preview. A typed value is followed on its own.
    is_save = sent.method in _OVERWRITING or sent.status == 201 or 300 <= sent.status < 400 or after.said_success
    is_followed = sent.has_typed_value or sent.status == 202 or is_passing_address(sent)
    has_effect = after.rows or after.mails or any(row.table == table.name for row in after.routine_rows)
    return Miss(table.name) if is_save and after.is_whole and not (is_followed or has_effect) else None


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
        name = _singular(segments[index])
        if table := next((one for one in tables if name and _singular(one.name)[-len(name) :] == name), None):
            return table, "".join(segments[index + 1 : index + 2])
    return None


def key_of(row: RowChange) -> str:
    return ",".join(text_of(row.cells.get(name)) for name in row.key)


def _singular(name: str) -> list[str]:
    return [word.removesuffix("s") for word in words_of(name)]


def _went_alike(own: RowChange, other: RowChange) -> bool:
    """A list that is put in order, or a default that moves, gives the others different values."""
    if own.kind != other.kind or own.kind == "deleted":
        # Replies go with their comment.
        keys = {own.cells.get(name) for name in own.key}
        is_child = any(cell in keys for name, cell in other.cells.items() if "parent" in name.lower())
        return own.kind == other.kind and not is_child
    written = {name: cell for name, cell in other.written.items() if not is_about_now(cell)}
    return bool(written) and all(
        name in own.written and (cell == own.after[name] or _rise(own, name) == _rise(other, name) is not None)
        for name, cell in written.items()
    )


def _rise(row: RowChange, column: str) -> float | None:
    before, after = row.before.get(column), row.after[column]
    return after - before if isinstance(before, int | float) and isinstance(after, int | float) else None
