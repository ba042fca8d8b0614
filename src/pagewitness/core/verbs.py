"""The step vocabulary, declared once. Validation, the MCP schema, the CLI and the reference all read it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

STATES = ("enabled", "disabled", "checked", "unchecked", "selected", "expanded", "focused")
BUTTONS = ("left", "right", "middle")

Takes = Literal["target", "text", "request", "nothing"]
# An action is input or navigation: `expect_request` looks back to the last one. A setting only prepares or records.
Group = Literal["action", "setting", "expectation"]


@dataclass(frozen=True, slots=True)
class Verb:
    name: str
    takes: Takes
    group: Group
    summary: str
    example: dict[str, object]
    options: tuple[str, ...] = ()
    needs: str = ""  # The option that must be there, and the CLI's second argument.

    @property
    def keys(self) -> tuple[str, ...]:
        """Every key that a step of this verb may have beside the verb."""
        scoped = self.takes == "target" or "into" in self.options
        return (*self.options, *(("in",) if scoped else ()), "tab", "timeout")


@dataclass(frozen=True, slots=True)
class Option:
    type: Literal["string", "integer", "number", "array"]
    summary: str
    choices: tuple[str, ...] = ()


OPTIONS = {
    "in": Option("string", "A target that contains this one."),
    "tab": Option("string", "The tab to use, such as t2; `new` with open."),
    "timeout": Option("number", "Seconds to wait."),
    "value": Option("string", "The text, option, file or answer."),
    "values": Option("array", "Several options or files."),
    "clicks": Option("integer", "2 for a double click."),
    "button": Option("string", "The mouse button.", BUTTONS),
    "keys": Option("string", "Keys to hold, such as Control+Shift."),
    "into": Option("string", "The target to focus first."),
    "to": Option("string", "The target to drop on."),
    "by": Option("integer", "Pixels down; negative for up."),
    "status": Option("integer", "The HTTP status."),
    "body": Option("string", "The body: text or JSON."),
    "delay": Option("number", "Seconds before the answer."),
    "name": Option("string", "The variable's name."),
    "text": Option("string", "Its whole text."),
    "contains": Option("string", "A part of its text."),
    "count": Option("integer", "How many match."),
    "state": Option("string", "Its state.", STATES),
}


def _verb(takes: Takes, group: Group, summary: str, example: dict[str, object], options: str = "") -> Verb:
    """The example's first key is the verb; an option that ends in `!` is required."""
    names = options.split()
    needs = next((name[:-1] for name in names if name.endswith("!")), "")
    return Verb(next(iter(example)), takes, group, summary, example, tuple(n.rstrip("!") for n in names), needs)


_DECLARED = (
    _verb("text", "action", "Open a URL, or a path on the current or base URL.", {"open": "http://localhost:3000/"}),
    _verb("nothing", "action", "Reload the page.", {"reload": True}),
    _verb("nothing", "action", "Go back in the history.", {"back": True}),
    _verb("nothing", "action", "Go forward in the history.", {"forward": True}),
    _verb("target", "action", "Click an element.", {"click": 'button "Save"'}, "clicks button keys"),
    _verb("target", "action", "Move the pointer over an element.", {"hover": "File"}),
    _verb("target", "action", "Tick a checkbox, radio or switch.", {"check": "Accept terms"}),
    _verb("target", "action", "Untick a checkbox or switch.", {"uncheck": "Newsletter"}),
    _verb("target", "action", "Replace a field's or editor's content.", {"fill": "Name", "value": "Ada"}, "value!"),
    _verb(
        "target", "action", "Choose in a native or custom select.", {"select": "Plan", "value": "Team"}, "value! values"
    ),
    _verb(
        "target",
        "action",
        "Give files to a file field or button.",
        {"upload": "Logo", "value": "a.png"},
        "value! values",
    ),
    _verb("text", "action", "Type text key by key.", {"type": "hello", "into": "Search"}, "into"),
    _verb("text", "action", "Press a key or a combination.", {"press": "Control+A"}, "into"),
    _verb("target", "action", "Drag an element onto another.", {"drag": "Write docs", "to": "Done"}, "to!"),
    _verb(
        "target",
        "action",
        "Scroll an element into view, or it or `page` by pixels.",
        {"scroll": "page", "by": 600},
        "by",
    ),
    _verb("text", "action", "Accept or dismiss the open alert, confirm or prompt.", {"dialog": "accept"}, "value"),
    _verb("text", "setting", "Make a tab the current one.", {"switch_tab": "t2"}),
    _verb("text", "setting", "Close a tab.", {"close_tab": "t2"}),
    _verb("text", "setting", "Set the size, or act as a device.", {"viewport": "375x812"}),
    _verb(
        "text",
        "setting",
        "Set a condition such as dark, offline, slow-4g or locale=de-DE; or off.",
        {"emulate": "dark"},
    ),
    _verb(
        "request",
        "setting",
        "Answer requests in place of the server; or off.",
        {"mock": "GET /api/users", "status": 500},
        "status body delay",
    ),
    _verb(
        "request", "action", "Call an API with the browser's cookies.", {"request": "POST /api/reset"}, "body status"
    ),
    _verb(
        "target",
        "setting",
        "Keep an element's text or value as ${name}.",
        {"remember": "Order number", "name": "order"},
        "name!",
    ),
    _verb("text", "setting", "Save a screenshot under a name.", {"screenshot": "after-save"}),
    _verb("text", "action", "Ask a person to do something, and wait.", {"human": "Enter the code from your phone"}),
    _verb(
        "target",
        "expectation",
        "Expect an element, by its whole text or name.",
        {"expect": "Saved"},
        "text contains value count state",
    ),
    _verb("target", "expectation", "Expect that nothing matches, even in part.", {"expect_no": "Error"}),
    _verb("text", "expectation", "Expect the whole path, and the query if given.", {"expect_url": "/users/*"}),
    _verb("text", "expectation", "Expect the whole title.", {"expect_title": "Users"}),
    _verb("text", "expectation", "Expect a download since the last action.", {"expect_download": "*.csv"}),
    _verb(
        "request", "expectation", "Expect a request since the last action.", {"expect_request": "POST /api/users 201"}
    ),
    _verb(
        "text",
        "expectation",
        "Expect a JavaScript expression to be true.",
        {"expect_js": "localStorage.theme === 'dark'"},
    ),
)
VERBS = {verb.name: verb for verb in _DECLARED}
