"""Presses a shortcut as the browser's own system spells it."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress

from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.page.document import Document, Replaced
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.witness import calls
from pagewitness.browser.witness.answers import Field
from pagewitness.core.keys import parse_keys
from pagewitness.rules.shortcuts import in_text, on_system


async def runs_on_mac(tab: Tab) -> bool:
    """The browser may be on another machine. Playwright decides by the same word whether to send macOS's commands."""
    if tab.cdp is None:
        return sys.platform == "darwin"
    # Not guarded: the browser answers whatever its page is doing.
    return "Macintosh" in (await tab.cdp.send("Browser.getVersion"))["userAgent"]


async def find_focus(tab: Tab) -> tuple[Document, Field | None]:
    for document in (tab.main, *tab.frames()):
        with suppress(Replaced):
            if (facts := await document.call(calls.FocusedField())) and facts["role"] != "iframe":
                return document, facts["field"]
    return tab.main, None


async def caret_keys(tab: Tab, keys: Sequence[str], is_mac: bool) -> list[str] | None:
    """Other keys, if these are another system's move of the caret, and there is a caret."""
    if own := in_text(keys, is_mac):
        _, field = await find_focus(tab)
        return own if field and field["kind"] in ("text", "editor") else None
    return None


async def press_keys(attempt: Attempt, text: str) -> None:
    tab, keys = attempt.tab, parse_keys(text)
    is_mac = await runs_on_mac(tab)
    keys = on_system(keys, is_mac)
    if len(keys) > 1 and keys[-1].lower() in ("v", "keyv", "insert"):
        await attempt.browser.clipboard.take_back()
    await attempt.deliver(tab.page.keyboard.press("+".join(await caret_keys(tab, keys, is_mac) or keys)))
