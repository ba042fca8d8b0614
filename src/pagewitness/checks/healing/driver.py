"""Healing in a run: a step whose target is gone is tried on what took its place, and held to its recorded effects."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

from pagewitness.browser.page.document import Objection
from pagewitness.checks.format.lock import Recorded
from pagewitness.checks.format.model import Instruction, Line
from pagewitness.checks.healing.guard import WriteGuard, is_an_outcome
from pagewitness.checks.healing.proposal import Proposal, can_heal, propose, target_text
from pagewitness.checks.healing.since_heal import SinceHeal, effects_in
from pagewitness.checks.healing.trial import Trial
from pagewitness.checks.running.attempt import CheckAttempt, Driver
from pagewitness.core.errors import PagewitnessError
from pagewitness.core.steps import Step
from pagewitness.core.targets import parse_target
from pagewitness.core.text import fold, one_line, quote_pattern
from pagewitness.core.variables import REFERENCE
from pagewitness.evidence.bundle.model import Healed


class Healing(Driver):
    """Unless it is `allowed` to heal, it only adds its suggestion to the failure."""

    def __init__(self, *, allowed: bool) -> None:
        self.allowed = allowed

    async def play(self, attempt: CheckAttempt, line: Line, recorded: Recorded | None) -> None:
        await self.perform(attempt, line, _as_recorded(line.step, recorded), recorded)

    async def perform(
        self, attempt: CheckAttempt, item: Line | Instruction, step: Step | None, recorded: Recorded | None
    ) -> None:
        """As `attempt.perform`. If the step fails and is healed, the new try takes its place in `played`."""
        guard = attempt.session.feature(WriteGuard)
        if guard.is_wary and recorded:
            async with guard.allowing(recorded.effects, effects_in(attempt.lock.steps), attempt.generaliser()):
                played = await attempt.perform(item, step)
            if guard.held:
                played.record.failure = f"After a healed step, it tried to send {guard.held}. That was never recorded."
                played.record.hint = "It was held back. The healed element may not be the recorded one."
                return
            guard.is_wary = bool(played.record.failure) or not is_an_outcome(recorded.effects)
        else:
            played = await attempt.perform(item, step)
        assert played.line
        await self._mend(attempt, item, played.line.step, recorded)
        if attempt.result.healed:
            attempt.session.feature(SinceHeal).add(attempt, recorded)

    async def _mend(
        self, attempt: CheckAttempt, item: Line | Instruction, step: Step, recorded: Recorded | None
    ) -> None:
        failed = attempt.played[-1].record
        if (
            not failed.failure
            or failed.unavailable
            or not can_heal(step)
            or (failed.hit and not step.to)
            or failed.drop
        ):
            return
        if recorded is None:
            if self.allowed:
                _add_hint(attempt, "It cannot be healed: it was never recorded. Use --record while the check passes.")
            return
        if (proposal := await _proposal(attempt, recorded)) is None:
            return
        healed = proposal.applied_to(step, attempt.generaliser().text)
        after = one_line(target_text(healed, proposal.key))
        if proposal.doubt:
            _add_hint(attempt, f"Not healed onto {after}: {proposal.doubt}.")
        elif not self.allowed:
            _add_hint(attempt, f"It may now be {after} (score {proposal.score:.2f}). --heal tries that.")
        else:
            shown = Healed(target_text(step, proposal.key), after, item.place.line, round(proposal.score, 2))
            has_written = any(one.record.sent or one.text for one in attempt.played if one.phase != "login")
            trial = Trial(attempt.session, proposal, recorded.effects, attempt.generaliser(), has_written=has_written)
            await self._try(attempt, item, healed, trial, shown)

    async def _try(
        self, attempt: CheckAttempt, item: Line | Instruction, step: Step, trial: Trial, shown: Healed
    ) -> None:
        failed = attempt.played.pop()
        async with trial.guarded():
            record = (await attempt.perform(item, step)).record
        record.findings[:0] = failed.record.findings  # What went wrong while it waited still counts.
        if why_not := trial.why_not(record):
            record.failure = f"{failed.record.failure} {shown.after} was tried in its place, but is not the same."
            record.hint = f"{why_not[0].upper()}{why_not[1:].removesuffix('.')}."
            return
        shown.screenshot = failed.screenshot
        record.notes.append(f"healed: it was {one_line(shown.before)}")
        attempt.result.healed.append(shown)
        attempt.played[-1].is_healed = True


def _as_recorded(step: Step, recorded: Recorded | None) -> Step | None:
    """Words that were a whole name must be one again: "Done" is a part of "Not done" too. None for any other step."""
    if not (recorded and recorded.target and step.spec.group == "action" and step.spec.takes == "target"):
        return None
    if fold(recorded.target.name).rstrip(":") != fold(step.subject).rstrip(":") or "${" in step.subject:
        return None
    target = parse_target(step.subject)
    is_plain = target.kind == "text" and not (target.whole or target.role or step.nth)
    return replace(step, subject=quote_pattern(step.subject)) if is_plain else None


async def _proposal(attempt: CheckAttempt, recorded: Recorded) -> Proposal | None:
    session, failed = attempt.session, attempt.played[-1].record
    with suppress(PagewitnessError, Objection):  # A page that cannot be read leaves the failure as it is.
        step, _ = session.variables.fill_in(failed.step)
        filled = Recorded.model_validate(_filled(recorded.model_dump(exclude={"step"}), attempt) | {"step": {}})
        async with session.turn():
            return await propose(await session.browser.tab(failed.tab), step, filled)
    return None


def _filled(data: Any, attempt: CheckAttempt) -> Any:
    """A recording with this attempt's values in place of its variables."""
    if isinstance(data, dict):
        return {key: _filled(value, attempt) for key, value in data.items()}
    if isinstance(data, list):
        return [_filled(value, attempt) for value in data]
    if isinstance(data, str):
        with suppress(PagewitnessError):
            return REFERENCE.sub(lambda found: "${" if found[1] is None else attempt.value_of(found[1]), data)
    return data


def _add_hint(attempt: CheckAttempt, hint: str) -> None:
    record = attempt.played[-1].record
    record.hint = "\n".join(filter(None, (record.hint, hint)))
