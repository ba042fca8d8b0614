"""Input and waits that no verb has. Each function makes a handler for `Session.perform`."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error, FileChooser

from pagewitness.browser.actions import pointer
from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.handlers import HANDLERS, Handler
from pagewitness.browser.actions.uploading import drop_by_script, files_of, give_files
from pagewitness.browser.page.locate import find
from pagewitness.browser.page.reading import adopt_closed_roots
from pagewitness.browser.page.refusals import NotYet
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.witness import calls
from pagewitness.core.errors import Refused
from pagewitness.core.text import fold, quote, quote_name


def mouse_button(button: pointer.Button, *, down: bool) -> Handler:
    async def handle(attempt: Attempt) -> None:
        mouse = attempt.tab.page.mouse
        await attempt.deliver((mouse.down if down else mouse.up)(button=button))

    return handle


def held_click(x: float, y: float, button: pointer.Button, clicks: int, milliseconds: float) -> Handler:
    async def handle(attempt: Attempt) -> None:
        pointer.admit_clicks(attempt, clicks)
        clicking = attempt.tab.page.mouse.click(x, y, button=button, click_count=clicks, delay=milliseconds)
        await attempt.deliver(clicking, seconds=2 * clicks * milliseconds / 1000)

    return handle


def wheel(across: float, down: float) -> Handler:
    async def handle(attempt: Attempt) -> None:
        await attempt.deliver(attempt.tab.page.mouse.wheel(across, down))
        for _ in range(2):  # One frame scrolls; the page hears of it in the next.
            await attempt.tab.main.call(calls.Drawn())

    return handle


def drop(data: Mapping[str, str]) -> Handler:
    """For an `upload` step: its files, and the data, arrive as if dragged from outside the page."""

    async def handle(attempt: Attempt) -> None:
        paths = files_of(attempt)
        element = await attempt.keep_trying(lambda: attempt.element(attempt.step.subject, "any"))
        if not await drop_by_script(attempt, element, paths, data):
            raise Refused(f"{element} does not accept the drop.")

    return handle


@dataclass(frozen=True, slots=True)
class OpenChooser:
    """A file chooser that waits for `answer_chooser`."""

    _source: FileChooser


@asynccontextmanager
async def collecting_choosers(tab: Tab) -> AsyncIterator[list[OpenChooser]]:
    seen: list[OpenChooser] = []

    def keep(chooser: FileChooser) -> None:
        seen.append(OpenChooser(chooser))

    tab.page.on("filechooser", keep)
    try:
        async with tab.catching_file_choosers():
            yield seen
    finally:
        tab.page.remove_listener("filechooser", keep)


def answer_chooser(opened: OpenChooser) -> Handler:
    """For an `upload` step whose chooser an earlier click opened."""
    chooser = opened._source

    async def handle(attempt: Attempt) -> None:
        await give_files(attempt, chooser.element, files_of(attempt), "This file chooser")

    return handle


def wait_for_texts(present: Sequence[str], absent: Sequence[str]) -> Handler:
    """Until any of the first is shown, or any of the second is not."""

    async def handle(attempt: Attempt) -> None:
        tab = attempt.tab

        async def once() -> None:
            await adopt_closed_roots(tab)
            for text in present:
                # The step before waited for its effects, so a passing message may be gone already.
                was_shown = any(fold(text) in fold(message.text) for message in tab.messages)
                if (await find(tab, quote_name(text), "part")).count:
                    return
                if was_shown:
                    attempt.record.notes.append(f"{quote(text, 80)} was shown, and is gone again")
                    return
            for text in absent:
                if not ((found := await find(tab, quote_name(text), "part")).count or found.unread):
                    return
            faults = [f"{quote(text, 80)} did not appear" for text in present]
            faults += [f"{quote(text, 80)} is still there" for text in absent]
            raise NotYet(f"After {attempt.timeout:g} s, {' and '.join(faults)}.")

        await attempt.keep_trying(once)

    return handle


def navigate_with(*, no_cache: bool, script: str) -> Handler:
    """The step's own navigation, past the cache or with a script that runs before the page's."""

    async def handle(attempt: Attempt) -> None:
        attempt.tab.require_chromium()
        cdp = await attempt.tab.page.context.new_cdp_session(attempt.tab.page)
        try:
            if no_cache:
                await attempt.tab.guard(cdp.send("Network.enable", {"maxTotalBufferSize": 0}))
                await attempt.tab.guard(cdp.send("Network.setCacheDisabled", {"cacheDisabled": True}))
            if script:
                await attempt.tab.guard(cdp.send("Page.enable"))
                await attempt.tab.guard(cdp.send("Page.addScriptToEvaluateOnNewDocument", {"source": script}))
            await HANDLERS[attempt.step.verb](attempt)
            if attempt.tab.dialog and attempt.tab.dialog.kind == "beforeunload":
                attempt.record.notes.append("the page objects to being left, so the cache and script options lapse")
        finally:
            with suppress(Error, Refused):
                await attempt.tab.guard(cdp.detach(), navigation=False)

    return handle


def act_as(device: dict[str, Any]) -> Handler:
    """For a `viewport` step: a device that has no name."""

    async def handle(attempt: Attempt) -> None:
        await attempt.browser.emulation.set_device(device)
        attempt.mark_delivered()
        await attempt.tab.main.call(calls.Drawn())

    return handle
