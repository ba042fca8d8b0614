"""Replaces what a field holds, in the way that its kind takes, and reads it back."""

from __future__ import annotations

import re
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from pagewitness.browser.actions import pointer
from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.keyboard import (
    SECONDS_PER_KEY,
    admit_text,
    became_tags,
    field_at,
    focus_field,
    has_picker,
    insert_text,
    leave_field,
    return_to_field,
    texts_before_tags,
    type_keys,
    value_after,
)
from pagewitness.browser.actions.read_back import (
    has_fixed_prefix,
    is_reformatted,
    is_reindented,
    read_again,
)
from pagewitness.browser.actions.segments import fill_segments
from pagewitness.browser.actions.shortcuts import press_keys
from pagewitness.browser.actions.sliders import slide
from pagewitness.browser.page.document import Element, Objection
from pagewitness.browser.page.refusals import NotYet
from pagewitness.browser.witness import calls
from pagewitness.browser.witness.answers import Field
from pagewitness.core.errors import Refused
from pagewitness.core.terms import terms
from pagewitness.core.text import quote

_OTHER_VERBS = {"select": "select", "file": "upload", "check": "check"}
_MAX_KEYS = 100
_MANY_LINES = 200
_SECONDS_PER_LINE = 0.02
_DECIMAL = re.compile(r"\d+\.\d+")
_MOMENT = re.compile(
    r"\d{1,4}[-/.:年]\d\d?(?:[-/.:月 T]\w{1,7}){0,5}|\w{1,9} \w{1,9},? \d{4}|(?:19|20)\d\d[01]\d[0-3]\d"
)


async def fill(attempt: Attempt) -> None:
    await fill_with(attempt, attempt.step.value or "")


async def fill_with(attempt: Attempt, value: str) -> None:
    async def prepare() -> tuple[Element, Field]:
        # Most fields can be focused on the trip that finds them. A picker has to be seen shut first.
        at_once = [] if attempt.secrets or _MOMENT.fullmatch(value) else [calls.FocusPlainField(attempt.since)]
        element, field = await field_at(attempt, attempt.step.subject, *at_once)
        if field["kind"] in _OTHER_VERBS or not field["kind"]:
            verb = _OTHER_VERBS.get(field["kind"]) or ("select" if element.facts["role"] == "combobox" else "")
            hint = f"Use {terms().verb(verb)}." if verb else "Name the field itself."
            # Plain words may be the label of a field that is still loading.
            refusal = NotYet if element.facts["role"] in ("text", "paragraph") else Refused
            raise refusal(f"{element} takes no text.", hint=hint)
        admit_text(attempt, element, field, value)
        if field["kind"] == "text" and (_MOMENT.fullmatch(value) or field["isDrawnNumber"]):
            await element.document.call(calls.NoteTexts())
        is_focused = at_once and field["kind"] == "text" and await attempt.ask(element, at_once[0])
        if field["kind"] != "segments" and not is_focused:
            await focus_field(attempt, element, field, "all")
        return element, field

    element, field = await attempt.keep_trying(prepare)
    if field["kind"] == "text" and _MOMENT.fullmatch(value) and not _DECIMAL.fullmatch(value):
        await _open_picker(attempt, element)
    if field["kind"] == "slider":
        await slide(attempt, element, value)
    elif field["kind"] == "segments" or await _is_first_segment(attempt, element, value):
        await fill_segments(attempt, element, value)
    elif "maxlength=1" in field["limits"] and 1 < len(value) <= len(await attempt.ask(element, calls.CodeBoxes())):
        await _fill_boxes(attempt, element, value)
    else:
        await _fill_field(attempt, element, field, value)


async def _open_picker(attempt: Attempt, element: Element) -> None:
    """Some open only on a click, and while they are shut their field shows text that the app never gets."""
    await attempt.settle()
    if not await has_picker(element):
        with suppress(NotYet):
            await pointer.click(attempt, element)
            await attempt.settle()
        await attempt.ask(element, calls.Focus(select="all"))


async def _is_first_segment(attempt: Attempt, element: Element, value: str) -> bool:
    is_more_than_a_number = element.facts["role"] == "spinbutton" and re.search(r"\d[-:/]\d", value)
    return bool(is_more_than_a_number and await attempt.ask(element, calls.Segments()))


