"""What is worth trying after a change, from what its lines add."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from pagewitness.core.text import one_line
from pagewitness.review.change.diff import ChangedFile
from pagewitness.review.change.endpoints import declared_in
from pagewitness.review.change.kinds import is_built, needs_evidence

_FIELD = re.compile(
    r"""<(?:input|select|textarea)\b[^>]*?\s(?:name|id)=["']?([\w.-]+)|^\s*(\w+) = [\w.]+Field\(""", re.I
)
_CONDITION = re.compile(
    r"""(?:^\s*(?:\} else |el)?if\b|\{%-? (?:el)?if\b|\{#if\b)\s*(.+?)\s*(?:%\}|\}|:$|\{$|\) \w|$)|v-if="([^"]+)"""
)
_REQUEST = re.compile(r"""\b(?:fetch|axios(?:\.\w+)?)\(\s*["'`](/[^"'`$?]*)""")
_WIDTH = re.compile(r"@media[^{]*?(?:min|max)-width:\s*(\d+)px")
_EACH = 3


def _found(pattern: re.Pattern[str]) -> Callable[[str], str]:
    return lambda line: next(filter(None, found.groups()), "") if (found := pattern.search(line)) else ""


def _endpoint(line: str) -> str:
    return str(declared_in(line) or "")


def _condition(line: str) -> str:
    text = _found(_CONDITION)(line)
    if text.count("(") > text.count(")"):  # It was cut at a closing bracket.
        return (text[1:] if text.startswith("(") else f"{text}) …").strip()
    return re.sub(r"^\(((?:[^()]|\([^()]*\))*)\)$", r"\1", text).strip()


_KINDS = (
    (_endpoint, "the new endpoint {}, also as another user and logged out"),
    (_found(_FIELD), "the new field `{}`: fill it in, send it, reload, and expect it"),
    (_condition, "the new branch `{}`, true and false"),
    (_found(_REQUEST), "the new request to {}, also with a mock of status 500"),
    (_found(_WIDTH), "a viewport on each side of {} px"),
)


def states_to_try(files: Iterable[ChangedFile]) -> list[str]:
    sources = [file for file in files if needs_evidence(file.path) and not is_built(file.path)]
    return [text for find, advice in _KINDS for text in list(_new(sources, find, advice))[:_EACH]]


def _new(files: list[ChangedFile], find: Callable[[str], str], advice: str) -> Iterator[str]:
    """What was only moved or indented is not new."""
    known = {"", *(find(line) for file in files for line in file.removed if len(line) < 400)}
    for file in files:
        for number, line in file.added.items():
            is_remark = line.lstrip().startswith(("#", "//", "*", '"""'))
            if len(line) < 400 and not is_remark and (found := find(line)) not in known:
                known.add(found)
                yield f"{one_line(file.path)}:{number}  {advice.format(one_line(found, 70))}"
