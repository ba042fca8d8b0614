"""Secrets whose name is not right beside them: it is that of their list or object, or a part of their sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pagewitness.rules.secrets.names import is_secret_name, looks_random, mentions_secret, names_secrets

_MAX_CONTAINER = 20_000
_OPENING = re.compile(r"(?<![\w-])([\w-]{3,80}+)(?:\\{0,7}+[\"'])? ?(?::|=>?) ?(?=[\[{])")
_PIECE = re.compile(r"[\[\]{}]|(?:(\w{1,80}+)(?:\\{0,7}+[\"'])? ?: ?)?\\{0,7}+[\"']([^\"'\\\n]*+)\\{0,7}+[\"'](?! ?:)")
_DESCRIBES = re.compile(
    r"(?:^|_|(?<=[a-z])(?=[A-Z]))(?i:id|uuid|name|label|type|kind|scopes?|prefix|url|at|date|expires|email|user(?:name)?)$"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_RUN = re.compile(r"(?<![\w+/=.-])[\w+/=-]{16,500}+", re.ASCII)
# What may stand between a name and its value, in a sentence or in the lines of a reply.
_FILLER = re.compile(
    r"(?:\[e\d+\]|[\W_]|\b(?:is|was|now|here|below|created|generated|copy|it|code|text|status|alert|definition)\b)*+\Z"
)
_LIKE_A_KEY = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z\d]{16}")  # Ids mostly have one case, or a prefix.
NAMES_AN_ID = re.compile(
    r"\b(?:id|ref|reference|number|order|request|commit|hash|sha\d*|checksum|fingerprint)\W*(?:is\W*)?$", re.I
)


def is_secret_inside(name: str, value: str) -> bool:
    """Under a name for secrets, all is one but words, and what describes a secret, such as its id or its date."""
    is_word = len(value) < 6 or " " in value or not (re.search(r"\d", value) or looks_random(value))
    return not (is_word or _DESCRIBES.search(name) or _DATE.match(value) or "://" in value or "${" in value)


def find_in_containers(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    for opening in _OPENING.finditer(text):
        if opening.start() < done or not names_secrets(opening[1]):
            continue
        depth, done = 0, opening.end() + _MAX_CONTAINER
        for piece in _PIECE.finditer(text, opening.end(), done):
            if piece[2] is None and not (depth := depth + (1 if piece[0] in "[{" else -1)):
                done = piece.end()
                break
            if piece[2] and is_secret_inside(piece[1] or "", piece[2]):
                yield piece.span(2)


def find_in_prose(text: str) -> Iterator[tuple[int, int]]:
    """As in "Your new API key is …". Only a random value counts."""
    for run in _RUN.finditer(text):
        before = text[max(0, run.start() - 80) : run.start()]
        if before.endswith((" ", '"', "\n", ">", "`")) and not run[0].startswith("0x") and looks_random(run[0]):
            name = _FILLER.sub("", before, count=1)
            # In data, a comma or a brace ends a pair, and what follows belongs to another name.
            is_joined = not re.search(r"[,;{}]", before[len(name) :])
            if is_joined and is_secret_name(" ".join(name.rpartition("\n")[2].split()[-3:])):
                yield run.span()


def leads_to_a_secret(before: str) -> bool:
    words = " ".join(re.findall(r"[^\W_]+", before))
    return mentions_secret(words) and not NAMES_AN_ID.search(words)


def find_after_mention(text: str) -> Iterator[tuple[int, int]]:
    """The first thing like a key after words about a secret: in their sentence, or under a heading and its help."""
    done = 0
    for run in _RUN.finditer(text):
        if (
            text.endswith((" ", '"', "(", ">", "`"), 0, run.start())
            and _LIKE_A_KEY.match(run[0])
            and looks_random(run[0])
        ):
            # In data, each value has a name of its own.
            before = re.split(r'[{}]|": ?', text[max(done, run.start() - 200) : run.start()])[-1]
            done = run.end()
            if leads_to_a_secret(" ".join(before.split("\n")[-3:])):
                yield run.span()
