"""Examine the page. To add a kind, write its function and name it in KINDS."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from pagewitness.core.reply import Reply
from pagewitness.tools._tool import TAB, Param, Tool

if TYPE_CHECKING:
    from pagewitness.session.session import Session

# Each kind's module in this package. Its function of that name takes the session, the tab and any other arguments.
KINDS = {
    "layout": "_auditing",
    "a11y": "_auditing",
}


async def audit(session: Session, kind: str = "layout", tab: str | None = None, **more: Any) -> Reply:
    from pagewitness.tools._shared import late_lines, ready_tab

    run = getattr(importlib.import_module(f"{__package__}.{KINDS[kind]}"), kind)
    reply: Reply = await run(session, await ready_tab(session, tab), **more)
    reply.text = "\n".join([*await late_lines(session), reply.text])
    return reply


TOOL = Tool(
    "audit",
    "Examine the page as it is. layout: overflow, clipping, covered controls, broken images. a11y: axe-core.",
    audit,
    (Param("kind", "string", choices=tuple(KINDS), positional=True), TAB),
    example={"kind": "layout"},
    read_only=True,
)
