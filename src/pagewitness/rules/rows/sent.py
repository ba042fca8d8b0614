"""The fields that a request sent, and which of them were typed."""

from __future__ import annotations

import email
import email.policy
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl

from pagewitness.core.text import fold
from pagewitness.rules.rows.values import json_leaves, singular, words_of
from pagewitness.rules.secrets import is_secret_name

_MAX_BODY_BYTES = 5_000_000
_MAX_FIELDS = 500
_CODED_ID = re.compile(r"([A-Za-z]{3,})[_:/-](\d+)/?$")
_MIN_PART = 6  # A shorter text is part of another by chance.


@dataclass(frozen=True, slots=True)
class Typed:
    label: str
    name: str  # The field's `name` attribute.
    value: str
    is_secret: bool = False
    is_search: bool = False
    is_whole: bool = False  # It is all that the field holds, and no label of an option.


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    value: str
    typed: Typed | None = None

    @property
    def title(self) -> str:
        """`priority` for `task[priority]`, `form-0-priority` and React's `1_priority`."""
        parts = re.findall(r"[^\W\d_]\w*(?:-[^\W\d]\w*)*", self.name)
        return parts[-1] if parts else self.typed.label if self.typed else ""

    @property
    def is_secret(self) -> bool:
        return bool(self.typed and self.typed.is_secret) or is_secret_name(self.title)

    def codes(self, key: str, *names: str) -> bool:
        """As `assign_3` does for `assigned_to`, and `/api/users/3/` for `users`. `names` are a column's or table's."""
        found = _CODED_ID.search(self.value[-100:])
        words = (word for name in names for word in words_of(name))
        return bool(found and found[2] == key and any(word.startswith(singular(found[1])[0]) for word in words))

    def fits(self, column: str) -> bool:
        names = {_plain(self.title), _plain(self.typed.label) if self.typed else ""} - {""}
        return _plain(column) in names or _plain(column).removesuffix("id") in names


def _plain(name: str) -> str:
    return "".join(words_of(name))


def fields_of(body: bytes, typed: Sequence[Typed]) -> list[Field]:
    pairs = [] if len(body) > _MAX_BODY_BYTES else list(_pairs(body))[:_MAX_FIELDS]
    fields = [Field(name, value.encode(errors="replace").decode()) for name, value in pairs if value.strip()]
    for one in typed:
        # What was typed is known best by its field's name: a list sends a code for the option that was chosen.
        carriers = [index for index, field in enumerate(fields) if not field.typed and _carries(field, one)]
        named = [index for index in carriers if Field(fields[index].name, "").fits(one.name or one.label)]
        exact = [index for index, field in enumerate(fields) if one.name and one.name in (field.name, field.title)]
        for index in (named or [each for each in exact if not fields[each].typed] or carriers)[:1]:
            fields[index] = Field(fields[index].name, fields[index].value, one)
    return fields


def _carries(field: Field, typed: Typed) -> bool:
    value, sent = _plain(typed.value), _plain(field.value)
    return (
        fold(typed.value) == fold(field.value) or (value == sent != "") or (len(value) >= _MIN_PART and value in sent)
    )


def _pairs(body: bytes) -> Iterable[tuple[str, str]]:
    """The body's shape tells its kind: scripts often send JSON as `text/plain`."""
    if boundary := re.match(rb"--([\w-]+)\r\n", body):
        head = b"Content-Type: multipart/form-data; boundary=" + boundary[1] + b"\n\n"
        form = email.message_from_bytes(head + body, policy=email.policy.HTTP)
        pairs = [
            (str(part.get_param("name", "", "content-disposition")), content.decode(errors="replace"))
            for part in form.walk()
            if not part.get_filename() and isinstance(content := part.get_payload(decode=True), bytes)
        ]
    elif found := json_leaves(text := body.decode(errors="replace")):
        pairs = found
    else:
        pairs = parse_qsl(text) if re.fullmatch(r"[^\s=]+=\S*", text) else [("", text)]
    return (pair for name, value in pairs for pair in json_leaves(value, name) or [(name, value)])
