"""Reading values as models and people send them: numbers as strings, lists as JSON text."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence

from pagewitness.core.errors import BadInput, did_you_mean
from pagewitness.core.text import clip, to_json


def wrong(name: str, wanted: str, value: object, advice: str = "") -> BadInput:
    try:
        shown = clip(to_json(value), 60)
    except (TypeError, ValueError):
        shown = type(value).__name__
    return BadInput(f"`{name}` must be {wanted}, not {shown}.{advice}", key=name)


def as_text(name: str, value: object) -> str:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    raise wrong(name, "text", value)


def as_texts(name: str, value: object) -> tuple[str, ...]:
    value = from_json_text(value, "[")
    return tuple(as_text(name, item) for item in (value if isinstance(value, list | tuple) else [value]))


def as_number(name: str, value: object, low: float, high: float) -> float:
    try:
        number = float(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else math.nan
    except (ValueError, OverflowError):
        number = math.nan
    if not low <= number <= high:
        raise wrong(name, f"a number from {low:,} to {high:,}", value)
    return number


def as_integer(name: str, value: object, low: int, high: int) -> int:
    number = as_number(name, value, low, high)
    if not number.is_integer():
        raise wrong(name, "a whole number", value)
    return int(number)


def as_flag(name: str, value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "1", "false", "no", "0"):
        raise wrong(name, "true or false", value)
    return word in ("true", "yes", "1")


def as_choice(name: str, value: object, choices: Sequence[str]) -> str:
    word = as_text(name, value).strip().lower()
    if word not in choices:
        raise wrong(name, f"one of {', '.join(choices)}", value, did_you_mean(word, choices, cutoff=0.7))
    return word


def load_json(text: str) -> object:
    """JSON keeps only the last of two equal keys, which would drop an expectation without a word."""

    def without_twins(pairs: list[tuple[str, object]]) -> dict[str, object]:
        data: dict[str, object] = {}
        for key, value in pairs:
            if key in data:
                raise BadInput(f"`{clip(key, 40)}` is there twice.", hint="Give each verb a step of its own.")
            data[key] = value
        return data

    return json.loads(text, object_pairs_hook=without_twins)


def from_json_text(value: object, openers: str) -> object:
    """The data in a string that holds JSON and starts with one of `openers`; anything else unchanged."""
    if isinstance(value, str) and value.lstrip().startswith(tuple(openers)):
        try:
            return load_json(value)
        except (ValueError, RecursionError):
            return value
    return value
