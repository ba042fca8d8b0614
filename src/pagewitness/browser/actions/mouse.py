"""Clicking, hovering, dragging and scrolling."""

from __future__ import annotations

import asyncio
import math
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import cast

from playwright.async_api import Error

from pagewitness.browser.actions import pointer
from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.shortcuts import runs_on_mac
from pagewitness.browser.actions.tracks import search_along
from pagewitness.browser.actions.virtual_lists import virtual_lists
from pagewitness.browser.page.document import Element, Objection, Replaced
from pagewitness.browser.page.locate import find, find_one, hit_of
from pagewitness.browser.page.reading import all_nodes, read_outline
from pagewitness.browser.page.refusals import NotYet
from pagewitness.browser.page.tab import Interrupted
from pagewitness.browser.witness import calls
from pagewitness.core.errors import Code, Refused
from pagewitness.core.keys import parse_held_keys
from pagewitness.core.targets import parse_target
from pagewitness.core.terms import terms
from pagewitness.core.text import fold
from pagewitness.replies.lines import label
from pagewitness.rules.shortcuts import on_system

_DRAG_MOVES, _MAX_DRAG_MOVES = 8, 40
_STRIDE = 12  # Pixels. A page may listen only on the thing that is dragged, and lose a pointer that jumps off it.
_FINGER_REST = 0.1  # Lifted while it moves, a finger flings the page, and the next tap only stops that.
_CLOCK_SLACK = 20  # Milliseconds.


@asynccontextmanager
async def _holding(attempt: Attempt) -> AsyncIterator[None]:
    keyboard, tab = attempt.tab.page.keyboard, attempt.tab
    keys = parse_held_keys(attempt.step.keys) if attempt.step.keys else []
    keys = keys and on_system(keys, await runs_on_mac(tab), click=True)
    try:
        for key in keys:
            await tab.guard(keyboard.down(key))
        yield
    finally:
        for key in reversed(keys):
            with suppress(Refused, Error):
                await tab.guard(keyboard.up(key), navigation=False)


async def click(attempt: Attempt) -> None:
    step = attempt.step
    clicks, button = step.clicks or 1, cast(pointer.Button, step.button or "left")

    async def once() -> None:
        is_plain = not (step.keys or parse_target(step.subject).point)
        element = await attempt.element(step.subject, "click", *[pointer.aim_call(attempt)] * is_plain)
        if element.facts["role"] == "option" and await attempt.ask(element, calls.IsNativeOption()):
            raise Refused(f"{element} belongs to a native select.", hint=f"Use {terms().verb('select')} on that.")
        async with _holding(attempt):
            if point := parse_target(step.subject).point:
                await pointer.press_at(attempt, point, clicks, button)
            else:
                await pointer.click(attempt, element, clicks, button)

    try:
        await attempt.keep_trying(once)
    except Refused as refusal:
        if refusal.code in (Code.NOT_FOUND, Code.NEAR_MISS):
            refusal.hint = await _advice_on_option(attempt) or refusal.hint
        raise


async def _advice_on_option(attempt: Attempt) -> str:
    """The list of a native select is the browser's, and no part of the page."""
    wanted = fold(parse_target(attempt.step.subject).value)
    with suppress(Refused, Objection):
        for node in all_nodes((await read_outline(attempt.tab)).nodes):
            if wanted in map(fold, node.get("options", ())):
                return f"It is an option of {label(node['role'], node['name'])}: use {terms().verb('select')} on that."
    return ""


async def _move_to(attempt: Attempt, element: Element, target: str, *, usable: bool = False) -> pointer.Point:
    if point := parse_target(target).point:
        await attempt.tab.guard(attempt.tab.page.mouse.move(*point), navigation=False)
        return point
    return await pointer.move_onto(attempt, element, usable=usable, press=False)


async def hover(attempt: Attempt) -> None:
    async def once() -> None:
        await _move_to(attempt, await attempt.element(attempt.step.subject, "any"), attempt.step.subject)

    await attempt.keep_trying(once)
    attempt.mark_delivered()


