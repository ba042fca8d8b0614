"""The functions of `entries.js` as text, for Playwright and CDP to run."""

from __future__ import annotations

import json
import re
from pathlib import Path

from pagewitness.browser.witness.calls import Call


def function_in(file: Path, name: str) -> str:
    """The source of an exported function that uses nothing else of its file."""
    [source] = re.findall(
        rf"^export ((?:async )?function {name}\(.*?^\}})$", file.read_text(encoding="utf-8"), re.M | re.S
    )
    return str(source)


def applied(function: str, *given: object) -> str:
    """An expression that calls the function with plain data."""
    return f"({function})({', '.join(map(json.dumps, given))})"


def calling(*calls: Call[object]) -> str:
    """An expression that makes a call, and those that will follow it. It is undefined where there is no witness."""
    return applied(CALL, json.dumps([each.message() for each in calls]))


_FILE = Path(__file__).with_suffix(".js")
CALL = function_in(_FILE, "call")
RUN = function_in(_FILE, "run")
ADOPT = function_in(_FILE, "adopt")
ADOPT_FIRST = function_in(_FILE, "adoptFirst")
ADOPT_ROOT = function_in(_FILE, "adoptRoot")
ELEMENT_OF = function_in(_FILE, "elementOf")
WITH_ELEMENTS = function_in(_FILE, "withElements")
KEEPING_RESULT = function_in(_FILE, "keepingResult")
KEPT_RESULT = function_in(_FILE, "keptResult")
DROP_RESULT = function_in(_FILE, "dropResult")
DROP_ON = function_in(_FILE, "dropOn")
FILE_NAMES = function_in(_FILE, "fileNames")
READ_BLOB = function_in(_FILE, "readBlob")
PAUSE = function_in(_FILE, "pause")
BREAK_ON_LEAVING = function_in(_FILE, "breakOnLeaving")
WATCH_DRAG = function_in(_FILE, "watchDrag")
COPY_TEXT = function_in(_FILE, "copyText")