async def _fill_field(attempt: Attempt, element: Element, field: Field, value: str) -> None:
    wanted = await attempt.ask(element, calls.ValueToSet(value=value)) if field["kind"] == "set" else value
    around = await texts_before_tags(element, value) if len(value) <= _MAX_KEYS else None

    async def read_back() -> None:
        if (shown := await value_after(attempt, element)) is None:
            return
        if shown != wanted and field["isForCode"]:
            shown = await _whole_code(attempt, element) or shown
        if shown != wanted and len(shown) == 1 and await _boxes_hold(attempt, element, wanted):
            return
        if not shown.strip() and around is not None and await became_tags(element, f"{value},", "", around):
            attempt.record.notes.append("the field made tags of it")
            return
        _compare(attempt, element, field, wanted, shown)

    with attempt.after_a_dialog(read_back):
        await _enter(attempt, element, field, value)
        await read_back()
        if await _is_draft(element, field, value):
            await _commit(attempt, element, field, value)
        elif value and await _has_open_list(element):
            attempt.record.notes.append(
                f"its list is open, and no option was clicked: {terms().verb('select')} does that"
            )


async def _is_draft(element: Element, field: Field, value: str) -> bool:
    """Whether the widget has yet to take its text: its picker is open, or it states another number."""
    if not field["isDrawnNumber"]:
        return field["kind"] == "text" and bool(_MOMENT.fullmatch(value)) and await has_picker(element)
    with suppress(Objection, Refused):
        stated = await element.call(calls.SliderValue())
        return bool(value) if stated is None else not is_reformatted(value, f"{stated:f}".rstrip("0").rstrip("."))
    return False


async def _has_open_list(element: Element) -> bool:
    with suppress(Objection, Refused):
        return element.facts["role"] == "combobox" and "expanded" in (await element.call(calls.Facts()))["states"]
    return False


async def _enter(attempt: Attempt, element: Element, field: Field, value: str) -> None:
    keyboard, document = attempt.tab.page.keyboard, element.document
    if field["kind"] == "set":
        attempt.mark_delivered()
        if not (field["type"] == "range" and field["isUnseen"] and await _step_onto(attempt, element, field, value)):
            attempt.mark_delivered()
            await attempt.ask(element, calls.SetField(value=value))
        return
    if field["kind"] == "editor":
        await press_keys(attempt, "ControlOrMeta+a")
        await document.call(calls.Drawn())  # Editors learn of a selection a moment later.
    if not value:
        await attempt.deliver(keyboard.press("Delete"))
    elif field["isTextArea"] and value.count("\n") > _MANY_LINES:
        attempt.mark_delivered()
        await attempt.ask(element, calls.ReplaceLines(value))
    elif field["keys"] == "each" and len(value) <= _MAX_KEYS and not re.search(r"[\r\n\t]", value):
        if field["value"]:
            await attempt.deliver(keyboard.press("Backspace"))
        await attempt.deliver(type_keys(document, value), seconds=len(value) * SECONDS_PER_KEY)
    elif not await _paste_lines(attempt, element, field, value):
        await attempt.deliver(insert_text(document, value), seconds=value.count("\n") * _SECONDS_PER_LINE)
        if field["keys"]:  # A filter that reads the field when a key is let go.
            is_plain = " " <= value[-1] <= "~" and not _is_secret(attempt)
            await attempt.deliver(keyboard.up(value[-1] if is_plain else "End"))


def _is_secret(attempt: Attempt) -> bool:
    """Single keys go into a trace, where no search for the whole secret finds them."""
    return attempt.record.secret or bool(attempt.secrets)


async def _step_onto(attempt: Attempt, slider: Element, field: Field, value: str) -> bool:
    """A drawn slider tells its app only when a key or the pointer lets go, so a key makes the last step."""
    limits = dict(limit.split("=", 1) for limit in field["limits"])
    try:
        goal, step = Decimal(value.strip()), Decimal(limits.get("step", "1"))
        is_lowest = goal - step < Decimal(limits.get("min", "0"))
    except InvalidOperation:
        return False
    await attempt.ask(slider, calls.SetField(value=str(goal + step if is_lowest else goal - step)))
    await attempt.settle()
    await attempt.deliver(attempt.tab.page.keyboard.press("ArrowDown" if is_lowest else "ArrowUp"))
    return await value_after(attempt, slider) in (None, await attempt.ask(slider, calls.ValueToSet(value=value)))


