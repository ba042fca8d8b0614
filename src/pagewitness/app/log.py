"""The app's output, kept within bounds."""

from __future__ import annotations

import asyncio
import re
import threading
import time
from collections import deque
from typing import IO

from pagewitness.app.log_errors import LoggedError, errors_in

_MAX_LINES = 5000
_MAX_LINE_BYTES = 4000
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1bc")


class ServerLog:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._lines: deque[str] = deque(maxlen=_MAX_LINES)
        self._unread: deque[str] = deque(maxlen=_MAX_LINES)
        self._written_at = 0.0

    def follow(self, stream: IO[bytes]) -> None:
        """Read until the stream ends. Runs in a thread, so that the app never waits for us."""
        with stream:
            whole = True
            while raw := stream.readline(_MAX_LINE_BYTES):
                if whole:
                    self._add(raw)
                whole = raw.endswith(b"\n")

    def _add(self, raw: bytes) -> None:
        # A progress bar redraws its line after a carriage return.
        line = _ESCAPES.sub("", raw.decode(errors="replace")).rstrip().rpartition("\r")[2]
        with self._lock:
            self._lines.append(line)
            self._unread.append(line)
            self._written_at = time.monotonic()

    def lines(self) -> list[str]:
        with self._lock:
            return list(self._lines)

    def tail(self, count: int = 20) -> list[str]:
        return [line for line in self.lines() if line.strip()][-count:]

    async def new_errors(self, *, patience: float = 0) -> list[LoggedError]:
        """The errors since the last call. With patience, wait that long for one: some servers answer, then log."""
        started = time.monotonic()
        while True:
            with self._lock:
                lines, now = list(self._unread), time.monotonic()
                writing = now - self._written_at < 0.04
            errors = errors_in(lines)
            # A trace that is being written is worth a moment more.
            if now - started >= ((patience + 0.3 if writing else 0) if errors else patience):
                break
            await asyncio.sleep(0.02)
        with self._lock:
            for _ in range(min(len(lines), len(self._unread))):
                self._unread.popleft()
        return errors
