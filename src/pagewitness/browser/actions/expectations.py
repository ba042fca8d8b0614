"""Expectations wait until they hold, and lean towards failing."""

from __future__ import annotations

import unicodedata
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pagewitness.browser.actions.absences import OpenWork, expect_absence, too_early
from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.virtual_lists import list_around, require_countable, virtual_lists
from pagewitness.browser.page.document import Element, Objection, Replaced
from pagewitness.browser.page.evaluate import Thrown, evaluate
from pagewitness.browser.page.locate import Found, find
from pagewitness.browser.page.refusals import Missing, NotYet
from pagewitness.browser.witness import answers, calls
from pagewitness.core.errors import Code, Refused
from pagewitness.core.facts import Download, Exchange, Message
from pagewitness.core.requests import parse_request, short_url, url_matches
from pagewitness.core.steps import Step
from pagewitness.core.targets import Target, parse_target
from pagewitness.core.text import contains, fold, matches, one_line, quote, to_json
from pagewitness.rules.downloads import fault_in_download
from pagewitness.rules.outcomes import name_of

_MAX_ERROR_BYTES = 100_000
_COUNT_OTHERWISE = "Expect the total that the page shows, or filter it first."
_RECORD = [calls.Record()]


def _plain(text: str) -> str:
    return fold(unicodedata.normalize("NFC", text)).translate(str.maketrans("‘’“”", "''\"\""))


async def expect(attempt: Attempt) -> None:
    step, tab, target = attempt.step, attempt.tab, parse_target(attempt.step.subject)
    if step.count == 0:
        await expect_absence(attempt, "whole")
        return
    has_test = any(each is not None for each in (step.text, step.contains, step.value, step.state))
    is_bare = not has_test and step.count is None and not (step.within or step.nth)

    work = OpenWork(attempt)

    async def once() -> Found | None:
        running = await work.names() if work.was_open else []
        if (
            tab.dialog
            and is_bare
            and target.kind == "text"
            and matches(_plain(target.value), _plain(tab.dialog.message))
        ):
            return None
        found = await find(
            tab, step.subject, "whole", step.within, role_alone=step.count is not None, next=_RECORD, nth=step.nth
        )
        if not (found.count or step.nth) and has_test and target.kind == "text" and target.role:
            found = await find(tab, step.subject, "whole", step.within, role_alone=True)
        unseen = await _drop_unseen(found)
        if unseen and found.count < (step.count or 1):
            raise unseen
        if step.count is not None and (found.count != step.count or found.unread):
            if found.unread:
                raise NotYet(tab.unread_part() or "A frame could not be read.")
            is_last_try = attempt.seconds_left <= 0 and found.count < step.count
            if is_last_try and (around := await list_around(attempt.browser, tab, found.elements, found.scopes)):
                message = f"{found.count:,} match in view, and {around} draws only the rows in view."
                raise NotYet(message, hint=_COUNT_OTHERWISE)
            raise NotYet(f"{found.count:,} match, not {step.count:,}.")
        if not found.count and step.count is None:
            if is_bare and _came_and_went(attempt, target):
                return None
            raise Missing(step.subject, f"Nothing matches {target}" + (" there" if step.within else ""))
        if has_test and found.count > len(found.elements):
            raise Refused(f"{found.count:,} elements match {target}.", hint="Name one, or add `in`.")
        for element, state in zip(found.elements, found.sightings, strict=True):
            attempt.record.secret |= state["secret"] and step.value is not None
            if fault := _fault(step, element, state):
                several = f" ({found.count} match, and all must fit: add `in` or `nth`)" if found.count > 1 else ""
                raise NotYet(f"{element} {fault}{several}.")
        # An earlier action's message may yet give way to this one's.
        if all(each["isMessage"] and each["wasThere"] for each in found.sightings) and (
            running := running or await work.names()
        ):
            raise too_early(running)
        if found.count == 1:
            with suppress(NotYet):
                await attempt.note_hit(found.elements[0], found.scopes[0] if len(found.scopes) == 1 else None)
        tab.expected_messages.update(_plain(state["text"]) for state in found.sightings)
        return found

    if (found := await attempt.keep_trying(once)) is None:
        return
    await require_countable(attempt.browser, tab, step.nth, found.elements, found.scopes)
    if step.count is not None:
        await _require_no_others(attempt, found)
    elif step.value is None and step.state is None and not step.goes_by_position:
        attempt.record.held_before = all(each["wasThere"] for each in found.sightings)


