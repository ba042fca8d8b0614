"""Whether a cell holds a value: as it is, or as a server may have reformatted it."""

from __future__ import annotations

import hashlib
import html
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from pagewitness.core.rows import Cell, RowChange
from pagewitness.core.text import fold, matches

TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_ISO_TIME = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ]\d\d:\d\d.{0,30})?")
_STATE = re.compile(r"[01]|[a-z_]{1,20}|[A-Z_]{2,20}")
_DATE = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?!\d)")
_NUMBER = re.compile(r"[^\w\s.-]?\s?(-?\.?\d[\d.,\s']{0,30})[^\w\s]?")
_PASSWORD_HASH = re.compile(r"\$?[\w:-]{1,24}\$\S*\$\S{20,}")
_ENCODED = re.compile(r"[0-9a-fA-F]{32,}|\\x[0-9a-f]+|(?=.*\d)(?=.*[A-Z])(?=.*[a-z])[\w+/=.:-]{32,}")
UNITS = (1, 100, 1000, 10**6, 60, 3600, 1024)  # Cents and per cent, metric steps, minutes and hours, bytes.
_EPOCH_SECONDS = (1e9, 4e9)


def text_of(cell: Cell) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None else json.dumps(cell) if isinstance(cell, bool) else str(cell)


def states_set_in(row: RowChange) -> dict[str, str]:
    """Of a masked row that was changed: the cells that a tick or a button would set."""
    texts = {column: text_of(row.after.get(column)) for column in row.before}
    return {column: text for column, text in texts.items() if _STATE.fullmatch(text)}


def leaves(data: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """The texts and numbers in JSON data, each with the nearest key."""
    if isinstance(data, dict):
        for key, item in data.items():
            yield from leaves(item, key)
    elif isinstance(data, list):
        for item in data:
            yield from leaves(item, name)
    elif data is not None:
        yield name, text_of(data)


def json_leaves(text: str, name: str = "") -> list[tuple[str, str]]:
    with suppress(ValueError, RecursionError):
        return list(leaves(json.loads(text), name)) if text.lstrip().startswith(("{", "[")) else []
    return []


def texts_in(cell: Cell) -> list[str]:
    """The cell itself, the values in it if it is JSON, and its words if it is HTML."""
    texts = [text := text_of(cell), *(leaf for _, leaf in json_leaves(text))]
    return list(dict.fromkeys([*texts, *map(without_markup, texts)]))


def without_markup(text: str) -> str:
    return html.unescape(TAG.sub(" ", text))


def holds(cell: Cell, pattern: str) -> bool:
    """For an expectation: the whole value, in which `*` stands for anything."""
    if isinstance(cell, int | float):
        with suppress(ValueError):
            return float(cell) == float({"true": "1", "false": "0"}.get(fold(pattern), pattern))
    return cell is not None and any(matches(fold(pattern), fold(text)) for text in texts_in(cell))


def appears_in(value: str, cells: Iterable[Cell]) -> bool:
    """Whether there is a trace of it, also spread over cells. That it was kept is for `likeness` to say."""
    cells = [cell for cell in cells if cell is not None]
    texts = [text for cell in cells for text in texts_in(cell)]
    if any(fold(value) == fold(text) for text in texts):
        return True
    if days := days_in(value):
        return any(abs((day - other).days) <= 1 for day in days for cell in cells if (other := day_of(cell)))
    if any(_same_amount(one, other) for one in numbers_in(value) for text in texts for other in numbers_in(text)):
        return True
    words, stored = words_of(without_markup(value)), [words_of(text) for text in texts]
    joined = "".join(words)
    if words and (set(words) <= {word for each in stored for word in each} or joined in map("".join, stored)):
        return True
    # A telephone number gets or loses its country, and some scripts put no spaces between words.
    part = joined[-8:] if joined.isdigit() else joined
    if (len(part) >= 7 or not part.isascii()) and any(part in "".join(each) for each in stored):
        return True
    return any(is_digest(value, cell) for cell in cells)


def words_of(text: str) -> list[str]:
    bare = "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", bare)


def singular(name: str) -> list[str]:
    """The words of a table's or a column's name."""
    return [word.removesuffix("s") for word in words_of(name)]


def is_wording(cell: Cell) -> bool:
    return isinstance(cell, str) and len(cell) > 1 and not (is_opaque(cell) or day_of(cell))


def is_digest(value: str, cell: Cell) -> bool:
    text = cell.hex() if isinstance(cell, bytes) else str(cell)
    kind = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}.get(len(text))
    forms = (form.encode(errors="replace") for form in (value, fold(value)))
    return any(kind and hashlib.new(kind, form, usedforsecurity=False).hexdigest() == text for form in forms)


def numbers_in(text: str) -> list[Decimal]:
    """With the point, and then the comma, as the decimal sign."""
    if not (found := _NUMBER.fullmatch(text.strip())):
        return []
    digits = re.sub(r"[\s']", "", found[1])
    readings = (
        [digits.replace(",", "")] if re.fullmatch(r"-?\d+(,\d\d)*(,\d{3})+(\.\d*)?|-?\d+\.?\d*|-?\.\d+", digits) else []
    )
    if re.fullmatch(r"-?\d+(\.\d{3})*,\d+|-?\d+(\.\d{3}){2,}", digits):
        readings.append(digits.replace(".", "").replace(",", "."))
    return [Decimal(reading) for reading in readings]


def _same_amount(one: Decimal, other: Decimal) -> bool:
    return any(one * unit == other or one == other * unit for unit in UNITS)


def days_in(text: str) -> list[date]:
    """Every day that it may mean."""
    days = []
    if found := _DATE.match(text.strip()):
        first, second, third = map(int, found.groups())
        year = third if third > 99 else third + 2000
        for parts in [(first, second, third)] if first > 99 else [(year, first, second), (year, second, first)]:
            with suppress(ValueError):
                days.append(date(*parts))
    return days


def day_of(cell: Cell) -> date | None:
    """If it looks like a point in time: ISO text, or seconds, milliseconds and so on since 1970."""
    if isinstance(cell, str):
        return next(iter(days_in(cell)), None) if _ISO_TIME.fullmatch(cell) else None
    if isinstance(cell, int | float):
        for unit in (1, 1e3, 1e6, 1e9):
            if _EPOCH_SECONDS[0] < cell / unit < _EPOCH_SECONDS[1]:
                return datetime.fromtimestamp(cell / unit, UTC).date()
    return None


def is_about_now(cell: Cell) -> bool:
    """Today in some time zone, with a time of day."""
    day = None if isinstance(cell, str) and ":" not in cell else day_of(cell)
    return day is not None and abs((day - date.today()).days) <= 1


def is_opaque(cell: Cell) -> bool:
    """A hash, a token or something encrypted, which may stand for any value."""
    return isinstance(cell, bytes) or (
        isinstance(cell, str) and (is_hash(cell) or bool(_ENCODED.fullmatch(cell[:2000])))
    )


def is_hash(text: str) -> bool:
    """As bcrypt, Argon2, PBKDF2 and scrypt write a password."""
    return len(text) < 500 and bool(_PASSWORD_HASH.fullmatch(text))
