"""What a run prints as it goes: each check as it ends and, on a terminal, a line that says where the others are."""

from __future__ import annotations

import os
import shutil
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from pagewitness.checks.format.document import shown_path
from pagewitness.core.text import one_line
from pagewitness.evidence.bundle.model import CheckResult
from pagewitness.evidence.render import wording

_COLOURS = {"passed": 32, "failed": 31, "blocked": 33, "untested": 33}
_ERASE_LINE = "\r\x1b[K"
_MAX_LINES = 24
_LOG_LINES = 8


def explanation(check: CheckResult, bundle: Path | None) -> list[str]:
    """Why a check did not pass: the step's line, what was there instead, the problems around it, and the picture."""
    if check.verdict == "passed":
        tries = [f"on try {number}: {tried.reason}" for number, tried in enumerate(check.attempts, 1)]
        return [one_line(wording.printable(line), 500) for line in (*tries, *_reservations(check))]
    lines = [line for text in wording.failure_lines(check) for line in text.splitlines()][:_MAX_LINES]
    lines += [f"| {line}" for line in check.log.splitlines()[-_LOG_LINES:]]
    if bundle and (step := check.failing_step) and step.screenshot:
        lines.append(f"screenshot: {shown_path(bundle / step.screenshot)}")
    return [one_line(wording.printable(line), 500) for line in lines]


def _reservations(check: CheckResult) -> list[str]:
    """What the database, healing and proving have to say about a pass."""
    lines = [
        f"? line {step.line}: {one.summary}"
        for step in check.steps
        for one in step.problems
        if one.kind in ("data", "rows")
    ][:_MAX_LINES]
    lines += [
        f"{'updated' if heal.updated else 'healed'} line {heal.line}: {heal.before} -> {heal.after}"
        for heal in check.healed
    ]
    lines += [f"still passes when {one.fault}. {one.suggestion}" for one in check.survivors]
    if check.proof:
        lines += [*check.proof.caught, *(f"inconclusive: {text}" for text in check.proof.inconclusive)]
    return [*lines, *check.notes] if check.healed or check.proof else lines


class Progress:
    """Says nothing."""

    def begin(self, total: int, bundle: Path) -> None: ...

    def step(self, worker: int, text: str) -> None: ...

    def finished(self, worker: int, check: CheckResult) -> None: ...

    def note(self, text: str) -> None: ...

    def end(self) -> None: ...


class Printed(Progress):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._live = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._coloured = self._live and not os.environ.get("NO_COLOR")
        self._doing: dict[int, str] = {}
        self._done = self._total = 0
        self._bundle: Path | None = None

    def begin(self, total: int, bundle: Path) -> None:
        self._total, self._bundle = total, bundle
        self._write([])

    def step(self, worker: int, text: str) -> None:
        self._doing[worker] = text
        if self._live:
            self._write([])

    def finished(self, worker: int, check: CheckResult) -> None:
        self._doing.pop(worker, None)
        self._done += 1
        verdict = f"{check.verdict:8}"
        verdict = f"\x1b[{_COLOURS[check.verdict]}m{verdict}\x1b[0m" if self._coloured else verdict
        remarks = ", ".join([wording.duration(check.seconds), *wording.flags(check)])
        chosen = [one_line(wording.printable(f"chosen: {check.chosen}"), 500)] if check.chosen else []
        details = [f"{'':9}{line}" for line in (*chosen, *explanation(check, self._bundle))]
        self._write([f"{verdict} {one_line(check.title, 120)} ({remarks})", *details])

    def note(self, text: str) -> None:
        self._write([text])

    def end(self) -> None:
        self._total = 0
        self._write([])

    def _write(self, lines: list[str]) -> None:
        text = "".join(f"{line}\n" for line in lines)
        if self._live:
            status = f"[{self._done}/{self._total}] {' | '.join(self._doing.values())}" if self._total else ""
            text = f"{_ERASE_LINE}{text}{_fitted(one_line(status), shutil.get_terminal_size().columns - 1)}"
        encoding = self._stream.encoding or "utf-8"
        with suppress(OSError):  # A reader that has gone, such as `head`, must not cost the bundle.
            self._stream.write(text.encode(encoding, "replace").decode(encoding))
            self._stream.flush()


def _fitted(text: str, columns: int) -> str:
    """A line that wraps could not be erased."""
    for index, character in enumerate(text):
        columns -= 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if columns < 0:
            return text[:index]
    return text
