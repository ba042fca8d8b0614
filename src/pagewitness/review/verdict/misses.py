"""The writes of a review that the rows speak against: they left no row, wrote other rows, or emptied a column."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pagewitness.core.facts import Hit
from pagewitness.core.text import fold
from pagewitness.review.change.versions import Version
from pagewitness.review.live.trail import Entry, last_action, until_next_action
from pagewitness.review.verdict.turning import has_turned
from pagewitness.rules.rows.sent import Field, Typed
from pagewitness.rules.words.messages import may_be_bad_news


def doubted_writes(entries: Sequence[Entry], now: Version, server_code: str) -> Iterator[tuple[Entry, str]]:
    """Each action, with what is wrong and the next step. `server_code` has the messages that the change shows."""
    for entry in entries:
        warning = next((one.summary for one in entry.findings if one.kind == "rows"), "")
        if not (warning or entry.record.saved_nothing) or not (action := last_action(entries, entry)):
            continue
        if _was_tried_again(action, entries, now):
            continue
        has_rows = any(one.record.rows for one in entries[action.number - 1 : entry.number])
        if warning and has_rows and not entry.record.saved_nothing:
            yield action, f"{warning}. If that is meant, waive it with `--skip`."
        elif not (warning or _was_said_to_work(action, entries, server_code)):
            continue
        elif not (_is_explained(action, entries, server_code) or _wrote_elsewhere(action, entries)):
            yield action, f"{warning or 'no row was written'}. Reload, and expect what it changed."


def emptied_columns(entries: Sequence[Entry], now: Version) -> Iterator[tuple[Entry, str, str]]:
    """A form's save took a value from a column that no step had to do with: the action, the table and the column."""
    for entry in (one for one in entries if one.sent and not _was_tried_again(one, entries, now)):
        fields = [Field(name, "", Typed(label, name, "")) for label, name in _entered(entries[: entry.number])]
        later = (one for one in entries[entry.number :] if one.is_expectation and not one.record.failure)
        if any(
            one.denies or one.step.state or one.step.value == "" or one.step.verb == "expect_stored" for one in later
        ):
            continue
        for row in (row for row in entry.record.rows if row.kind == "changed"):
            for column in (name for name, cell in row.before.items() if cell and not row.after.get(name)):
                if not any(field.fits(column) for field in fields):
                    yield entry, row.table, column


def _entered(entries: Sequence[Entry]) -> Iterator[tuple[str, str]]:
    for one in entries:
        if one.is_action and (hit := one.record.hit):
            yield hit.name, hit.fingerprint.get("attributes", {}).get("name", "")


def _was_said_to_work(action: Entry, entries: Sequence[Entry], server_code: str) -> bool:
    hits = (one.record.hit for one in until_next_action(entries[action.number :]) if one.is_expectation)
    return any(hit and _is_message(hit, server_code) for hit in hits)


def _is_message(hit: Hit, server_code: str) -> bool:
    return hit.role in ("status", "alert") or bool(hit.name and fold(hit.name) in fold(server_code))


def _was_tried_again(action: Entry, entries: Sequence[Entry], now: Version) -> bool:
    later = (one for one in entries[action.number :] if one.writes and one.gesture == action.gesture)
    return bool(now.code_edited_since(action.version)) and any(one.version != action.version for one in later)


def _wrote_elsewhere(action: Entry, entries: Sequence[Entry]) -> bool:
    """The same control works on another record: "Move up" has nothing to do for the first."""
    twins = (one for one in entries if one.is_action and (one.gesture, one.version) == (action.gesture, action.version))
    return any(one.record.rows and not one.record.saved_nothing for one in twins)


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
        is_message = hit is not None and _is_message(hit, server_code)
        is_fresh = was_reloaded or (action.loaded_page and not is_message)
        if is_fresh and has_turned(entry, action, entries) is not False:
            return True
    return False
