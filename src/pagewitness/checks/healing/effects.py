"""Whether a healed step did what the recorded one did."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from itertools import takewhile
from operator import eq

from pagewitness.checks.healing.addresses import has_moved
from pagewitness.checks.healing.meanings import changed_meaning, is_opposite
from pagewitness.checks.healing.words import likeness, words_of
from pagewitness.checks.lock import Effects
from pagewitness.core.requests import READS
from pagewitness.core.text import fold, quote

_REWORDED = 0.6
_ANY_DIALOGS = set(words_of("save create cancel yes no next back dialog"))


class Proof(IntEnum):
    """How well a wrong choice would show."""

    NONE = 0
    EFFECTS = 1
    CONCLUSIVE = 2  # The step wrote nothing, and where it led or what it brought up tells it from any other.


def proof_of(recorded: Effects, link: str) -> Proof:
    """`link` is the address that the recorded element had. The effects hold neither ids nor a query."""
    if _writes(recorded):
        return Proof.EFFECTS
    has_own_page = recorded.url and (link or not (recorded.only_query or "*" in recorded.url))
    if has_own_page or recorded.downloads or _telling(recorded.shown or []):
        return Proof.CONCLUSIVE
    return Proof.EFFECTS if recorded.url or recorded.shown or recorded.hidden else Proof.NONE


def difference(recorded: Effects, seen: Effects, *, has_its_name: bool = False, ends_its_form: bool = False) -> str:
    """The first way in which they differ; empty when they agree.

    An element that still `has_its_name` is known as well as any target is, and need only have its main effects. Its
    routes may have moved, as may those of the one button that `ends_its_form`.
    """
    is_same: Callable[[str, str], bool] = has_moved if has_its_name or ends_its_form else eq
    # A filter that waited for its form to be sent may now apply at once.
    now_filters = has_its_name and not recorded.url and seen.only_query
    if not now_filters and (bool(recorded.url) != bool(seen.url) or not is_same(recorded.url, seen.url)):
        was, now = (f"went to {each.url}" if each.url else "stayed on the page" for each in (recorded, seen))
        return f"it {now}, and the recorded step {was}"
    wanted, sent = _writes(recorded), _writes(seen)
    pairs = [(was, now) for was in wanted for now in sent if was.split()[0] == now.split()[0] and is_same(was, now)]
    if not (has_its_name and (pairs if wanted else recorded.url)):
        if missing := sorted(wanted - {was for was, _ in pairs}):
            return f"it did not send {missing[0]}"
        if extra := sorted(sent - {now for _, now in pairs}):
            return f"it sent {extra[0]}, which the recorded step did not"
        if extra := sorted(set(seen.refused) - set(recorded.refused)):
            return f"it sent {extra[0]}, which failed"
    if recorded.downloads != seen.downloads:
        return "it did not download the same"
    if recorded.dialog != seen.dialog:
        return f"it opened no {recorded.dialog} dialog" if recorded.dialog else f"it opened a {seen.dialog} dialog"
    # Two buttons of one form often send the same request, and differ only in what the page then says.
    pairs = [(was, now) for was in recorded.messages for now in seen.messages]
    is_said = any(fold(a) == fold(b) or (has_its_name and _says_the_same(a, b)) for a, b in pairs)
    if recorded.messages and not is_said and not _is_only_a_panel(recorded):
        return f"the page did not say {quote(recorded.messages[-1], 80)}"
    # What else a page reads changes with its design, so reads count only where there is nothing better.
    has_only_reads = recorded.requests and not (recorded.url or recorded.downloads or wanted)
    if has_only_reads and not any(is_same(was, now) for was in recorded.requests for now in seen.requests):
        return f"it did not send {recorded.requests[0]}"
    return "" if has_its_name else _difference_on_page(recorded, seen)


def _difference_on_page(recorded: Effects, seen: Effects) -> str:
    if recorded.shown:
        return "" if _agree(recorded.shown, seen.shown or []) else f"it did not show {_first(recorded.shown)}"
    if recorded.hidden and not _agree(recorded.hidden, seen.hidden):
        return f"it did not take away {_first(recorded.hidden)}"
    if recorded.shown is not None and seen.shown and not recorded.url:
        return f"it showed {_first(seen.shown)}, which the recorded step did not"
    return ""


def _agree(recorded: list[str], seen: list[str]) -> bool:
    """A menu may gain and lose items, and those may be reworded too."""
    if _telling(recorded):
        recorded, seen = _telling(recorded), _telling(seen)
    kept = sum(any(likeness(was, now) >= _REWORDED for now in seen) for was in recorded)
    return 2 * kept >= len(recorded) or (kept > 1 and 2 * kept >= len(seen))


def _telling(names: list[str]) -> list[str]:
    """Any dialog has "Save" and "Close"."""
    return [name for name in names if not set(words_of(name)) <= _ANY_DIALOGS]


def _first(names: list[str]) -> str:
    return quote((_telling(names) or names)[0], 80)


def _is_only_a_panel(recorded: Effects) -> bool:
    """The text of a menu that floats over the page is heard as a message. Its items are compared one by one."""
    return all(any(name in message for name in _telling(recorded.shown or [])) for message in recorded.messages)


def _says_the_same(before: str, after: str) -> bool:
    return likeness(before, after) >= 0.75 and not is_opposite(before, after) and not changed_meaning(before, after)


def _writes(effects: Effects) -> set[str]:
    """What the next page sends once it has loaded is that page's doing."""
    own = takewhile(lambda request: request != f"GET {effects.url} 200", effects.requests)
    return {request for request in own if request.partition(" ")[0] not in READS}
