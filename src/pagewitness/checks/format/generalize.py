"""Turns what one run saw into what every run should see: values become `${name}`, and ids and times become `*`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from copy import copy
from typing import Any
from urllib.parse import quote, quote_plus, urlsplit

from pagewitness.checks.format.templates import literal, references
from pagewitness.core.facts import Exchange
from pagewitness.core.requests import escape_url_stars, short_url
from pagewitness.core.rows import RowChange
from pagewitness.core.text import escape_stars
from pagewitness.core.variables import REFERENCE
from pagewitness.rules.rows.addressed import is_id_of, key_of
from pagewitness.rules.secrets import MASK, Redactor
from pagewitness.rules.secrets.names import looks_random
from pagewitness.rules.volatile import DAY_BEFORE_DATE, ID_IN_PATH, VALUE_IN_MESSAGE

_MIN_VALUE_LENGTH = 2
_SEGMENT = re.compile(r"(?<=/)(?=[^/]*[A-Z])(?=[^/]*[a-z])[\w-]+(?=/|$)")  # As URL-safe Base64 is, and no slug.


class Generaliser:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._templates: dict[str, str] = {}
        self._typed: set[str] = set()
        self._ids: set[str] = set()
        self._new_rows: set[tuple[str, str]] = set()  # Each by its table and key.
        self._for_patterns = False
        self.unique_names = {"unique"}  # The variables that differ in each run.
        self.assigned: set[str] = set()  # Names that the server chose, such as `Untitled1`. Patterns leave them open.

    def for_patterns(self) -> Generaliser:
        """For expectations, where a star from the page must be no wildcard. A lock's texts are only compared."""
        twin = copy(self)
        twin._for_patterns = True
        return twin

    def name_value(self, value: str, name: str) -> None:
        """From here on, the value stands for the variable."""
        if len(value.strip()) >= _MIN_VALUE_LENGTH:
            forms = (quote_plus(value), quote(value), escape_stars(value), value)
            self._templates |= dict.fromkeys(forms, f"${{{name}}}")

    def name_kept(self, value: str, name: str) -> None:
        """For a value from the app. If a step typed it, that is the better witness of what it should be."""
        if value not in self._templates and value not in self._typed:
            self.name_value(value, name)

    def name_form(self, form: str, template: str) -> None:
        """For what the app makes of a variable's value."""
        self._templates[form] = template

    def note_new_rows(self, rows: Iterable[RowChange]) -> None:
        self._new_rows.update((row.table, key_of(row)) for row in rows if row.kind == "inserted" and key_of(row))

    def keep(self, typed: str) -> None:
        """What a step typed is the same in every run, even if it looks like an id or a date."""
        self._typed.add(typed)

    def text(self, seen: str) -> str:
        """A template for a text from the page."""
        return self.template(literal(self._redactor.text(seen)))

    def template(self, template: str) -> str:
        if not self._templates or template in self._templates:
            return self._templates.get(template, template)
        values = "|".join(map(re.escape, sorted(self._templates, key=len, reverse=True)))
        # `${unique}` is random, so it is meant even inside a word.
        anywhere = "".join(f"|{re.escape(value)}" for value, name in self._templates.items() if name == "${unique}")
        whole = re.compile(rf"(?<![A-Za-z0-9])(?:{values})(?![A-Za-z0-9]){anywhere}")
        return _between_references(template, lambda part: whole.sub(lambda found: self._templates[found[0]], part))

    def data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.data(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def name(self, seen: str) -> str:
        """A template for a pattern that fits this text alone."""
        return _between_references(self.text(seen), escape_stars).replace(MASK, "*")

    def message(self, seen: str) -> str:
        def loosen(part: str) -> str:
            part = self._without_assigned(escape_stars(part), r"[^\s'\"“”‘’]") if self._for_patterns else part
            part = VALUE_IN_MESSAGE.sub(lambda found: found[0] if self._was_typed(found[0]) else "*", part)
            part = DAY_BEFORE_DATE.sub("", part) if self._for_patterns else part
            return _without_ids(part, self._ids)

        return _between_references(self.text(" ".join(seen.split())), loosen).replace(MASK, "*")

    def address(self, url: str, page: str) -> str:
        """The path, with a fragment that is a route, and without the query."""
        parts = urlsplit(url)
        route = f"#{parts.fragment.partition('?')[0]}" if parts.fragment.startswith(("/", "!")) else ""
        path = short_url(parts._replace(query="", fragment="").geturl(), page) + route
        self._ids.update(found for found in ID_IN_PATH.findall(path) if not self._was_typed(found))

        def loosen(part: str) -> str:
            part = self._without_assigned(escape_url_stars(part), "[^/]") if self._for_patterns else part
            if self._for_patterns:  # A lock's texts keep to their format.
                part = _SEGMENT.sub(lambda found: "*" if looks_random(found[0]) else found[0], part)
                part = "/".join(map(self._without_new_id, part.split("/")))
            return ID_IN_PATH.sub("*", part)

        return _between_references(self.text(path), loosen).replace(MASK, "*")

    def _without_new_id(self, segment: str) -> str:
        keys = (key for table, key in self._new_rows if is_id_of(table, key, segment))
        return next((f"{segment.removesuffix(key)}*" for key in keys), segment)

    def target(self, template: str) -> str:
        """Beside a value that only this run has, a record's id says nothing more, and is another in the next run."""
        if self.unique_names.isdisjoint(references(template)):
            return template
        ids = self._ids | {key for _, key in self._new_rows}
        return _between_references(template, lambda part: _without_ids(part, ids))

    def is_unique(self, seen: str) -> bool:
        """Whether no other run has this text."""
        own = (value for value, name in self._templates.items() if name == "${unique}")
        return any(value in seen for value in own) or not self.unique_names.isdisjoint(references(self.text(seen)))

    def is_id(self, value: str) -> bool:
        """Whether an address has had it as one."""
        return value in self._ids

    def _without_assigned(self, text: str, letter: str) -> str:
        """`letter` matches what would make a name part of a longer one."""
        for name in self.assigned:
            if not self._was_typed(name):
                text = re.sub(f"(?<!{letter})(?:{re.escape(name)}|{re.escape(quote(name))})(?!{letter})", "*", text)
        return text

    def request(self, exchange: Exchange, page: str) -> str:
        return f"{exchange.method} {self.address(exchange.url, page)} {exchange.status}"

    def noise(self, summary: str) -> str:
        """A problem's summary without what differs between runs, so that equal noise is an equal text."""
        text = re.sub(r"\?\S+|(?<=:)\d{2,5}(?=/)", "", self._redactor.text(summary))
        return VALUE_IN_MESSAGE.sub("*", " ".join(ID_IN_PATH.sub("*", word) for word in text.split()))

    def _was_typed(self, text: str) -> bool:
        return any(text in typed for typed in self._typed)


def _without_ids(text: str, ids: set[str]) -> str:
    return re.sub(r"(?<![\w.,])\d+(?![\w]|[.,]\d)", lambda found: "*" if found[0] in ids else found[0], text)


def _between_references(template: str, change: Callable[[str], str]) -> str:
    pieces, position = [], 0
    for found in REFERENCE.finditer(template):
        pieces += [change(template[position : found.start()]), found[0]]
        position = found.end()
    return "".join([*pieces, change(template[position:])])
