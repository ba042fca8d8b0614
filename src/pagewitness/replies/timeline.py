"""Which step of a batch made each change, and what was on the page only for a while."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pagewitness.core.text import clip, count_of, quote, quote_name
from pagewitness.replies.difference import LineChange, changes_between
from pagewitness.replies.lines import Line
from pagewitness.replies.news import word_answer

_PASSING_SHOWN = 4
_PASSING_LENGTH = 160
_FIELDS = ("textbox", "searchbox", "spinbutton")


@dataclass(frozen=True, slots=True)
class PageState:
    document: str
    url: str
    title: str
    lines: list[Line]
    restyled: Sequence[tuple[str, str]] = ()  # What the last action changed the style of, and how.
    follows_write: bool = False

    def shows(self, text: str) -> bool:
        page = "\n".join(line.bare for line in self.lines)
        # The texts of two buttons run together in a message, and have a line each in an outline.
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text).split()
        return all(quote_name(word)[1:-1] in page for word in words)


@dataclass(slots=True)
class StepChanges:
    lasting: list[LineChange] = field(default_factory=list)  # Its share of the batch's difference.
    passing: list[str] = field(default_factory=list)  # What a later step took back or replaced.
    answer: list[str] = field(default_factory=list)  # What the page that its write led to says.
    has_left: bool = False  # It led to another page.
    is_idle: bool = False


def changes_by_step(
    start: PageState | None, states: Sequence[PageState], net: Sequence[LineChange] | None
) -> list[StepChanges]:
    """One for each of `states`, the page after a step.

    `net` is the difference between `start` and the last of them; None when that one is shown whole.
    """
    steps = [StepChanges() for _ in states]
    made: list[list[LineChange]] = []
    for step, before, after in zip(steps, [start, *states], states, strict=False):
        is_new = before is None or before.document != after.document
        step.has_left = before is None or is_new or before.url != after.url
        is_outlined = net is None and after.document == states[-1].document and after.url == states[-1].url
        if before and step.has_left and after.follows_write and not is_outlined and (is_new or not net):
            is_same_page = before.url.partition("?")[0] == after.url.partition("?")[0]
            step.answer, changes = word_answer(before.lines, after.lines, is_same_page=is_same_page), []
        elif before is None or is_new:
            changes = [LineChange("+", line) for line in after.lines if line.urgent and line.bare != line.role]
        elif net is not None and len(states) == 1:
            changes = list(net)
        else:
            changes = changes_between(before.lines, after.lines)
        step.is_idle = not (changes or step.has_left or (before and before.title != after.title))
        if step.is_idle and before and after.restyled and after.restyled != before.restyled:
            step.passing, step.is_idle = _word_styles(after.restyled), False
        made.append([each for each in changes if each.why != "renewed" and (each.line.urgent or not step.has_left)])
    makers = {_key(change): step for step, changes in zip(steps, made, strict=True) for change in changes}
    for change in net or ():
        makers.get(_key(change), steps[-1]).lasting.append(change)
    at_end = {(False, line.bare) for line in states[-1].lines} if net is None else set()
    for step, changes, state in zip(steps, made, states, strict=True):
        lasting = set(map(_key, step.lasting))
        told = at_end if state.document == states[-1].document or not state.follows_write else set()
        untold = [each for each in changes if _key(each) not in lasting and (each.why or _key(each) not in told)]
        if net is not None or step is not steps[-1]:
            step.passing += _word_passing(untold)
    return steps


def _key(change: LineChange) -> tuple[bool, str]:
    return change.sign == "-", change.line.bare


def _is_bare_control(line: Line) -> bool:
    return bool(line.handles) and line.role not in ("row", "listitem", "link", "alert", "status")


def _word_styles(restyled: Sequence[tuple[str, str]]) -> list[str]:
    lines = [f"~ style of {quote_name(name)}: {quote(change)}" for name, change in restyled[:_PASSING_SHOWN]]
    return lines + [f"… {count_of(len(restyled) - len(lines), 'more change')} of style"] * (len(restyled) > len(lines))


def _word_passing(changes: Sequence[LineChange]) -> list[str]:
    """Without refs, which may be stale by now. Messages come first, and the controls of a pop-up last."""

    def rank(change: LineChange) -> tuple[bool, ...]:
        return change.held and bool(change.line.handles), change.sign == "-", not change.line.urgent

    # A field that was typed into holds what the caller gave it.
    telling = [each for each in changes if each.sign != "~" or each.line.urgent or each.line.role not in _FIELDS]
    shown = sorted(telling, key=rank)
    if len(shown) > _PASSING_SHOWN:
        # The first line names a pop-up well enough; its other controls are gone again.
        shown[1:] = [each for each in shown[1:] if each.sign == "~" or not _is_bare_control(each.line)][
            : _PASSING_SHOWN - 2
        ]
    lines = [f"{each.sign} {clip(each.line.bare, _PASSING_LENGTH)}{' moved' * (each.why == 'moved')}" for each in shown]
    lines += [f"… {count_of(len(telling) - len(shown), 'more change')}"] * (len(telling) > len(shown))
    return lines
