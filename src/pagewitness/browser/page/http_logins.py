"""A login in an address becomes the answer to that origin's 401s.

Left in the address, it would be a part of every URL that the page builds, which `fetch` and `history` refuse.
"""

from __future__ import annotations

from urllib.parse import unquote, urlsplit
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext, HttpCredentials

from pagewitness.core.errors import Refused
from pagewitness.core.terms import terms
from pagewitness.rules.addresses import origin_of


class HttpLogins:
    def __init__(self) -> None:
        self._given: WeakKeyDictionary[BrowserContext, dict[str, HttpCredentials]] = WeakKeyDictionary()
        self._accepted: WeakKeyDictionary[BrowserContext, dict[str, str]] = WeakKeyDictionary()

    async def take_from(self, url: str, context: BrowserContext, others: list[HttpCredentials]) -> str:
        """Returns the address without its login. `others` are those that the context began with."""
        parts, origin = urlsplit(url), origin_of(url)
        # Playwright has the method since 1.66.
        if parts.username is None or not hasattr(context, "set_http_credentials"):
            return url
        name = unquote(parts.username)
        if self._accepted.get(context, {}).get(origin, name) != name:
            hint = f"Go on as another person first, with {terms().verb('as')}."
            raise Refused("The browser keeps the HTTP login that this origin has accepted.", hint=hint)
        given = self._given.setdefault(context, {})
        given[origin] = HttpCredentials(username=name, password=unquote(parts.password or ""), origin=origin)
        await context.set_http_credentials([*given.values(), *others])
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()

    def note_accepted(self, url: str, context: BrowserContext) -> None:
        if login := self._given.get(context, {}).get(origin_of(url)):
            self._accepted.setdefault(context, {})[origin_of(url)] = login["username"]
