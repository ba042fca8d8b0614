"""What a page says at one moment, kept so that an outcome can later be told from what was there all along."""

from __future__ import annotations

import asyncio
import re
import sys
from contextlib import suppress
from typing import NamedTuple

from pagewitness.browser.browser import Browser
from pagewitness.browser.errors import BrowserError
from pagewitness.browser.page.reading import all_nodes, read_outline
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.page.tables import merged
from pagewitness.browser.witness import calls
from pagewitness.core.errors import Refused
from pagewitness.core.text import fold

_NOT_SHOWN = re.compile(r"<(script|style|template)\b.*?</\1\s*>|<!--.*?-->", re.DOTALL | re.IGNORECASE)
_BODY_SECONDS = 2


class Thing(NamedTuple):
    role: str
    name: str  # Folded, like the value.
    value: str = ""
    states: tuple[str, ...] = ()


Reading = tuple[Thing, ...]


async def read_page(tab: Tab | None) -> Reading | None:
    """None if it cannot be read. The title is a thing of the role `title`."""
    if tab and not tab.obstacle():
        with suppress(Refused, BrowserError):
            outline = await read_outline(tab)
            things = (
                Thing(one["role"], _kept(one["name"]), _kept(one.get("value", "")), tuple(one.get("states", ())))
                for one in all_nodes(outline.nodes)
                if one["role"] != "gap"
            )
            return Thing("title", fold(outline.title)), *things
    return None


async def read_links(tab: Tab | None) -> tuple[str, ...]:
    """Their addresses, as they are written."""
    if tab and not tab.obstacle():
        with suppress(Refused, BrowserError):
            return tuple(map(sys.intern, await tab.main.call(calls.Links())))
    return ()


async def read_columns(tab: Tab) -> dict[str, bool]:
    """By the headers of the page's tables: whether any row has something under it."""
    with suppress(Refused, BrowserError):
        tables = [one.rows for one in merged(await tab.main.call(calls.Tables(None)), is_whole=False)]
        columns = (zip(*(row for row in rows if len(row) == len(rows[0])), strict=True) for rows in tables)
        return {header: any(cells) for table in columns for header, *cells in table if header and cells}
    return {}


async def read_served(browser: Browser, tab: Tab) -> str | None:
    """The tab's document before any script ran, without what it does not show. None if the browser has let it go."""
    loads = (one for one in reversed(browser.network.entries) if one.exchange.kind == "document")
    with suppress(BrowserError, TimeoutError):
        own = (one.response for one in loads if one.exchange.tab == tab.id and not one.request.frame.parent_frame)
        if response := next(filter(None, own), None):
            body = await asyncio.wait_for(response.body(), _BODY_SECONDS)
            return sys.intern(_NOT_SHOWN.sub("", body.decode(errors="replace")))
    return None


def _kept(text: str) -> str:
    return sys.intern(fold(text))  # Most of a page is the same at each step.
