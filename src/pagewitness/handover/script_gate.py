"""Stands between a Playwright script and the browser, and holds the script's calls while a person has control.

Playwright's own debugger pause is no lock: it holds one call of one client. On a bound browser's socket each message
is JSON that ends in a NUL.
"""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

Message = dict[str, Any]
Id = int | str
MAX_MESSAGE_BYTES = 256_000_000
_ABORT_SECONDS = 5
_STEPPED_IN = "A person took control while this call was under way, so it was cancelled, and may be done in part"
# The page waits for these answers of the script's, and would hang in the person's hands.
_SERVING = ("route@", "webSocketRoute@", "bindingCall@")
_WAITS = ("expect", "waitForSelector", "waitForFunction", "waitForTimeout")
_POINTER = ("click", "dblclick", "tap", "hover", "check", "uncheck")
_FINDS_FIRST = ("fill", "type", "press", "selectOption", "setInputFiles")
_READS = ("textContent", "innerText", "innerHTML", "inputValue", "getAttribute", "isChecked", "isEnabled")
_ANSWER = re.compile(rb'\{"id":(\d+|"[^"]*")')  # Spares us the parsing of every event and screenshot.
_ONLY_LOOKING = re.compile(r"\W*(\d+ × )?waiting for ")


class Link:
    """One script's connection."""

    def __init__(
        self, script: asyncio.StreamWriter, browser: asyncio.StreamWriter, on_page: Callable[[], None]
    ) -> None:
        self.is_held = False
        self.sent: dict[Id, Message] = {}  # Calls that have no answer yet.
        self._script, self._browser, self._on_page = script, browser, on_page
        self._kept: list[Message] = []
        self._aborted: set[Id] = set()
        self._answered = asyncio.Event()

    async def run(self, from_script: asyncio.StreamReader, from_browser: asyncio.StreamReader) -> None:
        async def pump(reader: asyncio.StreamReader, take: Callable[[bytes], None], to: asyncio.StreamWriter) -> None:
            with suppress(asyncio.IncompleteReadError, asyncio.LimitOverrunError, OSError, ValueError, LookupError):
                while True:
                    take(await reader.readuntil(b"\0"))
                    await to.drain()

        pumps = [
            asyncio.ensure_future(pump(from_script, self._on_call, self._browser)),
            asyncio.ensure_future(pump(from_browser, self._on_answer, self._script)),
        ]
        try:
            await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for each in pumps:
                each.cancel()
            self.close()

    def close(self) -> None:
        self._script.close()
        self._browser.close()
        self._kept.clear()
        self.sent.clear()
        self._answered.set()

    def _on_call(self, line: bytes) -> None:
        call = json.loads(line[:-1])
        method = call["method"]
        if method == "__abort__" and (kept := [each for each in self._kept if each.get("id") == call["params"]["id"]]):
            self._kept.remove(kept[0])
            self._fail(kept[0]["id"], "The script gave the call up while a person had control")
        elif method.startswith("__") or method == "initialize" or call["guid"].startswith(_SERVING):
            self._browser.write(line)
        elif self.is_held:
            self._kept.append(call)
        else:
            self.sent[call["id"]] = call
            self._browser.write(line)
            if method == "newPage":
                self._on_page()

    def _on_answer(self, line: bytes) -> None:
        found = _ANSWER.match(line)
        call = self.sent.pop(json.loads(found[1]), None) if found else None
        if call and call["id"] in self._aborted and "error" in (answer := json.loads(line[:-1])):
            if _did_nothing(call, answer.get("log") or []):
                self._kept.insert(0, call)
            else:
                self._fail(call["id"], _STEPPED_IN, answer.get("log"))
        else:
            self._script.write(line)
        if call:
            self._aborted.discard(call["id"])
            self._answered.set()

    def _fail(self, id: Id, text: str, log: object = None) -> None:
        error = {"error": {"name": "Error", "message": text, "stack": ""}}
        self._script.write(_line({"id": id, "error": error, "log": log or []}))

    async def hold(self, grace: float) -> None:
        self.is_held = True
        self._abort([id for id, call in self.sent.items() if call["method"] in _WAITS])  # They would run out of time.
        await self._drain(grace)
        self._abort(list(self.sent))
        await self._drain(_ABORT_SECONDS)
        if self.sent:
            self.close()  # It cannot be stopped, so it must not stay connected.

    def _abort(self, ids: list[Id]) -> None:
        for id in set(ids) - self._aborted:
            self._aborted.add(id)
            params = {"id": id, "reason": _STEPPED_IN}
            self._browser.write(_line({"guid": self.sent[id]["guid"], "method": "__abort__", "params": params}))

    async def _drain(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.sent:
                    self._answered.clear()
                    await self._answered.wait()

    def release(self) -> None:
        self.is_held, kept, self._kept = False, self._kept, []
        for call in kept:
            self._on_call(_line(call))


def _line(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\0"


def _did_nothing(call: Message, log: list[str]) -> bool:
    """Whether Playwright's log of a cancelled call proves that it can be sent again without repeating an action."""
    if call["method"] in (*_WAITS, *_READS):
        return True
    log = [line for line in log if _STEPPED_IN not in line]
    if call["method"] in _POINTER and log:
        return not any("performing" in line for line in log)
    return call["method"] in _FINDS_FIRST and bool(log) and all(map(_ONLY_LOOKING.match, log))
