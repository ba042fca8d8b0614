"""Typed values that the server accepted, and did not keep as they were.

Much that is typed is not meant to be kept: a login, a search, a word that confirms a deletion. So a request must show
itself to be a save, by what became of its other fields, or else by its form and its answer.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import urlsplit

from pagewitness.core.rows import Mail, RowChange, Table
from pagewitness.rules.rows.fates import MIN_TELLING, Fate, fate_in, is_home
from pagewitness.rules.rows.sent import Field
from pagewitness.rules.rows.values import appears_in, words_of

_MAX_ANCHORS = 3
_MAX_TAGS = 8
# The last resort, for what looks like a save in every other way.
_PASSING_FIELDS = {"q", "query", "search", "filter", "confirm", "confirmation", "captcha", "otp", "totp", "coupon"}
_PASSING_PATH = re.compile(
    r"(?<![a-z])((log|sign)[-_]?(in|on)|auth|sessions?|tokens?|password|magic|forgot|reset|recover|resend|search|filter|lookup"
    r"|preview|validate|verify|check)(?![a-z])",
    re.IGNORECASE,
)


class Stored(Protocol):
    @property
    def tables(self) -> list[Table]: ...

    def has_row(self, table: Table, texts: Mapping[str, str], *, any_column: bool = False) -> bool: ...


@dataclass(frozen=True, slots=True)
class Submission:
    """A write that the server accepted."""

    method: str
    url: str
    status: int
    fields: Sequence[Field]

    @property
    def has_typed_value(self) -> bool:
        return any(field.typed for field in self.fields)


@dataclass(frozen=True, slots=True)
class ServerEffects:
    rows: Sequence[RowChange]
    routine_rows: Sequence[RowChange] = ()
    mails: Sequence[Mail] = ()
    said_success: bool = False
    is_whole: bool = True  # No table is unwatched.


def fates_to_tell(sent: Submission, after: ServerEffects, stored: Stored) -> list[Fate]:
    columns = [column for row in after.rows for column in row.after]
    typed = [field for field in sent.fields if field.typed and not (field.is_secret or _is_passing(field, columns))]
    rows = [row for row in (*after.rows, *after.routine_rows) if row.kind != "deleted"]
    if sent.status == 202 or any(not row.cells for row in rows):
        return []
    told, missing = [], []
    mailed = [text for mail in after.mails for text in (*mail.to, mail.subject, mail.text)]
    lacks_row = after.is_whole and _lacks_row(typed, sent.url, rows, stored)
    for field in typed:
        if fate := fate_in(rows, field, sent.fields, lacks_row=lacks_row):
            # A login session or a visit's row is not where a value was meant to go.
            is_news = any(fate.place.startswith(f"{row.table}.") for row in after.rows)
            told += [fate] if is_news and fate.kind not in ("same", "hidden") else []
        elif not appears_in(field.value, mailed):
            missing.append(field)
        elif own := [row for row in rows if is_home(row, field, sent.fields) and any(map(field.fits, row.after))]:
            told.append(Fate(field, "misplaced" if own[0].kind == "inserted" else "elsewhere", "a mail"))
        elif lacks_row:
            told.append(Fate(field, "misplaced", "a mail"))
    if homes := {row.table for row in after.rows if any(_went_into(field, row) for field in typed)}:
        columns = [column for row in after.rows if row.table in homes for column in row.after]
        lost = (field for field in missing if any(map(field.fits, columns)) or not names_a_row(field, stored))
        return [*told, *(Fate(field, "dropped") for field in lost)]
    fates = (_fate_if_saved(field, sent, after, stored) for field in missing if after.is_whole)
    return [*told, *filter(None, fates)]


def _lacks_row(typed: Sequence[Field], url: str, rows: Sequence[RowChange], stored: Stored) -> bool:
    """The form has a table's columns, and that table neither got a row nor has these values in one."""
    fits = False
    for table in stored.tables:
        cells = {column: field.value for field in typed for column in table.columns if field.fits(column)}
        # A contact form shares a name and an address with a table of users.
        if len(cells) > max(0 if table.name in url else 1, len(typed) * 2 / 3):
            if any(row.table == table.name for row in rows) or stored.has_row(table, cells):
                return False
            fits = True
    return fits


