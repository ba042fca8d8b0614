"""Reads a list that draws only the rows in view, by scrolling through it and back."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from pagewitness.browser.actions.settle import settle
from pagewitness.browser.browser import Browser
from pagewitness.browser.page.document import Document, Element, Objection, Replaced
from pagewitness.browser.page.refusals import NotYet
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.witness import answers, calls
from pagewitness.core.errors import Refused
from pagewitness.replies.lines import label

Item = TypeVar("Item")
MAX_SCREENS = 200
_NARROW_DOWN = "Filter it first, or name another part of the page with `in`."


@dataclass(frozen=True, slots=True)
class VirtualList:
    browser: Browser
    tab: Tab
    document: Document
    facts: answers.VirtualList

    def __str__(self) -> str:
        return label(self.facts["role"], self.facts["name"])

    def _around(self, element: Element) -> list[str]:
        """A row that is pinned to the top stands apart from the others."""
        facts = self.facts
        return [facts["room"], *([facts["whole"]] if element.facts["role"] == facts["rowRole"] else [])]

    async def holds_any(self, elements: Sequence[Element]) -> bool:
        with suppress(Objection):
            for element in elements:
                is_inside = calls.IsInside(self._around(element))
                if element.document is self.document and bool(await element.call(is_inside)):
                    return True
        return False

    async def scroll_through(self, read: Callable[[], Awaitable[object]]) -> None:
        """Calls `read` at each screen. Refuses if a part stays unread."""

        async def goes_on() -> bool:
            await read()
            return False

        await self.scroll_until(goes_on)

    async def scroll_until(self, is_there: Callable[[], Awaitable[bool]]) -> bool:
        """Stays at the screen that has it, or else goes back."""
        if self.facts["screens"] > MAX_SCREENS:
            message = f"{self} draws only the rows in view, and has over {MAX_SCREENS} screens of them to read."
            raise Refused(message, hint=_NARROW_DOWN)
        is_found = False
        try:
            return (is_found := await self._visit_screens(is_there))
        except Objection:
            raise NotYet(f"{self} went away while it was read.") from None
        finally:
            with suppress(Objection, Refused):
                if not is_found:
                    await self._scroll_to(self.facts["at"])

    async def _visit_screens(self, is_there: Callable[[], Awaitable[bool]]) -> bool:
        facts, spot = self.facts, (0.0, self.facts["start"])
        for _ in range(3 * MAX_SCREENS):  # Screens overlap.
            running = await self._scroll_to(spot)
            if await is_there():
                return True
            progress = await self.document.call(calls.ListProgress(facts["room"], facts["scroller"], facts["sideways"]))
            if running or progress["isStuck"]:
                break
            # The end is the one that it had: a feed grows as it is scrolled.
            if progress["next"] is None or progress["next"][1] >= facts["end"]:
                return False
            if progress["next"] == spot:  # Its script took the scrolling back.
                break
            spot = progress["next"]
        raise Refused(
            f"{self} draws only the rows in view, and did not draw them all when scrolled.", hint=_NARROW_DOWN
        )

    async def _scroll_to(self, spot: answers.Pair) -> list[str]:
        """Returns what is still running."""
        tab = self.tab
        since, first_request = tab.now(), self.browser.network.count
        await self.document.call(calls.ScrollList(self.facts["scroller"], self.facts["sideways"], spot))
        return (await settle(self.browser, tab, since, first_request, max(self.browser.settings.timeout, 1))).running


async def _ask_each(
    tab: Tab, scopes: Sequence[Element], call: Callable[[list[str] | None], calls.Call[list[Item]]]
) -> list[tuple[Document, Item]]:
    """About the scopes or, with none, the whole tab."""
    items: list[tuple[Document, Item]] = []
    for document in (tab.main, *tab.frames()):
        own = [scope.handle for scope in scopes if scope.document is document]
        with suppress(Objection, Replaced):
            if (own or not scopes) and await document.is_shown():
                items += [(document, item) for item in await document.call(call(own or None))]
    return items


async def virtual_lists(browser: Browser, tab: Tab, scopes: Sequence[Element] = ()) -> list[VirtualList]:
    return [VirtualList(browser, tab, *each) for each in await _ask_each(tab, scopes, calls.VirtualLists)]


async def undrawn_code(tab: Tab, scopes: Sequence[Element]) -> list[str | None]:
    return [text for _, text in await _ask_each(tab, scopes, calls.UndrawnCode)]


async def list_around(
    browser: Browser, tab: Tab, elements: Sequence[Element], scopes: Sequence[Element]
) -> VirtualList | None:
    for each in await virtual_lists(browser, tab, scopes):
        if await each.holds_any(elements):
            return each
    return None


async def require_countable(
    browser: Browser, tab: Tab, nth: int | None, elements: Sequence[Element], scopes: Sequence[Element]
) -> None:
    """A place among the rows that happen to be drawn is no place in the list."""
    around = await list_around(browser, tab, elements, scopes) if nth else None
    if around and nth and around.facts["lacksFirst" if nth > 0 else "lacksLast"]:
        end = "start" if nth > 0 else "end"
        message = f"{around} draws only the rows in view, and its {end} is not among them, so `nth` cannot be counted."
        raise Refused(message, hint=f"Scroll it to its {end} first, or use a ref or `in`.")
