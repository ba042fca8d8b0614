"""The one try at a proposed element: what it may send, and whether it counts."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.lock import Effects, effects_of
from pagewitness.checks.healing.addresses import is_where_it_led
from pagewitness.checks.healing.effects import difference
from pagewitness.checks.healing.guard import WriteGuard, is_an_outcome
from pagewitness.checks.healing.proposal import Proposal
from pagewitness.core.facts import StepRecord
from pagewitness.session.session import Session


class Trial:
    def __init__(
        self,
        session: Session,
        proposal: Proposal,
        recorded: Effects,
        general: Generaliser,
        *,
        has_written: bool = False,
    ) -> None:
        """If the check `has_written`, it may have made the record that the element's row names, under a new id."""
        self._guard = session.feature(WriteGuard)
        self._proposal, self._recorded, self._general = proposal, recorded, general
        self._compares_ids = not (proposal.standing.is_known or (has_written and proposal.is_in_its_row))
        self._held = ""

    @asynccontextmanager
    async def guarded(self) -> AsyncIterator[None]:
        """Perform the step inside. An element under a new name can send no write that the recorded one did not."""
        if self._proposal.has_its_wording and not self._guard.is_wary:
            yield
            return
        self._guard.compares_ids = self._compares_ids or (self._guard.is_wary and self._guard.compares_ids)
        async with self._guard.allowing(self._recorded, [self._recorded], self._general):
            yield
        self._held = self._guard.held
        self._guard.is_wary = not is_an_outcome(self._recorded)

    def why_not(self, record: StepRecord) -> str:
        """Why the try does not count; empty if it does."""
        if self._held:
            return f"it tried to send {self._held}, which the recorded step did not, and that was held back"
        seen, link = effects_of(record, self._general), self._proposal.lost_link
        reason = record.failure or difference(self._recorded, seen, self._proposal.standing)
        visited = [record.url, *(exchange.url for exchange in record.exchanges)]
        if not reason and link and not is_where_it_led(link, record.url_before, visited):
            return f"it did not go to {link}"
        if not reason and self._compares_ids and self._recorded.ids and seen.ids != self._recorded.ids:
            return "its address has the id of another record"
        return reason
