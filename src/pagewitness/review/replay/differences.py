"""How the app differs from its base at an expectation that holds on both: in words, links or rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise
from operator import and_, or_
from pathlib import Path
from typing import NamedTuple

from pagewitness.core.facts import StepRecord
from pagewitness.core.text import quote
from pagewitness.replies.rows import describe_row
from pagewitness.review.live.reading import Reading
from pagewitness.rules.volatile import steady_outline

Pair = tuple[str, str]


class Texts:
    """As pairs of neighbouring words: their order counts, and how the markup cuts them up does not."""

    def __init__(self, texts: Iterable[str], folder: Path) -> None:
        steady = (steady_outline(re.sub(re.escape(str(folder)), "…", text, flags=re.IGNORECASE)) for text in texts)
        words = [("", ""), *((word, text) for text in steady for word in text.split())]
        pairs = [((first, second), text) for (first, _), (second, text) in pairwise(words)]
        self.pairs: Counter[Pair] = Counter(pair for pair, _ in pairs)
        self._texts = dict(reversed(pairs))

    def first_with(self, pairs: Counter[Pair]) -> str:
        return next((quote(self._texts[pair], 80) for pair in self.pairs if pair in pairs), "")


class Outcome(NamedTuple):
    words: Texts
    links: Texts
    rows: Texts


_NOUNS = ("the text", "a link to", "the write")


def outcome_of(reading: Reading, links: Sequence[str], records: Iterable[StepRecord], folder: Path) -> Outcome:
    """`records` are the steps so far, and `folder` is the project's, which a page may print."""
    words = (text for one in reading for text in (one.name, one.value))
    rows = sorted(describe_row(row, whole=True) for record in records for row in record.rows)
    return Outcome(Texts(words, folder), Texts(links, folder), Texts(rows, folder))


def difference(changed: Sequence[Outcome], base: Sequence[Outcome]) -> str:
    """Empty if there is none. What runs of the same code differ in is chance."""
    kinds = zip(_NOUNS, zip(*changed, strict=True), zip(*base, strict=True), strict=True)
    return next(filter(None, (_difference(*each) for each in kinds)), "")


def _difference(noun: str, changed: Sequence[Texts], base: Sequence[Texts]) -> str:
    new, gone = _only_in(changed, base), _only_in(base, changed)
    if new and gone:
        return f"the change has {noun} {new}, where the base has {gone}"
    if new and _is_steady(base):
        return f"only the change has {noun} {new}"
    return f"only the base has {noun} {gone}" if gone and _is_steady(changed) else ""


def _only_in(runs: Sequence[Texts], others: Sequence[Texts]) -> str:
    return runs[0].first_with(reduce(and_, (one.pairs for one in runs)) - reduce(or_, (one.pairs for one in others)))


def _is_steady(runs: Sequence[Texts]) -> bool:
    return all(one.pairs == runs[0].pairs for one in runs)
