"""What we know of Next.js, Vite and their like. The witness's share is in `browser/witness/frameworks.js`."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from pagewitness.rules.addresses import path_of

# What dev servers add to a page.
DEV_OVERLAYS = ("nextjs-portal", "vite-error-overlay", "astro-dev-toolbar", "#djDebug")
# What Vite's client sends on its socket.
DEV_SERVER_MESSAGES = ('{"type":"ping"', '{"type":"custom"')
LIBRARY_FOLDERS = frozenset(("node_modules", "site-packages", ".next"))
# Next.js and Vite copy the browser's console to the server's log.
BROWSER_LOG_LINE = r"^\[browser\]|\(client\) \[(?:console\.|Unhandled)"
_DEV_CLIENTS = r"/@vite/|/@react-refresh"
# A frame of a stack that is not where the app's author should look.
LIBRARY_FRAME = re.compile(rf"node_modules|/vendor/|/\.vite/|{_DEV_CLIENTS}|next[/_]dist[/_]|^\[turbopack\]")
# A script with no coverage to measure. Among them are the stand-ins with which React shows server frames in stacks.
LIBRARY_SCRIPT = re.compile(rf"^(?!https?:|webpack)|_modules[/_]|next_dist_|{_DEV_CLIENTS}|turbopack(%5D|-)")
DIRECTIVE = re.compile(r"""(?:\s|//[^\n]*+|/\*.*?\*/)*+["']use (client|server)["']""", re.DOTALL)
SERVER_PATH = re.compile(r"(^|/)(server|backend|pages/api)/|(^|/)(\+?server|route|middleware|proxy)\.\w+$|\.server\.")
SERVER_IMPORT = re.compile(
    r"""(?:from|import|require\()\s*["'](node:|(fs|http|path|express|fastify|server-only|next/(headers|server))["'/])"""
)
_FILE_ROUTES = [
    re.compile(pattern)
    for pattern in (
        r"(?:^|/)app/((?:.*/)?)(?:page|layout|template|loading|error|not-found)\.[jt]sx?$",  # Next.js
        r"(?:^|/)routes/((?:.*/)?)\+(?:page|layout)[\w.]*$",  # SvelteKit
        r"(?:^|/)pages/(?!api/)([a-z\d_\[(][^A-Z]*?(?:\[\w+\])?)\.(?:[jt]sx?|vue|astro)$",  # Next.js, Nuxt, Astro
        r"(?:^|/)routes/([^A-Z]+)\.[jt]sx$",  # Remix, TanStack Router
    )
]
_KEPT_BY_ENCODE_URI = ";,/?:@&=+$!*'()#"


def is_next_url(url: str) -> bool:
    """Next.js's own scripts and socket, also under a `basePath`."""
    return "/_next/" in re.split("[?#]", path_of(url))[0]


def is_tooling(url: str) -> bool:
    """A dev server's own requests, such as those of its error overlay."""
    return path_of(url).startswith(("/__nextjs", "/_next/", "/__vite", "/@vite/"))


def is_optional_socket(url: str, protocol: str, *, has_opened: bool) -> bool:
    """A dev server's, or the upgrade that Socket.IO tries beside a connection that works."""
    is_upgrade = not has_opened and "EIO=" in url and "sid=" in url
    return is_upgrade or protocol.startswith("vite-") or is_tooling(url) or is_next_url(url)


def is_polling_transport(url: str) -> bool:
    """Socket.IO's stand-in for a socket: a GET that is always open, and a POST for each message."""
    return "EIO=" in url and "transport=polling" in url


def asks_for_query_text(body: str) -> bool:
    """A GraphQL server's answer to a persisted query that it does not know."""
    return "PersistedQueryNotFound" in body or "PERSISTED_QUERY_NOT_FOUND" in body


def awaits_approval(body: str) -> bool:
    """What OAuth's device flow answers until the user has agreed."""
    return '"authorization_pending"' in body


def is_prefetch(headers: Mapping[str, str]) -> bool:
    purposes = (headers.get(name, "") for name in ("sec-purpose", "purpose", "x-sec-purpose", "x-moz"))
    return "next-router-prefetch" in headers or any("prefetch" in purpose for purpose in purposes)


def asks_for_server_components(url: str) -> bool:
    return bool(re.search(r"[?&]_rsc(?:[=&]|$)", url))


def depends_on_next(package_json: str) -> bool:
    return bool(re.search(r'"next"\s*:', package_json))


def is_in_pages_router(path: str) -> bool:
    """There, Next.js sends a module to the browser without being told to."""
    return bool(re.search(r"(^|/)pages/", path))


def file_route(path: str) -> Iterator[str]:
    """The route that a source file serves by where it lies, if any."""
    if found := next(filter(None, (pattern.search(path) for pattern in _FILE_ROUTES)), None):
        parts = re.split(r"/|(?<![.\[])\.(?!\.)", found[1])
        yield "/".join(part for part in parts if part not in ("", "index", "route") and part[0] not in "(@_")


def hot_scripts(message: str | bytes, socket_url: str) -> Iterator[tuple[str, str]]:
    """The URL and text of each edited module that Next.js sends over its socket for the page to `eval`.

    They are as Turbopack makes them. Should that change, they match no script, and do no harm.
    """
    root, found, _ = socket_url.partition("/_next/")
    if not found or not isinstance(message, str) or '"code"' not in message:
        return
    try:
        for module in _modules(json.loads(message)):
            url = f"http{root.removeprefix('ws')}/_next/{quote(module['url'], safe=_KEPT_BY_ENCODE_URI)}"
            text = f"{module['code']}\n\n//# sourceURL={url}"
            if isinstance(source_map := module.get("map"), str):
                encoded = base64.b64encode(source_map.encode()).decode()
                text += f"\n//# sourceMappingURL=data:application/json;charset=utf-8;base64,{encoded}"
            yield url, text
    except (ValueError, RecursionError):
        return


def _modules(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict) and isinstance(data.get("code"), str) and isinstance(data.get("url"), str):
        yield data
    elif isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _modules(part)
