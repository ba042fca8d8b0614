"""A browser session. Every step passes through here: turn, admission, deadline, findings, journal."""

from __future__ import annotations

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, TypeVar, cast

from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.actions.handlers import HANDLERS, Handler
from pagewitness.browser.actions.login_prompt import report_login_prompt
from pagewitness.browser.browser import Browser
from pagewitness.browser.errors import BrowserError
from pagewitness.browser.launch.engine import START_SECONDS, Engine, first_line
from pagewitness.browser.launch.spare import engine_for
from pagewitness.browser.logs.sent import SentWrites
from pagewitness.browser.page.tab import Interrupted, Tab
from pagewitness.core.errors import PagewitnessError, Refused
from pagewitness.core.facts import Finding, StepRecord
from pagewitness.core.one_time_codes import UsedCodes
from pagewitness.core.settings import Settings
from pagewitness.core.steps import Step, check_meaning
from pagewitness.core.terms import terms
from pagewitness.core.traits import Trait
from pagewitness.core.variables import Variables
from pagewitness.evidence.scrub.known import ProjectRedactor
from pagewitness.rules.caps import gravest, weight_of
from pagewitness.rules.secrets.steps import refuse_masked
from pagewitness.session.gate import Gate
from pagewitness.session.logins import Logins
from pagewitness.session.look import look_step
from pagewitness.session.noise import Noise
from pagewitness.session.observer import Observer
from pagewitness.session.server.expectations import expect_mail, expect_stored
from pagewitness.session.server.observer import ServerObserver
from pagewitness.session.view import View

Feature = TypeVar("Feature")
MAX_JOURNAL = 1000
_SOFT_AGAIN_SECONDS = 1.0
_MAX_EXCHANGES_PER_STEP = 200
log = logging.getLogger(__name__)


