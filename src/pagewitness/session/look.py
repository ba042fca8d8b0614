"""The forms in which a page is read, for the `look` tool and the `look` step."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.virtual_lists import VirtualList, undrawn_code, virtual_lists
from pagewitness.browser.browser import Browser
from pagewitness.browser.page.document import Document, Element, Replaced
from pagewitness.browser.page.locate import find_one
from pagewitness.browser.page.reading import all_nodes, read_outline
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.page.tables import Table, file_of, merged
from pagewitness.browser.witness import answers, calls
from pagewitness.core.errors import Refused
from pagewitness.core.steps import Step
from pagewitness.core.text import count_of, fold, one_line, quote
from pagewitness.core.traits import Trait
from pagewitness.core.verbs import CHANGES
from pagewitness.replies.budget import wrapped
from pagewitness.replies.lines import lines_of
from pagewitness.replies.search import search
from pagewitness.replies.steps import describe_dialog
from pagewitness.session.view import Update, View

Part = TypeVar("Part")
Answer = tuple[list[str], dict[str, Any]]  # The lines of a reply, and facts to add to its data.
NO_CHANGE = "no visible change"
_SECONDS = 30
_FIELD_WITH_LABEL = 3  # Nodes.


def shows_whole_page(step: Step) -> bool:
    """Whether it is a `look` against which later changes are told."""
    is_narrowed = step.within or step.format not in (None, "outline") or step.subject not in ("", CHANGES)
    return step.has(Trait.READS_PAGE) and not is_narrowed


async def look_step(
    view: View, budget: int, attempt: Attempt, word: Callable[[Update], list[str]] | None = None
) -> None:
    """`word` says how a look at the whole page is told."""
    step, tab = attempt.step, attempt.tab

    async def read() -> list[str]:
        if tab.dialog:
            return [describe_dialog(tab.dialog)]
        if shows_whole_page(step):
            update = await (view.update(tab, budget, tab.acted_at) if step.subject else view.whole(tab, budget))
            return word(update) if word else update.lines(budget) or [NO_CHANGE]
        scope = (await find_one(tab, step.within, "scope"))[0] if step.within else None
        lines, _ = await Look(attempt.browser, view, tab, scope, step.subject, budget).read(step.format or "outline")
        return lines

    attempt.record.seen = await attempt.keep_trying(read)


@dataclass(frozen=True, slots=True)
class OutputFile:
    name: str
    write: Callable[[str], Path]


@dataclass(frozen=True, slots=True)
class Look:
    browser: Browser
    view: View
    tab: Tab
    scope: Element | None
    find: str
    budget: int
    file: OutputFile | None = None  # It gets all of it, and the reply only says so.

    async def read(self, format: str) -> Answer:
        if format == "table":
            return await self._tables()
        if format == "outline" and not (self.scope or self.find or self.file):
            return await self.view.page(self.tab, self.budget), {}
        unread = await self._unread()
        if format == "outline":
            return [*await self._outline(), *unread], {}
        if format == "html":
            content = "".join(await self._ask(calls.Html, with_frames=False))
            # Behind a bar, no line of the page's can pass for one of ours.
            lines = [f"| {one_line(piece, 500)}" for piece in wrapped(" ".join(content.split()))]
        else:
            texts = [line for part in await self._ask(calls.Text) for line in part]
            content, lines = "\n".join(texts) + "\n", [quote(piece) for text in texts for piece in wrapped(text)]
        return self._answer(content, lines, unread), {}

    async def _outline(self) -> list[str]:
        outline = await read_outline(self.tab, self.scope, whole=True)
        is_about_options = bool(self.file) or sum(1 for _ in all_nodes(outline.nodes)) <= _FIELD_WITH_LABEL
        lines = lines_of(outline.nodes, full=bool(self.scope or self.file), every_option=is_about_options)
        if self.find:
            fitting = search(lines, self.find) or search(outline.lines(full=True), self.find)
            lines = [
                replace(line, depth=0, card=0, text=line.text + " (behind the dialog)" * line.behind)
                for line in fitting
            ]
            if not outline.nodes:
                return [f"Nothing is shown at {self.tab.url}, so nothing was searched."]
            if not lines:
                return [f"Nothing matches {quote(self.find, 80)}. A list may hold more when it is scrolled."]
        if self.file:
            path = self.file.write("".join(f"{' ' * line.depth}{line.shown(outline.ref_of)}\n" for line in lines))
            return [f"Wrote {count_of(len(lines), 'line')} to {path}"]
        return self.view.first_of(lines, self.budget, outline.ref_of) or ["(nothing is shown)"]

    async def _tables(self) -> Answer:
        readings = await self._ask(calls.Tables)
        if not any(readings):
            raise Refused("There is no table here.", hint="Use the format outline or text.")
        wants_all = bool(self.find or self.file)
        is_whole = wants_all and any(table["isVirtual"] for table in chain(*readings))
        tables = await self._whole_tables() if is_whole else merged(chain(*readings), is_whole=False)
        lines = [line for table in tables for line in (table.heading, *table.lines())]
        remarks = [table.heading for table in tables if table.is_partial and wants_all]
        remarks += await self._unread() if wants_all and not is_whole else []
        if self.file:
            return self._answer(file_of(tables, self.file.name), [], remarks), {}
        return self._answer("", lines, remarks), {"tables": [table.to_data() for table in tables]}

    async def _whole_tables(self) -> list[Table]:
        """A grid may fit its columns to rows that it loads on the way. By the second time it has them all."""
        readings: list[answers.Table] = []

        async def read_screen() -> None:
            readings.extend(chain(*await self._ask(calls.Tables)))

        for _ in range(2):
            readings.clear()
            await read_screen()
            for each in await self._virtual_lists():
                await each.scroll_through(read_screen)
            tables = merged(readings, is_whole=True)
            if not any(table.lacks_cells for table in tables):
                return tables
        raise Refused("The grid's columns changed their widths while it was read.", hint="Filter it first.")

    def _answer(self, content: str, lines: list[str], remarks: list[str]) -> list[str]:
        if self.file:
            return [f"Wrote {count_of(len(content), 'character')} to {self.file.write(content)}", *remarks]
        fitting = [line for line in lines if fold(self.find) in fold(line)]
        return self.view.first_of([*remarks, *fitting], self.budget) or ["(nothing)"]

    async def _unread(self) -> list[str]:
        lists = [f"read in part: {each} draws only the rows in view" for each in await self._virtual_lists()]
        code = await undrawn_code(self.tab, [self.scope] if self.scope else [])
        return lists + ["read in part: a code editor draws only the lines in view"] * bool(code)

    async def _virtual_lists(self) -> list[VirtualList]:
        return await virtual_lists(self.browser, self.tab, [self.scope] if self.scope else [])

    async def _ask(self, call: Callable[[str | None], calls.Call[Part]], *, with_frames: bool = True) -> list[Part]:
        parts = []
        for document, handle in await _places(self.tab, self.scope, with_frames):
            with suppress(*(() if document is self.tab.main else (Replaced,))):
                parts.append(await document.call(call(handle), seconds=_SECONDS))
        return self.browser.redactor.data(parts)


async def _places(tab: Tab, scope: Element | None, with_frames: bool) -> list[tuple[Document, str | None]]:
    if scope is None:
        frames = [frame for frame in tab.frames() if with_frames and await frame.is_shown()]
        return [(document, None) for document in (tab.main, *frames)]
    for frame in tab.frames() if scope.facts["role"] == "iframe" else ():
        if frame.parent is scope.document and await scope.call(
            calls.IsInside(within=[(await frame.place())["handle"]])
        ):
            return [(frame, None)]
    return [(scope.document, scope.handle)]