@dataclass(slots=True)
class _Grip:
    """The mouse's button or a finger."""

    attempt: Attempt
    at: pointer.Point
    is_finger: bool

    async def press(self, source: Element) -> None:
        """And hold for as long as the page counts before it lets a drag begin."""
        attempt, since = self.attempt, self.attempt.tab.now()
        if self.is_finger:
            await pointer.touch(attempt, "Start", self.at)
        else:
            await attempt.deliver(attempt.tab.page.mouse.down())
        if left := await source.document.call(calls.HoldLeft(since - _CLOCK_SLACK)):
            await asyncio.sleep(left / 1000)
            await source.document.call(calls.Drawn())

    async def move(self, to: pointer.Point, steps: int = 1) -> None:
        (x, y), self.at = self.at, to
        if not self.is_finger:
            await self.attempt.deliver(self.attempt.tab.page.mouse.move(*to, steps=steps))
            return
        for step in range(1, steps + 1):
            await pointer.touch(self.attempt, "Move", (x + (to[0] - x) * step / steps, y + (to[1] - y) * step / steps))

    async def release(self, *, cancel: bool = False) -> None:
        if self.is_finger:
            await asyncio.sleep(_FINGER_REST)
            await pointer.touch(self.attempt, "Cancel" if cancel else "End")
            return
        if cancel:
            await self.attempt.deliver(self.attempt.tab.page.keyboard.press("Escape"))
        await self.attempt.deliver(self.attempt.tab.page.mouse.up())


async def drag(attempt: Attempt) -> None:
    """Real pointer moves serve both kinds of drag: the browser's own, and one that a script follows."""
    tab, to = attempt.tab, attempt.step.to or ""

    async def prepare() -> tuple[pointer.Point, Element, Element]:
        source = await attempt.element(attempt.step.subject, "any")
        goal, _ = await find_one(tab, to, "any")
        attempt.record.drop = await hit_of(goal)
        return await _move_to(attempt, source, attempt.step.subject, usable=True), source, goal

    (x, y), source, goal = await attempt.keep_trying(prepare)
    # Emulated touches never begin the browser's own drag and drop.
    grip = _Grip(attempt, (x, y), pointer.has_touch(attempt) and not await attempt.ask(source, calls.IsDraggable()))
    try:
        end = parse_target(to).point or await _point_on(attempt, goal)
        middle = await _point_on(attempt, source)
        await source.document.call(calls.NotePage())
        await grip.press(source)
        await grip.move((x + (6 if end[0] >= x else -6), y + (6 if end[1] >= y else -6)), 2)
        if not parse_target(to).point:
            with suppress(Objection):  # A list may draw its items anew when a drag begins.
                await goal.call(calls.IsVisible())
                end = await pointer.aim_drop(attempt, goal)
        await grip.move(end, _moves_between((x, y), end))
        await tab.main.call(calls.Drawn())
        await grip.move(end)
    except Refused:
        if attempt.delivered and not tab.obstacle():
            await grip.release(cancel=True)
        raise
    await grip.release()
    # A point may be meant to draw or to select text, and two documents may each hold half of the result.
    if source.document is goal.document and not any(parse_target(end).point for end in (attempt.step.subject, to)):
        await _read_drag_back(attempt, source, goal, (x, y))
    elif not parse_target(attempt.step.subject).point:
        await _note_move(attempt, source, middle)


def _moves_between(start: pointer.Point, end: pointer.Point) -> int:
    return max(_DRAG_MOVES, min(_MAX_DRAG_MOVES, round(math.dist(start, end) / _STRIDE)))


async def _note_move(attempt: Attempt, source: Element, start: pointer.Point) -> None:
    """The outline has no places, so it would show nothing of a shape that was moved."""
    with suppress(Objection, Replaced, Interrupted):
        await attempt.settle()
        has_moved = math.dist(middle := await _point_on(attempt, source), start) > 2
        attempt.record.notes.append(f"it is {'now' if has_moved else 'still'} at {middle[0]:.0f},{middle[1]:.0f}")


