"""From a step whose target is gone to the step that would take its place."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pagewitness.browser.page.document import Element
from pagewitness.browser.page.locate import find, find_hidden, hit_of
from pagewitness.browser.page.refusals import Missing
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.witness import calls
from pagewitness.browser.witness.calls import Want
from pagewitness.checks.format import lock
from pagewitness.checks.healing.effects import Standing, proof_of
from pagewitness.checks.healing.places import is_same_form
from pagewitness.checks.healing.scoring import has_same, identifier, is_same_link
from pagewitness.checks.healing.search import best_match
from pagewitness.checks.healing.support import is_only_submit
from pagewitness.checks.healing.traits import Traits
from pagewitness.core.facts import Hit
from pagewitness.core.steps import Step
from pagewitness.core.traits import Trait
from pagewitness.rules.words.names import same_wording, same_words


@dataclass(frozen=True, slots=True)
class Proposal:
    key: str  # The part of the step that is gone: `subject`, `into` or `to`.
    hit: Hit
    score: float
    doubt: str  # Why it must not be used; empty when it may.
    standing: Standing
    has_its_wording: bool
    lost_link: str  # The address that the recorded element had, if this one has none and another name.
    is_in_its_row: bool

    def applied_to(self, step: Step, as_template: Callable[[str], str]) -> Step:
        changes: dict[str, Any] = {self.key: as_template(self.hit.target)}
        if self.key != "to":
            changes["within"] = self.hit.within and as_template(self.hit.within)
            changes["nth"] = None  # The new target fits one element.
        return replace(step, **changes)


def target_text(step: Step, key: str) -> str:
    return f"{getattr(step, key)}" + (f" in {step.within}" if step.within and key != "to" else "")


def can_heal(step: Step) -> bool:
    return bool(step.spec.acts_on and step.target)


async def propose(tab: Tab, step: Step, recorded: lock.Recorded) -> Proposal | None:
    """None when no target is gone, or nothing is like it. The step and the recording have their variables filled in."""
    key = "subject" if step.spec.takes == "target" else "into"
    was = recorded.target
    scopes = await _if_gone(tab, getattr(step, key), step.spec.acts_on or "any", step.within, step.nth)
    if scopes is None and step.to:
        key, was, scopes = "to", recorded.drop, await _if_gone(tab, step.to, "any", None)
    if scopes is None or was is None:
        return None
    wanted = Traits.of(was.model_dump())
    link = identifier(wanted, "href") if recorded.effects.url or recorded.effects.requests else ""
    # A panel that is headed by the control's name tells it from the others in its list.
    shown = (recorded.effects.shown or []) if wanted.listed else []
    title = next((name for name in shown if same_wording(name, wanted.name)), "")
    wanted.listed &= not title
    match = await best_match(tab, wanted, scopes, proof_of(recorded.effects, link))
    if match is None:
        return None
    hit, doubt = await hit_of(match.element), match.doubt
    want: Want = "any" if key == "to" else (step.spec.acts_on or "any")
    # The check's own `in` outlasts one that is made of a row's whole text.
    in_own_scope = replace(hit, within=step.within)
    if scopes and hit.within and await _names_only(tab, in_own_scope, match.element, want, key):
        hit = in_own_scope
    if not doubt and not await _names_only(tab, hit, match.element, want, key):
        doubt = "no target names it alone"
    if not doubt and not step.within and await _is_hidden(tab, getattr(step, key), wanted):
        doubt = "the target is still there, but hidden"
    found = match.traits
    is_same_field = found.kind == "field" and has_same(wanted, found, "name")
    is_known = same_words(wanted.name, hit.name) or is_same_field or (bool(link) and is_same_link(wanted, found))
    standing = Standing(is_known, is_only_submit(wanted, found), step.has(Trait.PRESSES), title)
    lost_link = "" if is_known or identifier(found, "href") else link
    has_its_wording, is_in_its_row = same_wording(wanted.name, hit.name), bool(wanted.row and found.row)
    return Proposal(key, hit, match.score, doubt, standing, has_its_wording, lost_link, is_in_its_row)


async def _if_gone(
    tab: Tab, target: str, want: Want, within: str | None, nth: int | None = None
) -> list[Element] | None:
    """What is left of the step's `in`; None when the target is there, and has not got a twin."""
    try:
        # A list that has only become too short for `nth` has not lost its target.
        found = await find(tab, target, want, within, nth=nth and 1)
    except Missing:
        return []
    return None if found.count == 1 else found.scopes


async def _is_hidden(tab: Tab, target: str, wanted: Traits) -> bool:
    """The "Cancel" of another, closed dialog, or a menu's link of the same name, is not the target."""
    hidden = [Traits.of(await element.call(calls.Record())) for element in await find_hidden(tab, target)]
    twins = (each for each in hidden if (each.tag, each.key) == (wanted.tag, wanted.key))
    twins = (each for each in twins if wanted.key or not each.name or same_words(wanted.name, each.name))
    return any(not wanted.form or is_same_form(wanted, each) for each in twins)


async def _names_only(tab: Tab, hit: Hit, element: Element, want: Want, key: str) -> bool:
    found = await find(tab, hit.target, want, None if key == "to" else hit.within)
    return found.count == 1 and found.elements[0].ref == element.ref