async def _drop_unseen(found: Found) -> NotYet | None:
    """Takes out the matches that are no evidence, and says why of the first."""
    matches = list(zip(found.elements, found.sightings, strict=True))
    doubts = [await _doubt_about(*match) for match in matches]
    kept = [match for match, doubt in zip(matches, doubts, strict=True) if not doubt]
    # Of many, only the first were examined. If none of those counts, the others are not taken on trust.
    found.count = found.count - len(matches) + len(kept) if kept else 0
    found.elements, found.sightings = [element for element, _ in kept], [sighting for _, sighting in kept]
    return next(filter(None, doubts), None)


async def _doubt_about(element: Element, sighting: answers.Sighting) -> NotYet | None:
    document, overlay = element.document, sighting["overlay"]
    if editor := sighting["typedIn"]:
        hint = "To check the editor itself, name it and give `text` or `contains`."
        return NotYet(f"It is only what was typed into {Element(document, editor)}.", hint=hint)
    with suppress(Objection, Replaced):
        while not overlay and (parent := document.parent):
            overlay, document = await parent.call(calls.Overlay(handle=(await document.place())["handle"])), parent
    if not overlay:
        return None
    cover = str(Element(document, overlay))
    return NotYet(f"{element} is there, but hidden under {cover}.", code=Code.COVERED, culprit=cover)


async def _require_no_others(attempt: Attempt, found: Found) -> None:
    """A count of the rows that happen to be drawn says nothing of the list."""
    step = attempt.step

    def told_apart(found: Found) -> set[tuple[str, str]]:
        return {(each.facts["name"], each.facts["context"]) for each in found.elements}

    async def search() -> None:
        if told_apart(await find(attempt.tab, step.subject, "whole", step.within, role_alone=True)) - told_apart(found):
            hint = f"The list draws only the rows in view. {_COUNT_OTHERWISE}"
            raise Refused(f"{found.count:,} match in view, and more out of it.", hint=hint)

    for each in await virtual_lists(attempt.browser, attempt.tab, found.scopes):
        if await each.holds_any(found.elements):
            await each.scroll_through(search)


def _is_about(target: Target, message: Message, whole: bool) -> bool:
    if target.kind == "text" and target.role == message.role and not whole:
        return True
    if target.kind != "text" and not (target.kind == "role" and target.role == message.role):
        return False
    return matches(_plain(target.value) if whole else f"*{_plain(target.value)}*", _plain(message.text))


def _came_and_went(attempt: Attempt, target: Target) -> bool:
    """Only the last message counts: "Saved" that gave way to "Could not save" is no success."""
    messages = attempt.tab.messages
    if not messages or not _is_about(target, messages[-1], whole=True):
        return False
    attempt.tab.expected_messages.add(_plain(messages[-1].text))
    attempt.record.notes.append("it was shown, and is gone again")
    return True


def _fault(step: Step, element: Element, facts: answers.Sighting) -> str:
    fault = _mismatch(step, element, facts)
    if facts["isPartial"] and (step.text is not None or step.value is not None or (fault and step.contains)):
        return "draws only the lines in view, and the others cannot be read: scroll to a line, and use `contains`"
    return fault


def _mismatch(step: Step, element: Element, facts: answers.State) -> str:
    text = facts["text"] or facts["value"] or ""
    shown = "something else" if facts["secret"] else quote(facts["text"].replace("\n", " ") or text, 200)
    if step.text is not None and not matches(_plain(step.text), _plain(text)):
        return f"reads {shown}, not {quote(step.text, 100)}"
    lines = text.splitlines()
    if step.contains is not None and not contains("\n".join(filter(None, map(_plain, lines))), _plain(step.contains)):
        return f"reads {shown}, without {quote(step.contains, 100)}"
    if step.value is not None and step.value not in (facts["value"], facts["optionValue"]):
        if facts["value"] is None or facts["secret"]:
            return "holds something else" if facts["secret"] else "has no value; use `text`"
        return f"holds {quote(facts['value'], 200)}, not {quote(step.value, 100)}"
    if step.state is not None and not _has_state(element, facts, step.state):
        if mark := facts["stateClass"]:
            return f"is not known to be {step.state}: it has the class {mark}, which a `css=` target can test"
        return f"is not {step.state}"
    return ""


def _has_state(element: Element, facts: answers.State, state: str) -> bool:
    if state in ("checked", "unchecked"):
        return facts["checked"] is (state == "checked")
    if state == "enabled":
        is_disabled = "disabled" in facts["states"] or "disabled" in facts["stateClass"].lower()
        return not is_disabled and element.facts["role"] != "text"
    return state in facts["states"]