async def _whole_code(attempt: Attempt, element: Element) -> str:
    """An editor draws only the lines in view, and wraps long ones."""
    await press_keys(attempt, "ControlOrMeta+a")
    await element.document.call(calls.Drawn())
    text = await element.document.call(calls.CopySelection())
    await attempt.deliver(attempt.tab.page.keyboard.press("ArrowRight"))
    return text.replace("\r\n", "\n")


async def _boxes_hold(attempt: Attempt, first: Element, code: str) -> bool:
    boxes = await read_again(attempt, first, calls.CodeBoxes())
    return boxes is None or "".join(box["value"] for box in boxes).casefold() == code.casefold()


async def _fill_boxes(attempt: Attempt, first: Element, code: str) -> None:
    """A character into each, since not every row passes the focus on."""

    async def read_back() -> None:
        await attempt.settle()
        if not await _boxes_hold(attempt, first, code):
            raise Refused(f"The boxes from {first} on did not keep the value.")

    with attempt.after_a_dialog(read_back):
        for box, character in zip(await attempt.ask(first, calls.CodeBoxes()), code, strict=False):
            await attempt.ask(first.part(box["handle"]), calls.Focus(select="all"))
            if _is_secret(attempt):
                attempt.mark_delivered()
                await first.document.call(calls.InsertText(character))
                await attempt.deliver(attempt.tab.page.keyboard.up("End"))
            else:
                await attempt.deliver(type_keys(first.document, character))
        await read_back()


async def _commit(attempt: Attempt, element: Element, field: Field, value: str) -> None:
    """Most fields take a draft when they are left. One that drops it then, or keeps its picker open, wants Enter."""
    draft = await value_after(attempt, element)
    await leave_field(attempt, element)
    shown = await value_after(attempt, element)
    was_dropped = shown != draft and shown == (field["value"] or "")
    if was_dropped or (shown == draft and await has_picker(element)):
        await focus_field(attempt, element, field, "all")
        await _enter(attempt, element, field, value)
        await attempt.settle()
        await element.document.call(calls.HoldForm())
        await attempt.deliver(attempt.tab.page.keyboard.press("Enter"))
        await attempt.settle()
        await leave_field(attempt, element)
        shown = await value_after(attempt, element)
    if shown is None:
        return
    if shown != draft:
        _compare(attempt, element, field, value, shown)
    await return_to_field(attempt, element)


async def _paste_lines(attempt: Attempt, element: Element, field: Field, value: str) -> bool:
    """A code editor indents what is typed, and keeps what is pasted. Whether the page took the text that way."""
    is_long = value.count("\n") > _MANY_LINES
    if "\n" not in value or not (is_long or field["isForCode"] or re.search(r"\n[ \t]+\S", value)):
        return False
    attempt.mark_delivered()
    if not await element.document.call(calls.Paste(value)):
        return False
    # A field may forbid pasting.
    return await value_after(attempt, element) != (field["value"] or "") or field["value"] == value


def _compare(attempt: Attempt, element: Element, field: Field, wanted: str, shown: str) -> None:
    wanted = wanted.replace("\r\n", "\n")
    is_indented_anew = is_reindented(wanted, shown)
    if shown == wanted or (field["kind"] == "editor" and shown.split() == wanted.split() and not is_indented_anew):
        return
    holds = "something else" if attempt.record.secret else quote(shown, 200)
    if is_indented_anew and shown.split() == wanted.split():
        raise Refused(
            f"{element} changed the indentation: it holds {holds}.",
            hint="Use `type` and `press`, and correct it as a person would.",
        )
    # A card's field groups its digits, but a password must stay as it is.
    is_masked = is_reformatted(wanted, shown) or (field["kind"] == "text" and has_fixed_prefix(wanted, shown))
    if field["type"] != "password" and not is_indented_anew and is_masked:
        attempt.record.notes.append("the field reformatted it" + ("" if attempt.record.secret else f" to {holds}"))
        return
    limits = f" ({', '.join(field['limits'])})" if field["limits"] else ""
    hint = f"If it needs each key, empty it and use {terms().verb('type')}."
    raise Refused(f"{element} did not keep the value: it holds {holds}{limits}.", hint=hint)
