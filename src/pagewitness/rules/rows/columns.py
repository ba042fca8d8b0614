"""What the name of a column or a table says about its values."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pagewitness.rules.rows.values import singular

_CHOICES = set(singular("status state type kind role priority visibility mode action stage currency unit plan"))
# A place in a list, a tally, or a look back: each follows from what was there before.
_RELATIVE = set(
    singular(
        "position pos order ordering sort rank index idx seq sequence number num no count version revision weight lft "
        "rght depth level old prev previous before from first last latest next default primary current changed changes"
    )
)
_AMOUNTS = set(singular("total subtotal amount price cost tax vat fee discount cents"))
_COUNTS = set(singular("count num number total n of"))
_BEGINNINGS = set(singular("created creation inserted joined"))
_PEOPLE = set(singular("user owner author creator poster by"))
_PASSING = set(singular("celery outbox cache ormq"))
_MAYBE_PASSING = set(singular("queue job lock"))
_OF_WORKERS = set(singular("payload args arguments kwargs handler attempts retry retries run locked worker heartbeat"))


def _words(name: str) -> list[str]:
    return singular(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=^old)(?=value)", " ", name))


def is_choice(column: str) -> bool:
    """It holds one of a few words or numbers."""
    return bool(_CHOICES.intersection(_words(column)[-1:]))


def depends_on_other_rows(column: str) -> bool:
    """`order_id` and `order_status` are about an order, and `sort_order` is not."""
    words = _words(column)
    return bool(_RELATIVE.intersection(words[1:] if words[0:1] == ["order"] and words[1:] else words))


def is_amount(column: str) -> bool:
    return bool(_AMOUNTS.intersection(_words(column)[-1:]))


def counts_rows_of(column: str, table: str) -> bool:
    """As `likes_count` and `num_likes` do those of `comment_likes`."""
    noun = "".join(word for word in _words(column) if word not in _COUNTS)
    return len(noun) > 2 and "".join(_words(table)).endswith(noun)


def is_time_of_creation(column: str) -> bool:
    return bool(_BEGINNINGS.intersection(_words(column)))


def names_a_person(name: str) -> bool:
    return bool(_PEOPLE.intersection(_words(name)))


def is_a_person(name: str) -> bool:
    """`author`, and not `is_author`."""
    return len(_words(name)) == 1 and names_a_person(name)


def is_passing_table(table: str, columns: Iterable[str]) -> bool:
    """A worker may change or delete its rows before they are seen. A job board's `jobs` has no worker's columns."""
    words = _words(table)
    is_worked_off = any(_OF_WORKERS.intersection(_words(column)) for column in columns)
    return bool(_PASSING.intersection(words) or (_MAYBE_PASSING.intersection(words) and is_worked_off))