async def expect_no(attempt: Attempt) -> None:
    step, tab, target = attempt.step, attempt.tab, parse_target(attempt.step.subject)
    await expect_absence(attempt, "part")
    for message in () if step.within else tab.messages:
        if _is_about(target, message, whole=False) and _plain(message.text) not in tab.expected_messages:
            hint = "To wait for it to go, `expect` it first."
            raise Refused(f"It was shown since the last action: {message.role} {quote(message.text, 200)}.", hint=hint)


async def _until(attempt: Attempt, fault: Callable[[], Awaitable[str]]) -> None:
    async def once() -> None:
        if message := await fault():
            raise NotYet(message)

    await attempt.keep_trying(once)


async def _note_if_unchanged(attempt: Attempt, what: Literal["url", "title"]) -> None:
    with suppress(Refused):
        before = await attempt.tab.main.call(calls.PageBefore(attempt.tab.acted_at), next=[calls.Page()])
        if before is not None and before[what] == (await attempt.tab.main.call(calls.Page()))[what]:
            attempt.record.held_before = True


async def expect_url(attempt: Attempt) -> None:
    async def fault() -> str:
        url = (await attempt.tab.main.call(calls.Page()))["url"]
        if url.startswith("chrome-error:"):
            return "The browser shows its own error page."
        return "" if url_matches(attempt.step.subject, url) else f"The address is {quote(url, 200)}."

    await _until(attempt, fault)
    await _note_if_unchanged(attempt, "url")


async def expect_title(attempt: Attempt) -> None:
    async def fault() -> str:
        title = (await attempt.tab.main.call(calls.Page()))["title"]
        return "" if matches(_plain(attempt.step.subject), _plain(title)) else f"The title is {quote(title, 200)}."

    await _until(attempt, fault)
    await _note_if_unchanged(attempt, "title")


async def expect_download(attempt: Attempt) -> None:
    async def fault() -> str:
        downloads = attempt.browser.downloads.since(attempt.last_action)
        named = [each for each in downloads if each.path and matches(fold(attempt.step.subject), fold(each.name))]
        if faults := [_fault_in(attempt, each) for each in named]:
            return f"{quote(named[0].name, 80)} {faults[0]}." if all(faults) else ""
        seen = ", ".join(f"{quote(each.name, 80)} {one_line(each.failure)}".strip() for each in downloads[:5])
        return f"Since the last action, the downloads were: {seen or 'none'}."

    await _until(attempt, fault)


def _fault_in(attempt: Attempt, download: Download) -> str:
    errors = {
        entry.answer.body: f"{name_of(sent, attempt.tab.url)} -> {sent.answer}"
        for entry in attempt.browser.network.entries
        if (sent := entry.exchange).step >= attempt.last_action and sent.went_wrong and entry.answer
    }
    with suppress(OSError), Path(download.path).open("rb") as file:  # A person's browser may have moved it.
        return fault_in_download(download.name, file.read(_MAX_ERROR_BYTES).decode(errors="replace"), errors)
    return ""


async def expect_request(attempt: Attempt) -> None:
    pattern = parse_request(attempt.step.subject)

    def word(exchange: Exchange) -> str:
        answer = exchange.failure or exchange.status or ("cancelled" if exchange.cancelled else "no answer")
        return one_line(f"{exchange.method} {short_url(exchange.url, attempt.tab.url)} -> {answer}", 120)

    async def fault() -> str:
        sent = [
            entry.exchange for entry in attempt.browser.network.entries if entry.exchange.step >= attempt.last_action
        ]
        same = [each for each in sent if pattern.fits(each.method, each.url)]
        if fitting := [each for each in same if pattern.fits_status(each.status) and not each.failure]:
            for exchange in fitting:
                exchange.expected = (exchange.status or 0) >= 400  # A 200 says nothing of an error inside it.
            attempt.record.notes += ["it was answered by a mock"] if all(each.mocked for each in fitting) else []
            return ""
        telling = same or [each for each in sent if each.kind in ("fetch", "xhr", "document") and not each.background]
        return f"Since the last action, the requests were: {', '.join(map(word, telling[-5:])) or 'none'}."

    await _until(attempt, fault)


async def expect_js(attempt: Attempt) -> None:
    async def fault() -> str:
        try:
            value = await evaluate(attempt.tab, attempt.step.subject, seconds=max(attempt.seconds_left, 1))
        except Thrown as error:
            return error.message
        return "" if value is True else f"It gave {one_line(to_json(value), 200)}, not true."

    await _until(attempt, fault)
