"""Secrets that show what they are: vendors' keys, by the rules of gitleaks, and the standard forms of credentials."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from pagewitness.rules.secrets.names import looks_random

# A vendor's rule sees one such run at a time, so that its time does not depend on the size of the text.
_RUN = re.compile(r"(?<![\w+/=.~|:-])[\w+/=.~|:-]{20,}+", re.ASCII)
_LONGEST_RUN = 8000
_URL_LOGIN = re.compile(r"://[^/\s:@\"'<>]{0,200}+:(?!\$\{)([^/\s\"'<>]{1,200})@(?=[\w\[])")
_CURL_LOGIN = re.compile(
    r"curl\s[\s\S]{0,300}?(?<![\w-])(?:-u|--user)[ =]\\?[\"']?[^\s:\"']{0,100}+:(?![$<{]|&lt;)([^\s\"'\\<]{1,200}+)"
)
_CLIENT_PASSWORD = re.compile(
    r"(?:(?:mysql|mariadb)\w{0,5} (?:.{0,200}? )?-p|redis-cli (?:.{0,200}? )?-a )(?![$<{&])([^\s\"'\\<]{4,200}+)"
)
_SCHEME = re.compile(r"B(?:earer|asic)(?: |%20)([\w+/=.~-]{8,}+)", re.ASCII)
# The body may be cut short, or have its line ends escaped, or the marks of a diff or a reply before each line.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\\+[nr]|[\s|])*+"
    r"((?:(?:\\+[nr]|[\s|])*+(?:[\w+/=:,]|\\/|-(?!----))++)++)"
)
# A diff or a log is masked line by line, where nothing says that a line is a part of a key but its width.
_KEY_LINE = re.compile(r"[+-]?((?=.*[A-Z])(?=.*[a-z])[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?)")
_LINK = re.compile(
    r"(?:reset|recover|verif|confirm|invit|magic|activat|unsubscribe|token|webhook)[\w-]{0,20}+/"
    r"(?:[\w-]{1,19}+/)?([\w-]{20,}+)",
    re.ASCII,
)
# An authenticator's seed is Base32, which hexadecimal and most ids are not.
_SEED = re.compile(r"(?<![\w+/=-])((?:[A-Z2-7]{32}){1,2}|[A-Z2-7]{52}|[A-Z2-7]{4}(?: [A-Z2-7]{4}){7})(?![\w+/-])")
# As itsdangerous and Django sign JSON, with or without a time: SHA-1 or SHA-256 at the end.
_SIGNED = re.compile(
    r"(?<![\w-])(?:W[yz1]|ey|I[i-n]|\.eJ)[\w-]{2,}+(?:[.:][\w-]{6})?[.:]([\w-]{27}|[\w-]{43}|[\w-]{12,}+(?=…))(?![\w-])"
)
_CUT_OFF = re.compile(r"(?<![A-Za-z0-9])(eyJ|[A-Za-z][\w-]{1,14}?[_-])[\w.-]{12,2000}+$")


class _Shape(NamedTuple):
    id: str
    keywords: list[str]
    entropy: float
    regex: str


def find_shapes(text: str) -> Iterator[tuple[int, int]]:
    for pattern in (_URL_LOGIN, _CURL_LOGIN, _CLIENT_PASSWORD, _PRIVATE_KEY):
        yield from (found.span(1) for found in pattern.finditer(text))
    yield from _find_seeds(text)
    for found in _SCHEME.finditer(text):
        if looks_random(found[1]) or found[1].endswith("=") or (found[0][1] == "e" and re.search(r"\d", found[1])):
            yield found.span(1)
    for run in _RUN.finditer(text):
        start, end = run.span()
        # A picture in Base64 has the shape of some key by chance.
        if end - start <= _LONGEST_RUN and not text.endswith("base64,", 0, start):
            spans = _keys_in(run[0], text.startswith("…", end))
            yield from ((start + first, start + last) for first, last in spans)
        if (line := _KEY_LINE.fullmatch(text, start, min(end, start + 72))) and looks_random(line[1]):
            yield line.span(1)


def _find_seeds(text: str) -> Iterator[tuple[int, int]]:
    for found in _SEED.finditer(text):
        if re.search(r"\d", found[1]) and re.search("[G-Z]", found[1]) and _entropy(found[1]) > 3:
            yield found.span(1)


@lru_cache(maxsize=2048)
def _keys_in(run: str, is_cut_off: bool) -> list[tuple[int, int]]:
    lower = run.lower()
    spans = [found.span(1) for found in _LINK.finditer(run) if looks_random(found[1])]
    spans += [found.span() for found in _SIGNED.finditer(run + "…" * is_cut_off) if looks_random(found[1])]
    for shape in (shape for keyword, shape in _shapes() if keyword in lower):
        for found in re.finditer(shape.regex, run):
            group = 1 if found.re.groups and len(found[1] or "") >= 16 else 0
            if not run[: found.start(group)][-1:].isalnum() and _entropy(found[group]) > shape.entropy:
                spans.append(found.span(group))
    if is_cut_off and (cut := _CUT_OFF.search(run)) and looks_random(cut[0]):
        prefixes = tuple(keyword for keyword, _ in _shapes() if len(keyword) > 3)
        spans += [cut.span()] if cut[0].lower().startswith(("eyj", *prefixes)) else []
    return spans


@cache
def _shapes() -> list[tuple[str, _Shape]]:
    """A rule is compiled only once a text has its keyword."""
    rules = json.loads((Path(__file__).parent / "vendor" / "gitleaks.json").read_bytes())
    return [(keyword, _Shape(**rule)) for rule in rules for keyword in rule["keywords"]]


def _entropy(text: str) -> float:
    return -sum(count / len(text) * math.log2(count / len(text)) for count in Counter(text).values())
