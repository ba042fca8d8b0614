"""Rows that refer to other rows."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from pagewitness.core.rows import RowChange, Table
from pagewitness.rules.rows.values import day_of, singular, text_of

_REFERENCE = re.compile(r"(?i:_id|_by|^parent)$|[a-z]Id$")


def references_in(row: RowChange) -> dict[str, str]:
    return {name: text_of(cell) for name, cell in (row.written or row.before).items() if _REFERENCE.search(name)}


def referred_tables(table: Table, tables: Sequence[Table]) -> dict[str, Table | None]:
    """By column: as a foreign key says, or else the column's name. None where it is a reference to who knows what."""
    by_name = {one.name.lower(): one for one in tables}
    found = {column: by_name.get(other.lower()) for column, other in table.foreign_keys}
    has_only_ids = all(column.lower().endswith("id") for column in table.columns)
    for column in table.columns:
        if column not in found and (has_only_ids or _REFERENCE.search(column)) and table.key != (column,):
            named = (one for one in tables if _is_named_after(column, one.name) or _is_short_for(column, one.name))
            found[column] = min(named, key=lambda one: (len(singular(one.name)), len(one.name)), default=None)
    return found


def is_link(row: RowChange, known: Collection[str] = ()) -> bool:
    """It only joins two records, as a tag to a post. `known` columns are references, whatever their names."""
    references = {name for name in row.cells if name in known or _REFERENCE.search(name)}
    others = (cell for name, cell in row.cells.items() if name not in row.key and name not in references)
    return len(references) == 2 and all(map(day_of, others))


def refers_to(row: RowChange, other: RowChange) -> bool:
    """By a column that is named after the other's table."""
    keys = [text_of(other.cells.get(name)) for name in other.key]
    return any([key] == keys and _is_named_after(name, other.table) for name, key in references_in(row).items())


def _is_named_after(column: str, table: str) -> bool:
    noun = "".join(singular(column[:-2]))
    return len(column) > 3 and "".join(singular(table)).endswith(noun)


def _is_short_for(column: str, table: str) -> bool:
    """As `repo_id` is for `repository`."""
    noun, words = "".join(singular(column[:-2])), singular(table)
    return len(noun) > 2 and len(words) == 1 and words[0].startswith(noun)
