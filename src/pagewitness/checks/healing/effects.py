"""Whether a healed step did what the recorded one did."""

from __future__ import annotations

from itertools import takewhile

from pagewitness.checks.lock import Effects
from pagewitness.checks.saving.detours import READS
from pagewitness.core.text import fold, quote


def is_verifiable(effects: Effects) -> bool:
    return bool(effects.url or effects.downloads or _writes(effects))


def difference(recorded: Effects, seen: Effects) -> str:
    """The first way in which they differ; empty when they agree."""
    if recorded.url != seen.url:
        was, now = (f"went to {each.url}" if each.url else "stayed on the page" for each in (recorded, seen))
        return f"it {now}, and the recorded step {was}"
    if missing := sorted(_writes(recorded) - _writes(seen)):
        return f"it did not send {missing[0]}"
    if extra := sorted(_writes(seen) - _writes(recorded)):
        return f"it sent {extra[0]}, which the recorded step did not"
    if recorded.downloads != seen.downloads:
        return "it did not download the same"
    if recorded.dialog != seen.dialog:
        return f"it opened no {recorded.dialog} dialog" if recorded.dialog else f"it opened a {seen.dialog} dialog"
    # Two buttons of one form often send the same request, and differ only in what the page then says.
    if recorded.messages and not set(map(fold, recorded.messages)) & set(map(fold, seen.messages)):
        return f"the page did not say {quote(recorded.messages[-1], 80)}"
    # What else a page reads changes with its design, so reads count only where there is nothing better.
    if recorded.requests and not is_verifiable(recorded) and not set(recorded.requests) & set(seen.requests):
        return f"it did not send {recorded.requests[0]}"
    return ""


def _writes(effects: Effects) -> set[str]:
    """What the next page sends once it has loaded is that page's doing."""
    own = takewhile(lambda request: request != f"GET {effects.url} 200", effects.requests)
    return {request for request in own if request.partition(" ")[0] not in READS}
