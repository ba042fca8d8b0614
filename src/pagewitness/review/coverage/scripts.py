"""Relates what ran of each script to the files that it was made from."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator
from difflib import SequenceMatcher

from pagewitness.browser.capture.coverage.served import INLINE_SCRIPT
from pagewitness.browser.capture.coverage.used import Script, Span
from pagewitness.review.change.diff import ChangedFile, plain
from pagewitness.review.change.imports import SCRIPTS
from pagewitness.review.coverage.places import Fate, Places, in_utf16, line_starts, read_map
from pagewitness.rules.script_lines import without_comments

_TEMPLATED = re.compile(r"\{[{%#]|<[%?]")


def note_script(script: Script, places: Places) -> None:
    if not script.functions:
        return
    text = in_utf16(script.text)
    starts = line_starts(text)
    fates = _Fates(script, len(text))
    if source_map := read_map(script):
        wanted = {name: (file, lines) for name, file, lines in places.mapped_files(source_map)}
        for line, column, origin in source_map.segments() if wanted else ():
            if origin and origin.source in wanted and line < len(starts):
                file, lines = wanted[origin.source]
                places.placed.add(file.path)
                if origin.line in lines:
                    places.note(file, lines[origin.line], origin.column, *fates.at(starts[line] + column))
        return
    rows = without_comments(text).split("\n")
    for file, lines, indent in _unmapped_files(script, places):
        places.placed.add(file.path)
        for line, number in lines.items():
            for word in re.finditer(r"[\w$]+", rows[line]):
                column = word.start() + (0 if line else indent)
                places.note(file, number, column, *fates.at(starts[line] + word.start()))


def _unmapped_files(script: Script, places: Places) -> Iterator[tuple[ChangedFile, dict[int, int], int]]:
    """A script that is served as it was written: a file of its own, or a part of a page or template."""
    file = places.file_at(script.url, script.text)
    if file and file.path.endswith(SCRIPTS):
        yield file, places.lines_now(file, script.text), 0
        return
    text = plain(script.text)
    for file in places.files.values():
        for found in INLINE_SCRIPT.finditer(file.text) if not file.path.endswith(SCRIPTS) else ():
            if same := _same_lines(found[1], text):
                first, changed = file.text.count("\n", 0, found.start(1)), places.lines_now(file, file.text)
                lines = {line: changed[first + row] for line, row in same.items() if first + row in changed}
                yield file, lines, found.start(1) - file.text.rfind("\n", 0, found.start(1)) - 1


def _same_lines(source: str, served: str) -> dict[int, int]:
    """Each served line's place in the source. A template fills some lines in, and leaves others out."""
    written, sent = source.split("\n"), served.split("\n")
    if source == served:
        return {row: row for row in range(len(sent))}
    fixed = {line for line in written if re.search(r"\w", line) and not _TEMPLATED.search(line)}
    if not _TEMPLATED.search(source) or 2 * len(fixed & set(sent)) <= len(fixed):
        return {}
    blocks = SequenceMatcher(None, sent, written, autojunk=False).get_matching_blocks()
    return {block.a + at: block.b + at for block in blocks for at in range(block.size)}


class _Fates:
    def __init__(self, script: Script, length: int) -> None:
        self._script = script
        self._length = length
        self._spans: list[Span] = []
        self._owners = array("i")  # For each offset, the index of the innermost function.

    def at(self, offset: int) -> tuple[Fate, frozenset[int]]:
        """With the steps in which it ran."""
        span = self._function_at(min(offset, self._length))
        if span is None or not (runs := self._script.functions[span]):
            return Fate.NEVER_CALLED, frozenset()
        through = [
            blocks
            for blocks in runs
            if next((ran for first, last, ran in blocks[::-1] if first <= offset < last), False)
        ]
        steps = frozenset(step for blocks in through for step in self._script.steps.get((span, blocks), ()))
        return Fate.RAN if through else Fate.SKIPPED, steps

    def _function_at(self, offset: int) -> Span | None:
        if not self._spans:
            # Outer functions first: a function's own record has the last word on its text.
            self._spans = sorted(self._script.functions, key=lambda span: (span[0], -span[1]))
            self._owners = array("i", [-1]) * (self._length + 1)
            for index, span in enumerate(self._spans):
                start, end = max(span[0], 0), min(span[1], self._length)
                self._owners[start:end] = array("i", [index]) * (end - start)
        return None if (index := self._owners[offset]) < 0 else self._spans[index]
