"""Writes that the app has not answered yet."""

from __future__ import annotations

from pagewitness.core.excuses import is_excused
from pagewitness.core.facts import Finding
from pagewitness.core.redaction import mask_fields
from pagewitness.core.requests import short_url
from pagewitness.session.session import Session

_READS = ("GET", "HEAD", "OPTIONS")


async def unanswered_writes(session: Session) -> list[Finding]:
    """A page may say "Saved" long before its server says no, so there is no verdict while a write is under way."""
    browser, seconds = session.browser, session.settings.load_timeout

    def waiting() -> list[Finding]:
        found = []
        for entry in browser.network.entries:
            sent = entry.exchange
            is_open = sent.status is None and not (sent.finished or sent.background or sent.mocked)
            is_live = (tab := browser.tabs.get(sent.tab)) is not None and entry.load == tab.loads
            is_write = sent.method not in _READS and sent.kind in ("fetch", "xhr", "document")
            if is_open and is_live and is_write and browser.watch.is_app(sent.url, entry.page_url):
                summary = f"{sent.method} {mask_fields(short_url(sent.url, entry.page_url))} -> no answer"
                found.append(Finding("problem", "request", f"{summary} in {seconds:g} s", exchange=sent))
        return [finding for finding in found if not is_excused(finding, session.noise.allow)]

    if browser.current:
        await browser.current.wait_until(lambda: not waiting(), seconds)
    return waiting()
