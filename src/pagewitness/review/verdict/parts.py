"""Cuts a change into the parts that each need evidence."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from pagewitness.core.text import ranges, runs_of
from pagewitness.review.change.diff import ChangedFile
from pagewitness.review.change.endpoints import Endpoint, declared_in
from pagewitness.review.change.functions import (
    Function,
    block_end,
    function_around,
    function_at,
    head_of,
    indent_of,
    removals,
)
from pagewitness.review.change.handlers import Handlers
from pagewitness.review.change.imports import SCRIPTS, SERVER_LANGUAGES, STYLES, Imports
from pagewitness.review.change.kinds import is_built, is_code, needs_evidence
from pagewitness.review.change.routes import affected_routes
from pagewitness.review.coverage.measure import FileCoverage
from pagewitness.review.live.styled import changed_selectors, style_lines
from pagewitness.rules.script_lines import code_lines

_COMPONENTS = (".jsx", ".tsx", ".vue", ".svelte", ".astro")
_SHORT_FUNCTION = 15  # All of a function of so few lines speaks for a change in it.
_MARKUP_COMMENT = re.compile(r"<!--.*?-->|\{#.*?#\}|<%#.*?%>", re.DOTALL)
_DOCSTRING = re.compile(r'(?:\A|:\n)\s*""".*?"""', re.DOTALL)
_REMARK = re.compile(r"\s*(#(?![\[!])|//|/\*|\*[ /]|\*$|-- |<!--.*-->\s*$)|[\s{}()\[\];,]*$")
_IMPORT = re.compile(r"\s*(import|from \S+ import|use|require|using|package)\b|.*= require\(")
_SCRIPT_BLOCK = re.compile(r"<script\b[^>]*>\n(.*?)\n?[ \t]*</script", re.DOTALL | re.IGNORECASE)
_HANDLER = re.compile(r"\s(?:@|v-on:|on:?)[a-z][\w.|-]*=")
_CONDITION = re.compile(r"[\s}]*(?:else )?(?:if|elif)\b.*[:{]\s*")
_SERVED = re.compile(r"(^|/)(src|app|public|static|assets|content|locales?|i18n|lang|translations|messages)/")

Kind = Literal["function", "module", "markup", "style", "file"]


@dataclass(frozen=True, slots=True)
class Part:
    path: str
    kind: Kind
    lines: tuple[int, ...] = ()  # Those that changed. For lines that went, the one that now follows.
    name: str = ""  # A function's, or a rule's selector.
    text: str = ""  # The source that an expectation may speak of, old lines included.
    steps: frozenset[int] | None = None  # The records during which it ran. None if that was not measured…
    not_measured: str = ""  # …and then why.
    whole_by: int | None = None  # The record by which all its changed lines had run.
    declares: tuple[Endpoint, ...] = ()  # It answers at these.
    routes: tuple[Endpoint, ...] = ()  # It is probably used at these.
    conditions: tuple[str, ...] = ()  # The queries that a style rule stands in.
    code: tuple[str, ...] = ()  # Its changed lines alone.
    gone: tuple[str, ...] = ()  # The lines that were deleted there.
    line_steps: frozenset[frozenset[int]] = frozenset()  # For each of them that ran, the records in which it did.
    in_browser: bool = False  # A script that has no hand in the document that a server sends.

    @property
    def where(self) -> str:
        return f"{self.path}:{ranges(self.lines)}" if self.lines else self.path

    @property
    def span(self) -> tuple[int, int]:
        return (self.lines[0], self.lines[-1]) if self.lines else (0, 10**9)


def parts_of(
    files: list[ChangedFile], coverage: Mapping[str, FileCoverage], imports: Imports, data: Collection[str] = ()
) -> list[Part]:
    """`data` are the files that the app itself writes."""
    wanted = [file for file in files if needs_evidence(file.path) and file.path not in data]
    wanted = [file for file in wanted if any(coverage[file.path].steps.values()) or _is_used(file, imports)]
    sources = [file for file in wanted if file.status != "deleted" and not is_built(file.path)]
    handlers = Handlers(imports.texts)
    parts = [part for file in sources for part in _Cutter(file, coverage[file.path], imports, handlers).parts()]
    # What is deleted or built follows from the rest of a change, if there is any.
    others = (file for file in wanted if file not in sources)
    return parts or [_whole(file, "it was deleted" if file.status == "deleted" else "it is built") for file in others]


def _is_used(file: ChangedFile, imports: Imports) -> bool:
    """A file that is no code, lies in no place that is served and is named by no source, is a stray one."""
    if _is_source(file.path) or _SERVED.search(file.path):
        return imports.is_shipped(file.path)
    name = file.path.rpartition("/")[2]
    return file.status != "added" or any(name in text for text in imports.texts.values())


def _is_source(path: str) -> bool:
    return is_code(path) or path.endswith(SERVER_LANGUAGES) or bool(re.search("(^|/)(templates|views)/", path))


def _whole(file: ChangedFile, why: str, routes: tuple[Endpoint, ...] = ()) -> Part:
    return Part(
        file.path, "file", text="\n".join((*file.added.values(), *file.removed)), not_measured=why, routes=routes
    )


class _Cutter:
    def __init__(self, file: ChangedFile, coverage: FileCoverage, imports: Imports, handlers: Handlers) -> None:
        self._handlers = handlers
        self._file, self._coverage, self._imports = file, coverage, imports
        self._lines = file.text.split("\n")
        self._gone = {number: gone for number, gone in removals(file) if not all(_REMARK.match(text) for text in gone)}

    def parts(self) -> list[Part]:
        file = self._file
        if file.withheld or not (_is_source(file.path) or self._coverage.steps):
            return [_whole(file, file.withheld or "it is not code")]
        if not file.lines:
            return [_whole(file, "it was only moved", self._file_routes())] if file.status == "renamed" else []
        styles, scripts = style_lines(file), self._script_lines()
        changed = self._changed() - styles
        parts = [*self._styles(), *self._code(changed & scripts), *self._markup(changed - scripts)]
        if not parts and self._changes_more_than_remarks():
            parts = [_whole(file, self._coverage.not_measured or "no line of it has anything to run")]
        routes = self._file_routes() if parts else ()
        return sorted((replace(part, routes=part.routes or routes) for part in parts), key=lambda part: part.lines)

    def _file_routes(self) -> tuple[Endpoint, ...]:
        """In a Python file each function has its own."""
        is_python = self._file.path.endswith(".py")
        return () if is_python else tuple(map(Endpoint, affected_routes([self._file], self._imports)))

    def _script_lines(self) -> set[int]:
        text = self._file.text
        if self._file.path.endswith((*SCRIPTS, *SERVER_LANGUAGES)) and not self._file.path.endswith(
            (".vue", ".svelte")
        ):
            return set(range(1, len(self._lines) + 2))
        spans = ((text.count("\n", 0, found.start(1)) + 1, found[1]) for found in _SCRIPT_BLOCK.finditer(text))
        return {first + step for first, script in spans for step in range(script.count("\n") + 2)}

    def _changed(self) -> set[int]:
        """Without comments, types and lines that were only indented anew."""
        file = self._file
        if file.path.endswith(SCRIPTS) and not file.path.endswith((".vue", ".svelte")):
            numbers = code_lines(file.text) & file.added.keys()
        else:
            silent = _DOCSTRING if file.path.endswith(".py") else _MARKUP_COMMENT
            lines = silent.sub(lambda found: re.sub(r"[^\n:]", " ", found[0]), file.text).split("\n")
            numbers = {number for number in file.added if number <= len(lines) and _says_something(lines[number - 1])}
        if not file.path.endswith(".py"):
            numbers = {
                number for number in numbers if file.replaced.get(number, "").strip() != file.added[number].strip()
            }
        return numbers | self._gone.keys()

    def _changes_more_than_remarks(self) -> bool:
        """Such as an import, a value that was deleted, or a style sheet's variable."""
        file = self._file
        old, new = ({text.strip() for text in texts} for texts in (file.removed, file.added.values()))
        texts = [text for text in old ^ new if not _REMARK.match(text)]
        if file.path.endswith(STYLES):
            return any(re.search("[:;{]", text) for text in texts)
        is_import = any(_IMPORT.match(text) and not re.match(r"import type\b", text) for text in texts)
        return is_import or any(not _is_type(gone) for gone in self._gone.values())

    def _styles(self) -> Iterator[Part]:
        for selector, numbers, conditions in changed_selectors(self._file):
            yield replace(self._part("style", numbers, selector, selector), conditions=conditions)

    def _markup(self, numbers: set[int]) -> Iterator[Part]:
        """A handler that was never called is a part of its own, as it is in a script."""
        uncalled = {one for one in numbers & self._coverage.never_called if _HANDLER.search(self._lines[one - 1])}
        for run in (*runs_of(sorted(numbers - uncalled)), *runs_of(sorted(uncalled))):
            yield self._part("markup", run, "", self._text(run))

    def _code(self, numbers: set[int]) -> Iterator[Part]:
        groups: dict[tuple[Function | None, bool], list[int]] = defaultdict(list)
        for number in sorted(numbers):
            function = self._function_of(number)
            is_incidental = not function and (number not in self._file.added or _IMPORT.match(self._lines[number - 1]))
            if not is_incidental:
                groups[function, number in self._coverage.never_called].append(number)
        for function, _ in list(groups):
            # That a handler was registered says nothing, if it was never called.
            if function and groups.get((function, False)) == [function.first] and (function, True) in groups:
                groups[function, True].insert(0, *groups.pop((function, False)))
        for (function, is_uncalled), own in groups.items():
            if function is None:
                part = self._part("function" if is_uncalled else "module", own, "", self._text(own))
                yield replace(part, declares=self._declared(own))
                continue
            span = range(function.first, function.last + 1)
            text = self._text([*own, *span] if len(span) <= _SHORT_FUNCTION else own)
            is_callback = is_uncalled and (function, False) in groups
            part = self._part("function", own, "" if is_callback else function.name, text)
            part = replace(part, steps=frozenset()) if is_uncalled or self._only_tested(own) else part
            yield replace(part, declares=self._declared(head_of(self._lines, function)), routes=self._routes(function))

    def _only_tested(self, numbers: list[int]) -> bool:
        """Of a new branch, only the condition ran."""
        ran = [number for number in numbers if self._coverage.steps.get(number)]
        is_new = all(number in self._file.added and number not in self._file.replaced for number in ran)
        was_skipped = any(self._coverage.ran.get(number) is False for number in numbers)
        return was_skipped and is_new and all(_CONDITION.fullmatch(self._lines[number - 1]) for number in ran)

    def _function_of(self, number: int) -> Function | None:
        if number not in self._file.added:
            indent = next(indent_of(text) for text in self._gone[number] if text.strip())
            return function_around(self._lines, number, indent)
        return function_at(self._lines, number)

    def _part(self, kind: Kind, numbers: list[int], name: str, text: str) -> Part:
        coverage = self._coverage
        measured = [number for number in numbers if number in coverage.steps]
        # A line that cannot run, such as `else:`, says less than one that can.
        measured = [number for number in measured if number in coverage.ran] or measured
        steps = frozenset(step for number in measured for step in coverage.steps[number]) if measured else None
        why = coverage.cause if measured else coverage.not_measured or "its lines have no counterpart in what ran"
        firsts = [min(coverage.steps[number]) for number in measured if coverage.steps[number]]
        whole_by = max(firsts) if measured and len(firsts) == len(measured) else None
        return replace(
            Part(self._file.path, kind, tuple(numbers), name, text, steps, why, whole_by),
            code=tuple(self._file.added[number] for number in numbers if number in self._file.added),
            gone=tuple(text for number in numbers for text in self._gone.get(number, ())),
            line_steps=frozenset(filter(None, (frozenset(coverage.steps[number]) for number in measured))),
            in_browser=kind in ("function", "module") and self._is_for_browsers,
        )

    @cached_property
    def _is_for_browsers(self) -> bool:
        path = self._file.path
        if path.endswith(_COMPONENTS):  # A server may render these too, unmeasured.
            return False
        if self._coverage.in_browser or not path.endswith((*SCRIPTS, *SERVER_LANGUAGES)):
            return True
        return path.endswith(SCRIPTS) and not self._imports.may_run_on_server(path)

    def _text(self, numbers: list[int]) -> str:
        """With what is indented under a line of markup or a condition, and with what the lines replaced."""
        file, lines = self._file, self._lines
        present = [number for number in numbers if number <= len(lines)]
        ends = {number: min(block_end(lines, number), number + _SHORT_FUNCTION) for number in present}
        own = sorted({each for number, end in ends.items() for each in range(number, end + 1)})
        old = [text for number in numbers for text in self._gone.get(number, ())]
        old += [file.replaced[number] for number in numbers if number in file.replaced]
        return "\n".join([*(lines[number - 1] for number in own), *old])

    def _declared(self, numbers: Iterable[int]) -> tuple[Endpoint, ...]:
        if self._file.path.endswith(SCRIPTS) and not self._imports.may_run_on_server(self._file.path):
            return ()  # There, `api.get("/notes")` asks.
        return tuple(filter(None, (declared_in(self._lines[number - 1]) for number in numbers)))

    def _routes(self, function: Function) -> tuple[Endpoint, ...]:
        is_for_pages = self._file.path.endswith((".jsx", ".tsx", ".vue", ".svelte"))
        return () if is_for_pages or any(self._coverage.steps.values()) else self._handlers.of(self._file, function)


def _says_something(line: str) -> bool:
    return not _REMARK.match(line) and line.strip() != ":"


def _is_type(lines: list[str]) -> bool:
    """Whether lines that went were a type's, or members of one."""
    return all(
        _REMARK.match(text) or re.match(r"\s*(export )?(type|interface) |\s+\w+\??: .*;$", text) for text in lines
    )
