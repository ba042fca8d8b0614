"""One step as it runs: what a verb's handler has to work with."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pagewitness.browser.actions.hydration import await_hydration
from pagewitness.browser.actions.settle import settle
from pagewitness.browser.actions.virtual_lists import require_countable
from pagewitness.browser.browser import Browser
from pagewitness.browser.page.document import Element, Next, Objection, Replaced
from pagewitness.browser.page.locate import find_one, hit_of
from pagewitness.browser.page.reading import adopt_closed_roots, explain
from pagewitness.browser.page.refusals import Missing, NotYet, refusal_for
from pagewitness.browser.page.tab import Interrupted, Tab
from pagewitness.browser.witness import calls
from pagewitness.core.facts import Message, StepRecord
from pagewitness.core.steps import Step
from pagewitness.core.traits import Trait
from pagewitness.core.variables import Variables
from pagewitness.rules.starting import asks_for_more

Result = TypeVar("Result")
_PAUSES = (0.02, 0.05, 0.05, 0.1)


@dataclass(slots=True)
class Attempt:
    browser: Browser
    tab: Tab
    step: Step  # With its variables filled in.
    record: StepRecord
    variables: Variables
    secrets: set[str]  # The names of those that the step holds.
    last_action: int  # The number of the latest action, this step included.
    delivered: bool = False  # Input has reached the page, so the step must not be tried again.
    since: float = 0
    first_request: int = 0
    _began: float = field(default_factory=time.monotonic)
    _is_settled: bool = False

    def __post_init__(self) -> None:
        self.since, self.first_request = self.tab.now(), self.browser.network.count

    @property
    def timeout(self) -> float:
        return self.browser.settings.timeout if self.step.timeout is None else self.step.timeout

    @property
    def seconds_left(self) -> float:
        return self._began + self.timeout - time.monotonic()

    @property
    def has_written(self) -> bool:
        return any(each.exchange.is_steps_write for each in self.browser.network.since(self.first_request))

    def start_waiting_anew(self) -> None:
        self._began = time.monotonic()

    async def keep_trying(self, work: Callable[[], Awaitable[Result]]) -> Result:
        """Repeat `work`, which must leave the page as it is when it fails, until it succeeds or time is up."""
        for turn in range(10**9):
            try:
                return await work()
            except Interrupted as interruption:
                if interruption.why != "navigation":
                    raise
                await self.tab.arrive(self.seconds_left)
            except (NotYet, Replaced) as refusal:
                if turn == 0 and isinstance(refusal, Missing) and await adopt_closed_roots(self.tab):
                    continue
                if self.seconds_left <= 0 and not (isinstance(refusal, Missing) and self._may_yet_come()):
                    raise await explain(self.tab, refusal) if isinstance(refusal, Missing) else refusal from None
                await asyncio.sleep(_PAUSES[min(turn, len(_PAUSES) - 1)])
        raise AssertionError("unreachable")

    def _may_yet_come(self) -> bool:
        """The app is still loading its own code, or has asked for new parts while the step waited."""
        now = time.monotonic()
        if self.step.timeout is not None or now - self._began >= self.browser.settings.load_timeout:
            return False
        tab = self.tab
        own = [
            each
            for each in self.browser.network.entries
            if (each.exchange.tab, each.load) == (tab.id, tab.loads) and self.browser.is_app(each.exchange.url, tab.url)
        ]
        lately = max(self._began, now - 2 * self.timeout)
        parts = ((each.exchange.url, each.started) for each in own if each.exchange.kind not in ("image", "other"))
        return self.browser.consequences.awaits_code(tab) or asks_for_more(parts, lately)

    async def element(self, target: str, want: calls.Want, *next: calls.ElementCall[object]) -> Element:
        """One look for the step's target, which is noted in the record. `next` is what will be asked about it."""
        ahead = [calls.Record(), *next] if self.record.hit is None else []
        element, scope = await find_one(self.tab, target, want, self.step.within, ahead, self.step.nth)
        if (
            self.step.spec.group == "action"
            and (came := await await_hydration(self.browser, element, self.timeout)) is not None
        ):
            self.record.notes += [] if came else ["the page has not hydrated, so it may not react"]
            self.start_waiting_anew()
            element, scope = await find_one(self.tab, target, want, self.step.within, nth=self.step.nth)
        await require_countable(self.browser, self.tab, self.step.nth, [element], [scope] if scope else [])
        await self.note_hit(element, scope)
        return element

    async def note_hit(self, element: Element, scope: Element | None = None) -> None:
        if self.record.hit is None or self.record.hit.ref != element.ref:
            self.record.hit = await hit_of(element)
            self.record.scope = await hit_of(scope) if scope else None

    async def ask(self, element: Element, call: calls.ElementCall[Result], *, next: Next = ()) -> Result:
        """A call to the witness about an element, with its objections worded."""
        try:
            return await element.call(call, next=next)
        except Objection as objection:
            refusal = refusal_for(objection, str(element), element.document)
            # What a name found a moment ago may have been redrawn since. A ref that was asked for fails in `find`.
            if objection.why in ("gone", "moved", "renamed"):
                raise NotYet(refusal.message, hint=refusal.hint) from None
            raise refusal from None

    async def deliver(self, work: Awaitable[Result], *, seconds: float = 0) -> Result:
        """Send input to the page."""
        self.delivered, self._is_settled = True, False
        return await self.tab.guard(work, navigation=False, seconds=seconds)

    def mark_delivered(self) -> None:
        self.delivered, self._is_settled = True, False

    @contextmanager
    def after_a_dialog(self, read_back: Callable[[], Awaitable[None]]) -> Iterator[None]:
        """If a dialog cuts the input inside short, the step that answers it runs `read_back`."""

        async def later() -> list[str]:
            self.record = replace(self.record, notes=[], messages=[])  # The step's own has been reported.
            await read_back()
            return self.record.notes

        try:
            yield
        except Interrupted as interruption:
            if interruption.why != "dialog" or not self.delivered:
                raise
            self.tab.read_back = later
            self.record.notes.append("it is read back once the dialog is answered")

    async def settle(self, seconds: float | None = None, *, field: Element | None = None) -> None:
        """Wait for what the input so far has caused. A `field` will be read back next."""
        if self._is_settled:
            return
        limit = max(self.timeout, 1) if seconds is None else seconds
        next = [calls.ReadField(handle=field.handle)] if field and field.document is self.tab.main else []
        cut_at = time.monotonic() + limit
        settled = await settle(self.browser, self.tab, self.since, self.first_request, limit, next)
        while seconds is None and time.monotonic() >= cut_at and self._is_still_starting(limit / 2):
            cut_at = time.monotonic() + limit / 2
            settled = await settle(self.browser, self.tab, self.since, self.first_request, limit / 2, next)
        self._is_settled = True
        self.record.running = settled.running
        self.record.revealed = settled.revealed
        self.record.messages += [Message("", text) for text in dict.fromkeys(settled.passing)]

    def _is_still_starting(self, lately: float) -> bool:
        now = time.monotonic()
        is_over = now - self._began >= self.browser.settings.load_timeout
        if not self.step.has(Trait.LOADS) or self.step.timeout is not None or is_over:
            return False
        requests = self.browser.network.since(self.first_request)
        return asks_for_more(((entry.exchange.url, entry.started) for entry in requests), now - lately)
