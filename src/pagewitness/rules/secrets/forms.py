"""The ways in which a known value is written: escaped, encoded, or grouped as a card's number is."""

from __future__ import annotations

import base64
import html
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import quote, quote_plus

from pagewitness.core.text import escape_stars, quote_name

Search = tuple[str, re.Pattern[str]]  # A text must hold the first for the second to be tried.
# A password may well begin with a word of the page, such as "Password".
_SHORT_WORD = re.compile(r"(?:[A-Za-z][a-z]{0,7}|[A-Z]{1,8}|\d{1,5}) ?|.{1,3}")
_MAX_TYPED = 100


def written_forms(secret: str) -> Iterator[str]:
    secret = secret.encode(errors="replace").decode()
    for plain in (secret, " ".join(secret.split())):
        yield plain
        # As a name in a reply or a target, and that again inside JSON.
        for name in (escape_stars(plain), quote_name(plain)[1:-1]) if "*" in plain else ():
            yield from (name, json.dumps(name)[1:-1], json.dumps(name, ensure_ascii=False)[1:-1])
        for ascii_only in (True, False):
            escaped = json.dumps(plain, ensure_ascii=ascii_only)[1:-1]
            yield from (escaped, escaped.replace("/", "\\/"), json.dumps(escaped, ensure_ascii=ascii_only)[1:-1])
    yield from (html.escape(secret), html.escape(secret, quote=False), html.escape(secret).replace("&#x27;", "&#39;"))
    yield html.escape(secret, quote=False).replace('"', "&quot;")
    # Python, encodeURIComponent, encodeURI and HTML forms each leave other characters alone.
    form_encoded = quote_plus(secret, safe="*").replace("~", "%7E")
    for encoded in (
        form_encoded,
        quote_plus(secret),
        *(quote(secret, safe) for safe in ("", "/", "!'()*", "!#$&'()*+,/:;=?@")),
    ):
        yield from (encoded, re.sub("%..", lambda escape: escape[0].lower(), encoded))
    yield from _base64_forms(secret.encode())
    if not secret.isascii() and max(secret) <= "\xff":  # As `btoa` and `escape` write it.
        yield from (*_base64_forms(secret.encode("latin-1")), quote(secret, "@*+/", encoding="latin-1"))
    if re.fullmatch(r"\d{13,19}", digits := re.sub("[ -]", "", secret)):
        for groups in (re.findall(".{1,4}", digits), (digits[:4], digits[4:10], digits[10:])):
            yield from (between.join(groups) for between in ("", " ", "-", "+", "%20"))


@lru_cache(maxsize=512)
def spaced_forms(key: str) -> list[Search]:
    """In groups, as a key is shown that people copy by hand. Such a key has letters of one case."""
    if not re.fullmatch(r"[A-Z\d]{12,64}|[a-z\d]{12,64}", key):
        return []
    pattern = re.compile(key[:3] + "".join(rf"[\s-]?{each}" for each in key[3:]), re.IGNORECASE)
    return [(start, pattern) for start in {key[:3].upper(), key[:3].lower()}]


def beginnings_of(secret: str) -> Iterator[Search]:
    """What a field holds while the secret is typed, where that is a whole value."""
    held = [secret[:end] for end in range(min(len(secret) - 1, _MAX_TYPED), 0, -1)]
    if telling := [each.encode(errors="replace").decode() for each in held if not _SHORT_WORD.fullmatch(each)]:
        for write in (str, quote_plus, lambda text: quote(text, "!'()*"), lambda text: json.dumps(text)[1:-1]):
            forms = [write(each) for each in telling]
            yield forms[-1], re.compile(rf"""(?<![A-Za-z0-9])(?:{"|".join(map(re.escape, forms))})(?![^\s"'&<\\,])""")


def _base64_forms(secret: bytes) -> Iterator[str]:
    """Alone, and at each of the three places where it can start inside a longer text, as in `user:password`."""
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        yield encode(secret).decode().rstrip("=")
        for offset in range(3):
            encoded = encode(bytes(offset) + secret).decode()
            own = encoded[(offset * 8 + 5) // 6 : (offset + len(secret)) * 8 // 6]
            if len(own) >= 7:
                yield own
