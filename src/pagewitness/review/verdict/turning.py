"""Whether an expectation turned true: it is known that it did not hold as an action began."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from pagewitness.core.requests import url_matches
from pagewitness.core.targets import parse_target
from pagewitness.core.text import fold, matches
from pagewitness.core.traits import Trait
from pagewitness.review.live.reading import Reading, Thing
from pagewitness.review.live.trail import Entry, last_action


def has_turned(entry: Entry, action: Entry, entries: Sequence[Entry]) -> bool | None:
    """None if the page's words cannot tell, as of a script or a selector. Then only a replay can."""
    step, is_last = entry.step, action is last_action(entries, entry)
    if step.has(Trait.LOOKS_BACK):
        return is_last
    if entry.record.held_before:
        return False
    if step.verb == "expect_url":
        return not url_matches(step.subject, action.record.url_before)
    # A page that shows the browser's own dialog cannot be read, and is as it was before that.
    readings = (one.reading for one in entries[action.number - 1 :: -1] if one.reading is not None)
    if entry.is_opaque or (before := next(readings, None)) is None:
        return None
    if step.verb == "expect_title":
        return not matches(fold(step.subject), before[0].name)
    before, now = before[1:], (entry.reading or ())[1:]
    if entry.denies:
        return bool(_found(entry, before, in_part=step.count is None))
    if step.value is not None or step.state is not None or step.count is not None:
        return entry.reading is not None and _facets(entry, before) != _facets(entry, now)
    target = parse_target(step.subject)
    wording = step.text or step.contains or (entry.record.hit.name if entry.record.hit else "") or target.value
    pattern = fold(f"*{wording}*" if step.contains else wording)
    if any(matches(pattern, fold(one.text)) for one in action.record.messages):
        return True
    if step.goes_by_position and _has_moved(pattern, before, now):
        return True
    role = target.role if target.kind == "role" else ""
    then, since = (
        sum(matches(pattern, one.name) or matches(pattern, one.value) for one in things if role in ("", one.role))
        for things in (before, now)
    )
    # An element's text may be spread over several things.
    whole = "".join(one.name for one in before).replace(" ", "")
    return since > then or (not then and not matches(f"*{pattern.replace(' ', '')}*", whole))


def _has_moved(pattern: str, before: Reading, now: Reading) -> bool:
    """Among the things that stand once on both pages."""
    first, second = (Counter(one.name for one in things) for things in (before, now))
    then, since = ([name for name in names if first[name] == second[name] == 1] for names in (first, second))
    return any(old != new and matches(pattern, new) for old, new in zip(then, since, strict=True))


def _found(entry: Entry, things: Reading, *, in_part: bool = False) -> list[Thing]:
    if hit := entry.record.hit:
        return [one for one in things if (one.role, one.name) == (hit.role, fold(hit.name))]
    target = parse_target(entry.step.subject)
    pattern = fold(f"*{target.value}*" if in_part and not target.whole else target.value)
    if target.kind == "role":
        return [one for one in things if one.role == target.role and matches(pattern or "*", one.name)]
    return [one for one in things if one.role == target.role or matches(pattern, one.name)]


def _facets(entry: Entry, things: Reading) -> list[tuple[str, bool]]:
    """Only what it asks about: a label is no outcome because its field was emptied."""
    step = entry.step
    state = {"unchecked": "checked", "enabled": "disabled"}.get(step.state or "", step.state)
    return [(one.value if step.value is not None else "", state in one.states) for one in _found(entry, things)]
