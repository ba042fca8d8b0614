"""A step: one verb with its options, checked before anything runs."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from pagewitness.core import coerce
from pagewitness.core.errors import BadInput, did_you_mean
from pagewitness.core.keys import parse_held_keys
from pagewitness.core.options import OPTIONS, read_text
from pagewitness.core.padding import without_padding
from pagewitness.core.picking import parse_match, parse_pick
from pagewitness.core.targets import parse_target
from pagewitness.core.text import clip, quote, to_json
from pagewitness.core.traits import Trait
from pagewitness.core.verbs import CHANGES, VERBS, Verb, check_tab

MAX_STEPS = 200
# To drop one of these for being empty would quietly ask less than was meant.
_NARROWING = ("contains", "count", "state", "status", "in", "into", "nth", "match", "pick")
_EXAMPLE = 'For example: [{"open": "http://localhost:3000/"}, {"fill": "Name", "value": "Ada"}, {"click": "Save"}]'
_BY_POSITION = re.compile(r"^css=.*:(?:nth|first|last)-|^xpath=.*\[(?:\d|last\()")


@dataclass(frozen=True, slots=True)
class Step:
    verb: str
    subject: str = ""  # What the verb takes: a target, URL, text or pattern.
    within: str | None = None  # Written `in`.
    nth: int | None = None
    soft: bool | None = None
    format: str | None = None
    tab: str | None = None
    timeout: float | None = None
    value: str | None = None
    values: tuple[str, ...] | None = None
    clicks: int | None = None
    button: str | None = None
    keys: str | None = None
    into: str | None = None
    to: str | None = None
    by: int | None = None
    status: int | None = None
    body: str | None = None
    delay: float | None = None
    name: str | None = None
    match: str | None = None
    pick: str | None = None
    text: str | None = None
    contains: str | None = None
    count: int | None = None
    state: str | None = None

    @property
    def spec(self) -> Verb:
        return VERBS[self.verb]

    @property
    def goes_by_position(self) -> bool:
        """So another element may be meant once the page's order has changed."""
        return bool(self.nth or _BY_POSITION.search(self.subject) or _BY_POSITION.search(self.within or ""))

    def has(self, traits: Trait) -> bool:
        """Whether its verb has any of them."""
        return bool(self.spec.traits & traits)

    @property
    def only_reads(self) -> bool:
        """An expectation, or a look."""
        return self.spec.group == "expectation" or self.has(Trait.READS_PAGE)

    @property
    def target(self) -> str | None:
        """The element that it is about, if any."""
        return self.subject if self.spec.takes == "target" else self.into

    @property
    def is_bare(self) -> bool:
        return self.spec.takes == "nothing" or (self.has(Trait.MAY_BE_BARE) and not self.subject)

    @property
    def travels(self) -> bool:
        """Whether it moves through the history, where a page may come back as it was left."""
        return self.has(Trait.LOADS) and not self.has(Trait.LOADS_ANEW)

    @property
    def typed(self) -> str:
        """The text that it types, if any."""
        if not self.has(Trait.TYPES):
            return ""
        return self.subject if self.has(Trait.KEYSTROKES) else self.value or ""

    @property
    def variables_set(self) -> tuple[str, ...]:
        return (self.name,) if self.name and self.has(Trait.REMEMBERS) else self.spec.sets

    @property
    def all_values(self) -> tuple[str, ...]:
        return self.values if self.values is not None else (self.value or "",)

    def to_data(self) -> dict[str, Any]:
        """The step as it is written in a call or a file."""
        data: dict[str, Any] = {self.verb: True if self.is_bare else self.subject}
        for field in fields(self)[2:]:
            if (value := getattr(self, field.name)) is not None:
                data["in" if field.name == "within" else field.name] = list(value) if field.name == "values" else value
        return data

    def map_text(self, change: Callable[[str], str]) -> Step:
        """A copy with `change` applied to every text in the step."""
        changed: dict[str, Any] = {
            field.name: change(value)
            for field in fields(self)[1:]
            if isinstance(value := getattr(self, field.name), str)
        }
        return replace(self, **changed, values=None if self.values is None else tuple(map(change, self.values)))


