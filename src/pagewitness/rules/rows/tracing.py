"""Where the cells of a step's rows came from: its request, a record that the session made, or an older one."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol
from urllib.parse import parse_qsl, unquote, urlsplit

from pagewitness.core.facts import Sent
from pagewitness.core.rows import Cell, Cells, Referent, RowChange, Table, TracedRow, Unreadable
from pagewitness.core.text import fold
from pagewitness.rules.rows.addressed import addressed, is_id_of, key_of
from pagewitness.rules.rows.columns import is_a_person
from pagewitness.rules.rows.links import referred_tables
from pagewitness.rules.rows.sent import Field, fields_of
from pagewitness.rules.rows.values import is_wording, singular, text_of
from pagewitness.rules.secrets import MASK

_MAX_TRACED = 20  # Of one table.
_NAME = re.compile(r"name|title|label|subject", re.IGNORECASE)
_ID_FIELD = re.compile(r"(?i:^(id|pk)s?$|_ids?$)|[a-z]Ids?$")
_MAX_NAME = 200
_MIN_SENT = 3  # A shorter text is in a field of another name by chance.


class Keyed(Protocol):
    @property
    def tables(self) -> list[Table]: ...

    def rows_with_keys(self, table: Table, keys: Sequence[str]) -> list[Cells]: ...


class _Reference(NamedTuple):
    column: str
    table: Table | None
    key: str
    is_guess: bool = False


class NewRows:
    """The rows that a session inserted, each as it was last written."""

    def __init__(self, rows: Iterable[RowChange], mask: Callable[[RowChange], RowChange]) -> None:
        self._mask = mask
        self._rows: dict[tuple[str, str], RowChange] = {}
        for row in (row for row in rows if row.cells):
            if row.kind == "inserted" or _identity(row) in self._rows:
                self._rows[_identity(row)] = row

    def get(self, table: str, key: str) -> RowChange | None:
        return self._rows.get((table, key))

    def of(self, table: str) -> list[RowChange]:
        """The latest ones, masked."""
        return [self._mask(row) for row in [row for row in self._rows.values() if row.table == table][-_MAX_TRACED:]]

    def has(self, row: RowChange) -> bool:
        return _identity(row) in self._rows


def _identity(row: RowChange) -> tuple[str, str]:
    return row.table, key_of(row) if row.key else repr(row.cells)


def name_in(cells: Cells, key: Sequence[str]) -> str:
    """Of masked cells: what a person would call the record."""
    texts = {column: cell for column, cell in cells.items() if is_wording(cell) and cell != MASK and column not in key}
    return text_of(texts[min(texts, key=lambda column: not _NAME.search(column))])[:_MAX_NAME] if texts else ""


class Tracer:
    """Its methods block."""

    def __init__(
        self, stored: Keyed, new: NewRows, mask: Callable[[RowChange], RowChange], sent: Sequence[Sent], page: str
    ) -> None:
        self._stored, self._new, self._mask = stored, new, mask
        self._addresses = [*(("path", one.url) for one in sent), ("page", page)]
        queries = (Field(name, value) for one in sent for name, value in parse_qsl(urlsplit(one.url).query))
        self._fields = [*queries, *(field for one in sent for field in fields_of(one.body, ()))]
        self._by_value: dict[str, list[Field]] = defaultdict(list)
        for field in self._fields:
            self._by_value[_plain(field.value)].append(field)
        self._inputs: dict[str, str] = {}
        self._tables: list[Table] = []
        self._written: dict[tuple[str, str], RowChange] = {}
        self._names: dict[tuple[str, str], str] = {}

    def trace(self, rows: Sequence[RowChange]) -> list[TracedRow]:
        self._tables, rows = self._stored.tables, _bounded(rows)
        self._written = {(row.table, key_of(row)): row for row in rows}
        written = {row.table for row in rows}
        targets = {one.name: referred_tables(one, self._tables) for one in self._tables if one.name in written}
        references = [list(self._references(row, targets.get(row.table, {}))) for row in rows]
        self._look_up([(one.table, one.key) for each in references for one in each if one.table])
        return [self._trace(row, each) for row, each in zip(rows, references, strict=True)]

    def _known(self, table: Table, key: str) -> RowChange | None:
        return self._written.get((table.name, key)) or self._new.get(table.name, key)

    def _references(self, row: RowChange, targets: Mapping[str, Table | None]) -> Iterator[_Reference]:
        """A table such as `issue_keyword` may say in its name what its columns do not."""
        words = singular(row.table)
        parents = [one for one in self._tables if one.name != row.table and singular(one.name) == words[:-1]]
        users = next((one for one in self._tables if singular(one.name)[-1:] == ["user"]), None)
        for column, cell in row.cells.items():
            if (key := text_of(cell)) in ("", "0"):
                continue
            if table := targets.get(column):
                yield _Reference(column, table, key)
            elif column in targets:
                yield _Reference(column, next((one for one in parents if self._known(one, key)), None), key, True)
            elif users and is_a_person(column) and key.isdigit():
                yield _Reference(column, users, key)

    def _look_up(self, wanted: Sequence[tuple[Table, str]]) -> None:
        unknown: dict[Table, list[str]] = defaultdict(list)
        for table, key in dict.fromkeys(wanted):
            if row := self._known(table, key):
                self._names[table.name, key] = self._name_of(row, row.cells)
            elif len(table.key) == 1:
                unknown[table].append(key)
        for table, keys in unknown.items():
            with suppress(Unreadable):
                for cells in self._stored.rows_with_keys(table, keys):
                    row = RowChange(table.name, "inserted", table.key, after=cells)
                    self._names[table.name, key_of(row)] = self._name_of(row, cells)

    def _name_of(self, row: RowChange, cells: Cells) -> str:
        return name_in(self._mask(RowChange(row.table, "inserted", row.key, after=cells)).after, row.key)

    def _trace(self, row: RowChange, references: Sequence[_Reference]) -> TracedRow:
        name, masked = self._name_of(row, row.before or row.after), self._mask(row)
        named_by = () if row.kind == "inserted" else self._places(row.table, "", key_of(row), "")
        referents = {one.column: self._referent(one, row.table) for one in references}
        sent = frozenset(column for column, cell in masked.after.items() if self._was_sent(column, cell))
        inputs = {column: text for column in row.after if row.kind == "inserted" and (text := self._input_of(column))}
        return TracedRow(masked, Referent(row.table, name, self._new.has(row), named_by), referents, sent, inputs)

    def _referent(self, reference: _Reference, holder: str) -> Referent:
        column, table, key, is_guess = reference
        within = table.name if table else ""
        name = self._names.get((within, key), "")
        places = self._places(within, column if table else "".join(singular(holder)[-1:]), key, name)
        return Referent(within, name, bool(self._new.get(within, key)), places, is_guess)

    def _places(self, table: str, column: str, key: str, name: str) -> tuple[str, ...]:
        """Small ids are often equal by chance, so a place that is plainly about something else does not count."""
        places = []
        for kind, url in self._addresses:
            other, its_key = addressed(url, self._tables) or (None, "")
            if not (table and other and other.name != table and its_key == key):
                segments = unquote(urlsplit(url).path).strip("/").split("/")
                places += [
                    f"{kind} {index}" for index, segment in enumerate(segments) if key and is_id_of(table, key, segment)
                ]
        fields = [field for field in self._fields if key and field.value == key and _is_for(field, column, table)]
        fields += [field for field in self._fields if key and key in field.value and field.codes(key, column, table)]
        if name:
            whole_name = re.compile(rf"(?<![\w/]){re.escape(_plain(name))}(?![\w/])")
            fields += [field for text, same in self._by_value.items() if whole_name.search(text) for field in same]
        return tuple(dict.fromkeys([*places, *(f"field {field.title}" for field in fields)]))

    def _was_sent(self, column: str, cell: Cell) -> bool:
        if cell == MASK:
            return any(field.is_secret for field in self._fields)
        text = _plain(text_of(cell))
        return any(len(text) >= _MIN_SENT or field.fits(column) for field in self._by_value.get(text, ()))

    def _input_of(self, column: str) -> str:
        if column not in self._inputs:
            values = [field.value for field in self._fields if field.fits(column) and not field.is_secret]
            self._inputs[column] = " ".join(values)
        return self._inputs[column]


def _is_for(field: Field, column: str, table: str) -> bool:
    words = singular(field.title)
    is_named = words in ([column], singular(table)[-len(words) :])
    return is_named or field.fits(column) or bool(_ID_FIELD.search(field.title))


def _bounded(rows: Sequence[RowChange]) -> list[RowChange]:
    """Some of each table, and a count of the others."""
    groups: dict[tuple[str, str], list[RowChange]] = defaultdict(list)
    for row in rows:
        groups[row.table, row.kind].append(row)
    rests = (group[_MAX_TRACED:] for group in groups.values())
    counted = (RowChange(rest[0].table, rest[0].kind, count=sum(row.count for row in rest)) for rest in rests if rest)
    return [*(row for group in groups.values() for row in group[:_MAX_TRACED]), *counted]


def _plain(text: str) -> str:
    return {"on": "1", "true": "1", "false": "0"}.get(text := fold(text), text)
