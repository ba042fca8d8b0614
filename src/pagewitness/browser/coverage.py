"""Records which scripts and style rules a tab used. Chromium only.

Steps pay only for the recording. Relating it to the user's files is left until somebody asks.
"""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin, urlsplit

from playwright.async_api import CDPSession, Error, Page

from pagewitness.core.sourcemaps import read_data_url

Span = tuple[int, int]  # In UTF-16 units, as the browser counts.
Blocks = tuple[tuple[int, int, bool], ...]  # A function's ranges, outermost first, each with whether it ran.

MAX_SOURCE_CHARACTERS = 30_000_000
_IDLE_SECONDS = 0.2
# Libraries, dev-server clients, and the stand-ins with which React shows server frames in the browser's stacks.
_NOT_THE_APPS = re.compile(r"^(?!https?:|webpack)|_modules[/_]|next_dist_|/@vite/|/@react-refresh|turbopack(%5D|-)")
# The browser forgets its counts with the document, so hold the page for a moment as it leaves.
_PAUSE_ON_LEAVING = 'addEventListener("beforeunload", () => { debugger; })'


@dataclass(slots=True)
class Source:
    """A script or style sheet as the browser had it."""

    url: str
    text: str = ""
    map_url: str = ""  # What the map's sources are relative to.
    map_text: str = ""


@dataclass(slots=True)
class Script(Source):
    # Every function seen, with each way in which it was run: none, if it was never called.
    functions: dict[Span, set[Blocks]] = field(default_factory=dict)


@dataclass(slots=True)
class Sheet(Source):
    used: set[int] = field(default_factory=set)  # Where the rules that matched an element start.


class Recording:
    """What all the tabs of one review have used."""

    def __init__(self) -> None:
        self.scripts: dict[str, Script] = {}  # By the hash of their text.
        self.sheets: list[Sheet] = []
        self._tabs: dict[Page, _TabRecorder] = {}
        self._idle: asyncio.TimerHandle | None = None

    async def watch(self, page: Page) -> None:
        if page not in self._tabs:
            with contextlib.suppress(Error):  # It closed, or this is not Chromium; then nothing counts as run.
                self._tabs[page] = _TabRecorder(self, page, await page.context.new_cdp_session(page))
                await self._tabs[page].start()

    async def collect(self, seconds: float = 5) -> None:
        """Fetch what is new. A tab that cannot answer, as under a dialog, hands it in when it can."""
        self._tabs = {page: tab for page, tab in self._tabs.items() if not page.is_closed()}
        if work := [task for tab in self._tabs.values() for task in tab.collect()]:
            await asyncio.wait(work, timeout=seconds)

    def collect_when_idle(self) -> None:
        """The first report on a page lists every function of its libraries. Better between steps than as it leaves."""
        self.postpone()
        self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._collect_now)

    def postpone(self) -> None:
        if self._idle:
            self._idle.cancel()

    def _collect_now(self) -> None:
        for tab in self._tabs.values():
            tab.collect()

    def collect_styles(self) -> None:
        """Without waiting for it."""
        for tab in self._tabs.values():
            tab.collect_styles()

    async def stop(self) -> None:
        tabs, self._tabs = self._tabs.values(), {}
        await asyncio.gather(*(tab.stop() for tab in tabs))


