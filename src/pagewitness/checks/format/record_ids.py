"""Which records an address names. Effects have a star for each id, so these tell /tasks/7/done from /tasks/8/done."""

from __future__ import annotations

from hashlib import sha256
from urllib.parse import urlsplit

from pagewitness.rules.volatile import ID_IN_PATH

_OF_THE_PAGE = "page"


def record_ids(url: str, page: str) -> list[str]:
    """As digests, since one may be a token. One that the page's own address has is the same in every run."""
    own = _ids(page)
    return [_OF_THE_PAGE if one in own else sha256(one.encode()).hexdigest()[:8] for one in _ids(url)]


def _ids(url: str) -> list[str]:
    parts = urlsplit(url)
    return [*ID_IN_PATH.findall(parts.path), *ID_IN_PATH.findall(parts.fragment.partition("?")[0])]
