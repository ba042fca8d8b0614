"""Ticking boxes and choosing options. Each is read back."""

from __future__ import annotations

import re

from pagewitness.browser.actions import pointer
from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.drawn_select import DrawnSelect
from pagewitness.browser.actions.filling import fill_with
from pagewitness.browser.actions.menus import has_acted, note_action
from pagewitness.browser.actions.read_back import read_again
from pagewitness.browser.page.document import Element
from pagewitness.browser.page.refusals import NotYet, offer
from pagewitness.browser.witness import calls
from pagewitness.core.errors import Refused
from pagewitness.core.terms import terms
from pagewitness.core.text import fold, quote


async def check(attempt: Attempt) -> None:
    wanted = attempt.step.verb == "check"
    word = "checked" if wanted else "unchecked"

    element: Element

    async def once() -> bool:
        nonlocal element
        element = await attempt.element(attempt.step.subject, "check", calls.ReadField())
        field = await attempt.ask(element, calls.ReadField())
        if field["checked"] is None:
            raise Refused(f"{element} is no checkbox, radio or switch.", hint=f"Use {terms().verb('click')}.")
        if field["checked"] is wanted:
            return False
        if not wanted and element.facts["role"] == "radio":
            raise Refused(f"{element} cannot be unchecked.", hint="Check another of its group.")
        await pointer.click(attempt, element)
        if field["checked"] == "mixed":  # The first click only makes all of its group alike, one way or the other.
            await attempt.settle(field=element)
            if (now := await read_again(attempt, element, calls.ReadField())) and now["checked"] is (not wanted):
                await pointer.click(attempt, element)
                attempt.record.notes.append("it was mixed, and took two clicks")
        return True

    async def read_back() -> None:
        await attempt.settle(field=element)
        field = await read_again(attempt, element, calls.ReadField())
        if field and field["checked"] is not wanted:
            raise Refused(f"{element} was clicked, but is not {word}.")

    with attempt.after_a_dialog(read_back):
        if await attempt.keep_trying(once):
            await read_back()
        else:
            attempt.record.notes.append(f"it was already {word}")


async def select(attempt: Attempt) -> None:
    values = list(attempt.step.all_values)
    element: Element
    chosen = ""  # What a native select is to show.
    drawn: DrawnSelect | None = None

    async def prepare() -> str | None:
        """Returns the text to fill in, if the choice is a suggestion of a text field."""
        nonlocal element, chosen, drawn
        found = await attempt.element(attempt.step.subject, "select", calls.FieldIn())
        facts = await attempt.ask(found, calls.FieldIn())
        element = Element(found.document, facts)
        if facts["field"]["hasSuggestions"]:
            return await _suggestion(attempt, element, values)
        if facts["field"]["kind"] != "select":
            drawn = await _drawn_select(attempt, element)
            return None
        await pointer.aim(attempt, element, press=False, next=[calls.LabelsToChoose(values, handle=element.handle)])
        chosen = await attempt.ask(element, calls.LabelsToChoose(values=values))
        was_delivered, attempt.delivered = attempt.delivered, True
        try:
            await attempt.ask(element, calls.ChooseOptions(values=values))
        except NotYet:
            attempt.delivered = was_delivered
            raise
        if len(values) == 1 and re.match(rf"{re.escape(fold(values[0]))} ?\(", fold(chosen)):
            attempt.record.notes.append(f"the option was {quote(chosen, 80)}")
        return None

    async def read_back() -> None:
        if drawn:
            await drawn.read_back(values)
            return
        await attempt.settle(field=element)
        field = await read_again(attempt, element, calls.ReadField())
        if not field or field["value"] == chosen:
            return
        menu, shown = await element.document.call(calls.ReadMenu()), field["value"] or ""
        if not (menu and has_acted(attempt, is_shown=menu["isEchoed"], is_menu=menu["isReset"])):
            raise Refused(f"{element} did not keep the choice: it shows {quote(shown, 100)}.")
        note_action(attempt, shown)

    with attempt.after_a_dialog(read_back):
        if (suggestion := await attempt.keep_trying(prepare)) is not None:
            await fill_with(attempt, suggestion)
        elif drawn:
            await drawn.choose(values)
        else:
            await read_back()


async def _drawn_select(attempt: Attempt, element: Element) -> DrawnSelect:
    await element.document.call(calls.NoteTexts())
    choice = await attempt.ask(element, calls.ReadChoice(""))
    # Plain words may be the label of a control that is still loading. If none comes, they may yet open a list.
    if not choice["isControl"] and attempt.seconds_left > 0:
        raise NotYet(f"{element} is no select.", hint="Name the select itself.")
    return DrawnSelect(attempt, Element(element.document, choice["control"]), choice)


async def _suggestion(attempt: Attempt, element: Element, values: list[str]) -> str:
    if len(values) != 1:
        raise Refused(f"{element} takes one option.", hint="Give a single `value`.")
    offered = await attempt.ask(element, calls.Suggestions())
    for each in offered:
        if fold(values[0]) in (fold(each["value"]), fold(each["label"])):
            return each["value"]
    hint = f"{offer(values[0], [each['value'] for each in offered])}. Other text goes in with {terms().verb('fill')}."
    raise NotYet(f"{element} has no option {quote(values[0], 80)}.", hint=hint)
