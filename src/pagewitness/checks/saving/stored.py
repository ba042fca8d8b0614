"""`expect_stored` for the typed values that a step's rows got."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.templates import literal
from pagewitness.checks.saving.unique import typed_by
from pagewitness.core.facts import StepRecord
from pagewitness.core.rows import Cell, RowChange
from pagewitness.core.steps import Step
from pagewitness.core.text import fold, quote
from pagewitness.rules.rows.fates import fate_in
from pagewitness.rules.rows.links import is_link, refers_to
from pagewitness.rules.rows.sent import Field, Typed
from pagewitness.rules.rows.values import states_set_in, text_of

_MAX_SUGGESTED = 10


class StoredValues:
    """A value is expected of the first step that stores it. Later rows that repeat it, as a log's do, are not."""

    def __init__(self, general: Generaliser) -> None:
        self._general = general
        self._entered: dict[str, Field] = {}
        self._ticked: list[Field] = []  # Since the last row.
        self._inserted: set[tuple[Cell, ...]] = set()  # Each run has these rows anew.
        self.created: list[str] = []  # Those that went into a new row.

    def note(self, record: StepRecord) -> None:
        step, hit = record.step, record.hit
        label, name = (hit.name, hit.fingerprint.get("attributes", {}).get("name", "")) if hit else ("", "")
        if step.spec.acts_on == "check":
            self._ticked.append(Field(name, "", Typed(label, name, "")))
        for value in step.all_values if step.spec.acts_on == "select" else [typed_by(record)]:
            if value.strip():
                self._entered[_plain(value)] = Field(name, value, Typed(label, name, value))

    def suggest(self, record: StepRecord) -> tuple[list[Step], list[str]]:
        """The steps, and a note if one had to be left out."""
        places = [
            (field, row, column)
            for row in record.rows
            for column, cell in row.after.items()
            if (row.kind == "inserted" or column in row.before) and (field := self._entered.get(_plain(text_of(cell))))
        ]
        places = [place for place in places if not self._may_exist_next_time(place[0], place[1], record)]
        self._inserted |= {_identity(row) for row in record.rows if row.kind == "inserted"}
        varying, fixed, once = [], [], []
        # A table of history is named after the one that it copies.
        for field, row, column in sorted(places, key=lambda place: (not place[0].fits(place[2]), len(place[1].table))):
            if self._entered.pop(_plain(field.value), None) is None:
                continue
            is_as_typed = fold(stored := text_of(row.after[column])) == fold(field.value)
            step = Step(
                "expect_stored",
                self._general.name(field.value) if is_as_typed else stored,
                literal(f"{row.table}.{column}"),
            )
            if self._general.template(field.value) != field.value:
                varying.append(step)
            elif _identity(row) in self._inserted:
                fixed.append((step, field.value))
            else:  # A second run would write what the row already has, which does not show.
                once.append(field.value)
        is_new = any(row.kind == "inserted" for _, row, _ in places)
        self.created += [value for _, value in fixed[:1]] if is_new and not varying else []
        steps = [*varying, *(step for step, _ in fixed), *self._derived(record)]
        steps = list(dict.fromkeys(steps))[:_MAX_SUGGESTED]
        advice = "changes no row, so an `expect_stored` of it fails: save with it as `unique`, or add ${unique} to it."
        notes = [f"To write {quote(value, 60)} a second time {advice}" for value in once[:1]]
        return steps, [] if steps else notes

    def _may_exist_next_time(self, field: Field, row: RowChange, record: StepRecord) -> bool:
        """Such as a tag, which is made only if there is none yet, and is then linked to the step's own row."""
        is_fixed = self._general.template(field.value) == field.value
        first = next((one for one in record.rows if one.kind == "inserted"), row)
        is_shared = row is not first and any(refers_to(one, row) for one in record.rows if one is first or is_link(one))
        return is_fixed and row.kind == "inserted" and is_shared

    def _derived(self, record: StepRecord) -> Iterator[Step]:
        """In the flow's own rows: an amount in another unit, and a state that a tick or a button set."""
        rows = [row for row in record.rows if _identity(row) in self._inserted and row.kind != "deleted"]
        for key, field in list(self._entered.items()):
            is_amount = re.fullmatch(r"-?[\d.,]+", field.value) and self._general.template(field.value) == field.value
            fate = fate_in(rows, field, list(self._entered.values())) if is_amount else None
            if fate and fate.kind == "recoded" and isinstance(fate.cell, int | float):
                del self._entered[key]
                yield Step("expect_stored", text_of(fate.cell), literal(fate.place))
        for row in (row for row in rows if row.kind == "inserted"):
            for column, cell in row.after.items():
                if text_of(cell) in ("0", "1", "true", "false") and any(box.fits(column) for box in self._ticked):
                    yield Step("expect_stored", text_of(cell), literal(f"{row.table}.{column}"))
        self._ticked = [] if record.rows else self._ticked
        for row in (row for row in rows if row.kind == "changed"):
            for column, text in states_set_in(row).items():
                yield Step("expect_stored", text, literal(f"{row.table}.{column}"))


def _plain(text: str) -> str:
    """A column of numbers keeps 19.90 as 19.9, and 19 as 19.0."""
    return text.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d+\.\d+", text := fold(text)) else text


def _identity(row: RowChange) -> tuple[Cell, ...]:
    return row.table, *(row.cells.get(column) for column in row.key)
