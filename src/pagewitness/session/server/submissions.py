"""Follows what is typed into the requests that send it."""

from __future__ import annotations

from collections.abc import Iterable

from pagewitness.browser.logs.network import Entry
from pagewitness.core.facts import StepRecord
from pagewitness.core.steps import Step
from pagewitness.core.traits import Trait
from pagewitness.rules.rows.dropped import Submission
from pagewitness.rules.rows.sent import Typed, fields_of

_MAX_TYPED = 100


class Submissions:
    def __init__(self) -> None:
        self.typed: list[Typed] = []
        self._open: list[Entry] = []

    def note(self, step: Step, record: StepRecord) -> None:
        """`step` has its variables filled in."""
        if step.has(Trait.LOADS_ANEW):
            self.typed = []
        values = [step.typed] if step.typed else step.all_values if step.spec.acts_on == "select" else []
        if record.failure or not values:
            return
        hit = record.hit
        label, attributes = (hit.name, hit.fingerprint.get("attributes", {})) if hit else ("", {})
        name, is_search = attributes.get("name", ""), bool(hit and hit.role == "searchbox")
        kept = [
            one for one in self.typed if not (step.has(Trait.OVERWRITES) and (one.label, one.name) == (label, name))
        ]
        is_whole = step.has(Trait.OVERWRITES) and step.spec.acts_on != "select"
        new = [Typed(label, name, value, record.secret, is_search, is_whole) for value in values if value.strip()]
        self.typed = [*kept, *new][-_MAX_TYPED:]

    def forget(self, sent: Submission) -> None:
        """Until then a form may come back to be corrected, and be sent again."""
        self.typed = [one for one in self.typed if not any(field.typed is one for field in sent.fields)]

    def accepted(self, writes: Iterable[Entry]) -> list[tuple[Entry, Submission]]:
        """Of these and of earlier ones that were still open, those that now have a good answer."""
        entries = [*self._open, *writes]
        self._open = [entry for entry in entries if entry.exchange.outcome == "open"][-20:]
        found = []
        for entry in entries:
            sent = entry.exchange
            if sent.outcome == "done" and sent.status and sent.status not in (307, 308) and not sent.mocked:
                fields = fields_of(entry.sent_body or b"", self.typed) if self.typed else []
                found.append((entry, Submission(sent.method, sent.url, sent.status, fields)))
        return found
