"""One try at a check, in a browser context of its own: setup, login, steps and teardown."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pagewitness.browser.actions.open_work import finish_writes
from pagewitness.browser.capture.tracing import TraceAndVideo
from pagewitness.browser.launch.engine import Engine
from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.lock import Effects, Recorded
from pagewitness.checks.format.model import Command, Instruction, Item, Line
from pagewitness.checks.format.templates import Scope, references, substitute_item
from pagewitness.checks.running.commands import for_this_system, run_command
from pagewitness.checks.running.logins import Logins, Saved
from pagewitness.checks.running.options import Options
from pagewitness.checks.running.outcome import details_of, fill_in_result
from pagewitness.checks.running.plan import Job, base_url_of
from pagewitness.checks.running.rows.hold import hold_to_recorded_rows
from pagewitness.checks.running.schedule import must_run_alone, turn
from pagewitness.checks.running.snapshots import StepSnapshots
from pagewitness.checks.running.verdict import Phase, Played, excuse_problems, judge
from pagewitness.core.errors import PagewitnessError, Refused, Unavailable
from pagewitness.core.facts import StepRecord
from pagewitness.core.settings import Settings
from pagewitness.core.steps import Step
from pagewitness.core.text import one_line
from pagewitness.core.traits import Trait
from pagewitness.core.variables import REFERENCE
from pagewitness.core.verbs import MAIN_ACTOR
from pagewitness.evidence.bundle.model import Attachment, CheckResult, now
from pagewitness.evidence.bundle.records import Details
from pagewitness.handover.control import control_of
from pagewitness.rules.secrets import Redactor, names_a_secret_field
from pagewitness.session.observer import Observer
from pagewitness.session.session import Session

INTERRUPTED = "It was interrupted."
_MIN_TEARDOWN_SECONDS = 30


class Driver:
    """Plays a check as it is written. Healing, proving and a model each override a part of it."""

    counts_problems = True

    async def before_steps(self, attempt: CheckAttempt) -> None:
        """The setup and the login are done."""

    async def play(self, attempt: CheckAttempt, line: Line, recorded: Recorded | None) -> None:
        """One of the check's `steps`. It has failed if the last of `attempt.played` has."""
        await attempt.perform(line)

    async def instruct(self, attempt: CheckAttempt, instruction: Instruction, recorded: Recorded | None) -> None:
        with attempt.own_step(instruction, f"do {instruction.text}") as record:
            record.fail(Unavailable("A `do` step needs a model."))

    async def conclude(self, attempt: CheckAttempt) -> None:
        """The attempt has its verdict, and its browser is closed."""


