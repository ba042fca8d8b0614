"""The writes of a review that the rows speak against: they left no row, or changed others than their own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pagewitness.core.text import fold
from pagewitness.review.change.versions import Version
from pagewitness.review.live.trail import Entry, last_action, until_next_action
from pagewitness.review.verdict.turning import has_turned
from pagewitness.rules.words.messages import may_be_bad_news


def doubted_writes(entries: Sequence[Entry], now: Version, server_code: str) -> Iterator[tuple[Entry, str]]:
    """Each action, with what is wrong and the next step. `server_code` has the messages that the change shows."""
    for entry in entries:
        warning = next((one for one in entry.findings if one.kind == "rows"), None)
        if not (warning and (action := last_action(entries, entry))) or _was_tried_again(action, entries, now):
            continue
        if any(one.record.rows for one in entries[action.number - 1 : entry.number]):
            yield action, f"{warning.summary}. If that is meant, waive it with `--skip`."
        elif not (_is_explained(action, entries, server_code) or _wrote_elsewhere(action, entries)):
            yield action, f"{warning.summary}. Reload, and expect what it changed."


def _was_tried_again(action: Entry, entries: Sequence[Entry], now: Version) -> bool:
    later = (one for one in entries[action.number :] if one.writes and one.gesture == action.gesture)
    return bool(now.code_edited_since(action.version)) and any(one.version != action.version for one in later)


def _wrote_elsewhere(action: Entry, entries: Sequence[Entry]) -> bool:
    """The same control works on another record: "Move up" has nothing to do for the first."""
    twins = (one for one in entries if one.is_action and (one.gesture, one.version) == (action.gesture, action.version))
    return any(one.record.rows for one in twins)


def _is_explained(action: Entry, entries: Sequence[Entry], server_code: str) -> bool:
    """A row came late, a refusal was expected, or a fresh page differs. The write's own may have a one-time message."""
    later = entries[action.number :]
    for entry in until_next_action(later):
        hit = None if entry.record.failure else entry.record.hit
        if entry.record.rows or (hit and may_be_bad_news(hit.name) and has_turned(entry, action, entries)):
            return True
    was_reloaded = False
    for entry in later:
        was_reloaded = was_reloaded or (entry.loaded_page and not entry.writes)
        if not entry.is_expectation or entry.record.failure or entry.step.spec.takes != "target":
            continue
        hit = entry.record.hit
        is_message = hit is not None and (hit.role in ("status", "alert") or fold(hit.name) in fold(server_code))
        is_fresh = was_reloaded or (action.loaded_page and not is_message)
        if is_fresh and has_turned(entry, action, entries) is not False:
            return True
    return False
