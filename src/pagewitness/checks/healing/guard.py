"""Holds back the writes that a recording does not have, while a healed element may still turn out to be wrong."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from pagewitness.browser.logs.sent import sent_write
from pagewitness.browser.routing.requests import Outgoing
from pagewitness.browser.routing.routes import block
from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.lock import Effects
from pagewitness.checks.format.record_ids import record_ids
from pagewitness.checks.format.sent_data import data_of
from pagewitness.checks.healing.addresses import has_moved
from pagewitness.checks.healing.effects import writes_of
from pagewitness.checks.healing.other_data import other_data
from pagewitness.session.session import Session


class WriteGuard:
    """A feature of a session."""

    def __init__(self, session: Session) -> None:
        self._session, self._browser = session, session.browser
        self.is_wary = False  # A healed step opened something, and what that leads to is still to come.
        self.compares_ids = False  # Nothing else shows that the healed element belongs to the recorded one's record.
        self._ids: Sequence[str] = ()  # Those that the step's first write must have.
        self.held = ""  # The first write that was held back in the last step.
        self._allowed: tuple[Sequence[Effects], Generaliser, int] | None = None
        self._route: AsyncExitStack | None = None

    @asynccontextmanager
    async def allowing(self, own: Effects, recorded: Sequence[Effects], general: Generaliser) -> AsyncIterator[None]:
        """Perform one step inside. `own` is its recording, and `recorded` has the writes that it may send."""
        tab, self.held = self._browser.current, ""
        self._ids = own.ids if self.compares_ids and writes_of(own) else ()
        # Routing can be neither begun nor ended while a dialog blocks the page.
        if self._route is None and tab and not self._is_blocked():
            self._route = AsyncExitStack()
            await self._route.enter_async_context(self._browser.routes.using(block(self._holds)))
        self._allowed = recorded, general, tab.loads if tab else 0
        try:
            yield
        finally:
            self._allowed = None
        if self._route and not self._is_blocked():
            route, self._route = self._route, None
            await route.aclose()

    def _is_blocked(self) -> bool:
        return any(tab.obstacle() for tab in self._browser.tabs.values())

    def _holds(self, request: Outgoing) -> bool:
        tab = self._browser.current
        is_write = request.kind in ("document", "fetch", "xhr") and request.operation.is_write
        if not (is_write and self._allowed and tab):
            return False
        recorded, general, loads = self._allowed
        is_parting = bool(tab.navigating) and request.kind != "document"
        if tab.loads != loads or is_parting or self._browser.network.is_poll(f"{request.method} {request.url}"):
            return False  # The next page sends it, or this one as it is left, or a poll.
        address = general.address(request.url, tab.url)
        command = general.message(request.operation.name)
        if any(_has_write(effects, request.method, address, command) for effects in recorded):
            hit = self._session.running and self._session.running.hit
            sent = data_of(
                sent_write(request.method, request.url, request.body), general, tab.url, hit.name if hit else ""
            )
            ids, self._ids = self._ids, ()
            is_for_another = ids and (seen := record_ids(request.url, tab.url)) and seen != ids
            other = f"{sent.request} for another record" if is_for_another else other_data(sent, recorded)
            self.held = self.held or other
            return bool(other)
        self.held = self.held or " ".join(filter(None, (request.method, address, command and f"({command})")))
        return True


def _has_write(effects: Effects, method: str, address: str, command: str) -> bool:
    known = (each.split(" ") for each in (*effects.requests, *effects.refused) if each not in effects.reads)
    is_asked = not command or effects.commands is None or command in effects.commands
    return is_asked and any(each[0] == method and has_moved("".join(each[1:2]), address) for each in known)


def is_an_outcome(effects: Effects) -> bool:
    """The step wrote, or left the page."""
    return bool(writes_of(effects) or (effects.url and not effects.only_query))