class Session:
    def __init__(
        self,
        settings: Settings,
        *,
        name: str = "",
        engine: Engine | None = None,
        storage_state: Any = None,
        base_url: str | None = None,
    ) -> None:
        """With `engine`, it has a context of its own in that shared browser. Nothing starts before the first step."""
        self.settings, self.name = settings, name
        self.engine, self._owns_engine = engine or engine_for(settings), engine is None
        self.redactor = ProjectRedactor(settings)
        self.variables = Variables(settings.secrets, lambda: self.browser.clock.now().date())
        self.variables.on_code = self.redactor.add
        self._used_codes = UsedCodes(settings.home / "one-time-codes")
        self.journal: deque[StepRecord] = deque(maxlen=MAX_JOURNAL)
        # Tools that may change a page, each with the step it last followed.
        self.done_beside_steps: dict[str, int] = {}
        self.browser = Browser(settings, self.engine, self.redactor, isolated=engine is not None)
        self.browser.base_url = base_url or settings.base_url
        self.browser.on_context.append(self._on_context)
        self.browser.on_tab.append(self._on_tab)
        self._sign_up_server()
        self._sent = SentWrites(self.browser, self.browser.network)
        self.noise = Noise(settings.allow)
        self.logins = Logins(settings, self.browser)
        self.view = View(self.browser)
        self.handlers: dict[str, Handler] = {
            **HANDLERS,
            "look": partial(look_step, self.view, settings.budget),
            "expect_stored": lambda attempt: expect_stored(self.server, attempt),
            "expect_mail": lambda attempt: expect_mail(self.server, attempt),
        }
        self.gate = Gate()
        self.running: StepRecord | None = None  # The step under way.
        self.untold: list[Finding] = []  # Those of a batch that was cancelled before its reply.
        self.is_over = False  # It was asked to end; whoever serves it lets go of it.
        self._features: dict[object, object] = {}
        self._queue = asyncio.Lock()
        self._holder: asyncio.Task[Any] | None = None
        self.last_action = 0  # The number of the step from which `expect_request` looks on.
        if storage_state is not None:
            self.browser.context_options["storage_state"] = storage_state
        elif settings.login:
            self.browser.context_options["storage_state"] = self.logins.read(settings.login, may_be_path=True)

    @property
    def base_url(self) -> str | None:
        return self.browser.base_url

    @base_url.setter
    def base_url(self, url: str | None) -> None:
        self.browser.base_url = url

    def _sign_up_server(self) -> None:
        """As the first observer, so that the others see what the rows said of a step."""
        self.server = ServerObserver(self.browser, self.journal)
        self.observers: list[Observer] = [self.server]

    @property
    def is_busy(self) -> bool:
        return self._queue.locked()

    def feature(self, make: Callable[[Session], Feature]) -> Feature:
        """The session's one instance of a feature's class, made on first use. An Observer is signed up too."""
        if make not in self._features:
            made = self._features[make] = make(self)
            if isinstance(made, Observer):
                self.observers.append(made)
        return cast(Feature, self._features[make])

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Have the browser alone. The task that has the turn may ask for it again."""
        if self._holder is asyncio.current_task():
            yield
            return
        await self._take_turn()
        try:
            yield
        finally:
            self._give_turn_up()

    @asynccontextmanager
    async def turn_aside(self) -> AsyncIterator[None]:
        """Inside a turn: let others look while this task only waits."""
        self._give_turn_up()
        try:
            yield
        except Exception:
            await self._take_turn()
            raise
        await self._take_turn()

    async def _take_turn(self) -> None:
        await self._queue.acquire()
        self._holder = asyncio.current_task()

    def _give_turn_up(self) -> None:
        if self._holder is asyncio.current_task():
            self._holder = None
            self._queue.release()

    async def perform(self, step: Step, by: Handler | None = None, *, journaled: bool = True) -> StepRecord:
        """Run one step and journal it. A refusal is in the record, not raised. `by` replaces the verb's handler."""
        async with self.turn():
            began = time.monotonic()
            self.browser.step_number += 1
            record = self.running = StepRecord(self.browser.step_number, step)
            if journaled:
                self.journal.append(record)
            attempt = None
            try:
                self.gate.admit()
                async with asyncio.timeout(self._seconds_for(step)), self.gate.yielding():
                    attempt = await self._prepare(record)
                    if not step.has(Trait.WAITS_FOR_PERSON):
                        await self._run(attempt, by or self.handlers[step.verb])
                if step.has(Trait.WAITS_FOR_PERSON):
                    await self.gate.perform(attempt.step, record)
            except asyncio.CancelledError:
                record.failure = "It was cancelled" + (
                    " after its input was sent." if attempt and attempt.delivered else "."
                )
                raise
            except Exception as error:  # noqa: BLE001 - whatever it was, the step did not succeed.
                record.fail(self.refusal_for(error))
                is_false = attempt is not None and isinstance(error, Refused) and not isinstance(error, Interrupted)
                record.is_soft_failure = is_false and bool(step.soft or step.has(Trait.READS_PAGE))
            finally:
                self.running = None
            await self._conclude(record, attempt)
            record.seconds = time.monotonic() - began
            return record

    def _seconds_for(self, step: Step) -> float:
        """The last resort: each wait inside a step has a shorter limit of its own."""
        waits = 6 * max(step.timeout or 0, self.settings.timeout) + self.settings.load_timeout
        return waits + START_SECONDS + len(step.subject) / 10

    def refusal_for(self, error: Exception) -> PagewitnessError:
        """Any error, as one that can be shown."""
        if isinstance(error, PagewitnessError):
            return error
        if isinstance(error, TimeoutError):
            return Refused("It did not finish in time, and may have been done in part.", hint="Look before you retry.")
        if "Connection closed" in str(error):
            self.browser.give_up()
        if isinstance(error, BrowserError) or "Connection closed" in str(error):
            return Refused(f"The browser could not do it: {first_line(error)}", hint="Look before you retry.")
        log.error("unexpected error", exc_info=error)
        return Refused(f"A bug in pagewitness: {type(error).__name__}: {first_line(error)}", hint="Please report it.")

    async def _prepare(self, record: StepRecord) -> Attempt:
        refuse_masked(record.step)
        if wait := self.variables.seconds_until_fresh(record.step, self._used_codes):
            await asyncio.sleep(wait)
        step, secrets = self.variables.fill_in(record.step)
        record.secret = bool(secrets)
        if step != record.step:
            check_meaning(step)
        if step.soft and step.timeout is None and self._has_waited_in_vain():
            step = replace(step, timeout=min(self.settings.timeout, _SOFT_AGAIN_SECONDS))
        self.browser.policy.admit_step(step)
        for observer in self.observers:
            await observer.admit(step)
        tab = await self.browser.tab(None if step.tab == "new" else step.tab)
        record.tab, record.url_before = tab.id, tab.url
        if tab.dialog and not step.has(Trait.PAST_DIALOGS) and step.tab != "new":
            raise tab.obstacle() or AssertionError()
        for observer in self.observers:
            await observer.before_step(record)
        if step.spec.group == "action" and not step.has(Trait.LOOKS_BACK):
            self.last_action, tab.acted_at = record.number, tab.now()
            tab.read_back = None
            tab.messages.clear()
            tab.expected_messages.clear()
        return Attempt(self.browser, tab, step, record, self.variables, secrets, self.last_action)

    def _has_waited_in_vain(self) -> bool:
        """A soft expectation has already given the page its full time since it was last touched."""
        for record in islice(reversed(self.journal), 1, None):
            if not record.step.only_reads:
                break
            if record.is_soft_failure and record.seconds >= self.settings.timeout:
                return True
        return False

    async def _run(self, attempt: Attempt, handler: Handler) -> None:
        try:
            await handler(attempt)
        except Interrupted as interruption:
            # For these the input is the whole step. Any other was cut short, and cannot be vouched for.
            is_done = attempt.step.has(Trait.PRESSES | Trait.LOADS | Trait.LOOKS_BACK)
            if not attempt.delivered or interruption.why == "crash":
                raise
            if interruption.why == "dialog" and attempt.step.has(Trait.TYPES) and attempt.step.has(Trait.OVERWRITES):
                raise  # It came with the click for the focus, so the value was never entered.
            if interruption.why == "closed" and not self.browser.is_running:
                raise Refused("The browser ended during the step, which may have been done.") from None
            if not is_done:
                attempt.record.notes.append(f"cut short, and not read back. {interruption.message}")
        if attempt.delivered:
            await attempt.settle()
            await report_login_prompt(attempt)

    async def _conclude(self, record: StepRecord, attempt: Attempt | None) -> None:
        browser = self.browser
        if attempt:
            if record.secret and attempt.step.has(Trait.KEYSTROKES):
                self.redactor.add_keystrokes(attempt.step.typed or "")
            tab = attempt.tab
            record.tab, record.url, record.dialog = tab.id, tab.url, tab.dialog
            record.actor, record.clock = browser.shown_owner(tab), browser.clock.in_force
            entries = browser.network.since(attempt.first_request)
            sent = [entry.exchange for entry in entries]
            record.commands = sorted({each.operation for each in sent if each.is_write} - {""})
            record.exchanges += gravest(sent, _MAX_EXCHANGES_PER_STEP, weight_of)
            record.messages = [*tab.take_new_messages(), *record.messages]
            if refusal := self._blocked_navigation(attempt):
                record.fail(refusal)
            if tab.take_file_chooser():
                record.notes.append(f"it opens a file chooser: {terms().answer_chooser}")
        record.findings += await browser.findings.take(self._acted_at(attempt))
        record.writes += browser.consequences.take_writes()
        record.sent += self._sent.take()
        record.downloads, record.mocks = browser.downloads.take_finished(), browser.mocks.in_force
        for observer in self.observers:
            await (observer.after_step(record) if attempt else observer.between_steps(record.findings))
        record.findings, record.hidden = self.noise.sift(record.findings)

    def _blocked_navigation(self, attempt: Attempt) -> Refused | None:
        """A link or a redirect may have led the tab to an origin that the policy forbids."""
        pages = [
            entry.exchange
            for entry in self.browser.network.since(attempt.first_request)
            if entry.exchange.kind == "document" and entry.exchange.url == entry.page_url and entry.exchange.failure
        ]
        return next(filter(None, (self.browser.policy.origins.refusal(page.url) for page in pages)), None)

    def _acted_at(self, attempt: Attempt | None) -> float:
        """A loop that began before this time is background."""
        if attempt and attempt.delivered:
            return attempt.since
        return self.browser.current.now() if self.browser.current else 0

    async def catch_up(self) -> list[Finding]:
        """What went wrong since the last step ended. It is added to that step's record."""
        findings = await self.browser.findings.take(self._acted_at(None))
        if self.journal:
            self.journal[-1].sent += self._sent.take()
        for observer in self.observers:
            await observer.between_steps(findings)
        findings, _ = self.noise.sift(findings)
        if self.journal:
            self.journal[-1].findings += findings
            self.journal[-1].writes += self.browser.consequences.take_writes()
        findings, self.untold = [*self.untold, *findings], []
        return findings

    async def _on_context(self) -> None:
        for observer in self.observers:
            await observer.context_opened()

    async def _on_tab(self, tab: Tab) -> None:
        for observer in self.observers:
            await observer.tab_opened(tab)

    async def close(self) -> None:
        """End the features and the browser. The next step would start a new browser."""
        await self.gate.close()
        observers, self._features = self.observers, {}
        self._sign_up_server()
        for observer in reversed(observers):
            try:
                await observer.close()
            except Exception:
                log.exception("a feature failed to close")
        await self.stop_browser()

    async def stop_browser(self) -> None:
        """The journal and the features stay."""
        await self.browser.close()
        if self._owns_engine:
            await self.engine.close()
