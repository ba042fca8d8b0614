"""The flags and config file of chrome-devtools-mcp."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from pathlib import Path

from pagewitness.core.errors import BadInput
from pagewitness.mcp.dialects import flags
from pagewitness.mcp.dialects.flags import Flag, Flags, Setup, Unsupported, absolute, always, lacking, option, setting

_USUAL_GROUPS = ("input", "navigation", "emulation", "performance", "network", "debugging", "memory")
_FORMATS = ("png", "jpeg", "webp")
_URL_PATTERN = re.compile(r"(\*|https?|wss?)://([\w.*-]+|\[[\da-f:]+\])(:\d+|:\*)?(/\*)?")


def _group(name: str) -> Flag:
    return Flag("switch", lambda setup, on: setup.groups.update({name: on}))


def _origins(patterns: list[str]) -> list[str]:
    """An omitted port means the scheme's own, there as here."""
    origins = []
    for pattern in patterns:
        if not (found := _URL_PATTERN.fullmatch(pattern)):
            raise Unsupported(f"{pattern} is not a whole origin, such as https://example.com/*")
        schemes = ("http", "https") if found[1] == "*" else (found[1],)
        origins += [f"{scheme}://{found[2]}{found[3] or ''}" for scheme in schemes]
    return origins


def _allow(setup: Setup, patterns: list[str]) -> None:
    setup.flags["allowed_origins"] = [*setup.flags.get("allowed_origins", ()), *_origins(patterns)]


def _channel(setup: Setup, name: str) -> None:
    if name != "stable":
        raise Unsupported("give the browser's --executablePath")


def _workspace(setup: Setup, folders: list[str]) -> None:
    setup.options["has_workspace"] = True
    setup.add("folders", *map(absolute, folders))


FLAGS = Flags(
    {
        **{f"category-{name}": _group(name) for name in (*_USUAL_GROUPS, "extensions")},
        "experimental-vision": _group("vision"),
        "memory-debugging experimental-memory": _group("heaps"),
        "slim": _group("slim"),
        "headless": flags.HEADLESS,
        "isolated": option("isolated", "switch"),
        "executable-path e": setting("browser"),
        "browser-url u ws-endpoint w": setting("cdp_url"),
        "auto-connect": option("auto_connect", "switch"),
        "user-data-dir": setting("profile_dir", absolute),
        "channel": Flag("one", _channel),
        "viewport": setting("viewport"),
        "proxy-server": setting("proxy"),
        "chrome-arg": Flag("many", lambda setup, words: setup.add("browser_args", *words)),
        "accept-insecure-certs": flags.IGNORE_CERTIFICATES,
        "allowed-url-pattern": Flag("many", _allow, restricts=True),
        "blocked-url-pattern": Flag("many", lambda setup, all: setup.add("blocked_origins", *_origins(all)), True),
        "javascript-evaluation": Flag("switch", lambda setup, on: setup.add("disabled", *["scripts"] * (not on))),
        "file-navigations": Flag("switch", lambda setup, on: setup.add("blocked_origins", *["file:"] * (not on))),
        "filesystem-root workspace": Flag("many", _workspace),
        "allow-unrestricted-paths": flags.UNRESTRICTED_FILES,
        "screenshot-format": option("image_format", convert=lambda name: _FORMATS[_FORMATS.index(name)]),
        "screenshot-quality": option("image_quality", convert=int),
        "screenshot-max-width": option("width", convert=int),
        "screenshot-max-height": option("height", convert=int),
        "usage-statistics performance-crux": always(False),
        "redact-network-headers source-maps experimental-screencast": always(True),
        "page-id-routing": option("page_ids", "switch"),
        "category-network-mocks category-pwa category-webauthn category-experimental-webmcp": always(False),
        "category-experimental-third-party experimental-devtools experimental-structured-content": always(False),
        "experimental-include-all-pages": always(False),
        "watch-config": Flag("switch", always(False).apply, restricts=True),
        "ignore-default-chrome-arg": lacking("many"),
    }
)


def _running_chrome(folder: Path | None) -> str:
    """Chrome notes where it listens once that is allowed in chrome://inspect/#remote-debugging."""
    usual = {
        "darwin": Path.home() / "Library/Application Support/Google/Chrome",
        "win32": Path(os.environ.get("LOCALAPPDATA", "")) / "Google/Chrome/User Data",
    }.get(sys.platform, Path.home() / ".config/google-chrome")
    try:
        port, path = ((folder or usual) / "DevToolsActivePort").read_text(encoding="utf-8").split()
    except (OSError, ValueError):
        hint = "Start Chrome first, and allow it in chrome://inspect/#remote-debugging."
        raise BadInput(f"--autoConnect found no Chrome that listens in {folder or usual}.", hint=hint) from None
    return f"ws://127.0.0.1:{port}{path}"


def read_flags(setup: Setup, words: list[str]) -> None:
    setup.groups |= dict.fromkeys(_USUAL_GROUPS, True)
    given, own = [*FLAGS.split(words)], dict(setup.flags)
    for path in [value for name, value in given if name == "config"][-1:]:
        given = [*flags.read_config(str(path)).items(), *given]
    for name, value in given:
        if name not in ("config", "$schema") and value is not None:
            FLAGS.apply(setup, name, value)
    setup.flags |= {"viewport": own["viewport"]} if "viewport" in own else {}
    if setup.groups.get("slim"):
        setup.groups = {"slim": True}
    if setup.options.get("auto_connect"):
        folder = setup.flags.pop("profile_dir", None)
        setup.flags["cdp_url"] = _running_chrome(folder and Path(folder))
    if not setup.options.get("has_workspace"):
        setup.add("folders", tempfile.gettempdir())
    setup.keep_habits("devtools")
