"""Searches a list that draws only what is in view, by moving it a screen at a time."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.settle import settle
from pagewitness.browser.actions.virtual_lists import MAX_SCREENS
from pagewitness.browser.page.document import Document, Objection
from pagewitness.browser.witness import answers, calls
from pagewitness.core.errors import Refused

Found = TypeVar("Found")
_STRIDE = 0.8  # Of a screen, so that a row under a header or on an edge is seen whole once.


async def search_along(
    attempt: Attempt, document: Document, track: answers.Track, look: Callable[[], Awaitable[Found | None]]
) -> Found | None:
    """Stops where `look` finds something. If it never does, the list is put back."""
    browser, tab = attempt.browser, attempt.tab

    async def move(to: float) -> float:
        since, first_request = tab.now(), browser.network.count
        moved = await document.call(calls.MoveTrack(track["scroller"], track["sideways"], to))
        if not moved["isRedrawn"] or browser.network.count > first_request:
            await settle(browser, tab, since, first_request, max(attempt.timeout, 1))
        return moved["range"]

    with suppress(Objection):  # The list may go away.
        for screen in range(MAX_SCREENS):
            to = screen * track["size"] * _STRIDE
            end = await move(to)
            if found := await look():
                return found
            if to >= end and await move(to) <= end:  # Its end may have made it load more.
                await move(track["at"])
                return None
        await move(track["at"])
        raise Refused(
            f"It is not in the first {MAX_SCREENS} screens of a list that draws only the rows in view.",
            hint="Filter the list, or scroll it with `by`.",
        )
    return None