class CheckAttempt:
    def __init__(
        self,
        job: Job,
        settings: Settings,
        options: Options,
        *,
        engine: Engine,
        logins: Logins,
        scratch: Path,
        driver: Driver,
        on_step: Callable[[str], None],
        observers: Sequence[Observer] = (),
    ) -> None:
        self.job, self.check, self.scratch = job, job.check, scratch
        self.scope = Scope(self.check.variables, options.variables)
        self.lock = job.lock()
        self.result: CheckResult = job.result()
        self.played: list[Played] = []
        self.phase: Phase = "setup"
        self.interrupted = self.timed_out = False
        self.command_variables: dict[str, str] = {}  # More for the environment of its commands.
        self._options, self._engine, self._logins, self._driver = options, engine, logins, driver
        self._on_step, self._observers = on_step, observers
        self._base_url = base_url_of(self.check, settings)
        self._settings = settings.model_copy(update=self._own_settings(settings))
        self._limit: asyncio.Timeout | None = None
        self._snapshots = StepSnapshots(scratch)
        self._open_session(None, Redactor())

    def _own_settings(self, settings: Settings) -> dict[str, Any]:
        allow = [*self.check.allow, *(self.check.login.allow if self.check.login else ())]
        return {
            "base_url": self._base_url or None,
            "viewport": self.job.viewport or settings.viewport,
            "allow": [*settings.allow, *allow],
            "output": self.scratch,
            "folders": [*settings.folders, *{item.place.file.parent for item in self.check.items()}],
            "login": None if self.check.login else settings.login,
        }

    def _open_session(self, state: Any, known: Redactor) -> None:
        """Its browser context starts with its first step."""
        self.session = Session(self._settings, engine=self._engine, storage_state=state)
        control_of(self.session).entrance = self._options.entrance
        self.session.redactor.absorb(known)
        self.session.observers += self._observers
        self.session.server.is_shared = self._options.workers > 1 and not must_run_alone(
            self.check, self._options.variables
        )
        self._tracing = TraceAndVideo(
            self.session.browser, self.scratch, trace=self._options.trace, video=self._options.video
        )

    async def _replace_session(self, saved: Saved | None) -> None:
        earlier = self.session
        await earlier.close()
        self._open_session(saved.state if saved else None, earlier.redactor)
        self.session.redactor.absorb(saved.redactor if saved else earlier.redactor)

    @property
    def has_failed(self) -> bool:
        return bool(self.played and self.played[-1].record.failure)

    def interrupt(self, *, even_teardown: bool) -> None:
        if self.phase != "teardown" or even_teardown:
            self.interrupted = True
            if self._limit and not self._limit.expired():
                self._limit.reschedule(0)

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        """The time inside does not count against the check's limit."""
        limit, clock = self._limit, asyncio.get_running_loop().time
        if limit is None or (end := limit.when()) is None or limit.expired() or self.interrupted:
            yield
            return
        left = end - clock()
        limit.reschedule(None)
        try:
            yield
        finally:
            if not (limit.expired() or self.interrupted):
                limit.reschedule(clock() + left)

    async def picture(self) -> None:
        """Show the page as it is now with the last of `played`."""
        await self._snapshots.look(self.session, self.played[-1])

    async def run(self, *observers: Observer) -> CheckResult:
        self._observers = [*self._observers, *observers]
        self.session.observers += observers
        began, self.result.started = time.monotonic(), now()
        seconds = self.check.timeout or self._options.time_limit
        try:
            try:
                await self._within(seconds, self._main)
            finally:
                self.phase = "teardown"
                await self._within(max(seconds, _MIN_TEARDOWN_SECONDS), self._teardown)
            details = await details_of(self.played, self.session)
            traces, videos = await self._tracing.stop()
            self.result.attachments += [Attachment(trace.stem, str(trace), "trace") for trace in traces]
            self.result.attachments += [Attachment("video", str(video), "video") for video in videos]
            self.result.notes += dict.fromkeys(self._tracing.notes)
        finally:
            await self.session.close()
        self.result.seconds = time.monotonic() - began
        self._conclude(details)
        await self._driver.conclude(self)
        return self.result

    async def _within(self, seconds: float, work: Callable[[], Any]) -> None:
        count = len(self.played)
        try:
            async with asyncio.timeout(seconds) as self._limit:
                await work()
        except TimeoutError:
            self.timed_out = True
            if len(self.played) == count:
                self.played.append(Played(next(self.check.items()), self.phase, _blank_record(), "start"))
            record = self.played[-1].record
            record.failure = INTERRUPTED if self.interrupted else f"The time limit of {seconds:g} s ran out."
            record.is_soft_failure = False
            record.hint = "" if self.interrupted else "The check's `timeout`, or --time-limit, sets it."
            self._limit = None
            await self._snapshots.look(self.session, self.played[-1])
        finally:
            self._limit = None

    async def _main(self) -> None:
        self._hide_secrets()
        check = self.check
        if await self._play(check.preparation) and await self._log_in() and await self._play(check.actor_logins):
            self.phase = "setup"
            if await self._play(check.setup[len(check.preparation) :]):
                self.phase = "steps"
                await self._driver.before_steps(self)
                await self._play(check.steps, self.lock.entries(check.steps))
        if self.played and self.session.browser.is_running:
            if not self.has_failed:
                self.played[-1].record.findings += await finish_writes(self.session.browser, self.session.noise.allow)
            await self.session.catch_up()
            if any(one.record.outcome == "PROBLEM" for one in self.played) and not self.played[-1].screenshot:
                await self._snapshots.look(self.session, self.played[-1])

    async def _teardown(self) -> None:
        self.session.browser.turn_to(MAIN_ACTOR)  # Whoever's step failed.
        for item in self.check.teardown:  # Each may clean up something else, so one that fails stops no other.
            await self._play([item])

    def _hide_secrets(self) -> None:
        """Before any step, since one that fails never learns that its field was for a password."""
        for item in self.check.items():
            filled = substitute_item(item, self.scope.lookup)
            step = filled.step if isinstance(filled, Line) else None
            if step and step.has(Trait.TYPES) and names_a_secret_field(step.into or step.subject):
                typed = step.target and step.typed
                if typed and not any(references(typed)):
                    self.scope.private.add(typed.replace("$${", "${"))
        for value in self.scope.private:
            self.session.redactor.add(value)

    async def _play(self, items: Iterable[Item], entries: Iterable[Recorded | None] = ()) -> bool:
        recordings, has_held = iter(entries), True
        for item in items:
            recorded = next(recordings, None)
            if isinstance(item, Command):
                async with self._turn_to_write():
                    await self._run_command(item)
            elif isinstance(item, Instruction):
                await self._driver.instruct(self, item, recorded)
            elif self.phase == "steps":
                effects = recorded.effects if recorded and not self._options.record else Effects()
                async with self._turn_to_write(item, alone=self._options.record or effects.has_rows):
                    await self._driver.play(self, item, recorded)
                    if effects.has_rows and self._driver.counts_problems:
                        await hold_to_recorded_rows(self.played[-1].record, effects, self.session, self.generaliser())
            else:
                async with self._turn_to_write(item):
                    await self.perform(item)
            if self.played and self.played[-1].record.stops:
                return False
            has_held &= not self.has_failed
        return has_held

    @asynccontextmanager
    async def _turn_to_write(self, line: Line | None = None, *, alone: bool = False) -> AsyncIterator[None]:
        """A row does not say who wrote it, so no other check acts during a step whose rows are judged."""
        server, settings = self.session.server, self._settings
        may_write = not line or (line.step.spec.group == "action" and not line.step.has(Trait.WAITS_FOR_PERSON))
        async with AsyncExitStack() as held:
            if server.is_shared and may_write:
                alone = alone and bool(server.activity and server.activity.watched)
                with self.clock_stopped():
                    await held.enter_async_context(
                        turn((), settings.home / "step-turns", settings.project, alone=alone)
                    )
            yield

    async def perform(self, item: Line | Instruction, step: Step | None = None) -> Played:
        """Run a line's step, or another in the item's name, and add it to `played`."""
        line = Line(item.place, step) if step else item
        assert isinstance(line, Line)
        filled = substitute_item(line, self.scope.lookup)
        assert isinstance(filled, Line)
        step = _from_folder(filled.step, item.place.file.parent)
        title = self.session.redactor.text(
            one_line(f"{step.verb} {'' if step.subject == step.typed else step.subject}", 100)
        )
        self._on_step(f"{self.result.title}: {title}")
        self.played.append(played := Played(item, self.phase, StepRecord(0, step), line=line))
        if self._options.trace:
            with suppress(PagewitnessError):  # The step will meet the same fault, and report it.
                await self.session.browser.start()
        count = self.session.browser.step_number
        try:
            async with self._tracing.chapter(title):
                # The wait for a person has a limit of its own.
                with self.clock_stopped() if step.has(Trait.WAITS_FOR_PERSON) else nullcontext():
                    await self.session.perform(step)
        finally:
            if self.session.browser.step_number > count:  # A cancelled step has its record too.
                played.record = self.session.journal[-1]
        if self._options.screenshots or played.record.outcome != "OK":
            await self._snapshots.look(self.session, played)
        return played

    @contextmanager
    def own_step(self, item: Item, text: str) -> Iterator[StepRecord]:
        """An entry in `played` for what is not a step of the browser. A refusal becomes its failure."""
        began, record = time.monotonic(), _blank_record()
        self._on_step(f"{self.result.title}: {self.session.redactor.text(one_line(text, 100))}")
        self.played.append(Played(item, self.phase, record, text))
        try:
            yield record
        except PagewitnessError as error:
            record.failure, record.hint = error.message, error.hint
        finally:
            record.seconds = time.monotonic() - began

    async def _run_command(self, command: Command) -> None:
        with self.own_step(command, f"run {command.text}"):
            self._settings.policy.admit("commands")
            text, values = for_this_system(command.text, self.value_of)
            values |= self.command_variables
            values |= {"PAGEWITNESS_BASE_URL": self._base_url} if self._base_url else {}
            try:
                status, output = await run_command(text, command.place.file.parent, values)
            except (OSError, ValueError) as error:
                raise Refused(f"The command could not be started: {error}.") from None
            if status:
                self.result.log = self.result.log or output
                raise Refused(f"The command ended with status {status}.")

    def value_of(self, name: str) -> str:
        """A variable's text: the check's own, or one that `remember` has kept."""

        def remembered(found: re.Match[str]) -> str:
            value = "${" if found[1] is None else self.session.variables.value_of(found[1].strip())
            if value is None:
                raise Refused(f"There is no value for `{found[1]}`: the step that remembers it has not run.")
            return value

        template = self.scope.lookup(name)
        return REFERENCE.sub(remembered, f"${{{name}}}" if template is None else template)

    async def _log_in(self) -> bool:
        self.phase = "login"
        if (login := self.check.login) is None:
            return True
        filled = [substitute_item(item, self.scope.lookup) for item in login.items()]
        if saved := self._logins.get(self._base_url, filled):
            if await self._restore(saved):
                return True
            self._logins.forget(self._base_url, filled)
            await self._replace_session(None)
        if not await self._play(login.items()):
            return False
        if (tab := self.session.browser.current) and not tab.obstacle():
            with suppress(Exception):  # Then the next check logs in again.
                state = await tab.guard(self.session.browser.storage_state())
                self._logins.keep(self._base_url, filled, state, tab.url, self.session.redactor)
        return True

    async def _restore(self, saved: Saved) -> bool:
        """Whether the earlier login still holds. If not, what was tried is no part of the check."""
        await self._replace_session(saved)
        count = len(self.played)
        for line in saved.proof:
            record = (await self.perform(line)).record
            if record.failure or record.url != saved.url:
                del self.played[count:]
                return False
        self.played[count].record.notes.append("with the login of an earlier check")
        return True

    def generaliser(self) -> Generaliser:
        """Words what this attempt saw as every attempt should see it."""
        general = Generaliser(self.session.redactor)
        for name in ("unique", *self.check.variables, *self.session.variables):
            with suppress(PagewitnessError):
                general.name_value(self.value_of(name), name)
        return general

    def _conclude(self, details: Details) -> None:
        general, known, result = self.generaliser(), set(self.lock.noise), self.result
        excuse_problems(self.played, lambda finding: self._options.record or general.noise(finding.summary) in known)
        result.verdict, result.reason = judge(self.played, count_problems=self._driver.counts_problems)
        if next((one.record.failure for one in self.played if one.record.failure), "") == INTERRUPTED:
            result.verdict, result.reason = "untested", INTERRUPTED
        elif self.job.is_hook and result.verdict == "untested":
            result.verdict, result.reason = "passed", ""
        result.varying = [self.value_of("unique"), *self.session.variables.values()]
        fill_in_result(result, self.played, self.session, self._settings.project, details)


def _blank_record() -> StepRecord:
    return StepRecord(0, Step("reload"))


def _from_folder(step: Step, folder: Path) -> Step:
    """A file to upload is named from the file that names it."""
    if step.spec.acts_on != "upload":
        return step
    return replace(step, value=None, values=tuple(str(folder / name) if name else name for name in step.all_values))
