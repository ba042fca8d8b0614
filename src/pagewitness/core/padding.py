"""Some models must send every field of a schema, and put "", 0, false or [] in those that they do not use."""

from __future__ import annotations

from collections.abc import Mapping

from pagewitness.core.options import OPTIONS
from pagewitness.core.verbs import VERBS

ADVICE = (
    'Empty fields were taken as unused, in expectations too: `count: 0`, `text: ""` and `value: ""` check nothing '
    "beside them, and a prompt keeps its default. Use expect_no for an absence, and expect_js for an empty field."
)


def _is_blank(value: object) -> bool:
    return value in ("", [], 0)


def _is_zero(value: object) -> bool:
    return value == 0 and value is not False


def without_padding(given: Mapping[str, object]) -> dict[str, object]:
    """A blank can be meant, as in `count: 0`. It is padding only if keys that the verb lacks have the same blank."""
    names = [key for key in given if key in VERBS]
    used = [key for key in names if not _is_blank(given[key]) or _is_zero(given[key])]
    used = used or (names if len(names) == 1 else [])
    if len(used) != 1:
        return {key: value for key, value in given.items() if key not in names or key in used}
    verb = VERBS[used[0]]
    known = {key: value for key, value in given.items() if key != verb.name and (key in VERBS or key in OPTIONS)}
    foreign = {key: value for key, value in known.items() if key not in verb.keys and _is_blank(value)}
    if len(foreign) < 2 and len(names) == 1:
        return dict(given)
    pads_text = "" in foreign.values()
    pads_numbers = any(_is_zero(value) and key != "count" for key, value in foreign.items())

    def is_padding(key: str, value: object) -> bool:
        if key == verb.needs and value == "":
            return bool(given.get("values"))
        if key == verb.needs and _is_zero(value):
            return False
        if _is_zero(value):
            return pads_numbers or (key in foreign and verb.group != "expectation")
        return pads_text if value == "" else _is_blank(value)

    return {key: value for key, value in given.items() if not (key in known and is_padding(key, value))}


def may_ask_less(step: object) -> bool:
    """Whether an expectation or the answer to a prompt lost, as padding, a blank that could have been meant."""
    if not isinstance(step, Mapping):
        return False
    kept = without_padding(step)
    keys = ("count", "text", "value") if "expect" in kept else ("value",) if kept.get("dialog") == "accept" else ()
    return any(key in step and key not in kept for key in keys)
