"""Reads a tab as an outline, frames and closed shadow roots included."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from playwright.async_api import Error

from pagewitness.browser.page.document import Document, Element, Objection, Replaced
from pagewitness.browser.page.locate import find_hidden
from pagewitness.browser.page.refusals import Missing, likeness
from pagewitness.browser.page.tab import MAX_FRAMES, Tab
from pagewitness.browser.witness import calls, entries
from pagewitness.core.errors import Code, Refused
from pagewitness.core.targets import parse_target
from pagewitness.core.terms import terms
from pagewitness.core.text import one_line
from pagewitness.replies.lines import Line, Node, lines_of

_WHOLE_SECONDS = 30
_MAX_ELEMENTS_TO_PIERCE = 30_000


@dataclass(slots=True)
class Outline:
    tab: Tab
    document: str
    title: str
    url: str
    nodes: list[Node]
    owners: dict[str, Document]  # By the id that starts each handle.
    restyled: list[tuple[str, str]]

    def lines(self, *, full: bool = False) -> list[Line]:
        return lines_of(self.nodes, full=full)

    def ref_of(self, handle: str) -> str:
        return self.tab.refs.ref_of(handle, self.owners[handle.partition(".")[0]])


async def read_outline(
    tab: Tab, scope: Element | None = None, *, whole: bool = False, since: float = 0, baseline: bool = False
) -> Outline:
    """Unless `whole`, a long list is read only around the viewport. What began after `since` is no ticker."""
    document = scope.document if scope else tab.main
    call = calls.Outline(scope.handle if scope else None, whole, since or tab.now(), baseline)
    next = [calls.MayHideRoots(_MAX_ELEMENTS_TO_PIERCE)] if document is tab.main and tab.cdp else []
    answer = await document.call(call, seconds=_WHOLE_SECONDS * whole, next=next)
    if document is tab.main and await adopt_closed_roots(tab):
        answer = await document.call(call, seconds=_WHOLE_SECONDS * whole)
    if document is tab.main:
        tab.title = answer["title"]
    owners = {document.id: document}
    outline = Outline(tab, document.id, answer["title"], answer["url"], answer["nodes"], owners, answer["restyled"])
    await _add_frames(outline, document, outline.nodes, replace(call, scope=None))
    return outline


def all_nodes(nodes: list[Node]) -> Iterator[Node]:
    pending = nodes[::-1]
    while pending:
        yield (node := pending.pop())
        pending += (node.get("children") or [])[::-1]


async def _add_frames(outline: Outline, document: Document, nodes: list[Node], call: calls.Outline) -> None:
    frames = [frame for frame in outline.tab.frames() if frame.parent is document]
    is_cut = any(frame.parent is document for frame in outline.tab.frames_past_limit())
    holders = {node["key"]: node for node in all_nodes(nodes) if node["role"] == "iframe"} if frames or is_cut else {}
    unread = dict(holders) if is_cut else {}
    for frame in frames if holders else ():
        holder = None
        try:
            if (holder := holders.get((await frame.place())["key"])) is None:
                continue
            unread.pop(holder["key"], None)
            holder["children"] = (await frame.call(call, seconds=_WHOLE_SECONDS * call.whole))["nodes"]
        except Replaced:
            if holder is not None:
                holder["states"] = ["not answering"]
            continue
        outline.owners[frame.id] = frame
        await _add_frames(outline, frame, holder["children"], call)
        for node in all_nodes(holder["children"]):
            node["far"] = holder["far"] or node["far"]
            node["behind"] = holder.get("behind") or node.get("behind", False)
    for holder in unread.values():
        holder["states"] = [f"not read: past the limit of {MAX_FRAMES} frames"]


async def adopt_closed_roots(tab: Tab) -> bool:
    """Hand the witness the closed roots that the parser made, which no script can see. Whether there were any."""
    if tab.cdp is None or not await tab.main.call(calls.MayHideRoots(limit=_MAX_ELEMENTS_TO_PIERCE)):
        return False
    adopted = False
    with suppress(Error):  # The page may change while it is searched.
        pending = [(await tab.send("DOM.getDocument", {"depth": -1, "pierce": True}))["root"]]
        while pending:
            node = pending.pop()
            roots = [root for root in node.get("shadowRoots", ()) if root.get("shadowRootType") != "user-agent"]
            pending += [*node.get("children", ()), *roots]
            if node.get("shadowRootType") == "closed":
                remote = (await tab.send("DOM.resolveNode", {"backendNodeId": node["backendNodeId"]}))["object"]
                await tab.send(
                    "Runtime.callFunctionOn",
                    {"objectId": remote["objectId"], "functionDeclaration": entries.ADOPT_ROOT},
                )
                await tab.send("Runtime.releaseObject", {"objectId": remote["objectId"]})
                adopted = True
        await tab.send("DOM.disable")
    return adopted


async def _unpierced_part(tab: Tab) -> str:
    """Asked after `adopt_closed_roots`, so what is suspected now was past its limit."""
    if tab.cdp and not await adopt_closed_roots(tab) and await tab.main.call(calls.MayHideRoots(limit=10**9)):
        return f"Closed shadow roots in markup are not searched past {_MAX_ELEMENTS_TO_PIERCE:,} elements."
    return ""


async def explain(tab: Tab, missing: Missing) -> Refused:
    """The refusal for a target that matched nothing, with what is there instead."""
    target = parse_target(missing.target)
    with suppress(Refused, Objection):
        if unread := tab.unread_part() or await _unpierced_part(tab):
            missing.message += f" {unread}"
        if hidden := await find_hidden(tab, missing.target):
            hint = f"{hidden[0]} is there, but not visible: open or hover over what holds it first, or scroll to it."
            return Refused(missing.message, hint=hint, code=Code.HIDDEN)
        if missing.within and target.role and target.kind == "text":
            hint = f"If it shows only under the pointer, hover {one_line(missing.within, 80)} first."
            return Refused(missing.message, hint=hint, code=Code.HIDDEN)
        if target.kind in ("role", "text"):
            outline = await read_outline(tab)
            nodes = [node for node in all_nodes(outline.nodes) if node["name"] or node.get("handle")]
            scored = [
                (likeness(target.value, node["name"]) + (node["role"] == target.role) / 4, node)
                for node in nodes[:3000]
            ]
            nearest = [node for score, node in sorted(scored, key=lambda pair: -pair[0])[:3] if score > 0.5]
            lines = lines_of([{**node, "children": None} for node in nearest])
            if lines:
                return Refused(
                    missing.message,
                    hint=f"closest: {', '.join(line.shown(outline.ref_of) for line in lines)}",
                    code=Code.NEAR_MISS,
                )
    return Refused(missing.message, hint=terms().look_around, code=Code.NOT_FOUND)
