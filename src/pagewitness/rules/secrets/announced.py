"""Secrets that a page hands to its user in words, and that are too short or too like an id to be known alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pagewitness.rules.secrets.contexts import NAMES_AN_ID, leads_to_a_secret
from pagewitness.rules.secrets.names import looks_random

# The rest of the sentence, and the next line if it ends in a colon. In data, each value has a name of its own.
_PASSWORD = re.compile(r'(?i:password|credentials)\b((?:(?!": ?)[^\n{}]){1,120}(?:(?<=:")\n[^\n{}]{1,120})?)')
_SHORT_WORD = re.compile(r"""(?<=[ ">`])[^\s"'<>`\\/…•]{8,40}?(?=[.,]?(?:[\s"<`\\]|$))""")
_AFTER_COLON = re.compile(r"""(?<!["']):(?:[\s"`]|</?\w{1,10}>){1,8}+([A-Za-z\d]{32,200})(?![\w+/-])""")
_SECOND_FACTOR = re.compile(r"authenticator|(?:two|multi).(?:factor|step)|\b(?:[2m]fa|totp)\b", re.IGNORECASE)
_SHORT_SEED = re.compile(r"(?<![\w+/=-])(?=[A-Z ]*\d)(?:[A-Z2-7]{16,26}|[A-Z2-7]{4}(?: [A-Z2-7]{4}){3})(?![\w+/-])")


def find_announced(text: str) -> Iterator[tuple[int, int]]:
    yield from _passwords(text)
    yield from _keys(text)
    for mention in _SECOND_FACTOR.finditer(text):
        yield from (seed.span() for seed in _SHORT_SEED.finditer(text, mention.end(), mention.end() + 300))


def _passwords(text: str) -> Iterator[tuple[int, int]]:
    """As in "Her password was reset to …"."""
    for sentence in _PASSWORD.finditer(text):
        for word in _SHORT_WORD.finditer(text, sentence.start(1), sentence.end() + 40):
            is_id = NAMES_AN_ID.search(text[sentence.start() : word.start()])
            if word.start() < sentence.end() and _is_jumbled(word[0]) and not is_id:
                yield word.span()


def _is_jumbled(word: str) -> bool:
    """Unlike a name such as `JohnDoe1985`, an address or a piece of code."""
    has_all = all(re.search(kind, word) for kind in ("[a-z]", "[A-Z]", r"\d"))
    turns = len(re.findall(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])", word))
    return has_all and turns >= max(3, len(word) // 5) and not re.search(r"[=(]|@\w+\.|\$\{", word)


def _keys(text: str) -> Iterator[tuple[int, int]]:
    """As in "Token created. Copy it now: …"."""
    for found in _AFTER_COLON.finditer(text):
        line = re.split(r"[\n{}]", text[max(0, found.start() - 200) : found.start()])[-1]
        if looks_random(found[1]) and leads_to_a_secret(line):
            yield found.span(1)