async def _read_drag_back(attempt: Attempt, source: Element, goal: Element, start: pointer.Point) -> None:
    with suppress(Objection, Replaced, Interrupted):  # An end that is gone, a new page or a dialog is an effect.
        await attempt.settle()
        if await source.document.call(calls.HasOnlyNewClasses()):  # What follows the pointer goes back with it.
            await attempt.deliver(attempt.tab.page.mouse.move(*start))
            await attempt.settle()
        is_in_vain = await source.document.call(calls.WasInVain([source.handle, goal.handle]))
        sent = [each for each in attempt.browser.network.since(attempt.first_request) if not each.exchange.background]
        # What came and went may be the drag's own preview, so it does not count.
        if is_in_vain and not (sent or attempt.record.running):
            hint = "If it has a handle, drag that. To try a drag that is to do nothing, give a point: `at=X,Y`."
            raise Refused(f"{source} was dragged to {goal}, but the page is as it was.", hint=hint)


async def _point_on(attempt: Attempt, goal: Element) -> pointer.Point:
    """The goal's middle, without scrolling the source away from under the pointer."""
    left, top, width, height = (await goal.document.call(calls.Boxes(handles=[goal.handle])))[0]
    return left + width / 2, top + height / 2


async def _search_lists(attempt: Attempt) -> None:
    """Brings up a row or column that its list draws only when it is in view."""
    step, tab, target = attempt.step, attempt.tab, parse_target(attempt.step.subject)
    longer = re.compile(rf"{re.escape(target.value)}(?<=\d)\d", re.IGNORECASE)  # "Row 30" is not "Row 3".

    async def is_there() -> bool:
        with suppress(NotYet, Replaced):
            found = await find(tab, step.subject, "any", step.within)
            return any(not longer.search(each.facts["name"]) for each in found.elements)
        return False

    if target.kind in ("ref", "at") or await is_there():
        return
    scopes = (await find(tab, step.subject, "any", step.within)).scopes if step.within else []
    for document in (tab.main, *tab.frames()):
        within = [scope.handle for scope in scopes if scope.document is document] if scopes else None
        for track in await document.call(calls.Tracks(within)):
            attempt.mark_delivered()
            if await search_along(attempt, document, track, is_there):
                return
    # A cell may be out of view both ways.
    for grid in await virtual_lists(attempt.browser, tab, scopes):
        if grid.facts["sideways"] and await grid.scroll_until(is_there):
            return


async def scroll(attempt: Attempt) -> None:
    step, tab = attempt.step, attempt.tab
    is_page = step.subject.lower() == "page"
    if not is_page and step.by is None:
        with suppress(NotYet, Replaced):
            await _search_lists(attempt)
        attempt.start_waiting_anew()
    element = None if is_page else await attempt.keep_trying(lambda: attempt.element(step.subject, "any"))
    if element and step.by is None:
        attempt.mark_delivered()
        await attempt.ask(element, calls.BringIntoView())
        return
    by = step.by if step.by is not None else (await tab.main.call(calls.Page()))["view"][1] * 0.9
    document = element.document if element else tab.main
    attempt.mark_delivered()
    result = await document.call(calls.ScrollBy(element.handle if element else None, by))
    if result is None and element:
        # A canvas, a map or a list that moves its own content listens for the wheel.
        await pointer.move_onto(attempt, element, usable=False, press=False)
        await attempt.deliver(tab.page.mouse.wheel(0, by))
        await tab.main.call(calls.Drawn())
        attempt.record.notes.append("it got one turn of the wheel, and the page decides how far that goes")
    elif result and (is_page or result["sideways"] or abs(result["moved"] - by) > 1):
        ending = "" if abs(result["moved"] - by) <= 1 else ", the end" if by > 0 else ", the top"
        way = " sideways" * result["sideways"]
        attempt.record.notes.append(f"scrolled {result['moved']} px{way} to {result['at']}/{result['range']}{ending}")
