"""Moves a slider that the page draws by its arrow keys, to the number or the words that it states."""

from __future__ import annotations

from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.read_back import read_again
from pagewitness.browser.page.document import Element
from pagewitness.browser.page.refusals import offer
from pagewitness.browser.witness import calls
from pagewitness.core.errors import Refused
from pagewitness.core.text import fold, quote

_MAX_KEYS = 1000


async def slide(attempt: Attempt, slider: Element, value: str) -> None:
    try:
        goal = float(value)
    except ValueError:
        goal = None

    async def read_back() -> None:
        await attempt.settle()
        if goal is not None:
            if (now := await read_again(attempt, slider, calls.SliderValue())) not in (goal, None):
                raise Refused(f"{slider} did not keep the value: it is at {now:g}.")
        elif (field := await read_again(attempt, slider, calls.ReadField())) and not _says(field["value"], value):
            raise Refused(f"{slider} did not keep the value: it is at {quote(field['value'] or '', 80)}.")

    with attempt.after_a_dialog(read_back):
        await (_to_words(attempt, slider, value) if goal is None else _to_number(attempt, slider, goal))
        await read_back()


def _says(stated: str | None, value: str) -> bool:
    return fold(stated or "") == fold(value)


async def _press(attempt: Attempt, key: str) -> None:
    await attempt.deliver(attempt.tab.page.keyboard.press(key))


async def _to_number(attempt: Attempt, slider: Element, goal: float) -> None:
    seen: list[float] = []
    while (now := await attempt.ask(slider, calls.SliderValue())) != goal:
        if now is None:
            raise Refused(f"{slider} states no value, so it cannot be set to one.", hint="Drag it.")
        if now in seen or len(seen) >= _MAX_KEYS:
            raise Refused(
                f"{slider} stopped at {now:g}, not {goal:g}.", hint="Choose a value on its scale, or drag it."
            )
        seen.append(now)
        await _press(attempt, "ArrowRight" if now < goal else "ArrowLeft")


async def _to_words(attempt: Attempt, slider: Element, value: str) -> None:
    """Words do not say which way to go, so it tries both, and goes back if neither leads there."""

    async def stated() -> str:
        return (await attempt.ask(slider, calls.ReadField()))["value"] or ""

    seen: list[str] = []

    async def walk(key: str, goal: str) -> bool:
        passed: list[str] = []
        while not _says(now := await stated(), goal) and now not in passed and len(passed) < _MAX_KEYS:
            passed.append(now)
            await _press(attempt, key)
        seen.extend(passed)
        return _says(now, goal)

    start = await stated()
    if not start.strip("-.0123456789"):
        raise Refused(f"{slider} takes a number.")
    if not (await walk("ArrowRight", value) or await walk("ArrowLeft", value)):
        await walk("ArrowRight", start)
        raise Refused(f"{slider} has no step {quote(value, 80)}.", hint=offer(value, list(dict.fromkeys(seen))))
