"""Whether a candidate is in the recorded element's row, dialog and form."""

from __future__ import annotations

import re

from pagewitness.checks.healing.effects import Proof
from pagewitness.checks.healing.kinship import ALIKE
from pagewitness.checks.healing.scoring import is_same_link, shares_identifier
from pagewitness.checks.healing.traits import Traits
from pagewitness.checks.healing.words import likeness
from pagewitness.core.text import fold

_PASSING = re.compile(r"\bago\b|\bjust now\b|\d:\d\d|^\W*\d*\W*$", re.IGNORECASE)


def why_elsewhere(before: Traits, after: Traits, proof: Proof) -> str:
    if is_same_link(before, after) and all(key != before.key for _, key in before.others):
        return ""
    if before.row and not _is_in_its_row(before, after, proof):
        return "it is in another row"
    if not before.row and after.row and not _may_have_gained_a_row(before, after):
        return "it is in a row, and the recorded one was not"
    if bool(before.dialog) != bool(after.dialog) and not (before.fields and before.fields == after.fields):
        return "only one of the two is in a dialog"
    # A link or a plain button may stand in a form and be no part of it.
    has_left_a_form = before.kind == "press" and not before.submits and not after.form
    if before.form and not (is_same_form(before, after) or has_left_a_form or is_same_link(before, after)):
        return "it is not in the same form"
    return ""


def _is_in_its_row(before: Traits, after: Traits, proof: Proof) -> bool:
    lasting = [text for text in before.row if not _PASSING.search(text)] or before.row
    present = set(map(fold, [*after.row, after.name]))
    if fold(lasting[0]) != fold(before.name):
        return fold(lasting[0]) in present
    # The control is its row's title, so its address or the rest of the row must tell.
    marks = lasting[: 2 if likeness(before.name, after.name) >= ALIKE else 1]
    is_named_beside = any(before.name in side and side in after.between for side in before.between)
    is_told = is_same_link(before, after) or proof is Proof.CONCLUSIVE or is_named_beside
    return is_told or bool(set(map(fold, marks)) & present)


def _may_have_gained_a_row(before: Traits, after: Traits) -> bool:
    return bool(set(after.row) & {*before.neighbours, before.name}) or shares_identifier(before, after)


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
