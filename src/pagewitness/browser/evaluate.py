"""Runs a caller's JavaScript in a page."""

from __future__ import annotations

import json
from typing import Any

from playwright.async_api import Error

from pagewitness.browser.document import Element
from pagewitness.browser.engine import first_line
from pagewitness.browser.tab import Tab
from pagewitness.core.errors import Refused
from pagewitness.core.text import one_line

MAX_RESULT_LENGTH = 5_000_000
_RUNNER = """(async () => {
  const value = await Promise.race([
    (async () => { const made = await %(code)s; return typeof made === "function" ? made(%(element)s) : made; })(),
    new Promise((_, fail) => window.__pagewitness.later(fail, %(limit)d, "its promise was still pending at the limit")),
  ]);
  return window.__pagewitness.asData(value, %(length)d);
})()"""


class Thrown(Refused):
    pass


async def evaluate(tab: Tab, code: str, element: Element | None = None, *, seconds: float) -> Any:
    """A function, an expression or a few statements. The result comes back as JSON data."""
    document = element.document if element else tab.main
    await document.call("page")
    argument = f"window.__pagewitness.elementOf({json.dumps(element.handle)})" if element else ""
    statements = code.strip().rstrip(";")
    # A form that does not parse has run nothing, so the next may be tried.
    forms = [
        f"({statements}\n)",
        f"(async () => {{{code}\n}})()" if "return" in code else f"(0, eval)({json.dumps(code)})",
    ]
    for form in forms:
        script = _RUNNER % {
            "code": form,
            "element": argument,
            "limit": seconds * 1000,
            "length": MAX_RESULT_LENGTH,
        }
        marked = f"{script}.catch((error) => JSON.stringify({{thrown: `${{error}}`}}))"
        try:
            if document is tab.main and tab.cdp:
                request = {"expression": marked, "awaitPromise": True, "returnByValue": True, "userGesture": True}
                answer = await tab.guard(tab.cdp.send("Runtime.evaluate", request), seconds=max(0, seconds - 5))
                fault = answer.get("exceptionDetails", {}).get("exception", {}).get("description", "")
                text = answer["result"].get("value")
            else:
                fault, text = "", await tab.guard(document.frame.evaluate(marked), seconds=seconds)
        except Error as error:
            fault, text = first_line(error), None
        if not fault.startswith("SyntaxError"):
            break
    result = json.loads(text) if isinstance(text, str) else {"thrown": fault}
    if "thrown" in result:
        raise Thrown(f"The script failed: {one_line(result['thrown'])}")
    return result.get("value")
