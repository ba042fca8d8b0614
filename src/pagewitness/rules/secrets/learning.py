"""Which of the values that are masked in one place are worth a search everywhere else.

A word is not, since masking it would misquote the page. Nor is what may be an id that addresses need.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from pagewitness.rules.secrets.announced import find_announced
from pagewitness.rules.secrets.contexts import find_in_containers, find_in_prose
from pagewitness.rules.secrets.names import is_secret, is_secret_name, looks_random
from pagewitness.rules.secrets.pairs import find_pairs

_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+(?![a-z])|[\W_])++\d?")
_MAY_BE_ID = re.compile(r"(?:code|session|id|key|ticket)$", re.IGNORECASE)
_ABOUT_KEYS = re.compile("key|token|secret|credential")
_NAMES_A_THING = re.compile(r"(?<!sess)(?<!session)(?<!sess_)(?<!session_)(?:_id|Id|-id)$|slug|version|build")


def handed_out(answer: str, url: str) -> Iterator[str]:
    def is_sure(name: str, value: str) -> bool:
        is_key = name.lower().endswith("key") and (len(name) > 3 or bool(_ABOUT_KEYS.search(url)))
        return _is_sure(name, value) or (is_key and is_secret(name, value))

    yield from filter(_stands_out, (answer[start:end] for start, end in find_pairs(answer, is_sure)))
    listed = (answer[start:end] for start, end in find_in_containers(answer))
    yield from (value for value in listed if looks_random(value) and _stands_out(value))


def named_in(text: str) -> Iterator[str]:
    values = (text[start:end] for start, end in (*find_pairs(text, _is_sure), *find_in_prose(text)))
    yield from (value for value in values if looks_random(value) and _stands_out(value))
    yield from (text[start:end] for start, end in find_announced(text))


def in_headers(headers: Mapping[str, str]) -> Iterator[str]:
    values = (value.rpartition(" ")[2] for name, value in headers.items() if _is_sure(name, value))
    return filter(looks_random, values)


def in_cookie(set_cookie: str) -> Iterator[str]:
    name, _, value = set_cookie.partition(";")[0].partition("=")
    if looks_random(value) and not _NAMES_A_THING.search(name):
        yield from {value, unquote(value)}


def _is_sure(name: str, value: str) -> bool:
    return is_secret(name, value) and (is_secret_name(name) or not _MAY_BE_ID.search(name))


def _stands_out(value: str) -> bool:
    is_word = bool(_WORDS.fullmatch(value)) and not (looks_random(value) or re.search("[A-Z]{15}", value))
    return 6 <= len(value) < 500 and not (is_word or re.search(r"[\s…•]", value))
