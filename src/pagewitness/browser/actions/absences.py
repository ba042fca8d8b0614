"""That something is not there. It takes the whole of its scope to have been read, and the action's work to be over."""

from __future__ import annotations

import asyncio
import re
from contextlib import suppress

from playwright.async_api import Error

from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.open_work import open_work
from pagewitness.browser.actions.settle import settle
from pagewitness.browser.actions.virtual_lists import undrawn_code, virtual_lists
from pagewitness.browser.page.document import Objection
from pagewitness.browser.page.locate import Found, find
from pagewitness.browser.page.reading import adopt_closed_roots
from pagewitness.browser.page.refusals import NotYet
from pagewitness.browser.witness import calls
from pagewitness.core.errors import Code, Refused
from pagewitness.core.targets import parse_target
from pagewitness.core.text import fold, matches, quote

_WAIT_LONGER = "Give a longer timeout, or first expect what the answer brings."
# No list keeps these among its rows.
_APART_FROM_ROWS = ("dialog", "alertdialog", "menu", "tooltip")
_CLOSED_ROOT = re.compile(rb"""<template\s[^<>]*shadowrootmode\s*=\s*["']?closed""", re.IGNORECASE)


class OpenWork:
    """The last action's, for a step that asks again and again."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt, self.was_open = attempt, False

    async def names(self) -> list[str]:
        """Ask before reading the page: what ends in between may not have been drawn."""
        attempt = self._attempt
        browser, tab = attempt.browser, attempt.tab
        names = await open_work(browser, tab, attempt.last_action)
        if self.was_open and not names:  # The page has yet to show the answer, and may ask for more.
            await settle(browser, tab, tab.acted_at, attempt.first_request, 1)
            names = await open_work(browser, tab, attempt.last_action)
        self.was_open = bool(names)
        return names


def too_early(running: list[str]) -> NotYet:
    return NotYet(f"It is too early to tell. Still running: {', '.join(running[:3])}.", hint=_WAIT_LONGER)


async def _require_loaded(attempt: Attempt, found: Found) -> None:
    """What an earlier step asked for counts while the scope shows that it is waiting."""
    tab = attempt.tab
    scopes = [scope.handle for scope in found.scopes if scope.document is tab.main]
    try:
        sign = await tab.main.call(calls.Loading(scopes if found.scopes else None))
    except Objection:
        raise NotYet("Its `in` was drawn anew while it was read.") from None
    if sign is None:
        return
    if sign["isDeclared"]:
        raise NotYet("It is too early to tell: the page says that it is still loading.", hint=_WAIT_LONGER)
    if running := await open_work(attempt.browser, tab, 0):
        raise too_early(running)
    attempt.record.notes.append(f"the page still shows {quote(sign['text']) if sign['text'] else 'a spinner'}")


async def _require_no_closed_roots(attempt: Attempt) -> None:
    """Only Chromium hands over those that the parser made. Elsewhere the markup tells whether there are any."""
    tab = attempt.tab
    loads = (each for each in attempt.browser.network.entries if each.exchange.kind == "document")
    latest = {each.request.frame: each.response for each in loads if each.exchange.tab == tab.id and each.response}
    for frame, response in latest.items():
        with suppress(Error, TimeoutError):  # The browser no longer has the body, or it is still coming.
            if not frame.is_detached() and _CLOSED_ROOT.search(await asyncio.wait_for(response.body(), 2)):
                message = "It may be there: the page has a closed shadow root, which only Chromium can search."
                raise Refused(message, hint="Leave out --engine.")


async def _require_not_in_code(attempt: Attempt, found: Found, pattern: str) -> None:
    for code in await undrawn_code(attempt.tab, found.scopes):
        if code is None:
            message = "It may be there: a code editor draws only the lines in view."
            raise Refused(message, hint="Name another part of the page with `in`.")
        if any(matches(fold(pattern), fold(line)) for line in code.splitlines()):
            raise Refused("It is there, out of view, in a code editor.")


async def expect_absence(attempt: Attempt, want: calls.Want) -> None:
    step, tab, target = attempt.step, attempt.tab, parse_target(attempt.step.subject)

    async def search(where: str = "") -> Found:
        found = await find(tab, step.subject, want, step.within, role_alone=want == "whole")
        if found.count and want == "whole":
            raise NotYet(f"{found.count:,} match{where}, not 0.")
        if found.count:
            more = f" and {found.count - 1:,} more" if found.count > 1 else ""
            raise NotYet(f"It is there{where}: {found.elements[0]}{more}.")
        if found.unread:
            raise NotYet(f"It may be there. {tab.unread_part() or 'A frame could not be read.'}")
        return found

    work = OpenWork(attempt)

    async def once() -> Found:
        running = await work.names()
        await adopt_closed_roots(tab)
        try:
            found = await search()
        except Refused as refusal:
            if target.kind != "ref" or refusal.code is not Code.ELEMENT_GONE:
                raise
            found = Found()
        if not tab.url.startswith(("http", "file:", "data:", "chrome-extension:")):
            raise Refused("No page is open, so its absence proves nothing.", hint="Open a page first.")
        if running:
            raise too_early(running)
        await _require_loaded(attempt, found)
        return found

    found = await attempt.keep_trying(once)
    if not tab.is_chromium and target.kind != "ref":
        await _require_no_closed_roots(attempt)
    if target.kind == "text" and not target.role:
        await _require_not_in_code(attempt, found, target.value if want == "whole" else f"*{target.value}*")
    if target.kind not in ("ref", "at") and target.role not in _APART_FROM_ROWS:
        for each in await virtual_lists(attempt.browser, tab, found.scopes):
            await each.scroll_through(lambda: search(", out of view"))
