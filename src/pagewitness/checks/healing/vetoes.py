"""What shows that a candidate is not the recorded element, however alike they are."""

from __future__ import annotations

from collections.abc import Sequence

from pagewitness.checks.healing.addresses import may_lead_to_one_page
from pagewitness.checks.healing.destruction import destroys
from pagewitness.checks.healing.effects import Signal
from pagewitness.checks.healing.places import why_elsewhere
from pagewitness.checks.healing.scoring import has_same, identifier, is_same_link, shares_identifier
from pagewitness.checks.healing.support import foreign_words, is_field_renamed, is_in_place, is_only_submit
from pagewitness.checks.healing.traits import Traits
from pagewitness.core.text import fold
from pagewitness.rules.volatile import ID_IN_PATH
from pagewitness.rules.words.meanings import (
    changed_action,
    changed_meaning,
    declines,
    has_lost_its_verb,
    is_opposite,
    is_turned_round,
    only_leaves_after,
)
from pagewitness.rules.words.names import likeness, same_wording, spaced, words_of

_ANY_BUTTONS = ("commit", "submit", "action", "op", "do", "button", "btn", "go", "cmd", "command")


def why_another(before: Traits, after: Traits, present: Sequence[Traits], proof: Signal) -> str:
    if not _is_used_alike(before, after, proof):
        return "it is another kind of control"
    if (before.attributes.get("type") == "password") != (after.attributes.get("type") == "password") and before.tag:
        return "only one of the two is for a password"
    return (
        _says_otherwise(before, after, proof)
        or ("it is destructive" if destroys(after) and not destroys(before) else "")
        or (why_elsewhere(before, after, present, proof) if before.position else "")
        or _was_there(before, after, present)
        or _serves_another_end(before, after)
    )


def _is_used_alike(before: Traits, after: Traits, proof: Signal) -> bool:
    """A row of buttons may become radios, and a switch a button. Both are clicked; only a tick box can be checked."""
    if (before.kind, after.kind) == ("press", "tick"):
        return same_wording(before.name, after.name) or proof >= Signal.PANEL
    if (before.kind, after.role) == ("tick", "button") and proof >= Signal.PANEL:
        return True
    return before.kind in ("", after.kind) or "text" in (before.role, after.role)


def _says_otherwise(before: Traits, after: Traits, proof: Signal) -> str:
    was, now = before.name, after.name
    if after.kind == "field" and shares_identifier(before, after):
        return ""
    if is_opposite(was, now):  # One address may serve both, as a toggle's does.
        return "it says the opposite"
    if after.kind == "tick" and declines(was) != declines(now):  # Its label is all that says what a tick means.
        return "it says the opposite"
    if is_same_link(before, after) or (proof and only_leaves_after(was, now)):
        return ""
    sends_the_same = _sends_the_same(before, after)
    is_sure = sends_the_same or proof is Signal.ADDRESS
    is_checked = proof and (is_in_place(before, after) or is_only_submit(before, after))
    # What sends the same, or will show what it is, may be worded freely unless that turns it round.
    is_known = (sends_the_same and (after.kind == "tick" or bool(after.choice))) or (
        proof is Signal.ADDRESS and likeness(was, now) > 0
    )
    is_another = after.kind != "field" and changed_action(was, now, leniently=bool(is_sure or is_checked))
    if is_another and (not is_known or is_turned_round(was, now)):
        return "it is another action"
    if after.kind == "press" and has_lost_its_verb(was, now) and not (is_sure or shares_identifier(before, after)):
        return "it names the thing, and not the action"
    return changed_meaning(was, now, leniently=is_sure)


def _sends_the_same(before: Traits, after: Traits) -> bool:
    # A submit input sends its label, and some frameworks give them all one name.
    goes_by_label = before.kind == "press" and not before.choice and identifier(before, "name") in _ANY_BUTTONS
    return before.key == after.key and has_same(before, after, "name") and not goes_by_label


def _was_there(before: Traits, after: Traits, present: Sequence[Traits]) -> str:
    reason = "it was there, beside the target, when the step was recorded"
    if after.key and after.key != before.key and any(key == after.key for _, key in before.others):
        return reason
    twins = [key for name, key in before.others if fold(name) == fold(after.name)]
    if not twins or (after.key and after.key == before.key and after.key not in twins):
        return ""
    if before.row:  # Its twins are in other rows.
        return "" if fold(before.name) == fold(after.name) else reason
    # One more of that name than there were others: the target may be among them.
    now = sum(fold(each.name) == fold(after.name) for each in present)
    return "" if now > len(twins) and (fold(before.name) == fold(after.name) or is_in_place(before, after)) else reason


def _serves_another_end(before: Traits, after: Traits) -> str:
    if same_wording(before.name, after.name) or not before.position:
        return ""
    old, new = identifier(before, "href"), identifier(after, "href")
    if before.row:  # A row that the check made has a new id in each run. The trial holds it to its record.
        old, new = ID_IN_PATH.sub("0", old), ID_IN_PATH.sub("0", new)
    if old and new and not may_lead_to_one_page(old, new) and not _has_gained_an_option(before, after):
        return "it leads elsewhere"
    old, new = identifier(before, "name"), identifier(after, "name")
    if old and new and spaced(old) != spaced(new) and not is_field_renamed(before, after):
        return "it sends another field"
    return ""


def _has_gained_an_option(before: Traits, after: Traits) -> bool:
    """A query that changes how the page is shown, and not what it lists. The name of a filter's link would say so."""
    old, (path, _, query) = identifier(before, "href"), identifier(after, "href").partition("?")
    says_more = foreign_words(before, after) or changed_meaning(before.name, after.name)
    return old == path and not says_more and not set(words_of(query)) & set(words_of(after.name))
