"""What the rows of a step show to have become of a typed value."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pagewitness.core.rows import Cell, RowChange
from pagewitness.core.text import fold
from pagewitness.rules.rows.likeness import compare_measures, is_spread_over, likeness
from pagewitness.rules.rows.secrets import is_secret_cell
from pagewitness.rules.rows.sent import Field
from pagewitness.rules.rows.values import appears_in, day_of, is_about_now, is_opaque, json_leaves, text_of, words_of
from pagewitness.rules.secrets import is_secret_name

MIN_TELLING = 3  # A shorter value is in some cell by chance.
_CODE = re.compile(r"[A-Z]{2,3}|[a-z]{2}(?:[-_][A-Za-z]{2})?")  # Of a country, a currency, a language.

Kind = Literal[
    "same",
    "hidden",  # Kept, perhaps, in a form that cannot be read or shown.
    "recoded",
    "altered",
    "elsewhere",  # Its own column lacks it, and another place has it.
    "misplaced",  # The same, where the row was made of this very request, or none was.
    "unwritten",  # No row was written, and an older one has it.
    "dropped",
]


@dataclass(frozen=True, slots=True)
class Fate:
    field: Field
    kind: Kind
    place: str = ""  # `table.column`
    cell: Cell = None

    @property
    def is_loss(self) -> bool:
        return self.kind in ("altered", "misplaced", "dropped")


@dataclass(frozen=True, slots=True, eq=False)
class _Place:
    row: RowChange
    column: str

    @property
    def cell(self) -> Cell:
        return self.row.after[self.column]

    @property
    def is_written(self) -> bool:
        return self.row.kind != "changed" or self.cell != self.row.before.get(self.column, self.cell)

    def fate(self, field: Field, kind: Kind) -> Fate:
        if kind != "same" and self.cell and is_secret_cell(self.row, self.column):
            return Fate(field, "hidden")
        return Fate(field, kind, f"{self.row.table}.{self.column}", self.cell)


def fate_in(
    rows: Sequence[RowChange], field: Field, fields: Sequence[Field], *, lacks_row: bool = False
) -> Fate | None:
    """None if the rows have no trace of it. `fields` are all those of its request, which `lacks_row` of its own."""
    fate = _fate_of_sent(rows, field, fields, lacks_row)
    if fate and fate.kind == "same" and field.typed and is_altered_by_page(field):
        return Fate(Field(field.name, field.typed.value, field.typed), "altered", fate.place, fate.cell)
    return fate


def is_altered_by_page(field: Field) -> bool:
    """A date or a number that was not sent as it was typed."""
    return bool(field.typed and field.typed.is_whole and compare_measures(field.typed.value, field.value) == "altered")


def _fate_of_sent(rows: Sequence[RowChange], field: Field, fields: Sequence[Field], lacks_row: bool) -> Fate | None:
    value, places = field.value, [_Place(row, column) for row in rows for column in row.after]
    others = {fold(other.value) for other in fields} - {fold(value)}
    homes = {id(row) for row in rows if is_home(row, field, fields)}

    def is_copy(place: _Place) -> bool:
        """Of the whole request, as in a log, beside the row that was made of it or should have been."""
        leaves = {fold(leaf) for _, leaf in json_leaves(text_of(place.cell))}
        return id(place.row) not in homes and bool(leaves & others if homes else leaves and lacks_row)

    own = [place for place in places if field.fits(place.column) and not is_copy(place)]
    alike = [(likeness(value, place.cell), place) for place in own]
    for wanted in ("same", "recoded"):
        if found := next((place for kind, place in alike if kind == wanted), None):
            return found.fate(field, "same" if wanted == "same" else "recoded")
    if own and is_spread_over(value, (text_of(place.cell) for place in own)):
        return own[0].fate(field, "same")
    at_home = [place for place in own if id(place.row) in homes]
    if found := next((place for kind, place in alike if kind and place.is_written and place in (at_home or own)), None):
        return found.fate(field, "altered")
    if found := next((place for place in own if place.is_written and _may_be_code(value, place.cell)), None):
        return found.fate(field, "hidden" if is_opaque(found.cell) else "recoded")

    coded = (place for place in places if not own and field.codes(text_of(place.cell), place.column))
    if found := next(coded, None):
        return found.fate(field, "same")

    # A title of "High five" is not where the priority "high" went.
    taken = set(own)
    rest = [place for place in places if place not in taken and fold(text_of(place.cell)) not in others]
    rest = rest if len(value) >= MIN_TELLING or not own else []
    near = [(likeness(value, place.cell), place) for place in sorted(rest, key=is_copy)]
    if found := next((place for kind, place in near if kind == "same"), None):
        if any(place.row.kind == "inserted" for place in at_home) or (lacks_row and not homes and is_copy(found)):
            return found.fate(field, "misplaced")
        # A log of changes that has the old value too, while the record still has that.
        kept = [place.cell for place in own if place.cell and not place.is_written and place.row is not found.row]
        if found.row.kind == "inserted" and any(cell in found.row.after.values() for cell in kept):
            return found.fate(field, "misplaced")
        return found.fate(field, "elsewhere" if at_home or is_copy(found) else "same")
    if rest and is_spread_over(value, (text_of(place.cell) for place in rest)):
        return rest[0].fate(field, "same")
    if found := next((one for one in own if one.row.kind == "changed" and one.is_written and one.cell), None):
        return found.fate(field, "altered")
    # Without a column of its own, a key or the time of writing may be like it by chance.
    near = [
        (kind, one)
        for kind, one in near
        if one.is_written and not (one.column in one.row.key or is_about_now(one.cell))
    ]
    if found := next((place for kind, place in near if kind == "recoded"), None):
        if any(place.row.kind == "inserted" for place in at_home):
            return None
        return found.fate(field, "recoded")
    if not own and any(map(_may_hide_values, rows)):
        return Fate(field, "hidden")
    if not own and (found := next((one for kind, one in near if kind and appears_in(value, [one.cell])), None)):
        return found.fate(field, "altered")
    words = set(words_of(value))
    pieces = [one for one in rest if one.column not in one.row.key and words & set(words_of(text_of(one.cell)))]
    return (
        pieces[0].fate(field, "recoded")
        if not own and appears_in(value, [one.cell for one in pieces]) and pieces
        else None
    )


def is_home(row: RowChange, field: Field, fields: Sequence[Field]) -> bool:
    """Another typed value of the request is in its own column there."""
    others = (other for other in fields if other.typed and other is not field)
    return any(
        other.fits(column) and fold(text_of(cell)) == fold(other.value)
        for other in others
        for column, cell in row.after.items()
    )


def _may_be_code(value: str, cell: Cell) -> bool:
    """Something that the server may have made of the value, and that is of another sort, so hardly a default."""
    if cell in (None, ""):
        return False
    if is_opaque(cell) or day_of(cell):
        return True
    if isinstance(cell, int | float):
        return any(character.isalpha() or character == ":" for character in value)
    is_span = bool(re.search(r"\d:\d\d", text_of(cell)) and re.search(r"\d", value))
    return is_span or (
        bool(_CODE.fullmatch(text_of(cell))) and len(value) > 3 and not (value.islower() or value.isupper())
    )


def _may_hide_values(row: RowChange) -> bool:
    """A token or a password's hash has its own reason to be unreadable."""
    cells = (cell for name, cell in row.written.items() if name not in row.key and not is_secret_name(name))
    return any(is_opaque(cell) and len(text_of(cell)) > 64 for cell in cells)
