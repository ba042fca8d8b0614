"""Asks a page what it has shown since something went wrong."""

from __future__ import annotations

from contextlib import suppress

from pagewitness.browser.page.document import Document
from pagewitness.browser.witness import calls
from pagewitness.core.errors import Refused
from pagewitness.rules.notices import Aftermath, Notice


async def aftermath_in(document: Document, since: float, standing: float) -> Aftermath:
    """What came after `standing` counts too, if it is still there. A page that cannot answer has explained nothing."""
    if dialog := document.tab.dialog:
        return Aftermath((Notice(dialog.message, is_alert=dialog.kind == "alert"),))
    with suppress(Refused):
        page = await document.call(calls.Aftermath(since, standing))
        notices = tuple(Notice(each["text"], each["alert"], each["tone"]) for each in page["notices"])
        signs = page["marksField"], page["asksForPassword"], page["showsFallback"], page["hasLoaded"]
        return Aftermath(notices, *signs, page["isLoginForm"])
    return Aftermath()
