"""Typing and pressing keys. What went into a field is read back."""

from __future__ import annotations

import asyncio
import re
from contextlib import suppress

from pagewitness.browser.actions import pointer
from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.read_back import (
    has_lost_spaces,
    is_among,
    is_other_amount,
    letters,
)
from pagewitness.browser.actions.shortcuts import press_keys
from pagewitness.browser.page.document import Document, Element, Objection, Replaced
from pagewitness.browser.page.refusals import NotYet
from pagewitness.browser.page.tab import Interrupted
from pagewitness.browser.witness import calls
from pagewitness.browser.witness.answers import Field
from pagewitness.core.errors import Refused
from pagewitness.core.text import quote
from pagewitness.rules.secrets.names import is_secret, looks_random, mentions_secret

SECONDS_PER_KEY = 0.1
_BETWEEN_TAGS = re.compile(r"[,;，]| $")


async def field_at(attempt: Attempt, target: str, *next: calls.ElementCall[object]) -> tuple[Element, Field]:
    found = await attempt.element(target, "fill", calls.FieldIn(), *next)
    facts = await attempt.ask(found, calls.FieldIn())
    return Element(found.document, facts), facts["field"]


def admit_text(attempt: Attempt, element: Element, field: Field, text: str) -> None:
    attempt.variables.admit_secrets(attempt.secrets, element.document.url)
    name = element.facts["name"]
    if field["secret"] or (looks_random(text) and (is_secret(name, text) or mentions_secret(name))):
        attempt.record.secret = True
        attempt.browser.redactor.add(text)
    elif not attempt.secrets:
        attempt.browser.redactor.add_public(text)
    if field["readOnly"]:
        raise Refused(f"{element} is read-only.", hint="If it opens a picker, click it.")


async def focus_field(attempt: Attempt, element: Element, field: Field, select: calls.Selection) -> None:
    """Only where a person could: not when it is covered or disabled."""
    if field["kind"] == "editor" and not field["focused"]:
        await pointer.click(attempt, element)
        await attempt.settle()
    else:
        await pointer.aim(attempt, element, press=False, next=[calls.Focus(select, handle=element.handle)])
    if not await attempt.ask(element, calls.Focus(select=select)):
        await pointer.click(attempt, element)
        if not (await attempt.ask(element, calls.ReadField()))["focused"] and field["kind"]:
            raise Refused(f"{element} does not take the focus.", hint="Something else on the page holds on to it.")


async def leave_field(attempt: Attempt, element: Element) -> None:
    attempt.mark_delivered()
    await element.document.call(calls.Blur())
    await attempt.settle()


async def has_picker(element: Element) -> bool:
    with suppress(Objection, Refused):
        return await element.call(calls.HasPicker())
    return False


async def return_to_field(attempt: Attempt, element: Element) -> None:
    """For the keys of the next step, unless that brings its picker up again."""
    attempt.mark_delivered()
    with suppress(Objection):
        await element.call(calls.Focus(select="none"))
    await attempt.settle()
    if await has_picker(element):
        await leave_field(attempt, element)
        outcome = "but its picker is still open" if await has_picker(element) else "to close its picker"
        attempt.record.notes.append(f"the focus has left the field, {outcome}")


async def insert_text(document: Document, text: str) -> None:
    # Firefox's protocol cannot insert text, and Playwright's stand-in goes unnoticed by frameworks and editors.
    if document.tab.browser.settings.engine == "firefox":
        await document.call(calls.InsertText(text=text))
    else:
        await document.tab.page.keyboard.insert_text(text)


async def type_keys(document: Document, text: str) -> None:
    for keys, other in re.findall(r"([ -~\n\r\t]+)|([^ -~\n\r\t])", text):
        await (document.tab.page.keyboard.type(keys) if keys else insert_text(document, other))


async def value_after(attempt: Attempt, element: Element) -> str | None:
    """The field's value once the page has reacted; None when the page has moved on."""
    await attempt.settle(field=element)
    try:
        return str((await element.call(calls.ReadField()))["value"] or "")
    except (Objection, Interrupted, Replaced):
        pass
    # A framework may have drawn the field anew.
    with suppress(Objection, Refused):
        if (focused := await element.document.call(calls.FocusedField())) and focused["name"] == element.facts["name"]:
            return str(focused["field"]["value"] or "")
    attempt.tab.raise_for_dialog()
    attempt.record.notes.append("the field went away before it could be read back")
    return None


