"""Whether a healed step did what the recorded one did."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import IntEnum
from itertools import takewhile
from operator import eq

from pagewitness.checks.healing.addresses import has_moved
from pagewitness.checks.healing.words import changed_meaning, is_opposite, likeness
from pagewitness.checks.lock import Effects, Recorded
from pagewitness.core.requests import READS
from pagewitness.core.text import fold, quote


class Proof(IntEnum):
    """How well a wrong choice would show."""

    NONE = 0
    EFFECTS = 1
    ADDRESS = 2  # The step only followed a link, to an address that stands for one page.


def proof_of(recorded: Recorded) -> Proof:
    effects, target = recorded.effects, recorded.target
    if effects.downloads or _writes(effects):
        return Proof.EFFECTS
    if not effects.url:
        return Proof.NONE
    attributes = target.fingerprint.get("attributes") if target else None
    link = str(attributes.get("href", "")) if isinstance(attributes, dict) else ""
    # An id, a query and an anchor are not recorded.
    return Proof.ADDRESS if link and not re.search(r"\?|#(?![/!])", link) and "*" not in effects.url else Proof.EFFECTS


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
    if recorded.messages and not any(fold(a) == fold(b) or (has_its_name and _says_the_same(a, b)) for a, b in pairs):
        return f"the page did not say {quote(recorded.messages[-1], 80)}"
    # What else a page reads changes with its design, so reads count only where there is nothing better.
    has_only_reads = recorded.requests and not (recorded.url or recorded.downloads or wanted)
    if has_only_reads and not any(is_same(was, now) for was in recorded.requests for now in seen.requests):
        return f"it did not send {recorded.requests[0]}"
    return ""


def _says_the_same(before: str, after: str) -> bool:
    return likeness(before, after) >= 0.75 and not is_opposite(before, after) and not changed_meaning(before, after)


def _writes(effects: Effects) -> set[str]:
    """What the next page sends once it has loaded is that page's doing."""
    own = takewhile(lambda request: request != f"GET {effects.url} 200", effects.requests)
    return {request for request in own if request.partition(" ")[0] not in READS}
