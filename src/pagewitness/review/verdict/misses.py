"""The writes of a review that the rows speak against: they left no row, or changed others than their own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from pagewitness.core.text import fold
from pagewitness.review.change.versions import Version
from pagewitness.review.live.trail import Entry, last_action


def doubted_writes(entries: Sequence[Entry], now: Version, server_code: str) -> Iterator[tuple[Entry, str]]:
    """Each action, with what is wrong and the next step. `server_code` has the messages that the change shows."""
    for entry in entries:
        warning = next((one for one in entry.findings if one.kind == "rows"), None)
        if not (warning and (action := last_action(entries, entry))) or _was_tried_again(action, entries, now):
            continue
        if any(one.record.rows for one in entries[action.number - 1 : entry.number]):
            yield action, f"{warning.summary}. If that is meant, waive it with `--skip`."
        elif not _was_kept(action, entries[action.number :], server_code):
            yield action, f"{warning.summary}. Reload, and expect what it changed."


def _was_tried_again(action: Entry, entries: Sequence[Entry], now: Version) -> bool:
    later = (one for one in entries[action.number :] if one.writes and one.gesture == action.gesture)
    return bool(now.code_edited_since(action.version)) and any(one.version != action.version for one in later)


def _was_kept(action: Entry, later: Sequence[Entry], server_code: str) -> bool:
    """A row came late, or a fresh page shows the outcome. The write's own page may have a one-time message."""
    if any(one.record.rows for one in takewhile(lambda one: not one.is_action, later)):
        return True
    was_reloaded = False
    for entry in later:
        was_reloaded = was_reloaded or (entry.loaded_page and not entry.writes)
        if not entry.is_expectation or entry.record.failure or entry.step.spec.takes != "target":
            continue
        hit = entry.record.hit
        is_message = hit is not None and (hit.role in ("status", "alert") or fold(hit.name) in fold(server_code))
        if was_reloaded or (action.loaded_page and not is_message):
            return True
    return False
