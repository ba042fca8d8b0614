"""Rows that refer to other rows."""

from __future__ import annotations

import re

from pagewitness.core.rows import RowChange
from pagewitness.rules.rows.values import day_of, text_of, words_of

_REFERENCE = re.compile(r"(?i:_id|_by|^parent)$|[a-z]Id$")


def references_in(row: RowChange) -> dict[str, str]:
    return {name: text_of(cell) for name, cell in (row.written or row.before).items() if _REFERENCE.search(name)}


def is_link(row: RowChange) -> bool:
    """It only joins two records, as a tag to a post."""
    others = (cell for name, cell in row.cells.items() if name not in row.key and not _REFERENCE.search(name))
    return sum(bool(_REFERENCE.search(name)) for name in row.cells) == 2 and all(map(day_of, others))


def refers_to(row: RowChange, other: RowChange) -> bool:
    """By a column that is named after the other's table."""
    table = "".join(word.removesuffix("s") for word in words_of(other.table))
    keys = [text_of(other.cells.get(name)) for name in other.key]
    nouns = ((name[:-2], key) for name, key in references_in(row).items() if len(name) > 3)
    return any([key] == keys and table.endswith("".join(words_of(noun)).removesuffix("s")) for noun, key in nouns)