def _is_passing(field: Field, columns: Sequence[str]) -> bool:
    """Not if a written row has a column for it, as a saved search does."""
    assert field.typed
    if not field.typed.is_search and any(map(field.fits, columns)):
        return False
    return field.typed.is_search or not _PASSING_FIELDS.isdisjoint(words_of(f"{field.name} {field.typed.label}"))


def has_value_to_keep(sent: Submission) -> bool:
    typed = [field for field in sent.fields if field.typed]
    return not any(field.is_secret for field in typed) and any(not _is_passing(field, ()) for field in typed)


def is_passing_address(sent: Submission) -> bool:
    end_of_path = "/".join(urlsplit(sent.url).path.strip("/").split("/")[-2:])
    return sent.method not in ("PUT", "PATCH") and bool(_PASSING_PATH.search(end_of_path))


def _went_into(field: Field, row: RowChange) -> bool:
    is_telling = len(field.value) >= MIN_TELLING
    return appears_in(field.value, [cell for name, cell in row.written.items() if is_telling or field.fits(name)])


def names_a_row(field: Field, stored: Stored) -> bool:
    """Such as an assignee or an invitation's code, which is kept as that row's id; or tags, each of which is."""
    pieces = re.split(r"\s*,\s*" if "," in field.value else r"\s+", field.value.strip(" ,"))
    return any(
        all(stored.has_row(table, dict.fromkeys(table.columns, text), any_column=True) for text in texts)
        for texts in ([field.value], *[pieces] * (1 < len(pieces) <= _MAX_TAGS))
        for table in stored.tables
        if table.columns
    )


def _fate_if_saved(field: Field, sent: Submission, after: ServerEffects, stored: Stored) -> Fate | None:
    """For a request of which no typed value reached a row."""
    has_password = any(each.typed and each.is_secret for each in sent.fields)
    is_deletion = sent.method == "DELETE" or any(row.kind == "deleted" for row in after.rows)
    is_update = sent.method in ("PUT", "PATCH")
    if has_password or is_deletion or is_passing_address(sent):
        return None
    written = {row.table for row in after.rows}

    def likeness(table: Table) -> tuple[bool, int, bool]:
        fitting = sum(any(map(each.fits, table.columns)) for each in sent.fields)
        return any(map(field.fits, table.columns)), fitting, table.name in written or table.name in sent.url

    if (table := max(stored.tables, key=likeness, default=None)) is None:
        return None
    anchors = _anchors(field, sent, table, stored)
    # A page that answers a form with itself, or a script's plain 200, may be a refusal, a search or a preview.
    is_save = is_update or sent.status == 201 or after.said_success or table.name in written
    if not is_save and 300 <= sent.status < 400:  # Unless it is one page of several, which the session keeps.
        is_save = bool(anchors) or not after.routine_rows
    if not is_save:
        return None
    if column := next(filter(field.fits, table.columns), None):
        if stored.has_row(table, {**anchors, column: field.value}):
            return None if after.rows else Fate(field, "unwritten", table.name)
        return None if _is_reference(field, column, stored) else Fate(field, "dropped")
    return Fate(field, "dropped") if anchors.keys() - table.key and not names_a_row(field, stored) else None


def _is_reference(field: Field, column: str, stored: Stored) -> bool:
    return column.lower().endswith("id") and not field.value.isdigit() and names_a_row(field, stored)


def _anchors(field: Field, sent: Submission, table: Table, stored: Stored) -> dict[str, str]:
    """Cells by which the request points at one of the table's rows, as a form that edits it does."""
    numbers = re.findall(r"(?<=/)\d+(?=/|$)", urlsplit(sent.url).path)
    candidates = [(table.key[0], numbers[-1])] if numbers and len(table.key) == 1 else []
    others = sorted((each for each in sent.fields if each is not field), key=lambda each: -len(each.value))
    candidates += [(column, each.value) for each in others for column in table.columns if each.fits(column)]
    anchors: dict[str, str] = {}
    for column, value in candidates[:_MAX_ANCHORS]:
        if stored.has_row(table, more := {**anchors, column: value}):
            anchors = more
    return anchors