async def _focus_for_keys(attempt: Attempt, text: str) -> tuple[Element, Field] | None:
    """The element that keys will go to, if any has the focus."""
    if into := attempt.step.into:

        async def prepare() -> tuple[Element, Field]:
            element, field = await field_at(attempt, into)
            if text:
                admit_text(attempt, element, field, text)
            await focus_field(attempt, element, field, "end")
            return element, field

        return await attempt.keep_trying(prepare)
    await attempt.tab.arrive(attempt.timeout)
    for document in (attempt.tab.main, *attempt.tab.frames()) if text else ():
        with suppress(Replaced):
            if (facts := await document.call(calls.FocusedField())) and facts["role"] != "iframe":
                admit_text(attempt, element := Element(document, facts), facts["field"], text)
                with suppress(NotYet):
                    await attempt.note_hit(element)
                return element, facts["field"]
    attempt.variables.admit_secrets(attempt.secrets, attempt.tab.url)
    return None


async def type_text(attempt: Attempt) -> None:
    text = attempt.step.subject
    focus = await _focus_for_keys(attempt, text)
    document, seconds = focus[0].document if focus else attempt.tab.main, len(text) * SECONDS_PER_KEY
    is_field = focus is not None and focus[1]["kind"] in ("text", "editor")
    # Enter and Tab send the field or leave it.
    if focus is None or not is_field or re.search(r"[\n\t]", text):
        await attempt.deliver(type_keys(document, text), seconds=seconds)
        if not is_field:
            attempt.record.notes.append(f"the keys went to {focus[0] if focus else 'the page'}, which is no text field")
        return
    around = await texts_before_tags(focus[0], text)
    # The browser goes on with the keys after a dialog, so their end has to be awaited then.
    typing = asyncio.ensure_future(type_keys(document, text))
    typing.add_done_callback(lambda done: done.cancelled() or done.exception())

    async def type_and_read_back() -> None:
        await attempt.deliver(asyncio.shield(typing), seconds=seconds)
        await _compare_typed(attempt, *focus, text, around)

    try:
        with attempt.after_a_dialog(type_and_read_back):
            await type_and_read_back()
    finally:
        if not attempt.tab.read_back:
            typing.cancel()


async def texts_before_tags(element: Element, text: str) -> list[str] | None:
    """What stands beside a field that may make tags of this text."""
    return await _texts_around(element) if _BETWEEN_TAGS.search(text) else None


async def _texts_around(element: Element) -> list[str] | None:
    with suppress(Objection, Refused):
        return (await element.call(calls.ReadChoice("")))["around"]
    return None


async def became_tags(element: Element, text: str, shown: str, before: list[str]) -> bool:
    """Whether each piece of the text newly stands beside the field, but for an unfinished one that is still in it."""
    pieces = [piece.strip() for piece in _BETWEEN_TAGS.split(text)]
    if pieces[-1] and not shown.strip().endswith(pieces[-1]):
        return False
    tags, now = list(filter(None, pieces[:-1])), await _texts_around(element) or []
    return bool(tags) and all(is_among(tag, now) and not is_among(tag, before) for tag in tags)


async def _compare_typed(attempt: Attempt, element: Element, field: Field, text: str, around: list[str] | None) -> None:
    if (shown := await value_after(attempt, element)) is None:
        return
    # A full field may hold the text already. Only typing over a selection rightly changes nothing.
    is_unchanged = field["kind"] == "text" and shown == (field["value"] or "") and not field["hasSelection"]
    if text in shown and not is_unchanged:
        return
    if attempt.record.secret:
        attempt.browser.redactor.add(shown)
    if around is not None and await became_tags(element, text, shown, around):
        attempt.record.notes.append("the field made tags of it")
        return
    holds = "something else" if attempt.record.secret else quote(shown, 200)
    if has_lost_spaces(text, shown):
        raise Refused(f"{element} lost the spaces that were typed: it holds {holds}.")
    with suppress(Objection):  # A row of one-character boxes passes the focus on.
        if not (await element.call(calls.ReadField()))["focused"]:
            attempt.record.notes.append(f"the focus moved on; {element} holds {holds}")
            return
    is_misread = not field["value"] and text != letters(text) and is_other_amount(text, shown)
    if letters(text) not in letters(shown) or shown == (field["value"] or "") or is_misread:
        raise Refused(f"{element} did not keep what was typed: it holds {holds}.")
    attempt.record.notes.append(f"the field reformatted it to {holds}")


async def press(attempt: Attempt) -> None:
    if await _focus_for_keys(attempt, "") is None:
        with suppress(Replaced):
            await attempt.tab.main.call(calls.NoteShown(attempt.since))
    await press_keys(attempt, attempt.step.subject)