def parse_steps(raw: object) -> list[Step]:
    """A whole batch, so that one bad step stops all of them."""
    raw = coerce.from_json_text(raw, "[{")
    if isinstance(raw, Mapping):
        raw = raw["steps"] if set(raw) == {"steps"} and isinstance(raw["steps"], list) else [raw]
    if not isinstance(raw, list) or not raw:
        problem = coerce.wrong("steps", "a list of one or more steps (as data or valid JSON)", raw)
        raise BadInput(problem.message, hint=_EXAMPLE)
    if len(raw) > MAX_STEPS:
        raise BadInput(f"A batch may have {MAX_STEPS} steps; this one has {len(raw)}.", hint="Split it.")
    steps = []
    for number, item in enumerate(raw, 1):
        try:
            steps.append(parse_step(item))
        except BadInput as error:
            where = f"Step {number}: " if len(raw) > 1 else ""
            raise BadInput(f"{where}{error.message} No step was run.", hint=error.hint, key=error.key) from None
    return steps


def parse_step(raw: object, other_verbs: Sequence[str] = ()) -> Step:
    """`other_verbs` are those that the caller reads itself, to suggest for a misspelt one."""
    given = without_padding(_read_keys(raw))
    verb = _find_verb(given, other_verbs)
    try:
        subject = _read_subject(verb, given.pop(verb.name))
        step = Step(verb.name, subject, **_read_options(verb, given))
        check_meaning(step)
    except BadInput as error:
        hint = error.hint or f"For example: {to_json(verb.example)}"
        raise BadInput(error.message, hint=hint, key=error.key or verb.name) from None
    return step


def normal_key(key: object) -> str:
    """`Expect-No`, `expectNo` and `expect no` all mean `expect_no`."""
    return re.sub(r"[-\s]+|(?<=[a-z])(?=[A-Z])", "_", str(key).strip()).lower()


def _read_keys(raw: object) -> dict[str, object]:
    raw = coerce.from_json_text(raw, "{")
    if isinstance(raw, str) and normal_key(raw) in VERBS:
        return {normal_key(raw): True}
    if isinstance(raw, str):
        raise BadInput(f"{quote(raw, 60)} is not a step.{did_you_mean(raw, VERBS)}", hint=_EXAMPLE)
    if not isinstance(raw, Mapping):
        raise BadInput(coerce.wrong("step", "an object with one verb", raw).message, hint=_EXAMPLE)
    given: dict[str, object] = {}
    for written, value in raw.items():
        key = normal_key(written)
        unused_flag = value is False and (key == "soft" or (key in VERBS and Step(key).is_bare))
        if value is None or unused_flag:
            continue
        if key in given:
            raise BadInput(f"`{key}` is there twice.", hint="Keep one.", key=key)
        given[key] = value
    return given


def _find_verb(given: Mapping[str, object], other_verbs: Sequence[str]) -> Verb:
    names = [key for key in given if key in VERBS]
    if len(names) == 1:
        return VERBS[names[0]]
    if names:
        hint = "Give each verb a step of its own."
        raise BadInput(f"A step has one verb; this one has {' and '.join(names)}.", hint=hint, key=names[1])
    unknown = next((key for key in given if key not in OPTIONS), None)
    hint = f'The verb is the key, as in {{"click": "Save"}}. Verbs: {", ".join(VERBS)}.'
    if unknown is None:
        raise BadInput("The step has no verb with a value.", hint=hint)
    near = did_you_mean(unknown, [*VERBS, *other_verbs])
    raise BadInput(f"`{clip(unknown, 40)}` is not a verb.{near}", hint=hint, key=unknown)


