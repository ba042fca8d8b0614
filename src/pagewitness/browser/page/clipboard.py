"""Sessions that share a browser share its clipboard. Each is to read what it copied itself, or nothing."""

from __future__ import annotations

from contextlib import suppress

from playwright.async_api import Error

from pagewitness.browser.launch.engine import Engine
from pagewitness.browser.witness import entries


class Clipboard:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._text = engine, ""

    def note_copy(self, text: str) -> None:
        """`text` is empty for a picture, or when it was too long to report."""
        self._engine.last_copier, self._text = self, text

    async def take_back(self) -> None:
        """Call it before a page reads or pastes."""
        engine = self._engine
        if engine.last_copier in (None, self) or engine.browser is None:
            return
        # On a page of our own, so that the app sees no copy.
        with suppress(Error):
            async with await engine.browser.new_context() as context:
                await (await context.new_page()).evaluate(entries.COPY_TEXT, self._text)
            engine.last_copier = self
