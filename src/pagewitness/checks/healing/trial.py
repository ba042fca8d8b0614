"""The one try at a proposed element: what it may send, and whether it counts."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagewitness.browser.leash import Outgoing, stopping_requests
from pagewitness.browser.tab import Tab
from pagewitness.checks.general import Generaliser
from pagewitness.checks.healing.addresses import has_moved, is_where_it_led
from pagewitness.checks.healing.effects import difference
from pagewitness.checks.healing.proposal import Proposal
from pagewitness.checks.lock import Effects, effects_of
from pagewitness.checks.proving.faults import operation_of
from pagewitness.core.facts import StepRecord


class Trial:
    def __init__(self, tab: Tab, proposal: Proposal, recorded: Effects, general: Generaliser) -> None:
        self._tab, self._proposal, self._recorded, self._general = tab, proposal, recorded, general
        self._loads = tab.loads
        self._held: list[str] = []

    @asynccontextmanager
    async def guarded(self) -> AsyncIterator[None]:
        """Perform the step inside. An element under a new name can send no write that the recorded one did not."""
        if self._proposal.standing.is_known:
            yield
            return
        async with stopping_requests(self._tab.browser, self._holds):
            yield

    def _holds(self, request: Outgoing) -> bool:
        is_write, _ = operation_of(request.method, request.body.encode())
        if not is_write or request.kind not in ("document", "fetch", "xhr"):
            return False
        if self._tab.loads != self._loads or self._tab.browser.writes.is_spared(f"{request.method} {request.url}"):
            return False  # It is the next page's, or a poll's.
        address = self._general.address(request.url, self._tab.url)
        known = (each.split(" ")[:2] for each in (*self._recorded.requests, *self._recorded.refused))
        if any(each[0] == request.method and has_moved(each[-1], address) for each in known):
            return False
        self._held.append(f"{request.method} {address}")
        return True

    def why_not(self, record: StepRecord) -> str:
        """Why the try does not count; empty if it does."""
        proposal = self._proposal
        if self._held:
            return f"it tried to send {self._held[0]}, which the recorded step did not, and that was held back"
        seen = effects_of(record, self._general)
        reason = record.failure or difference(self._recorded, seen, proposal.standing)
        visited = [record.url, *(exchange.url for exchange in record.exchanges)]
        if not reason and proposal.lost_link and not is_where_it_led(proposal.lost_link, record.url_before, visited):
            return f"it did not go to {proposal.lost_link}"
        return reason
