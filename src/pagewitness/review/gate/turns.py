"""Where an agent's turn began. On the default branch a commit moves the base, and must not hide a change."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from pagewitness.core.files import write_atomically
from pagewitness.review.change.git import Base, Repository
from pagewitness.review.gate.records import records_file


def _file(repository: Repository) -> Path:
    return records_file(repository.root).with_suffix(".turn")


def end_turn(repository: Repository) -> None:
    write_atomically(_file(repository), repository.base("HEAD").commit, private=True)


def base_of_turn(repository: Repository) -> Base:
    """Before the commits that were made here since the last turn ended, if that is earlier than the usual base."""
    usual, last = repository.base(None), ""
    with suppress(OSError):
        last = _file(repository).read_text(encoding="ascii")
    start = last and repository.before_own_commits(last)
    is_earlier = start and start != usual.commit and repository.is_ancestor(start, usual.commit)
    return Base(start, start[:12]) if is_earlier else usual
