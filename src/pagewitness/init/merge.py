"""Adds to a user's file by inserting text, so that its comments, order and spacing stay as they were."""

from __future__ import annotations

import json
import re
import shutil
import tomllib
from pathlib import Path
from typing import Any

NAME = "pagewitness"
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_TOKEN = re.compile(rf"({_STRING})\s*:\s*\{{|{_STRING}|[{{}}]")
_RULE_START, _RULE_END = "<!-- pagewitness -->", "<!-- /pagewitness -->"


def with_json_entry(text: str, table: str, entry: dict[str, Any]) -> str:
    """JSON, or JSON with comments, that has our server in `table`. Raises ValueError if the text is neither."""
    if not _COMMENT.sub(lambda found: found[1] or "", text).strip():
        return _appended(text, json.dumps({table: {NAME: entry}}, indent=2))
    code, data, indent = _read(text, table)
    if NAME in data.get(table, {}):
        _require_program(data[table][NAME], entry["command"])
        return _with_variables(text, _table_start(code, table), data[table][NAME], entry.get("env", {}))
    if table in data:
        return _insert(text, _table_start(code, table), {NAME: entry}, indent, depth=1, alone=not data[table])
    return _insert(text, code.index("{") + 1, {table: {NAME: entry}}, indent, depth=0, alone=not data)


def _require_program(theirs: object, ours: str) -> None:
    command = theirs.get("command") if isinstance(theirs, dict) else None
    if isinstance(command, str) and Path(command).is_absolute() and not shutil.which(command):
        raise ValueError(f"its entry starts {command}, which is not there. The `command` here would be {ours}")


def _with_variables(text: str, servers: int, theirs: object, wanted: dict[str, str]) -> str:
    """An entry that is there gains the variables that it lacks, and nothing else."""
    if not isinstance(theirs, dict) or "command" not in theirs or not isinstance(env := theirs.get("env", {}), dict):
        return text
    if not (missing := {name: value for name, value in wanted.items() if name not in env}):
        return text
    code, _, indent = _read(text, "")
    start = _table_start(code, NAME, servers - 1)
    if "env" in theirs:
        return _insert(text, _table_start(code, "env", start - 1), missing, indent, depth=3, alone=not env)
    return _insert(text, start, {"env": missing}, indent, depth=2, alone=False)


def with_hook(text: str, whole: dict[str, Any]) -> str:
    """`whole` is the file as it would be with our hook alone."""
    if not text.strip():
        return json.dumps(whole, indent=2) + "\n"
    code, data, indent = _read(text, "hooks")
    ((event, (hook,)),) = whole["hooks"].items()
    if "hooks" not in data:
        missing = {key: value for key, value in whole.items() if key not in data}
        return _insert(text, code.index("{") + 1, missing, indent, depth=0, alone=not data)
    start, others = _table_start(code, "hooks"), data["hooks"].get(event)
    if event not in data["hooks"]:
        return _insert(text, start, whole["hooks"], indent, depth=1, alone=not data["hooks"])
    if not isinstance(others, list):
        raise ValueError(f"`hooks.{event}` must be a list")
    if " gate --hook " in json.dumps(others):
        return text
    lists = re.finditer(rf'"{event}"\s*:\s*\[|{_STRING}', code[start:])
    return _insert(
        text, start + next(one.end() for one in lists if one[0][-1] == "["), [hook], indent, depth=2, alone=not others
    )


def _read(text: str, table: str) -> tuple[str, dict[str, Any], str]:
    """The text with its comments blanked, its data, and its indentation."""
    code = _COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
    data = json.loads(_LAST_COMMA.sub(lambda found: found[1] or " ", code))
    if not isinstance(data, dict) or not isinstance(data.get(table, {}), dict):
        raise ValueError(f"`{table}` must be an object in an object")
    return code, data, found[1] if (found := re.search(r'\n([ \t]+)["/]', text)) else "  "


def _table_start(code: str, table: str, parent: int = 0) -> int:
    """Just past its brace. `parent` is where the object that holds it opens."""
    depth = start = 0
    for token in _TOKEN.finditer(code, parent):
        if depth == 1 and token[1] and json.loads(token[1]) == table:
            start = token.end()
        depth += token[0].endswith("{") - (token[0] == "}")
        if not depth:
            break
    return start


def _insert(text: str, at: int, member: object, indent: str, *, depth: int, alone: bool) -> str:
    lines = json.dumps(member, indent=indent).split("\n")[1:-1]
    added = "".join(f"\n{indent * depth}{line}" for line in lines)
    closing = f"\n{indent * depth}" if text[at] in "}]" else ""
    return f"{text[:at]}{added}{closing if alone else ','}{text[at:]}"


def with_toml_entry(text: str, table: str, entry: dict[str, Any]) -> str:
    servers = tomllib.loads(text).get(table, {})
    if isinstance(servers, dict) and NAME in servers:
        _require_program(servers[NAME], entry["command"])
        return _with_toml_variables(text, table, servers[NAME], entry["env_vars"])
    lines = [f"[{table}.{NAME}]", *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in entry.items())]
    merged = _appended(text, "\n".join(lines))
    try:
        tomllib.loads(merged)
    except tomllib.TOMLDecodeError:
        raise ValueError(f"`{table}` is an inline table. Write each server as `[{table}.NAME]`") from None
    return merged


def _with_toml_variables(text: str, table: str, theirs: Any, wanted: list[str]) -> str:
    if not isinstance(theirs, dict) or "command" not in theirs:
        return text
    if not (missing := [name for name in wanted if name not in (*theirs.get("env_vars", ()), *theirs.get("env", ()))]):
        return text
    heading = rf"""(?m)^[ \t]*\[{table}\.["']?{NAME}["']?\].*"""
    has_list = "env_vars" in theirs
    place = re.search(heading + (r"(?:\n(?![ \t]*\[).*)*?\n[ \t]*env_vars\s*=\s*\[" if has_list else ""), text)
    if place is None:
        raise ValueError(f"its entry needs {', '.join(missing)} in `env_vars`, and is not in a table of its own")
    names = ", ".join(map(json.dumps, missing))
    added = names + ", " * bool(theirs["env_vars"]) if has_list else f"\nenv_vars = [{names}]"
    tomllib.loads(merged := text[: place.end()] + added + text[place.end() :])
    return merged


def with_rule(text: str, rule: str) -> str:
    return text if _RULE_START in text else _appended(text, f"{_RULE_START}\n{rule.strip()}\n{_RULE_END}")


def with_import(text: str, path: str) -> str:
    return text if re.search(rf"(?:^|\s)@(?:\./)?{re.escape(path)}\b", text) else _appended(text, f"@{path}")


def _appended(text: str, addition: str) -> str:
    gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    return f"{text}{gap}{addition}\n"
