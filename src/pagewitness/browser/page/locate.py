"""From a target to elements, in every frame that a person can see."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pagewitness.browser.page.document import Document, Element, Next, Objection, Replaced
from pagewitness.browser.page.refusals import Missing, NotYet, ambiguous, refusal_for
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.witness import answers, calls
from pagewitness.browser.witness.calls import Want
from pagewitness.core.errors import Refused
from pagewitness.core.facts import Hit
from pagewitness.core.options import MAX_NTH
from pagewitness.core.targets import Target, parse_target
from pagewitness.core.terms import terms

Places = dict[Document, list[str] | None]  # Where to search: a whole document, or inside these handles.
_LIMIT = 50
_MAX_SCOPES = 500


@dataclass(slots=True)
class Found:
    count: int = 0
    elements: list[Element] = field(default_factory=list)  # The first ones.
    sightings: list[answers.Sighting] = field(default_factory=list)  # Of each of those, for an expectation.
    scopes: list[Element] = field(default_factory=list)
    unread: int = 0  # Frames that did not answer, and what `Tab.unread_part` names.


async def find(
    tab: Tab,
    text: str,
    want: Want,
    within: str | None = None,
    *,
    role_alone: bool = False,
    next: Next = (),
    nth: int | None = None,
) -> Found:
    """With `nth`, the one match at that place. It is refused when there are matches, but too few."""
    if nth is None:
        return await _find_first(_LIMIT, tab, text, want, within, role_alone, next)
    found = await _find_first(max(nth, _LIMIT), tab, text, want, within, True, in_order=True)
    if nth < 0 and found.count > len(found.elements):
        found = await _find_first(MAX_NTH, tab, text, want, within, True, in_order=True)
        if found.count > len(found.elements):
            message = f"{found.count:,} elements match {parse_target(text)}, and `nth` takes {MAX_NTH:,}."
            raise Refused(message, hint="Add `in`.")
    if 0 < found.count < nth:
        raise NotYet(f"`nth` is {nth}, but only {found.count:,} match {parse_target(text)}.")
    at = slice(nth - 1, nth) if nth > 0 else slice(-1, None)
    return replace(found, count=min(found.count, 1), elements=found.elements[at], sightings=found.sightings[at])


async def _find_first(
    limit: int,
    tab: Tab,
    text: str,
    want: Want,
    within: str | None,
    role_alone: bool,
    next: Next = (),
    *,
    in_order: bool = False,
) -> Found:
    target = parse_target(text)
    places: Places = dict.fromkeys([tab.main, *tab.frames()])
    around = Found()
    if within:
        around = await _search(tab, parse_target(within), "scope", places, True, _MAX_SCOPES)
        if around.count > len(around.elements):
            message = f"{around.count:,} elements match {parse_target(within)}, and `in` takes {_MAX_SCOPES}."
            raise Refused(message, hint="Name one, or what holds them all.")
        if not around.count:
            raise Missing(within, f"There is no {parse_target(within)} to look in")
        places = await _places_in(tab, around.elements)
    found = await _search(tab, target, want, places, role_alone or bool(within), limit, next, in_order=in_order)
    if not found.count and target.role and target.kind == "text" and want not in ("whole", "part"):
        found = await _search(tab, target, want, places, not (role_alone or within), limit, in_order=in_order)
    found.scopes, found.unread = around.elements, found.unread + around.unread * (want == "part")
    found.unread += not within and target.kind != "ref" and bool(tab.unread_part())
    return found


async def find_one(
    tab: Tab, text: str, want: Want, within: str | None = None, next: Next = (), nth: int | None = None
) -> tuple[Element, Element | None]:
    """The one element that a target means, and the scope that holds it."""
    found = await find(tab, text, want, within, next=next, nth=nth)
    if found.count > 1:
        raise ambiguous(parse_target(text), found.count, found.elements)
    if not found.count:
        raise Missing(text, f"Nothing matches {parse_target(text)}" + (" there" if within else ""), within)
    return found.elements[0], found.scopes[0] if len(found.scopes) == 1 else None


async def find_hidden(tab: Tab, text: str) -> list[Element]:
    """What the target would match if it could be seen."""
    target = parse_target(text)
    document, sought = _home_of(tab, target)
    with suppress(Objection):
        return [Element(document, facts) for facts in await document.call(calls.FindHidden(target=sought))]
    return []


def _home_of(tab: Tab, target: Target) -> tuple[Document, answers.Target]:
    """The document to begin in, and the target as its witness knows it."""
    sought = answers.Target(
        kind=target.kind, value=target.value, role=target.role, whole=target.whole, point=target.point
    )
    if target.kind != "ref":
        return tab.main, sought
    document, handle = tab.refs.look_up(target.value)
    if document.tab is not tab and not document.tab.is_closed:
        hint = terms().in_other_tab.format(document.tab.id[1:])
        raise Refused(
            f"The ref {terms().ref(target.value)} is in {terms().tab(document.tab.id)}, not in this one.", hint=hint
        )
    if document.tab is not tab or document.frame.is_detached():
        raise refusal_for(Objection({"why": "gone"}), target.value, document)
    return document, {**sought, "value": handle}


async def _search(
    tab: Tab,
    target: Target,
    want: Want,
    places: Places,
    role_alone: bool,
    limit: int,
    next: Next = (),
    *,
    in_order: bool = False,
) -> Found:
    home, sought = _home_of(tab, target)
    if target.kind in ("ref", "at"):
        places = {home: places[home]} if home in places else {}
    found = Found()

    async def search_in(document: Document) -> answers.Matches | None:
        try:
            if not await document.is_shown():
                return None
            since = tab.acted_at if want == "whole" else None
            call = calls.Find(sought, want, places[document], role_alone, limit, since, in_order)
            return await document.call(call, next=next if len(places) == 1 else ())
        except Objection as objection:
            raise refusal_for(objection, str(target), document) from None
        except Replaced:
            if document is tab.main:
                raise
            found.unread += 1
            return None

    results = zip(places, await asyncio.gather(*map(search_in, places)), strict=True)
    matching = {document: answer for document, answer in results if answer and answer["count"]}
    best = min((answer["rank"] for answer in matching.values()), default=0)
    for document, answer in matching.items():
        if answer["rank"] == best:
            found.count += answer["count"]
            found.elements += [Element(document, facts) for facts in answer["matches"]]
            found.sightings += answer["sightings"]
    return found


async def _places_in(tab: Tab, scopes: list[Element]) -> Places:
    handles: dict[Document, list[str]] = {}
    for scope in scopes:
        handles.setdefault(scope.document, []).append(scope.handle)
    places: Places = dict(handles)
    for frame in tab.frames():
        if (parent := frame.parent) is not None and parent in places:
            with suppress(Objection, Replaced):
                if await parent.call(calls.IsInside(handle=(await frame.place())["handle"], within=places[parent])):
                    places[frame] = None
    return places


async def hit_of(element: Element) -> Hit:
    try:
        facts = await element.call(calls.Record())
    except Objection:
        raise NotYet(f"{element} went away.") from None
    within = written(facts["within"]) if facts["within"] else None
    name = element.document.tab.browser.redactor.text(facts["name"])
    return Hit(
        facts["role"], name, element.ref, facts["context"], written(facts["target"]), within, facts["fingerprint"]
    )


def written(target: answers.Target) -> str:
    """One of the witness's targets, as a step would write it."""
    if target["kind"] in ("css", "testid"):
        return f"{target['kind']}={target['value']}"
    return str(Target(target["kind"], target["value"], target["role"], whole=True))
