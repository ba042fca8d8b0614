"""Rows that the app's server wrote, and mail that it sent, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

Cell = str | int | float | bytes | None
Cells = dict[str, Cell]


class Unreadable(Exception):
    """The database cannot be read now."""

    def __init__(self, reason: str, *, pause: float = 2) -> None:
        super().__init__(reason)
        self.pause = pause  # Seconds until it is worth another try, which may be slow.


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: tuple[str, ...]
    key: tuple[str, ...]  # Empty when it has no primary key.
    foreign_keys: tuple[tuple[str, str], ...] = ()  # Each column with the table that it refers to.


@dataclass(frozen=True, slots=True)
class RowChange:
    """It holds secrets as they are stored: `rules.rows.secrets.masked_row` makes one that may leave a session."""

    table: str
    kind: Literal["inserted", "changed", "deleted"]
    key: tuple[str, ...] = ()
    before: Cells = field(default_factory=dict)
    after: Cells = field(default_factory=dict)
    count: int = 1  # With no cells, it stands for this many rows that were too many to read.

    @property
    def cells(self) -> Cells:
        return self.after or self.before

    @property
    def written(self) -> Cells:
        """The cells that got a new value."""
        if self.kind != "changed":
            return self.after
        return {name: cell for name, cell in self.after.items() if cell != self.before.get(name, cell)}


@dataclass(frozen=True, slots=True)
class Referent:
    """The record that a row is, or that one of its cells refers to. Its id differs between runs, and this does not."""

    table: str  # Empty when it is not known.
    name: str = ""  # Its title, or else its first text.
    is_new: bool = False  # It was inserted during this session.
    named_by: tuple[str, ...] = ()  # The places in the step's requests that have its id or its name.
    is_guess: bool = False  # Its table is known only by an equal id.


@dataclass(frozen=True, slots=True)
class TracedRow:
    """A masked row, with where its cells came from."""

    row: RowChange
    own: Referent
    referents: dict[str, Referent]  # By column.
    sent: frozenset[str] = frozenset()  # The columns that have what the step's request had.
    inputs: dict[str, str] = field(default_factory=dict)  # Of a new row: what was sent under a column's name.


@dataclass(frozen=True, slots=True)
class Mail:
    sender: str
    to: tuple[str, ...]  # Of the envelope, so blind copies are among them.
    subject: str
    text: str = ""
    links: tuple[str, ...] = ()
    attachments: tuple[str, ...] = ()
