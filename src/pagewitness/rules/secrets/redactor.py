"""Masks secrets in whatever leaves a session or enters a file."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast

from pagewitness.rules.secrets.announced import find_announced
from pagewitness.rules.secrets.contexts import (
    find_after_mention,
    find_in_containers,
    find_in_prose,
    is_secret_inside,
)
from pagewitness.rules.secrets.forms import beginnings_of, spaced_forms, written_forms
from pagewitness.rules.secrets.learning import handed_out
from pagewitness.rules.secrets.names import is_secret, is_secret_variable, looks_random, names_secrets
from pagewitness.rules.secrets.pairs import find_pairs, is_complaint
from pagewitness.rules.secrets.shapes import find_shapes

MASK = "•••"
# A shorter text turns up all over a page by chance, and masking it there would give it away.
_MIN_LENGTH = 4
_MAX_SECRETS = 500
_MAX_LEARNED = 100
# A password like these can be a part of another word or number by chance, so it is masked only where it stands alone.
_PLAIN = re.compile(r"[A-Za-z][a-z]{1,11}|[A-Z]{1,12}|\d{1,8}")
_ALONE = r"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-F]{2})|(?<=\\[nrt]))"
# Everybody knows these, and apps use them as words. They are masked only in their field, and beside a secret's name.
_DEFAULTS = frozenset({"admin", "password", "pass", "secret", "test", "demo", "user", "guest", "root", "postgres"})
# What people type to see a login fail, and what the page then says.
_DEFAULTS |= {"wrong", "incorrect", "invalid", "nope"}
_PUBLIC_VARIABLE = re.compile(r"PUBLI|(?:^|_)(?:ID|SHA|HASH|COMMIT|VERSION|NAME|HOST|BUCKET)$", re.IGNORECASE)

Data = TypeVar("Data")


class Redactor:
    def __init__(self) -> None:
        self.short: set[str] = set()  # Known, but too short to search for: a PIN, or a card's code.
        self._forms: dict[str, set[str]] = {}
        self._public: set[str] = set()
        self._own: set[str] = set()
        self._learned: deque[str] = deque(maxlen=_MAX_LEARNED)  # Apart, so that they push no password out.
        self._passing: deque[str] = deque(maxlen=_MAX_LEARNED)
        self._typed: deque[str] = deque(maxlen=_MAX_LEARNED)
        self._searched: list[tuple[str, re.Pattern[str] | None]] | None = None

    def __bool__(self) -> bool:
        return bool(self._forms)

    def add(self, secret: str) -> None:
        if len(secret.strip()) < _MIN_LENGTH:
            self.short |= {secret} if secret.strip() and len(self.short) < _MAX_SECRETS else set()
        elif secret not in self._forms:
            if len(self._forms) >= _MAX_SECRETS:
                # A page that churns out passwords must not push out the declared ones, which come first.
                del self._forms[list(self._forms)[_MAX_SECRETS // 2]]
            self._forms[secret] = set(written_forms(secret))
            self._searched = None

    def add_keystrokes(self, secret: str) -> None:
        """One that is typed key by key: a page may log or send each of its beginnings."""
        self._remember(self._typed, [secret])

    def learn(self, answer: str, url: str) -> None:
        """A key that a server hands out under a secret's name is masked wherever the page then shows it."""
        self._remember(self._learned, handed_out(answer, url))

    def learn_in_passing(self, values: Iterable[str]) -> None:
        """Cookies and tokens, which some apps renew with each request."""
        self._remember(self._passing, values)

    def _remember(self, known: deque[str], values: Iterable[str]) -> None:
        for value in values:
            if value in known:
                known.remove(value)
            else:
                self._searched = None
            known.append(value)

    def add_public(self, text: str) -> None:
        """A word that is in the open, such as a user's name. Masking it would show that it is the password too."""
        if _PLAIN.fullmatch(text) and not text.isdigit() and text not in self._public:
            self._public.add(text)
            self._searched = None

    def add_variables(self, variables: Mapping[str, str], *, private: bool = False) -> None:
        """Learn the secrets of an environment. In a `private` one, such as `.env`, any random value is one."""
        for name, value in variables.items():
            is_random = private and looks_random(value) and not _PUBLIC_VARIABLE.search(name)
            if is_random or is_secret_variable(name, value):
                # A setting such as `USE_TOKEN=1` is no PIN.
                self.add(value if len(value) >= _MIN_LENGTH else "")
                continue
            for start, end in (*find_shapes(value), *find_pairs(value)) if private else ():
                self.add(value[start:end])
            if private:
                self.add_public(value)

    def allow(self, token: str) -> None:
        """A token of our own, in an address that the caller must be able to open."""
        self._own.add(token)

    def absorb(self, other: Redactor) -> None:
        """Also mask what another redactor masks."""
        for secret in (*other._forms, *other.short):
            self.add(secret)
        self._remember(self._learned, tuple(other._learned))
        self._remember(self._passing, tuple(other._passing))
        self._remember(self._typed, tuple(other._typed))
        for word in tuple(other._public):
            self.add_public(word)

    def spans(self, text: str, *, known_only: bool = False) -> list[tuple[int, int]]:
        """Where the secrets are, in order and apart."""
        found = list(self._find_known(text))
        if len(text) > 6 and not known_only:
            finders = (
                find_pairs,
                find_in_containers,
                find_in_prose,
                find_after_mention,
                find_announced,
                find_shapes,
            )
            guessed = (span for find in finders for span in find(text))
            found += [(start, end) for start, end in guessed if text[start:end] not in self._own]
        merged: list[tuple[int, int]] = []
        for start, end in sorted(found):
            if merged and start < merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged

    def text(self, text: str, *, known_only: bool = False, given: str = "") -> str:
        """`given` is what the reader was told on purpose: a secret that it spells out is left."""
        pieces, position = [], 0
        for start, end in self.spans(text, known_only=known_only):
            if text[start:end] in given:
                continue
            # JSON stays JSON when a number is masked.
            is_number = text[start:end].isdigit() and text.endswith(('":', '": '), 0, start)
            pieces += [text[position:start], f'"{MASK}"' if is_number and text[end : end + 1] in ",}\n" else MASK]
            position = end
        return "".join([*pieces, text[position:]])

    def data(self, value: Data, name: str = "", *, is_inside: bool = False) -> Data:
        """A copy of JSON-like data with every text in it redacted. `name` is what the value goes by."""
        result: Any = value
        if not value and isinstance(value, str | list | None):
            return cast(Data, [] if isinstance(value, list) else value)
        if isinstance(value, str):
            is_hidden = is_secret(name, value) or (is_inside and is_secret_inside(name, value))
            result = MASK if is_hidden and value not in self._own else self.text(value)
        elif type(value) is int:
            result = (
                MASK if str(value) in self._forms or (len(str(value)) > 2 and is_secret(name, str(value))) else value
            )
        elif isinstance(value, Mapping):
            # Headers, cookies and storage come as a name and a value.
            names = {"value": str(value.get("name", ""))}
            names |= {key: "" for key, item in value.items() if isinstance(item, str) and is_complaint(name, item)}
            is_inside = is_inside or names_secrets(name)
            result = {
                key: self.data(item, names.get(key, str(key)), is_inside=is_inside) for key, item in value.items()
            }
        elif isinstance(value, list | tuple):
            result = [self.data(item, name, is_inside=is_inside or names_secrets(name)) for item in value]
        return cast(Data, result)

    def _find_known(self, text: str) -> Iterator[tuple[int, int]]:
        if self._searched is None:
            self._searched = list(self._to_search())
        cuts = [found.start() for found in re.finditer("…", text)] if "…" in text else ()
        for form, alone in self._searched:
            if form in text:
                yield from (found.span() for found in re.finditer(alone or re.escape(form), text))
            # Clipping a text can leave the start of a secret at its end.
            for cut in cuts if cuts and not alone and form[:_MIN_LENGTH] in text else ():
                start = text.find(form[:_MIN_LENGTH], max(0, cut - len(form)), cut)
                if start >= 0 and form.startswith(text[start:cut]):
                    yield start, cut

    def _to_search(self) -> Iterator[tuple[str, re.Pattern[str] | None]]:
        for value in {*self._learned, *self._passing} - self._own:
            yield value, _alone(value) if _PLAIN.fullmatch(value) else None
            yield from spaced_forms(value)
        for secret in tuple(self._typed):
            yield from beginnings_of(secret)
        for secret, forms in tuple(self._forms.items()):
            is_open = secret.lower() in _DEFAULTS or secret in self._public
            for form in forms - {secret} if is_open else forms:
                is_plain = _PLAIN.fullmatch(secret) and len(form) <= max(6, len(secret))
                yield form, _alone(form) if is_plain else None


def _alone(form: str) -> re.Pattern[str]:
    return re.compile(rf"{_ALONE}{re.escape(form)}(?![A-Za-z0-9])")
