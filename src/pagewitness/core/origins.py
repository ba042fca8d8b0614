"""Which origins the browser may reach."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from pagewitness.core.errors import BadInput, Refused
from pagewitness.core.text import clip, matches, quote

_SCHEMES = {"http": "http", "ws": "http", "https": "https", "wss": "https"}
_PORTS = {"http": 80, "https": 443}
_PATTERN = re.compile(r"(?:(https?|wss?|\*)://)?(\[[\da-f:.]+\]|[\w.*-]+)(?::(\d{1,5}|\*))?/?")
_FILES = "file:"


def normal_host(host: str) -> str:
    """One spelling for each name: `Example.COM.`, `bücher.de` and `[::ffff:10.0.0.1]` have others."""
    host = host.strip("[]").rstrip(".").lower()
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return str(getattr(address, "ipv4_mapped", None) or address)
    with suppress(UnicodeError):
        return host.encode("idna").decode()
    return host


@dataclass(frozen=True, slots=True)
class OriginPattern:
    scheme: str  # Empty for any.
    host: str
    port: int | None  # None for any.

    def fits(self, scheme: str, host: str, port: int) -> bool:
        if "file" in (scheme, self.scheme):
            return scheme == self.scheme
        return self.scheme in ("", scheme) and self.port in (None, port) and matches(self.host, host)


def parse_origin(text: str) -> OriginPattern:
    written = text.strip().lower()
    if written.rstrip("/") == _FILES:
        return OriginPattern("file", "", None)
    if not (found := _PATTERN.fullmatch(written)):
        hint = "Write https://example.com, *.example.com or localhost:3000, with no path."
        raise BadInput(f"{quote(text, 80)} is not an origin.", hint=hint)
    scheme = _SCHEMES.get(found[1] or "", "")
    port = None if found[3] == "*" else int(found[3]) if found[3] else _PORTS.get(scheme)
    return OriginPattern(scheme, normal_host(found[2]), port)


@dataclass(frozen=True, slots=True)
class Origins:
    allowed: tuple[OriginPattern, ...] = ()  # With none, all that is not blocked is allowed.
    blocked: tuple[OriginPattern, ...] = ()

    @classmethod
    def of(cls, allowed: Iterable[str], blocked: Iterable[str]) -> Origins:
        return cls(tuple(map(parse_origin, allowed)), tuple(map(parse_origin, blocked)))

    def __bool__(self) -> bool:
        return bool(self.allowed or self.blocked)

    def objection(self, scheme: str, host: str, port: int) -> str:
        """Why the origin may not be reached; empty when it may."""
        origin = (scheme, normal_host(host), port)
        if any(pattern.fits(*origin) for pattern in self.blocked):
            return "is among `blocked_origins`"
        if self.allowed and not any(pattern.fits(*origin) for pattern in self.allowed):
            return "is not among `allowed_origins`"
        return ""

    def refusal(self, url: str) -> Refused | None:
        """An address with no origin to reach, such as `data:`, passes."""
        try:
            parts = urlsplit(url)
            scheme = _SCHEMES.get(parts.scheme, parts.scheme)
            port = parts.port or _PORTS.get(scheme, 0)
        except ValueError:
            return Refused(f"{quote(url, 100)} is not a URL.") if self else None
        if scheme not in (*_PORTS, "file") or not (objection := self.objection(scheme, parts.hostname or "", port)):
            return None
        origin = _FILES if scheme == "file" else f"{parts.scheme}://{clip(parts.netloc.rpartition('@')[2], 100)}"
        return Refused(f"Blocked by policy: {quote(origin)} {objection}.", hint="Only the user can change that.")
