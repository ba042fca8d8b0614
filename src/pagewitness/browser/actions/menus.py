"""A select or a menu whose options are actions. It keeps no choice, so what the action did is all there is to see."""

from __future__ import annotations

from pagewitness.browser.actions.attempt import Attempt
from pagewitness.core.text import quote
from pagewitness.rules.words.messages import says_failure


def has_acted(attempt: Attempt, *, is_shown: bool = False, is_menu: bool = False) -> bool:
    """Unless it is plainly a menu, a write may be that of a choice which the app then lost."""
    browser, record = attempt.browser, attempt.record
    if any(one.looks_bad or says_failure(one.text) for one in (*attempt.tab.messages, *record.messages)):
        return False
    writes = [one.exchange for one in browser.network.since(attempt.first_request) if one.exchange.is_steps_write]
    if any(one.went_wrong for one in writes):
        return False
    has_come = bool(record.revealed and record.revealed.shown) or attempt.tab.url != record.url_before
    return is_shown or bool(browser.downloads.since(browser.step_number)) or (is_menu if writes else has_come)


def note_action(attempt: Attempt, shown: str) -> None:
    attempt.record.notes.append(
        "it is a menu, and does not show a choice" + f": it still shows {quote(shown, 100)}" * bool(shown)
    )
