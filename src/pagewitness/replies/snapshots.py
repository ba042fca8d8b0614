"""An outline in the forms that other servers print: Playwright's YAML, and the `uid` tree of chrome-devtools-mcp."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pagewitness.core.text import clip, count_of, one_line, quote
from pagewitness.replies.budget import tokens
from pagewitness.replies.lines import Node

UID_PREFIX = "1_"
_URGENT = ("dialog", "alertdialog", "alert", "status", "menu", "listbox")
_TOKENS_PER_ROW = 10
_MAX_TEXT = 5000
_MAX_OPTIONS = 50
_PLAIN_YAML = re.compile(r"\w[\w .,!?'()/@%+=&;-]*")
_NAMED_BY_TEXT = ("cell", "gridcell", "columnheader", "rowheader")
_FIELD_TYPES = ("password", "date", "time", "datetime-local", "month", "week", "color", "file")


@dataclass(slots=True)
class Row:
    node: Node
    depth: int
    parent: Row | None
    urgent: bool
    ref: str = ""
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return " ".join([self.node["name"], self.node.get("value", "")])

    def with_ancestors(self) -> Iterator[Row]:
        row: Row | None = self
        while row:
            yield row
            row = row.parent


def rows_of(nodes: Sequence[Node]) -> list[Row]:
    """Without what a modal dialog shuts out."""
    rows: list[Row] = []
    pending: list[tuple[Node, Row | None]] = [(node, None) for node in reversed(nodes)]
    while pending:
        node, parent = pending.pop()
        if not node.get("behind") and "clipped to nothing" not in node.get("states", ()):
            urgent = node["role"] in _URGENT or bool(parent and parent.urgent)
            rows.append(parent := Row(node, parent.depth + 1 if parent else 0, parent, urgent))
        pending += [(child, parent) for child in reversed(node.get("children") or ())]
    return rows


def rows_that_fit(rows: Sequence[Row], budget: int) -> list[Row]:
    """Outwards from the viewport. Text gets half of the budget at first, which leaves room for far controls."""
    order = sorted(
        (row for row in rows if row.node["role"] != "gap"),
        key=lambda row: (not row.urgent, max(row.node["far"], -3 * row.node["far"])),
    )
    chosen: set[int] = set()
    spent = 0
    for limit, only_controls in ((budget // 2, False), (budget, True), (budget, False)):
        for row in order:
            if only_controls and not row.node.get("handle"):
                continue
            wanted = [each for each in row.with_ancestors() if id(each) not in chosen]
            price = sum(_price(each) for each in wanted)
            if spent + price > limit and chosen:
                break
            spent += price
            chosen.update(map(id, wanted))
    return [row for row in rows if id(row) in chosen]


def _price(row: Row) -> int:
    link: int = 2 * _TOKENS_PER_ROW * (row.node["role"] == "link")
    options = row.node.get("options", ())[:_MAX_OPTIONS]
    return tokens(row.text[:_MAX_TEXT]) + _TOKENS_PER_ROW + link + sum(tokens(option) + 4 for option in options)


def count_left_out(rows: Sequence[Row], shown: Sequence[Row]) -> int:
    return sum(row.node.get("skipped", 1) for row in rows) - len(shown)


def _states(row: Row) -> list[str]:
    spelt = {"mixed": "checked=mixed", "read-only": "readonly"}
    states = [
        f"type={state}" if state in _FIELD_TYPES else spelt.get(state, state.replace(" ", "=", 1))
        for state in row.node.get("states", ())
        if state != "struck through"
    ]
    return [*states, *([f"level={one_line(level, 2)}"] if (level := row.details.get("level")) else [])]


def _options(node: Node) -> list[str]:
    names = node.get("options", [])[:_MAX_OPTIONS]
    more = node.get("optionCount", 0) - len(names)
    return [*names, *([f"… {count_of(more, 'more option')}"] if more else [])]


def _is_selected(option: str, node: Node) -> bool:
    """A value that is no one option lists several."""
    value = node.get("value", "")
    return option == value or (value not in node["options"] and f", {option}, " in f", {value}, ")


def _scalar(text: str) -> str:
    text = clip(text, _MAX_TEXT)
    is_plain = _PLAIN_YAML.fullmatch(text) and "ref=" not in text and re.search(r"[^\W\d]", text)
    return text if is_plain and text == text.strip() else quote(text)


def as_yaml(rows: Sequence[Row], *, boxes: bool = False) -> list[str]:
    lines = []
    holders = {id(row.parent) for row in rows}
    for row in rows:
        node, indent = row.node, "  " * row.depth
        role, name, value = node["role"], node["name"], node.get("value", "")
        if role == "text" and row.ref:
            own = row.details["role"]
            role = own if own in (*_NAMED_BY_TEXT, "paragraph") else "generic"
        if role in ("text", "generic", "paragraph"):
            name, value = "", name
        marks = [
            *_states(row),
            *["active"] * row.details.get("focused", False),
            *([f"ref={row.ref}"] if row.ref else []),
        ]
        marks = [] if role == "text" else marks + ["cursor=pointer"] * (role == "clickable")
        marks += [f"box={','.join(map(str, row.details['box']))}"] if boxes and row.ref and row.details else []
        words = ["generic" if role == "clickable" else role, *([quote(name, 900)] if name else [])]
        below = [f"/url: {_url(href[0])}"] if role == "link" and (href := row.details.get("href")) else []
        below += [f"/hint: {quote(node['hint'], 200)}"] if node.get("hint") else []
        below += [f"option {quote(each, 200)}{' [selected]' * _is_selected(each, node)}" for each in _options(node)]
        opens = bool(below) or id(row) in holders
        below += [f"text: {_scalar(value)}"] if opens and value and "options" not in node else []
        ending = ":" if opens else f": {_scalar(value)}" if value else ""
        lines.append(f"{indent}- {' '.join([*words, *(f'[{mark}]' for mark in marks)])}{ending}")
        lines += [f"{indent}  - {line}" for line in below]
    return lines


def _url(url: str) -> str:
    url = clip(url, 300)
    return url if re.fullmatch(r"[\w/.][\w/.:?=&%#~+-]*", url) else quote(url)


def as_uid_tree(rows: Sequence[Row], title: str, url: str) -> list[str]:
    lines = [f"uid={UID_PREFIX}0 RootWebArea {quote(title, 200)} url={quote(url, 500)}"]
    for row in rows:
        node, indent = row.node, "  " * (row.depth + 1)
        words = [f"uid={uid_of(row.ref)}"] if row.ref else []
        words += [] if node["role"] == "text" else ["generic" if node["role"] == "clickable" else node["role"]]
        words += [quote(node["name"], _MAX_TEXT)] if node["name"] else []
        if node["role"] != "text":
            words += [re.sub(r"=(.*)", r'="\1"', state) for state in _states(row)]
            words += ["focused"] * row.details.get("focused", False)
        words += [f"url={quote(row.details['href'][1], 300)}"] if row.details.get("href") else []
        words += [f"description={quote(node['hint'], 200)}"] if node.get("hint") else []
        words += [f"value={quote(node['value'], _MAX_TEXT)}"] if "value" in node else []
        lines.append(indent + " ".join(words))
        lines += [
            f"{indent}  option {quote(each, 200)}{' selected' * (each == node.get('value'))}" for each in _options(node)
        ]
    return lines


def uid_of(ref: str) -> str:
    return UID_PREFIX + ref.removeprefix("e")
