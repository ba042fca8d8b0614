"""Whether what a field holds is what was put into it."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from itertools import pairwise

from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.page.document import Answer, Element, Objection
from pagewitness.browser.page.locate import find
from pagewitness.browser.witness import calls
from pagewitness.core.errors import Refused
from pagewitness.core.text import fold

GONE = "it went away before it could be read back"
_BETWEEN_CHOICES = re.compile(r" ?[,:;，、] ?| [/>›] ")
# A country's code, a mark such as INV-, or an address's scheme.
_PREFIX = re.compile(r"\s*(\+\d{1,4}(?!\d)|[^\W\d]{1,6}(-|#|://)|[#@])")
_AMOUNT = re.compile(r"(-?)\d+(?:[.,]\d{3})*(?:[.,](\d{1,2}))?")


async def read_again(attempt: Attempt, element: Element, call: calls.ElementCall[Answer]) -> Answer | None:
    """The witness's answer about an element or, if the page drew it anew, about what took its place."""
    with suppress(Objection, Refused):
        return await element.call(call)
    with suppress(Objection, Refused):
        if hit := attempt.record.hit:
            found = await find(attempt.tab, hit.target, "any", hit.within)
            if found.count == 1 and found.elements[0].facts["context"] == element.facts["context"]:
                return await found.elements[0].call(call)
    attempt.tab.raise_for_dialog()
    attempt.record.notes.append(GONE)
    return None


def is_among(label: str, texts: list[str]) -> bool:
    """Whether a text is the label, but for an arrow, a cross or a comma beside it."""
    return bool(label) and any(fold(label) in (fold(text), fold(text.strip(" ,×✕▾▼⌄"))) for text in texts)


def is_listed(label: str, texts: list[str]) -> bool:
    """Whether it is one of several choices, or of a path, or follows a caption."""
    return any(is_among(label, _BETWEEN_CHOICES.split(text)) for text in texts)


def count_folded(texts: list[str]) -> int:
    """The choices that a select has no room for, and shows as "+2"."""
    return sum(int(found[1]) for text in texts if (found := re.fullmatch(r"\+ ?(\d{1,4})\D{0,12}", text)))


def are_all_options(texts: list[str], names: list[str]) -> bool:
    """Whether "Apple, Cherry" is two choices, and not one with a comma in it."""
    pieces = [piece for text in texts for piece in _BETWEEN_CHOICES.split(text)]
    return len(pieces) > len(texts) and all(is_among(piece, names) for piece in pieces)


def has_fixed_prefix(wanted: str, shown: str) -> bool:
    """Whether a mask has put its own beginning before the value."""
    prefix = _PREFIX.match(shown)
    return bool(prefix and letters(wanted) and is_reformatted(wanted, shown[prefix.end() :]))


def is_reformatted(wanted: str, shown: str) -> bool:
    """Spacing, case and punctuation may change, as long as no letter, digit or symbol is lost and no number differs."""
    if re.fullmatch(r"-?\d+(\.\d+)?", wanted.strip()) and ("." in wanted or "." in shown or wanted.startswith("-")):
        with suppress(ValueError):
            return float(wanted) == float(re.sub(r"[^\d.-]", "", shown))
    if _is_date_in_words(wanted, shown):
        return True
    if is_other_amount(wanted, shown) or has_lost_spaces(wanted, shown) or has_lost_marks(wanted, shown):
        return False
    kept, given = (re.sub(r"[\s.,:;/()_+$€£¥%'-]", "", text).casefold() for text in (shown, wanted))
    return kept == given and (bool(kept) or not wanted.strip())


def _is_date_in_words(wanted: str, shown: str) -> bool:
    """With its month named, no day can be taken for the month."""
    words = " ".join(re.findall(r"\w+", shown))
    for layout in ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y"):
        with suppress(ValueError):
            return time.strftime("%Y-%m-%d", time.strptime(words, layout)) == wanted
    return False


def is_other_amount(wanted: str, shown: str) -> bool:
    """Whether an amount such as `-$1,200.50` or `1,5` has lost its sign or its decimal mark."""
    given, kept = (_AMOUNT.fullmatch(re.sub(r"[\s$€£¥%]", "", text)) for text in (wanted, shown))
    if not given or not kept:
        return False
    return given[1] != kept[1] or (given[2] or "").rstrip("0") != (kept[2] or "").rstrip("0")


def has_lost_spaces(wanted: str, shown: str) -> bool:
    """Whether words were run together. A number or a code, such as an IBAN, may be grouped anew."""
    is_code = shown.isascii() and shown == shown.upper() and any(map(str.isdigit, shown))
    if is_code or not any(map(str.isalpha, wanted)):
        return False
    given, kept = wanted.casefold(), shown.casefold()
    joined = (first + second for first, second in pairwise(given.split()) if first[-1].isalnum())
    return any(pair in kept and pair not in given for pair in set(joined))


def has_lost_marks(wanted: str, shown: str) -> bool:
    """Whether a name or an address lost a hyphen, dot or plus between its words. It is then another one."""
    return has_lost_spaces(re.sub(r"(?<=[^\W\d_])[-.+_'](?=\w)", " ", wanted), shown)


def is_reindented(wanted: str, shown: str) -> bool:
    """In code, YAML and Markdown, what a line starts with is part of its meaning."""
    given, kept = (
        [line[: -len(line.lstrip())] for line in text.splitlines() if line.strip()] for text in (wanted, shown)
    )
    return len(given) > 1 and given != kept and any([*given, *kept])


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
