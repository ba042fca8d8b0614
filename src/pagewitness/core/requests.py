"""Request patterns, as `mock`, `request`, `expect_request` and `allow` write them: `POST /api/users 201`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from pagewitness.core.errors import BadInput
from pagewitness.core.text import matches, quote

# Any other method, such as WebDAV's, is in capitals, so that a sentence under `allow` is no request.
_METHODS = r"GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|(?-i:[A-Z][A-Z-]{2,19})"
_PATTERN = re.compile(
    rf"(?:({_METHODS}|\*)\s+)?((?:[/*]|https?://).*?)(?:\s+(?:->\s*)?([1-5](?:\d\d|xx|\*)))?", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class RequestPattern:
    method: str  # Empty for any.
    url: str
    status: str  # Empty when not given; `4xx` for a class.

    def fits(self, method: str, url: str) -> bool:
        return self.method in ("", method.upper()) and url_matches(self.url, url)

    def fits_status(self, status: int | None) -> bool:
        """With no status given, any below 400 fits."""
        if status is None:
            return False
        return matches(self.status.replace("xx", "*"), str(status)) if self.status else status < 400

    def __str__(self) -> str:
        return " ".join(part for part in (self.method, self.url, self.status) if part)


def parse_request(text: str) -> RequestPattern:
    if not (found := _PATTERN.fullmatch(text.strip())):
        raise BadInput(f"{quote(text, 80)} is not a request.", hint="Write a method and a path: POST /api/users")
    return RequestPattern((found[1] or "").upper().strip("*"), found[2], (found[3] or "").lower())


def url_matches(pattern: str, url: str) -> bool:
    """Compare the whole path; the origin, query and fragment count only when the pattern has them."""
    actual = urlsplit(url)
    rest, has_fragment, fragment = pattern.partition("#")
    path, has_query, query = rest.partition("?")
    own_path = unquote(actual.path) or "/"
    if path.startswith("/"):
        places = [own_path]
    else:
        origin = (
            f"{actual.scheme}://{actual.netloc}" if actual.netloc or actual.scheme == "file" else f"{actual.scheme}:"
        )
        places = [origin + own_path, *([origin] if own_path == "/" else [])]
    if path and not any(matches(_decoded(path), place) for place in places):
        # A pattern such as `*page=2*` speaks of the whole address.
        return pattern.startswith("*") and matches(_decoded(pattern), unquote(url))
    if has_query and not _query_matches(query, actual.query):
        return False
    return not has_fragment or matches(_decoded(fragment), unquote(actual.fragment))


def escape_url_stars(url: str) -> str:
    return url.replace("*", "%2A")


def _decoded(pattern: str) -> str:
    """An encoded star is no wildcard."""
    return unquote(re.sub("%2[Aa]", r"\\*", pattern))


def _query_matches(pattern: str, query: str) -> bool:
    if matches(_decoded(pattern), unquote(query)):
        return True
    return sorted(parse_qsl(pattern, keep_blank_values=True)) == sorted(parse_qsl(query, keep_blank_values=True))


def short_url(url: str, base: str) -> str:
    """The path alone when the URL has the origin of `base`."""
    actual, home = urlsplit(url), urlsplit(base)
    if actual.netloc and (actual.scheme, actual.netloc) == (home.scheme, home.netloc):
        return url[len(f"{actual.scheme}://{actual.netloc}") :] or "/"
    return url
