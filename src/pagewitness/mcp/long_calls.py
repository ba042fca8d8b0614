"""Calls that may outlast a client's patience. Their work goes on, and the same call joins it."""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pagewitness.core import progress
from pagewitness.core.errors import BadInput
from pagewitness.core.reply import Reply
from pagewitness.core.text import one_line, to_json
from pagewitness.host.host import Host
from pagewitness.tools import tool_named, tool_names

_MAX_RERUNS = 2  # An app may write its own sources whenever it starts.


@dataclass(frozen=True, slots=True)
class _Call:
    session: str
    tool: str
    arguments: dict[str, Any]

    @property
    def action(self) -> str:
        return str(self.arguments.get("action", ""))

    @property
    def closes(self) -> bool:
        return (self.tool, self.action) == ("browser", "close")

    @property
    def title(self) -> str:
        return f"{self.tool} {self.action or self.arguments.get('kind', '')}".strip()


@dataclass(slots=True, eq=False)
class _Work:
    """It is kept until a caller has its answer."""

    call: _Call
    task: asyncio.Task[Reply]
    news: list[str]
    began: float = field(default_factory=time.monotonic)
    is_outdated: bool = False
    left_at: float = field(default_factory=time.time)  # When a caller last stopped waiting.
    edited: str = ""  # A file that was edited while nobody waited.
    reruns: int = 0

    def answers(self, call: _Call) -> bool:
        own = self.call
        if self.is_outdated and self.task.done():
            return False
        if own == call:
            return True
        if (own.session, own.tool, call.tool) != (call.session, "review", "review"):
            return False
        # A review starts and ends once, so any way of asking gets that answer. A refusal did neither.
        is_refused = self.task.done() and "error" in self.task.result().data
        asked = "finish" if call.action == "status" else call.action
        return own.action == asked and not is_refused

    def is_outdated_by(self, call: _Call) -> bool:
        if call.session != self.call.session:
            return False
        if self.call.tool == "review" and self.call.action != "status":
            return (call.tool == "review" and call.action != "status") or (call.closes and self.call.action == "start")
        return not tool_named(call.tool).read_only


class LongCalls:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._untold: list[_Work] = []

    async def call(self, tool: str, raw: Mapping[str, object]) -> Reply:
        if (call := _read(tool, raw)) is None:
            return await self._host.call(tool, raw)
        self._untold = [work for work in self._untold if not work.task.cancelled()]
        if work := next((work for work in self._untold if work.answers(call)), None):
            work.edited = work.edited or await self._edit_since(work)
            if not (work.edited and call.tool == "checks" and work.reruns < _MAX_RERUNS):
                return await self._wait(work, joined_by=call)
            self._untold = [other for other in self._untold if other is not work]
            return await self._wait(self._begin(call, raw, after=work))
        for work in self._untold:
            work.is_outdated |= work.is_outdated_by(call)
            if call.closes and call.session == work.call.session:
                work.task.cancel()
        self._untold = [work for work in self._untold if not (work.is_outdated and work.task.done())]
        if not tool_named(tool).is_long:
            return await self._host.call(tool, raw)
        return await self._wait(self._begin(call, raw))

    async def _edit_since(self, work: _Work) -> str:
        if work.call.title not in ("checks run", "review finish"):
            return ""
        from pagewitness.mcp.edits import edited_since  # Not while the server starts.

        project, is_run = self._host.settings.project, work.call.tool == "checks"
        return await asyncio.to_thread(edited_since, project, work.left_at, with_checks=is_run)

    def _begin(self, call: _Call, raw: Mapping[str, object], after: _Work | None = None) -> _Work:
        news: list[str] = []
        if after:
            news.append(f"{after.edited} was edited, so the checks run again")
            after.task.cancel()
        # A review would take a run's app for the user's own, and lose it when the run ends.
        runs = [work.task for work in self._untold if work.call.tool == "checks" and call.title == "review start"]
        if call.tool == "review" and call.action != "start":
            runs = [work.task for work in self._untold if work.call.title == "review start"]
        task = self._host.keep(self._run(call.tool, raw, news, [after.task] if after else runs))
        self._untold.append(work := _Work(call, task, news, reruns=after.reruns + 1 if after else 0))
        return work

    async def _run(
        self, tool: str, raw: Mapping[str, object], news: list[str], earlier: list[asyncio.Task[Reply]]
    ) -> Reply:
        if earlier:
            await asyncio.wait(earlier)
        tell = progress.listener.get()

        def listen(text: str) -> None:
            news.append(text)
            if tell:
                tell(text)

        progress.listener.set(listen)
        return await self._host.call(tool, raw)

    async def _wait(self, work: _Work, joined_by: _Call | None = None) -> Reply:
        had_ended = work.task.done()
        try:
            await asyncio.wait([work.task], timeout=self._host.settings.answer_within)
        finally:
            work.left_at = time.time()
        title, seconds = work.call.title, time.monotonic() - work.began
        if not work.task.done():
            lines = [f"WAITING {title} has run for {seconds:.0f} s, and goes on.", *map(one_line, work.news[-1:])]
            return Reply("\n".join([*lines, "Make the same call again for its answer."]), {"outcome": "WAITING"})
        self._untold = [other for other in self._untold if other is not work]
        if work.task.cancelled():
            return Reply(f"FAILED {title} was stopped, since its session was closed.", exit_code=1)
        reply = work.task.result()
        if work.edited and not reply.exit_code:
            first = f"untested: {one_line(work.edited)} was edited after `{title}` began. Begin anew. Its answer was:"
            return Reply(f"{first}\n{reply.text}", {"verdict": "untested"}, exit_code=3)
        if joined_by and (had_ended or work.is_outdated or joined_by != work.call):
            asked = f"`{work.call.tool}` {to_json(work.call.arguments)}"
            note = f"This answers the call of {seconds:.0f} s ago, {asked}. It may lack what you changed since."
            return replace(reply, text=f"{reply.text}\n{note}")
        return reply


def _read(tool: str, raw: Mapping[str, object]) -> _Call | None:
    """None for a call that will be refused."""
    try:
        arguments = tool_named(tool).read_arguments(raw, from_cli=False) if tool in tool_names() else None
    except BadInput:
        return None
    if arguments is None:
        return None
    paths = {param.name for param in tool_named(tool).params if param.is_path}
    given = {name: _tidied(value) if name in paths else value for name, value in arguments.items() if value}
    return _Call(str(raw.get("session") or ""), tool, given)


def _tidied(path: Any) -> Any:
    """`checks/` and `./checks` ask for the same as `checks`."""
    return list(map(_tidied, path)) if isinstance(path, list) else os.path.normpath(path)