class _TabRecorder:
    def __init__(self, recording: Recording, page: Page, cdp: CDPSession) -> None:
        self._recording = recording
        self._page = page
        self._cdp = cdp
        self._scripts: dict[str, Script] = {}
        self._sheets: dict[str, Sheet] = {}
        self._work: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        send = self._cdp.send
        self._cdp.on("Debugger.paused", lambda _: self._spawn(self._take_and_resume()))
        self._cdp.on("CSS.styleSheetAdded", lambda event: self._on_sheet(event["header"]))
        self._cdp.on("CSS.styleSheetChanged", self._on_sheet)
        await asyncio.gather(
            send("Profiler.enable"),
            send("Profiler.startPreciseCoverage", {"callCount": False, "detailed": True}),
            send("Debugger.enable"),
        )
        # Only now: scripts from before have no counters, and would seem to have run whole.
        self._cdp.on("Debugger.scriptParsed", self._on_script)
        await asyncio.gather(
            send("Page.enable"),
            send(
                "Page.addScriptToEvaluateOnNewDocument",
                {"source": _PAUSE_ON_LEAVING, "worldName": "pagewitness-coverage", "runImmediately": True},
            ),
            send("DOM.enable"),
            send("CSS.enable"),
            send("CSS.startRuleUsageTracking"),
        )

    def collect(self) -> set[asyncio.Task[None]]:
        self._spawn(self._take())
        return set(self._work)

    def collect_styles(self) -> None:
        self._spawn(self._take_styles())

    async def stop(self) -> None:
        for task in self._work:
            task.cancel()
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(self._cdp.detach(), 2)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        async def unless_gone() -> None:
            with contextlib.suppress(Error):
                await work

        task = asyncio.create_task(unless_gone())
        self._work.add(task)
        task.add_done_callback(self._work.discard)
        task.add_done_callback(lambda _: work.close())

    def _on_script(self, event: dict[str, Any]) -> None:
        self._scripts.pop(event["scriptId"], None)  # Another process counts from 1 again.
        if _NOT_THE_APPS.search(event["url"]) or event.get("length", 0) > MAX_SOURCE_CHARACTERS:
            return
        script = self._recording.scripts.setdefault(event["hash"], Script(event["url"]))
        self._scripts[event["scriptId"]] = script
        if not script.text:
            self._spawn(self._read_script(script, event))

    async def _read_script(self, script: Script, event: dict[str, Any]) -> None:
        text = (await self._cdp.send("Debugger.getScriptSource", {"scriptId": event["scriptId"]}))["scriptSource"]
        if self._scripts.get(event["scriptId"]) is script:
            await self._read_map(script, event.get("sourceMapURL", ""))
            script.text = text

    def _on_sheet(self, header: dict[str, Any]) -> None:
        before = self._sheets.get(header["styleSheetId"])
        sheet = self._sheets[header["styleSheetId"]] = Sheet(header.get("sourceURL") or (before.url if before else ""))
        self._spawn(self._read_sheet(sheet, header))

    async def _read_sheet(self, sheet: Sheet, header: dict[str, Any]) -> None:
        sheet.text = (await self._cdp.send("CSS.getStyleSheetText", {"styleSheetId": header["styleSheetId"]}))["text"]
        twin = next((other for other in self._recording.sheets if other.text == sheet.text), None)
        if twin:
            twin.used |= sheet.used
            sheet.used = twin.used
        else:
            self._recording.sheets.append(sheet)
            await self._read_map(sheet, header.get("sourceMapURL", ""))

    async def _read_map(self, source: Source, reference: str) -> None:
        """At once, since a dev server overwrites the map at the next edit."""
        with contextlib.suppress(ValueError, Error):
            if reference.startswith("data:"):
                source.map_url, source.map_text = source.url, read_data_url(reference)
            elif reference and urlsplit(url := urljoin(source.url, reference))[:2] == urlsplit(source.url)[:2]:
                response = await self._page.request.get(url, timeout=10_000, max_redirects=0)
                source.map_url, source.map_text = url, await response.text() if response.ok else ""
                await response.dispose()

    async def _take_and_resume(self) -> None:
        try:
            await asyncio.wait_for(self._take(), 3)
        except TimeoutError:
            pass
        finally:
            await self._cdp.send("Debugger.resume")

    async def _take(self) -> None:
        scripts, _ = await asyncio.gather(self._cdp.send("Profiler.takePreciseCoverage"), self._take_styles())
        for entry in scripts["result"]:
            if script := self._scripts.get(entry["scriptId"]):
                _note_functions(script, entry["functions"])

    async def _take_styles(self) -> None:
        for rule in (await self._cdp.send("CSS.takeCoverageDelta"))["coverage"]:
            if rule["used"] and (sheet := self._sheets.get(rule["styleSheetId"])):
                sheet.used.add(int(rule["startOffset"]))


def _note_functions(script: Script, functions: list[dict[str, Any]]) -> None:
    for function in functions:
        blocks = tuple((part["startOffset"], part["endOffset"], part["count"] > 0) for part in function["ranges"])
        start, end, _ = blocks[0]
        # A script that is one function and nothing else has the same range as that function.
        is_top_level = start == 0 and not function["functionName"]
        runs = script.functions.setdefault((-1, end) if is_top_level else (start, end), set())
        if function["isBlockCoverage"] and any(ran for _, _, ran in blocks):
            runs.add(blocks)
