"""Lets other processes reach a check's session for a while."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagewitness.host.served import serve_under_free_name
from pagewitness.session.session import Session


@asynccontextmanager
async def lent(session: Session) -> AsyncIterator[str]:
    """Yields the name under which `pause`, `take`, `resume` and `look` find it. The session stays open afterwards."""
    served = await serve_under_free_name(session.settings, "agent")
    own, served.session = served.session, session
    try:
        yield served.name
    finally:
        served.session = own
        await served.close()
