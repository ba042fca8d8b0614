"""The rows and mail that a session has seen, each with the step during or after which it came."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pagewitness.core.rows import Mail, RowChange
from pagewitness.core.text import fold
from pagewitness.rules.rows.routine import Routine
from pagewitness.rules.rows.secrets import keys_in, masked_row
from pagewitness.rules.rows.values import text_of
from pagewitness.rules.secrets import Redactor

MAX_ROWS = 5000
MAX_MAILS = 200
_MAX_ROWS_PER_STEP = 20


@dataclass(frozen=True, slots=True)
class SeenRow:
    id: int
    step: int
    row: RowChange  # Not masked.
    is_routine: bool
    is_late: bool = False  # It came after its step had ended.


@dataclass(frozen=True, slots=True)
class SeenMail:
    id: int
    step: int
    mail: Mail


class ActivityLog:
    def __init__(self, redactor: Redactor) -> None:
        self.rows: deque[SeenRow] = deque(maxlen=MAX_ROWS)
        self.mails: deque[SeenMail] = deque(maxlen=MAX_MAILS)
        self.routine = Routine()
        self._redactor = redactor

    def add_mails(self, step: int, mails: Iterable[Mail]) -> list[Mail]:
        """Returns what a record keeps of them."""
        for mail in mails:
            self.mails.append(SeenMail(self.mails[-1].id + 1 if self.mails else 1, step, mail))
        return [Mail(mail.sender, mail.to, self._redactor.text(mail.subject)) for mail in mails]

    def add_rows(
        self, step: int, rows: Sequence[RowChange], typed: Iterable[str], *, is_late: bool = False
    ) -> list[RowChange]:
        """Returns what a record keeps of them: no routine ones, and first whatever got a typed value."""
        values = {fold(value) for value in typed}

        def typed_cells(row: RowChange) -> list[str]:
            return [name for name, cell in row.written.items() if fold(text_of(cell)) in values]

        self._redactor.learn_in_passing(key for row in rows[:_MAX_ROWS_PER_STEP] for key in keys_in(row))
        told = []
        for row in sorted(rows, key=lambda row: (-len(typed_cells(row)), row.kind == "inserted")):
            is_routine = self.routine.has(row) and not typed_cells(row)
            self.rows.append(SeenRow(self.rows[-1].id + 1 if self.rows else 1, step, row, is_routine, is_late))
            told += [] if is_routine else [row]
        rest: Counter[tuple[str, str]] = Counter()
        for row in told[_MAX_ROWS_PER_STEP:]:
            rest[row.table, row.kind] += row.count
        first = [replace(row, after=dict.fromkeys(typed_cells(row)) | row.after) for row in told[:_MAX_ROWS_PER_STEP]]
        counted = {
            (row.table, row.kind): RowChange(row.table, row.kind, count=rest[row.table, row.kind]) for row in told
        }
        return [*map(self.masked, first), *(row for row in counted.values() if row.count)]

    def masked(self, row: RowChange) -> RowChange:
        return masked_row(row, self._redactor)

    def rows_since(self, step: int) -> list[SeenRow]:
        return [seen for seen in self.rows if seen.step >= step]

    def told_since(self, step: int) -> list[SeenRow]:
        return [seen for seen in self.rows_since(step) if not seen.is_routine]

    def mails_since(self, step: int) -> list[Mail]:
        return [seen.mail for seen in self.mails if seen.step >= step]
