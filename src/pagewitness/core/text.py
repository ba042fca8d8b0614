"""Quoting, clipping and matching of text that comes from pages and users."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from itertools import groupby

# What JSON leaves raw, yet breaks a line, reorders it or cannot be encoded.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]")
_GROUPS = r"[ '’\u00a0\u2009\u202f]"  # Of thousands. A line or a cell ends a number.
_NO_GROUP = "".join(rf"(?<!(?<![\w.,:/-])\d{{{digits}}}{_GROUPS})" for digits in (1, 2, 3))
# Exported tests have these too, so they must mean the same in JavaScript.
CONTAINS_PATTERNS = {
    "NUMBER_START": rf"(?<!\d)(?<!\d[.,])(?<!(?<!\w)[-−])(?<![-−][$€£¥])(?:{_NO_GROUP}|(?!\d{{3}}(?!\d)))",
    "NUMBER_END": rf"(?!\d|[.,](?!00\b)\d|(?<!\d{{4}})(?<![\d][.,:/-]\d\d){_GROUPS}\d{{3}}(?!\d))",
    "WORD_START": r"(?<!\bun)(?<!\bin)(?<!\bde)(?<!\bdis)(?<!\bnon)(?<!\bnon-)",
}
_CONTROL = re.compile("[\x00-\x1f]")
_WILDCARD = re.compile(r"(?<!\\)\*")


def _escape(match: re.Match[str]) -> str:
    return json.dumps(match[0])[1:-1]


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def to_json(value: object) -> str:
    """Compact JSON that stays on one line and keeps other scripts readable."""
    return _UNSAFE.sub(_escape, json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def quote(text: str, limit: int | None = None) -> str:
    """Text as a quoted, single-line string, which cannot pose as one of our own lines."""
    return to_json(clip(text, limit) if limit else text)


def quote_name(text: str, limit: int | None = None) -> str:
    """A page's text, quoted so that it means only itself when it is copied into a target."""
    return escape_stars(quote(text, limit))


def quote_pattern(pattern: str) -> str:
    return quote(pattern).replace("\\\\*", "\\*")


def escape_stars(text: str) -> str:
    """The pattern that stands for exactly this text."""
    return text.replace("*", "\\*")


def unescape_stars(pattern: str) -> str:
    return pattern.replace("\\*", "*")


def one_line(text: str, limit: int = 300) -> str:
    """Text for the end of one of our lines, where quotes would only add escapes."""
    return _CONTROL.sub(_escape, _UNSAFE.sub(_escape, clip(" ".join(text.split()), limit)))


def ranges(numbers: Iterable[int]) -> str:
    """`3-5,9`"""
    return ",".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs_of(numbers))


def runs_of(numbers: Iterable[int]) -> list[list[int]]:
    return [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]


def fold(text: str) -> str:
    """The form in which texts are compared: case and spacing do not count."""
    return " ".join(text.split()).lower()


def matches(pattern: str, text: str) -> bool:
    r"""Whether the whole text fits the pattern, in which `*` stands for anything and `\*` for a star."""
    parts = [unescape_stars(part) for part in _WILDCARD.split(pattern)]
    # Where the text has that very backslash, as for `C:\*`, it was no escape.
    return _has_parts(text, parts) or ("\\*" in pattern and _has_parts(text, pattern.split("*")))


def contains(text: str, part: str) -> bool:
    """A number counts only whole and with its sign, and a word not after `un` or its like. Both texts are folded,
    but `text` may keep its line breaks.
    """
    start = CONTAINS_PATTERNS["NUMBER_START" if re.match(r"[$€£¥]?\d+\b", part) else "WORD_START"]
    end = CONTAINS_PATTERNS["NUMBER_END"] if re.search(r"\b\d+$", part) else ""
    return bool(re.search(start + r"\s".join(map(re.escape, part.split(" "))) + end, text))


def _has_parts(text: str, parts: list[str]) -> bool:
    first, *rest = parts
    if not rest:
        return first == text
    *middle, last = rest
    if not text.startswith(first):
        return False
    position = len(first)
    for part in middle:
        position = text.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return len(text) - position >= len(last) and text.endswith(last)


def count_of(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}{'es' if noun.endswith(('ch', 'x', 's')) else 's'}"
