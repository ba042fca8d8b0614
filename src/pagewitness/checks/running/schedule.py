"""Which check runs next. Checks that share an `exclusive` name take turns, in one process and across several."""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import AsyncIterator, Iterable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pagewitness.checks.running.plan import Job

_POLL_SECONDS = 0.05


class Queue:
    """In order, except that a check which would have to wait lets later ones go first."""

    def __init__(self, jobs: Iterable[Job]) -> None:
        self._waiting = list(jobs)
        self._held: set[str] = set()
        self._freed = asyncio.Event()

    async def take(self) -> Job | None:
        """None when no check is left."""
        while self._waiting:
            for index, job in enumerate(self._waiting):
                if self._held.isdisjoint(job.check.exclusive):
                    self._held.update(job.check.exclusive)
                    return self._waiting.pop(index)
            self._freed.clear()
            await self._freed.wait()
        return None

    def done(self, job: Job) -> None:
        self._held.difference_update(job.check.exclusive)
        self._freed.set()


@asynccontextmanager
async def turn(names: Iterable[str], folder: Path, project: Path) -> AsyncIterator[None]:
    """Hold the names against this project's other processes, such as pytest-xdist's workers."""
    with ExitStack() as held:
        for name in sorted(names):  # One order for all, so that no two wait for each other.
            folder.mkdir(parents=True, exist_ok=True)
            key = hashlib.sha256(f"{project}\0{name}".encode(errors="replace")).hexdigest()[:16]
            lock = FileLock(folder / f"{key}.lock", thread_local=False)
            while not _acquire(lock):
                await asyncio.sleep(_POLL_SECONDS)
            held.callback(lock.release)
        yield


def _acquire(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True
