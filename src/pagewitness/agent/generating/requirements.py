"""A document's requirements. Code lists them, so a model cannot leave one out unseen."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from pagewitness.core.errors import BadInput
from pagewitness.core.files import read_text

MAX_BYTES = 100_000
MAX_REQUIREMENTS = 100
_ITEM = re.compile(r"\s*(?:[-*+•]\s+|\d+[.)]\s+|\d+、)(?:\[[ xX]\]\s+)?")
_RULE = re.compile(r"[\s|:=*_-]+")
_SCENARIO = re.compile(r"(?i)\s*(?:scenario(?: outline)?|场景)\s*[:：]")
_CLAUSE = re.compile(r"(?i)\W*(?:when|then|and|but)\b")
_STORY_START = re.compile(r"(?i)(?:scenario|given)\b")


@dataclass(slots=True)
class Requirement:
    line: int
    text: str
    section: str  # The heading, or the line ending in a colon, that it stands under.


def read_requirements(file: Path) -> list[Requirement]:
    text = read_text(file, MAX_BYTES)
    if "\0" in text or text.startswith("%PDF"):
        raise BadInput(f"{file} is not text.", hint="Save it as Markdown or plain text.")
    found = requirements_in(text)
    if not 0 < len(found) <= MAX_REQUIREMENTS:
        hint = "Each list item, table row, scenario and paragraph is one."
        raise BadInput(f"{file} has {len(found)} requirements, and must have 1 to {MAX_REQUIREMENTS}.", hint=hint)
    return found


def requirements_in(text: str) -> list[Requirement]:
    found: list[Requirement] = []
    section, is_open, in_code = "", False, False
    lines = text.splitlines()
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=False), 1):
        item, words = _ITEM.match(line), " ".join(line.split())
        is_row, is_underlined = words.startswith("|"), bool(following.strip() and _RULE.fullmatch(following))
        if words.startswith("```"):
            in_code, is_open = not in_code, False
        elif not words or _RULE.fullmatch(words):
            is_open = is_open and in_code
        elif re.match(r"#+ |Feature:", words) or (is_underlined and (is_row or "==" in following)):
            section, is_open = words.lstrip("# "), False
        elif is_open and _continues(found[-1], line):
            found[-1].text += f" {words}"
        elif words.endswith((":", "：")) and not item and not _SCENARIO.match(line):
            section, is_open = words, False
        else:
            found.append(Requirement(number, " ".join(line[item.end() if item else 0 :].split()), section))
            is_open = True
    return found


def _continues(last: Requirement, line: str) -> bool:
    if _SCENARIO.match(line):
        return False
    if _ITEM.match(line):
        return bool(_STORY_START.match(last.text) and _CLAUSE.match(line))
    if _STORY_START.match(last.text):
        return True
    # A wrapped line goes on with its sentence; a new sentence on a new line is a new requirement.
    return not line.lstrip().startswith("|") and (line[0].isspace() or not last.text.endswith(tuple(".!?。")))
