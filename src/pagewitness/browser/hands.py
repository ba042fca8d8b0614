"""A person's mouse and keys, sent on from the panel."""

from __future__ import annotations

from collections.abc import Awaitable
from contextlib import suppress

from playwright.async_api import Error

from pagewitness.browser.pointer import Button, Point
from pagewitness.browser.tab import Tab
from pagewitness.core.errors import Refused


class Hands:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self._keys: dict[str, str] = {}  # By their place on the keyboard: Shift may change a name before it comes up.
        self._buttons: set[Button] = set()

    async def _send(self, work: Awaitable[None]) -> None:
        # A dialog, a closed tab or a key that has no name: the person sees as much on the screen.
        with suppress(Refused, Error):
            await self.tab.guard(work, navigation=False)

    async def move(self, point: Point) -> None:
        await self._send(self.tab.page.mouse.move(*point))

    async def press(self, button: Button, clicks: int) -> None:
        self._buttons.add(button)
        await self._send(self.tab.page.mouse.down(button=button, click_count=clicks))

    async def release(self, button: Button, clicks: int = 1) -> None:
        if button in self._buttons:
            self._buttons.remove(button)
            await self._send(self.tab.page.mouse.up(button=button, click_count=clicks))

    async def wheel(self, right: float, down: float) -> None:
        await self._send(self.tab.page.mouse.wheel(right, down))

    async def key_down(self, key: str, place: str) -> None:
        self._keys[place] = "ControlOrMeta" if key == "Meta" else key  # Command on a Mac is Control elsewhere.
        await self._send(self.tab.page.keyboard.down(self._keys[place]))

    async def key_up(self, place: str) -> None:
        if key := self._keys.pop(place, None):
            await self._send(self.tab.page.keyboard.up(key))

    async def write(self, text: str) -> None:
        await self._send(self.tab.page.keyboard.insert_text(text))

    async def let_go(self) -> None:
        """Nothing may stay held down for the next one who uses the tab."""
        for place in list(self._keys):
            await self.key_up(place)
        for button in list(self._buttons):
            await self.release(button)


async def let_go_of_everything(tab: Tab) -> None:
    """After a step was cancelled halfway. The calls also pass behind whatever it had already sent."""
    with suppress(Refused, Error):
        if tab.navigating and tab.cdp:
            await tab.send("Page.stopLoading")
        if await tab.main.call("isPointerDown"):
            # Released off the page, a press becomes neither a click nor a drop.
            await tab.guard(tab.page.mouse.move(-1, -1))
            await tab.guard(tab.page.mouse.up())
        await tab.main.call("drawn")
