"""Moves the real pointer onto an element, through any frames, and presses it there."""

from __future__ import annotations

from contextlib import suppress
from typing import Literal

from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.login_prompt import refuse_behind_login_prompt
from pagewitness.browser.page.document import Element, Next, Objection, Replaced
from pagewitness.browser.page.refusals import NotYet, refusal_for
from pagewitness.browser.page.tab import Interrupted
from pagewitness.browser.witness import answers, calls
from pagewitness.core.errors import Refused
from pagewitness.core.targets import parse_target
from pagewitness.core.text import unescape_stars

Point = tuple[float, float]
Button = Literal["left", "right", "middle"]
_FRAME_TRIES = 10


def refuse_in_firefox(attempt: Attempt, deed: str) -> None:
    """For input that an installed Firefox takes without complaint, and turns into something else."""
    if attempt.browser.engine.is_installed_firefox:
        raise Refused(f"In Firefox, pagewitness cannot {deed}.", hint="Leave out --engine to do this in Chromium.")


def admit_clicks(attempt: Attempt, clicks: int) -> None:
    if clicks > 1:
        refuse_in_firefox(attempt, "make a double or triple click")


def aim_call(attempt: Attempt, *, usable: bool = True, press: bool = True, is_item: bool = False) -> calls.Aim:
    """Fields and tick boxes are pressed too, but only what a `click` or a menu's item brings up is recorded."""
    reveals = attempt.step.verb == "click" or is_item
    return calls.Aim(usable, press, attempt.since, _words_asked(attempt), reveals=reveals)


async def aim(attempt: Attempt, element: Element, *, usable: bool = True, press: bool = True, next: Next = ()) -> Point:
    """Where in the tab the pointer reaches the element, scrolling as needed."""
    call = aim_call(attempt, usable=usable, press=press, is_item=element.facts["role"] == "menuitem")
    spot = await attempt.ask(element, call, next=() if element.document.parent else next)
    if (start := spot["start"]) and element.document is attempt.tab.main:
        await attempt.tab.guard(attempt.tab.page.mouse.move(start["x"] + 0.5, start["y"]), navigation=False)
    return await _in_tab(attempt, element, spot)


async def aim_drop(attempt: Attempt, goal: Element) -> Point:
    spot = await attempt.ask(goal, calls.AimDrop())
    if spot["under"]:
        attempt.record.notes.append(f"where it was dropped, {Element(goal.document, spot['under'])} lay on top")
    return await _in_tab(attempt, goal, spot)


async def _in_tab(attempt: Attempt, element: Element, spot: answers.Spot) -> Point:
    document, scrolled = element.document, spot["scrolled"]
    while (parent := document.parent) is not None:
        try:
            spot = outer = await parent.call(
                calls.ThroughFrame(handle=(await document.place())["handle"], x=spot["x"], y=spot["y"])
            )
        except Objection as objection:
            raise refusal_for(objection, str(element), parent) from None
        if outer["turned"]:
            refuse_in_firefox(attempt, "aim into a frame that is rotated, skewed or mirrored")
            return await _middle_of(element)
        document, scrolled = parent, scrolled or spot["scrolled"]
    if scrolled and element.document is not attempt.tab.main:
        # Input is routed to a frame by the last picture that was drawn.
        await attempt.tab.main.call(calls.Drawn())
    return spot["x"], spot["y"]


def _words_asked(attempt: Attempt) -> str:
    """Plain text that is only a part of an element means the place where it stands, as for a double click on a word."""
    if attempt.step.verb not in ("click", "hover"):
        return ""
    target = parse_target(attempt.step.subject)
    return unescape_stars(target.value) if target.kind == "text" or target.role == "clickable" else ""


async def _middle_of(element: Element) -> Point:
    handle = await element.playwright_handle()
    box = await element.document.tab.guard(handle.bounding_box())
    await handle.dispose()
    if box is None:
        raise NotYet(f"{element} is not visible.")
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


async def move_onto(attempt: Attempt, element: Element, *, usable: bool = True, press: bool = True) -> Point:
    point = await aim(attempt, element, usable=usable, press=press)
    for nudge in range(_FRAME_TRIES):
        await attempt.tab.guard(attempt.tab.page.mouse.move(point[0] + nudge % 2 / 10, point[1]), navigation=False)
        if element.document is attempt.tab.main or await element.document.call(calls.SawPointer()):
            return point
        await attempt.tab.main.call(calls.Drawn())
    raise NotYet(f"The pointer does not reach {element} in its frame.")


def has_touch(attempt: Attempt) -> bool:
    return bool(attempt.browser.emulation.device.get("has_touch")) and attempt.tab.cdp is not None


async def touch(attempt: Attempt, phase: Literal["Start", "Move", "End", "Cancel"], point: Point | None = None) -> None:
    assert attempt.tab.cdp
    event = {"type": f"touch{phase}", "touchPoints": [{"x": point[0], "y": point[1]}] if point else []}
    await attempt.deliver(attempt.tab.cdp.send("Input.dispatchTouchEvent", event))


async def press_at(attempt: Attempt, point: Point, clicks: int = 1, button: Button = "left") -> None:
    """On a touch screen a plain click is a tap."""
    admit_clicks(attempt, clicks)
    if has_touch(attempt) and (clicks, button) == (1, "left") and not attempt.step.keys:
        await touch(attempt, "Start", point)
        await touch(attempt, "End")
    else:
        await attempt.deliver(attempt.tab.page.mouse.click(*point, button=button, click_count=clicks))


async def click(attempt: Attempt, element: Element, clicks: int = 1, button: Button = "left") -> None:
    """Raises NotYet only if the page saw no press."""
    is_framed = element.document is not attempt.tab.main
    point = await (move_onto if is_framed else aim)(attempt, element)
    was_delivered = attempt.delivered
    await press_at(attempt, point, clicks, button)
    # A page that has moved on took the press.
    with suppress(Interrupted, Replaced):
        verdict = await element.document.call(calls.PressVerdict())
        if not verdict:
            await refuse_behind_login_prompt(attempt)
        if verdict == "missed":
            attempt.delivered = was_delivered
            raise NotYet(f"{element} moved away or was covered just as it was pressed.", hint="Nothing was clicked.")
