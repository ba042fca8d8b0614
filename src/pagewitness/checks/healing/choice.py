"""Which candidate, if any, is the element that was recorded. In doubt, none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pagewitness.checks.healing.scoring import identifier, name_likeness, overlap, score, shares_identifier
from pagewitness.checks.healing.traits import Traits
from pagewitness.checks.healing.words import contradiction, is_destructive, likeness, spaced
from pagewitness.core.text import fold, quote

FLOOR = 0.45
MARGIN = 0.1
CONFIRM = "it is destructive, so a person must confirm it"
_ALIKE = 0.5
_OWN_NAMES = ("id", "data-testid")
_PASSING = re.compile(r"\bago\b|\bjust now\b|\d:\d\d|^\W*\d*\W*$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Choice:
    index: int  # Of the best candidate.
    score: float
    doubt: str = ""  # Why it must not be used.


def choose(before: Traits, candidates: Sequence[Traits], *, verifiable: bool = False) -> Choice | None:
    """`verifiable` says that the step has an effect by which a wrong choice would show."""
    scores = [score(before, candidate) for candidate in candidates]
    ranked = sorted(range(len(candidates)), key=lambda index: -scores[index])
    if not ranked or scores[ranked[0]] < FLOOR - MARGIN:
        return None
    near = [index for index in ranked if scores[index] >= FLOOR - MARGIN]
    others = {index: _why_another(before, candidates[index], candidates) for index in near}
    possible = [index for index in near if not others[index]]
    if not possible:
        return Choice(near[0], scores[near[0]], others[near[0]])
    best, *rest = possible
    found = candidates[best]
    rival = next((candidates[index] for index in rest if scores[best] - scores[index] < MARGIN), None)
    if scores[best] < FLOOR or not _is_kin(before, found, verifiable):
        doubt = "it has too little in common with what was recorded"
    elif rival:
        doubt = f"{rival.role} {quote(rival.name, 60)} is nearly as likely"
    elif found.disabled:
        doubt = "it is disabled"
    else:
        doubt = CONFIRM if _destroys(found) or _destroys(before) else ""
    return Choice(best, scores[best], doubt)


def _why_another(before: Traits, after: Traits, present: Sequence[Traits]) -> str:
    """What shows that the candidate is not the recorded element, however alike they are."""
    if before.kind and before.kind != after.kind and "text" not in (before.role, after.role):
        return "it is another kind of control"
    if (before.attributes.get("type") == "password") != (after.attributes.get("type") == "password") and before.tag:
        return "only one of the two is for a password"
    is_same_field = after.kind == "field" and identifier(before, "name") == identifier(after, "name") != ""
    words_count = not is_same_field and not _is_same_link(before, after)
    return (
        (contradiction(before.name, after.name, acts=after.kind != "field") if words_count else "")
        or ("it is destructive" if _destroys(after) and not _destroys(before) else "")
        or (_elsewhere(before, after) if before.position else "")
        or _was_there(before, after, present)
        or _serves_another_end(before, after)
    )


def _is_same_link(before: Traits, after: Traits) -> bool:
    return identifier(before, "href") == identifier(after, "href") != ""


def _destroys(element: Traits) -> bool:
    is_way_back_in = element.role == "link" and "password" in spaced(element.name)  # "Reset your password"
    if element.kind == "field" or (is_way_back_in and not is_destructive(spaced(element.name).replace("reset", ""))):
        return False
    said = [element.name, element.icon, *(element.attributes.get(name, "") for name in ("title", "href", "formaction"))]
    return any(map(is_destructive, [*said, element.key])) or "danger" in element.attributes.get("class", "")


def _elsewhere(before: Traits, after: Traits) -> str:
    if lasting := [text for text in before.row if not _PASSING.search(text)] or before.row:
        names_its_row = fold(lasting[0]) == fold(before.name) and _is_same_link(before, after)
        if not names_its_row and fold(lasting[0]) not in map(fold, [*after.row, after.name]):
            return "it is in another row"
    elif after.row and not set(after.row) & {*before.neighbours, before.name} and not shares_identifier(before, after):
        return "it is in a row, and the recorded one was not"
    if bool(before.dialog) != bool(after.dialog) and not (before.fields and before.fields == after.fields):
        return "only one of the two is in a dialog"
    if before.form and not is_same_form(before, after):
        return "" if _is_same_link(before, after) else "it is not in the same form"
    return ""


def is_same_form(before: Traits, after: Traits) -> bool:
    if not after.form:
        return False
    if before.form == after.form and before.form not in ("form", "div", "dialog"):
        return True
    if before.fields or after.fields:
        return overlap(before.fields, after.fields) >= _ALIKE or set(before.fields) <= set(after.fields) != set()
    return before.form == after.form or likeness(before.form, after.form) >= _ALIKE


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
    return "" if now > len(twins) and fold(before.name) == fold(after.name) else reason


def _serves_another_end(before: Traits, after: Traits) -> str:
    if likeness(before.name, after.name) == 1 or not before.position:
        return ""
    for name, reason in (("name", "it sends another field"), ("href", "it leads elsewhere")):
        values = (identifier(each, name) for each in (before, after))
        old, new = (spaced(value.partition("?")[0] or value) for value in values)
        if old and new and old != new:
            return reason
    return ""


def _is_kin(before: Traits, after: Traits, verifiable: bool) -> bool:
    """Looks and place are not enough, as whatever replaces an element has those too."""
    if shares_identifier(before, after) or likeness(before.name, after.name) == 1:
        return True
    if (
        not verifiable
        and before.position
        and any(identifier(before, name) and identifier(after, name) for name in _OWN_NAMES)
    ):
        return False  # It was given another name and another id, and nothing would show a mistake.
    # A row's tick box is often named after the row.
    if name_likeness(before, after) >= _ALIKE or (before.kind == "tick" and before.name in before.row):
        return True
    is_in_place = before.role == after.role and before.between == after.between and any(before.between)
    if not before.name:
        is_alike = (before.role, before.icon, before.neighbours) == (after.role, after.icon, after.neighbours)
        return is_alike and (is_in_place or bool(before.neighbours))
    return verifiable and is_in_place
