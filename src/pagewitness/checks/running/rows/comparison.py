"""Which of a replayed step's rows and records stand for those of its recording."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.row_effects import UNIQUE, RecordedReferent, RecordedRow, digest_of, recorded_referent
from pagewitness.core.rows import Referent, RowChange, TracedRow
from pagewitness.rules.rows.tracing import NewRows, name_in

THEN = "when it was recorded"


@dataclass(frozen=True, slots=True)
class Comparison:
    recorded: Sequence[RecordedRow]
    seen: Sequence[TracedRow]
    new: NewRows
    general: Generaliser
    is_of_one: bool  # The step is about one record. An action on a whole list may find more rows, or none.

    def candidates(self, was: RecordedRow) -> list[TracedRow]:
        rows = [now for now in self.seen if group_of(now.row) == group_of(was) and now.row.cells]
        return [now for now in rows if now.row.kind == was.kind] or rows

    def made(self, was: RecordedReferent) -> list[RowChange]:
        """This run's own records that are what this one was to the recording."""
        rows = self.new.of(was.table) if was.is_new else []
        return [row for row in rows if digest_of(name_in(row.cells, row.key), self.general) == was.name]

    def is_required(self, was: RecordedRow) -> bool:
        """Whether every run has to write it. Any other may find that it is there already, or gone."""
        if was.kind != "deleted":
            cells = was.written.values()
            return any(cell.digest == UNIQUE or (cell.refers_to and self.made(cell.refers_to)) for cell in cells)
        if not self.candidates(was) and any(row.kind != "deleted" for row in self.made(was.own)):
            return True
        # A part goes with its record, after which its table may be named, and so does not show that the record went.
        others = {other.table for other in self.recorded if other.kind == "deleted"} - {was.table}
        is_part = any(one.table in others for one in was.referents.values()) or any(t in was.table for t in others)
        # Beside an edit, it may be the clearing away of something that nothing uses any more.
        is_meant = bool(was.own.named_by) or not any(other.got_input for other in self.recorded)
        return was.is_alone and self.is_of_one and is_meant and not is_part

    def is_another(self, was: RecordedReferent, referent: Referent, key: str, *, is_owner: bool) -> bool:
        """An id that differs says nothing alone, since the database may have been filled anew."""
        now = recorded_referent(referent, key, self.general)
        is_named_alike = not set(was.named_by).isdisjoint(now.named_by)
        if (made := self.made(was)) and not (was.is_guess and was.key == now.key):
            return not now.is_new or bool(made[1:] and was.named_by and not is_named_alike)
        if was.key == now.key or (was.name and was.name == now.name) or is_named_alike:
            return False
        # Such as a cart, which is made when there is none.
        if now.is_new and (was.is_new or not (was.name or now.is_guess)):
            return False
        return bool(was.named_by or (is_owner and was.name and now.name))


def group_of(row: RecordedRow | RowChange) -> tuple[str, bool]:
    """A row that is inserted in one run may be there, and be changed, in the next."""
    return row.table, row.kind == "deleted"
