"""Playwright's selectors and `getBy…` chains, resolved to a ref so that our own verbs can act on it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, cast

from playwright.async_api import Error, Frame, Locator, TimeoutError

from pagewitness.browser.launch.engine import first_line
from pagewitness.browser.page.document import Document
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.witness import calls, entries
from pagewitness.core.errors import BadInput, Refused
from pagewitness.core.text import quote
from pagewitness.rules.locators import EXAMPLE, PROPERTIES, Link, parse_whole_locator


async def ref_for(tab: Tab, selector: str) -> str:
    try:
        locator = _locator(parse_whole_locator(selector), tab.page.main_frame)
        seconds = tab.browser.settings.timeout
        handle = await tab.guard(locator.element_handle(timeout=seconds * 1000), seconds=seconds)
        assert handle
        frame = await tab.guard(handle.owner_frame())
        document = tab.document_of(frame or tab.page.main_frame)
        await document.call(calls.Page())
        place = json.loads(await tab.guard(handle.evaluate(entries.ADOPT)))
        await handle.dispose()
    except TimeoutError:
        raise Refused(f"Nothing matches {quote(selector, 150)}.", hint="Take a snapshot, and use a ref.") from None
    except Error as error:
        message = f"{quote(selector, 150)} names no single element: {first_line(error).rstrip(':')}."
        raise Refused(message, hint="Take a snapshot, and use a ref.") from None
    return tab.refs.ref_of(place["handle"], document)


def _locator(chain: Sequence[Link], frame: Frame) -> Locator:
    found: Any = frame
    try:
        for link in chain:
            found = getattr(found, link.method)
            if link.method not in PROPERTIES:
                found = found(*([] if link.subject is None else [link.subject]), **link.options)
    except (TypeError, AttributeError):
        raise BadInput(f"Playwright's `{link.method}` does not take that.", hint=EXAMPLE) from None
    return cast(Locator, found)


async def find_by_chain(document: Document, chain: Sequence[Link], most: int) -> tuple[int, list[str]]:
    """How many elements it finds, and the handles of the first `most`."""
    locator = _locator(chain, document.frame)
    if not (count := await document.tab.guard(locator.count())):
        return 0, []
    adopted = await document.tab.guard(locator.evaluate_all(entries.ADOPT_FIRST, most))
    return count, [json.loads(each)["handle"] for each in adopted]