def _read_subject(verb: Verb, value: object) -> str:
    if verb.takes == "nothing":
        if value != "" and not coerce.as_flag(verb.name, value):
            raise coerce.wrong(verb.name, "true", value)
        return ""
    if Trait.MAY_BE_BARE in verb.traits and str(value).strip().lower() in ("true", ""):
        return ""
    if value is False and Trait.TAKES_OFF in verb.traits:
        return "off"  # What YAML 1.1 makes of the bare word.
    if isinstance(value, bool):
        raise BadInput(f"`{verb.name}` needs a {verb.takes}.")
    text = read_text(verb.name, value)
    if not (Trait.KEYSTROKES in verb.traits and (text == " " or Trait.TYPES in verb.traits)):
        text = text.strip()
    if not text:
        raise BadInput(f"`{verb.name}` is empty.")
    return text.lower() if Trait.CASELESS in verb.traits and "${" not in text else text


def _read_options(verb: Verb, given: dict[str, object]) -> dict[str, Any]:
    if "values" in verb.options and isinstance(given.get("value"), list) and not given.get("values"):
        given["values"] = given.pop("value")
    options = {}
    # Some models send every key that there is, and leave empty those that they do not use.
    is_padded = any(value in ("", []) and key not in verb.keys for key, value in given.items())
    for key, value in given.items():
        meant_empty = key in verb.keys and key in ("value", "text", "body") and value == ""
        if value in ("", []) and not meant_empty and not (key == "values" and "value" not in given):
            if not is_padded and (key in _NARROWING or (verb.group == "expectation" and key in ("text", "value"))):
                raise _empty(key)
            continue
        if key not in verb.keys:
            known = did_you_mean(key, verb.keys) or f" It takes {', '.join(verb.keys)}."
            raise BadInput(f"`{verb.name}` has no `{clip(key, 40)}`.{known}", key=key)
        options["within" if key == "in" else key] = OPTIONS[key].read(key, value)
    if "value" in options and "values" in options:
        raise BadInput("Give `value` or `values`, not both.", key="values")
    if verb.needs and verb.needs not in options and "values" not in options:
        raise BadInput(f"`{verb.name}` needs `{verb.needs}`.")
    return options


def _empty(key: str) -> BadInput:
    hint = 'To expect no text, write `text: ""`.' if key == "contains" else "Give it a value, or leave it out."
    return BadInput(f"`{key}` is empty.", hint=hint, key=key)


def _check_name(text: str) -> None:
    if not re.fullmatch(r"[^\W\d][\w-]*", text):
        raise BadInput(f"{quote(text, 40)} cannot name a variable.", hint="Use letters, digits, - and _.")


def check_meaning(step: Step) -> None:
    """Check the texts that have a grammar. One that still holds a `${variable}` is checked once it is expanded."""
    subject_check = parse_target if step.spec.takes == "target" else step.spec.check
    checks: list[tuple[str, str | None, Callable[[str], object] | None]] = [
        (step.verb, step.subject, subject_check),
        ("in", step.within, parse_target if step.spec.has_target else None),
        ("into", step.into, parse_target),
        ("to", step.to, parse_target),
        ("keys", step.keys, parse_held_keys),
        ("name", step.name, _check_name),
        ("match", step.match, parse_match),
        ("pick", step.pick, parse_pick),
        ("tab", None if (step.verb, step.tab) == ("open", "new") else step.tab, check_tab),
    ]
    for key, text, check in checks:
        if text is not None and check is not None and "${" not in text:
            try:
                check(text)
            except BadInput as error:
                raise BadInput(error.message, hint=error.hint, key=key) from None
    if step.contains is not None and not step.contains.strip():
        raise _empty("contains")
    for key, narrowing in (("in", step.within), ("nth", step.nth)):
        if narrowing and "into" in step.spec.options and not step.into:
            raise BadInput(f"`{key}` narrows `into`, which is missing.", key=key)
    if step.pick and not step.name:
        raise BadInput("`pick` needs `name`, the variable in which to keep the value.", key="pick")
    if step.nth and step.count is not None:
        raise BadInput("`nth` picks one match, and `count` counts them all.", hint="Give each a step.", key="nth")
    if step.has(Trait.READS_PAGE) and step.subject == CHANGES and (step.within or step.format):
        hint = 'To read one part, write {"look": true, "in": …}.'
        raise BadInput("`changes` are of the whole outline.", hint=hint, key="in" if step.within else "format")
