"""What shows that a candidate is not the recorded element, however alike they are."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagewitness.checks.healing.addresses import may_lead_to_one_page, what_it_asks
from pagewitness.checks.healing.effects import Proof
from pagewitness.checks.healing.kinship import ALIKE, is_field_renamed, is_in_place, is_only_submit
from pagewitness.checks.healing.scoring import identifier, is_same_link, shares_identifier
from pagewitness.checks.healing.traits import Traits
from pagewitness.checks.healing.words import (
    changed_action,
    changed_meaning,
    has_lost_its_verb,
    is_destructive,
    is_opposite,
    likeness,
    same_wording,
    spaced,
)
from pagewitness.core.text import fold

_PASSING = re.compile(r"\bago\b|\bjust now\b|\d:\d\d|^\W*\d*\W*$", re.IGNORECASE)


def why_another(before: Traits, after: Traits, present: Sequence[Traits], proof: Proof) -> str:
    # A row of buttons becomes radios, or a toggle a switch. Both are clicked, and only a tick box can be checked.
    is_now_a_tick = (before.kind, after.kind) == ("press", "tick") and same_wording(before.name, after.name)
    if before.kind and before.kind != after.kind and "text" not in (before.role, after.role) and not is_now_a_tick:
        return "it is another kind of control"
    if (before.attributes.get("type") == "password") != (after.attributes.get("type") == "password") and before.tag:
        return "only one of the two is for a password"
    return (
        _says_otherwise(before, after, proof)
        or ("it is destructive" if destroys(after) and not destroys(before) else "")
        or (_elsewhere(before, after, proof) if before.position else "")
        or _was_there(before, after, present)
        or _serves_another_end(before, after)
    )


def destroys(element: Traits) -> bool:
    if element.kind == "field":
        return False
    if element.role == "link" and "password" in spaced(element.name):  # "Reset your password" is a way back in.
        return is_destructive(spaced(element.name).replace("reset", ""))
    codes = (element.key, element.attributes.get("href", ""), element.attributes.get("formaction", ""))
    said = [element.name, element.icon, element.attributes.get("title", ""), *map(what_it_asks, codes)]
    return any(map(is_destructive, said)) or "danger" in element.attributes.get("class", "")


def _says_otherwise(before: Traits, after: Traits, proof: Proof) -> str:
    if after.kind == "field" and shares_identifier(before, after):
        return ""
    if is_opposite(before.name, after.name):  # One address may serve both, as a toggle's does.
        return "it says the opposite"
    if is_same_link(before, after):
        return ""
    # The server is sent the same as before. A tick box may still have been turned round: "Show" to "Hide".
    sends_the_same = before.key == after.key and identifier(before, "name") == identifier(after, "name") != ""
    is_checked = proof and (is_in_place(before, after) or is_only_submit(before, after))
    is_sure = sends_the_same or proof is Proof.ADDRESS
    if after.kind != "field" and changed_action(before.name, after.name, leniently=bool(is_sure or is_checked)):
        return "it is another action"
    if after.kind == "press" and has_lost_its_verb(before.name, after.name) and not shares_identifier(before, after):
        return "it names the thing, and not the action"
    return changed_meaning(before.name, after.name, leniently=is_sure)


def _elsewhere(before: Traits, after: Traits, proof: Proof) -> str:
    if is_same_link(before, after) and all(key != before.key for _, key in before.others):
        return ""
    if lasting := [text for text in before.row if not _PASSING.search(text)] or before.row:
        # A row's title may be the control itself, and then its address or the rest of the row must tell.
        is_title = fold(lasting[0]) == fold(before.name)
        marks = {fold(text) for text in lasting[: 2 if is_title and likeness(before.name, after.name) >= ALIKE else 1]}
        is_named_beside = any(before.name in side and side in after.between for side in before.between)
        is_told = is_title and (is_same_link(before, after) or proof is Proof.ADDRESS or is_named_beside)
        if not is_told and not marks & set(map(fold, [*after.row, after.name])):
            return "it is in another row"
    elif after.row and not set(after.row) & {*before.neighbours, before.name} and not shares_identifier(before, after):
        return "it is in a row, and the recorded one was not"
    if bool(before.dialog) != bool(after.dialog) and not (before.fields and before.fields == after.fields):
        return "only one of the two is in a dialog"
    # A link or a plain button may stand in a form and be no part of it.
    has_left_a_form = before.kind == "press" and not before.submits and not after.form
    if before.form and not is_same_form(before, after) and not has_left_a_form:
        return "" if is_same_link(before, after) else "it is not in the same form"
    return ""


def is_same_form(before: Traits, after: Traits) -> bool:
    if not after.form:
        return False
    if before.form == after.form and before.form not in ("form", "div", "dialog"):
        return True
    if before.fields or after.fields:
        old, new = set(before.fields), set(after.fields)
        renamed = sum(any(likeness(was, now) >= ALIKE for now in new - old) for was in old - new)
        kept = len(old & new) + renamed
        return bool(old & new) and (old <= new or 2 * kept / (len(old) + len(new)) >= ALIKE)
    return before.form == after.form or likeness(before.form, after.form) >= ALIKE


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
    if old and new and not may_lead_to_one_page(old, new):
        return "it leads elsewhere"
    old, new = identifier(before, "name"), identifier(after, "name")
    if old and new and spaced(old) != spaced(new) and not is_field_renamed(before, after):
        return "it sends another field"
    return ""
