"""Verdicts of checks and reviews."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

Verdict = Literal["passed", "failed", "blocked", "untested"]
EXIT_CODES: dict[Verdict, int] = {"passed": 0, "failed": 1, "blocked": 3, "untested": 3}
_WORST_FIRST: tuple[Verdict, ...] = ("failed", "blocked", "untested", "passed")


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    """The worst of them. No verdict at all proves nothing, so it is `untested`."""
    return min(verdicts, key=_WORST_FIRST.index, default="untested")
