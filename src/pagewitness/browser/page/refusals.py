"""Why a target cannot be used, and what to try."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

from pagewitness.browser.page.document import Document, Element, Objection
from pagewitness.core.errors import Code, Refused
from pagewitness.core.targets import Target
from pagewitness.core.terms import terms
from pagewitness.core.text import fold, quote

_CANDIDATES = 6
_FORMATS = {
    "date": "2026-03-14",
    "time": "13:45",
    "datetime-local": "2026-03-14T13:45",
    "month": "2026-03",
    "week": "2026-W11",
    "color": "#3366ff",
    "range": "a number",
}

HTTP_LOGIN = "Put the login into the address: the name, a colon, the password and an @ before the host."


class NotYet(Refused):
    """A refusal that waiting may lift. Nothing was done to the page."""


class Missing(NotYet):
    code = Code.NOT_FOUND

    def __init__(self, target: str, message: str, within: str | None = None) -> None:
        super().__init__(f"{message}.")
        self.target, self.within = target, within


def ambiguous(target: Target, count: int, elements: Sequence[Element]) -> Refused:
    lines = [f"  {element}" for element in elements[:_CANDIDATES]]
    lines += [f"  … {count - _CANDIDATES:,} more"] if count > _CANDIDATES else []
    return Refused(f"{count:,} elements match {target}.", hint="\n".join([*lines, "Use a ref, or add `in` or `nth`."]))


def refusal_for(objection: Objection, subject: str, document: Document) -> Refused:
    """`subject` is how the reader knows the element."""
    facts = objection.facts
    match objection.why:
        case "gone":
            return Refused(
                f"{subject} is stale: its element is gone from the page.",
                hint=terms().look_again,
                code=Code.ELEMENT_GONE,
            )
        case "moved" | "renamed":
            was, now = quote(facts["was"], 80), quote(facts["now"], 80)
            change = (
                f"was in {was}, and is now in {now}" if objection.why == "moved" else f"was {was}, and is now {now}"
            )
            change = f"is in {now}, whose content has changed" if was == now and objection.why == "moved" else change
            return Refused(f"{subject} is stale: it {change}.", hint=terms().look_again)
        case "selector":
            return Refused(f"{subject} is not a valid selector.", hint="For example: css=#save, xpath=//h1.")
        case "hidden":
            return NotYet(
                f"{subject} is not visible.", hint="Open or hover over what holds it first.", code=Code.HIDDEN
            )
        case "disabled":
            return NotYet(f"{subject} is disabled.", hint="Do what enables it first.")
        case "painted":
            return Refused(
                f"{subject} is painted on a canvas, which does not say where.",
                hint="Take a screenshot, and use at=X,Y.",
            )
        case "moving":
            return NotYet(f"{subject} keeps moving.", hint="Try a longer timeout.")
        case "covered":
            cover = Element(document, facts["by"])
            culprit = f"{cover.facts['role']} {cover.facts['name']}"
            hint = "Close or answer that first."
            return NotYet(f"{subject} is covered by {cover}.", hint=hint, code=Code.COVERED, culprit=culprit)
        case "format":
            limits = f" ({', '.join(facts['limits'])})" if facts["limits"] else ""
            return Refused(f"{subject} does not take that value.", hint=f"Write {_FORMATS[facts['type']]}{limits}.")
        case "no-option":
            return NotYet(
                f"{subject} has no option {quote(facts['value'], 80)}.", hint=offer(facts["value"], facts["options"])
            )
        case "disabled-option":
            return Refused(f"The option {quote(facts['value'], 80)} is disabled.")
        case "one-option":
            return Refused(f"{subject} takes one option.", hint="Give a single `value`.")
        case _:
            return NotYet(
                f"{subject} cannot be reached by the pointer.", hint="It is off the screen or ignores clicks."
            )


def offer(wanted: str, options: Sequence[str]) -> str:
    """The options, the nearest first when there are many."""
    if len(options) > 10:
        options = sorted(options, key=lambda option: -likeness(wanted, option))
    more = f" +{len(options) - 10}" if len(options) > 10 else ""
    return f"Options: {' '.join(quote(option, 50) for option in options[:10]) or 'none'}{more}"


def likeness(wanted: str, text: str) -> float:
    wanted, text = fold(wanted)[:200], fold(text)[:200]
    is_part = bool(text and wanted) and (wanted in text or (len(text) > 2 and text in wanted))
    return difflib.SequenceMatcher(None, wanted, text).ratio() + is_part / 2
