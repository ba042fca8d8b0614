"""Run steps, and say what they did."""

from __future__ import annotations

from typing import Any

from pagewitness.core.options import OPTIONS
from pagewitness.core.verbs import VERBS
from pagewitness.tools.common.declaration import Param, Tool

_USAGES = " ".join(dict.fromkeys(verb.usage for verb in VERBS.values() if verb.usage))
_SUMMARY = (
    "Run browser steps; each waits for what it caused. Says OK, PROBLEM (the app misbehaved: ! lines) or FAILED, and "
    "each step's changes: no need to look again. "
    "Do a whole scenario in one call, with look steps and soft expects (a false one does not stop it); "
    "quiet omits what went well. "
    'One verb a step: {"fill":"Email","value":"a"}.\n'
    'Target: ref (e12), role "name", text, label, css=, xpath=, testid=, at=X,Y; '
    'narrow with in (row "Ada") or nth (1, -1).\n'
    f"{_USAGES}. timeout: seconds. ${{secret.NAME}} ${{totp.NAME}} ${{today+3}}"
)


def _step_schema() -> dict[str, Any]:
    verbs = {name: {"type": "boolean" if verb.takes == "nothing" else "string"} for name, verb in VERBS.items()}
    options: dict[str, Any] = {name: {"type": option.type} for name, option in OPTIONS.items()}
    options["values"]["items"] = {"type": "string"}
    return {"type": "object", "properties": verbs | options}


TOOL = Tool(
    "act",
    _SUMMARY,
    (Param("steps", "array", required=True, items=_step_schema()), Param("quiet", "boolean")),
    example={"steps": [{"open": "http://localhost:3000/"}, {"click": "Save"}]},
    seconds=None,
)
