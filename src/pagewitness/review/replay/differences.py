"""What a page says with the change and not on the base, where the same steps led to it."""

from __future__ import annotations

from collections import Counter

from pagewitness.core.text import quote
from pagewitness.review.live.reading import Reading
from pagewitness.rules.volatile import steady_outline

Words = Counter[str]


def words_of(reading: Reading, folder: str) -> Words:
    """Without roles and order, which a refactoring may change, and without what any two runs differ in."""
    texts = (text.replace(folder.casefold(), "…") for one in reading for text in (one.name, one.value) if text)
    return Counter(map(steady_outline, texts))


def difference(reviewed: Words, replayed: Words, base: Words) -> str:
    """Empty if there is none. What the review and a replay of the change differ in is no doing of the change."""
    new = next(iter((reviewed & replayed) - base), "")
    gone = next(iter(base - reviewed), "") if reviewed == replayed else ""
    if new and gone:
        return f"the page says {quote(new, 60)}, where the base has {quote(gone, 60)}"
    if new or gone:
        return f"only {'the changed page' if new else 'the base'} has {quote(new or gone, 60)}"
    return ""
