"""Chromium keeps a 401 to itself while it asks for an HTTP login. No event says so, but the page takes no input."""

from __future__ import annotations

from contextlib import suppress

from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.logs.network import Entry
from pagewitness.browser.page.refusals import HTTP_LOGIN
from pagewitness.browser.witness import calls
from pagewitness.core.errors import Refused
from pagewitness.core.facts import Finding
from pagewitness.rules.outcomes import name_of

_TEST_KEY = {"type": "keyUp", "code": "F24", "key": "Unidentified"}


async def _held_request(attempt: Attempt) -> Entry | None:
    """The latest request with no answer, if the page takes no input."""
    tab = attempt.tab
    unanswered = [one for one in attempt.browser.network.unfinished_in(tab) if not one.response]
    if unanswered and tab.is_chromium and not tab.obstacle():
        with suppress(Refused):
            await tab.send("Input.dispatchKeyEvent", _TEST_KEY)
            answers = [await each.call(calls.HeardTestKey()) for each in (tab.main, *tab.frames())]
            return unanswered[-1] if "missed" in answers and "heard" not in answers else None
    return None


def _refusal(held: Entry) -> Refused:
    name = name_of(held.exchange, held.page_url)
    return Refused(f"The page takes no input while the browser asks for an HTTP login for {name}.", hint=HTTP_LOGIN)


async def refuse_behind_login_prompt(attempt: Attempt) -> None:
    if held := await _held_request(attempt):
        raise _refusal(held)


async def report_login_prompt(attempt: Attempt) -> None:
    """After a step: its own request brought the prompt up, or its input was lost to one that was there."""
    if not (held := await _held_request(attempt)):
        return
    if held.exchange.id <= attempt.first_request:
        raise _refusal(held)
    summary = f"{name_of(held.exchange, held.page_url)} -> the browser asks for an HTTP login."
    attempt.record.findings.append(Finding("problem", "page", summary, HTTP_LOGIN))
