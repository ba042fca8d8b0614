"""The boxes that a review ticked or cleared before a write, and whether each was then seen in a row or read back."""

from __future__ import annotations

from collections.abc import Sequence

from pagewitness.core.facts import Hit
from pagewitness.core.text import contains, fold
from pagewitness.review.live.trail import Entry, follows_secret, until_next_action
from pagewitness.review.live.writes import Written
from pagewitness.rules.rows.fates import MIN_TELLING
from pagewitness.rules.rows.sent import Field, Typed
from pagewitness.rules.rows.values import text_of

_STATES = {"check": "checked", "uncheck": "unchecked"}
_OFF = ("", "0", "false", "f", "no", "n", "off")


def written_ticks(entries: list[Entry]) -> list[Written]:
    """One for each box: a confirmed tick, else the last. A cleared box may send nothing, so no body is read."""
    boxes: dict[str, Written] = {}
    for entry in entries:
        hit, state = entry.record.hit, _STATES.get(entry.step.verb)
        if not (hit and state) or hit.role == "radio" or entry.record.failure:
            continue
        write = next((one for one in entries[entry.number - 1 :] if one.writes or one.loaded_page), None)
        if not (write and write.writes) or follows_secret(entries, write):
            continue
        name = hit.fingerprint.get("attributes", {}).get("name", "")
        field, onwards = Field(name, state, Typed(hit.name, name, state)), entries[write.number - 1 :]
        earlier = boxes.get(hit.name)
        if not (earlier and earlier.confirmed_by and not entry.version.code_edited_since(earlier.entry.version)):
            names = tuple(filter(None, dict.fromkeys((field.title, hit.name))))
            by = _in_row(field, onwards) or _chose_a_record(hit, field, write) or _read_back(hit.name, state, onwards)
            boxes[hit.name] = Written(write, field.title, state, names, by)
    return list(boxes.values())


def _in_row(field: Field, onwards: Sequence[Entry]) -> Entry | None:
    for entry in (onwards[0], *until_next_action(onwards[1:])):
        cells = (cell for row in entry.record.rows for column, cell in row.after.items() if field.fits(column))
        if any((fold(text_of(cell)) in _OFF) == (field.value == "unchecked") for cell in cells):
            return entry
        is_stated = entry.step.verb == "expect_stored" and not (entry.record.failure or entry.denies)
        if is_stated and field.fits((entry.step.within or "").rpartition(".")[2]):
            return entry
    return None


def _chose_a_record(hit: Hit, field: Field, write: Entry) -> Entry | None:
    """A box in a list that picks its record for a bulk action is no value. That record's row must have been written."""
    texts = [fold(text) for text in (hit.name, *hit.fingerprint.get("row", ()))]
    for row in write.record.rows if texts[1:] else ():
        names = (fold(cell) for cell in row.cells.values() if isinstance(cell, str) and len(cell) >= MIN_TELLING)
        is_own = row.kind != "inserted" and any(contains(text, name) for name in names for text in texts)
        if is_own and not any(field.fits(column) for column in row.cells if column not in row.key):
            return write
    return None


def _read_back(label: str, state: str, onwards: Sequence[Entry]) -> Entry | None:
    """After a load, the box is in that state, or the page says its label in another way, as with a badge."""
    is_fresh = False
    for entry in onwards:
        is_fresh = is_fresh or entry.loaded_page
        hit = entry.record.hit
        if not (is_fresh and entry.is_expectation and hit) or entry.record.failure or entry.denies:
            continue
        is_box = hit.role in ("checkbox", "switch")
        if fold(label) in fold(hit.name) and (entry.step.state == state or not (is_box or entry.step.state)):
            return entry
    return None
