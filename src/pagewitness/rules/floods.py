"""A read that a page repeats faster than any poll, as an effect does that sets its own dependency."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable

FLOOD = 20
FLOOD_SECONDS = 3
_MAX_READS = 200


class Floods:
    def __init__(self) -> None:
        self._times: dict[tuple[Hashable, int], deque[float]] = {}
        self._told: deque[Hashable] = deque(maxlen=_MAX_READS)

    def is_new(self, read: Hashable, step: int, seconds: float) -> bool:
        """Counts one more of that read. True once, when it has become a flood within one step."""
        times = self._times.pop((read, step), deque(maxlen=FLOOD))
        self._times[read, step] = times  # Now the newest.
        times.append(seconds)
        if len(self._times) > _MAX_READS:
            del self._times[next(iter(self._times))]
        if len(times) < FLOOD or seconds - times[0] > FLOOD_SECONDS or read in self._told:
            return False
        self._told.append(read)
        return True
