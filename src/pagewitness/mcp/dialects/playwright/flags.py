"""Playwright MCP's flags, `PLAYWRIGHT_MCP_*` variables and config file."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from pagewitness.mcp.dialects import flags
from pagewitness.mcp.dialects.flags import Flag, Flags, Setup, Unsupported, absolute, always, lacking, option, setting
from pagewitness.mcp.dialects.playwright.context_options import take_context_options

_PREFIX = "PLAYWRIGHT_MCP_"
# Keys of the config file whose flag has another name than their last part.
_CONFIG_KEYS = {
    "browser.browserName": "browser",
    "browser.launchOptions.channel": "browser",
    "browser.launchOptions.args": "launch-args",
    "browser.launchOptions.chromiumSandbox": "sandbox",
    "browser.contextOptions.permissions": "grant-permissions",
    "browser.remoteEndpoint": "endpoint",
    "capabilities": "caps",
    "console.level": "console-level",
    "snapshot.mode": "snapshot-mode",
    "timeouts.action": "timeout-action",
    "timeouts.navigation": "timeout-navigation",
}


def _parts(text: str) -> list[str]:
    return [part for part in re.split(r"[,;\s]+", text) if part]


def choose_browser(setup: Setup, name: str) -> None:
    if name in ("firefox", "webkit"):
        setup.flags["engine"] = name
    elif name == "msedge" and (edge := shutil.which("microsoft-edge") or shutil.which("msedge")):
        setup.flags.setdefault("browser", edge)
    elif name not in ("chrome", "chromium"):
        raise Unsupported("give the browser's --executable-path")


def _sandbox(setup: Setup, wanted: bool) -> None:
    if not wanted:
        setup.add("browser_args", "--no-sandbox")
    elif hasattr(os, "geteuid") and os.geteuid() == 0:
        raise Unsupported("the browser has no sandbox when it runs as root")


def _capabilities(setup: Setup, text: str) -> None:
    setup.groups |= dict.fromkeys(_parts(text), True)
    if missing := [name for name in _parts(text) if name not in ("vision", "pdf", "tabs") and "core" not in name]:
        raise Unsupported(f"there are no tools for {', '.join(missing)}; the rest is honoured")


def _secrets(setup: Setup, path: str) -> None:
    for line in flags.read_file(path).splitlines():
        if found := re.match(r"""\s*(?:export\s+)?([\w.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^#]*))""", line):
            setup.secrets[found[1]] = found[2] or found[3] or (found[4] or "").strip()


def _hosts(setup: Setup, texts: list[str]) -> None:
    setup.add("host_names", *(re.sub(r":\d+$", "", name) for name in _parts(",".join(texts)) if name != "*"))
    if "*" in _parts(",".join(texts)):
        raise Unsupported("the Host header is always checked, so name the hosts")


def _only(name: str, word: str, usual: str) -> Flag:
    """A flag with one value that changes something here, and one that is our default."""

    def apply(setup: Setup, value: str) -> None:
        if value not in (word, *usual.split()):
            raise Unsupported(f"it takes {word} or {usual.split()[0]}")
        setup.options[name] = value == word

    return Flag("one", apply)


def _seconds(milliseconds: str) -> float:
    return min(float(milliseconds) / 1000, 600) or 600


FLAGS = Flags(
    {
        "headless": flags.HEADLESS,
        "isolated": option("isolated", "switch"),
        "browser": Flag("one", choose_browser),
        "executable-path": setting("browser"),
        "cdp-endpoint": setting("cdp_url"),
        "endpoint": setting("server_url"),
        "user-data-dir": setting("profile_dir", absolute),
        "storage-state": setting("login", absolute),
        "viewport-size device": setting("viewport"),
        "mobile": Flag("switch", lambda setup, on: on and setup.flags.update(viewport="Pixel 7")),
        "proxy-server": setting("proxy"),
        "output-dir": setting("output", absolute),
        "allowed-origins": setting("allowed_origins", _parts),
        "blocked-origins": Flag("one", lambda setup, text: setup.add("blocked_origins", *_parts(text))),
        "allowed-hosts": Flag("many", _hosts),
        "host": setting("bind"),
        "port": option("port", convert=int),
        "caps": Flag("one", _capabilities),
        "vision": Flag("switch", lambda setup, on: setup.groups.update(vision=on)),
        "sandbox": Flag("switch", _sandbox, restricts=True),
        "launch-args": Flag("many", lambda setup, words: setup.add("browser_args", *words)),
        "secrets": Flag("one", _secrets),
        "timeout-action": setting("timeout", _seconds),
        "timeout-navigation": setting("load_timeout", _seconds),
        "user-agent": Flag("one", lambda setup, text: setup.context.update(user_agent=text)),
        "ignore-https-errors": flags.IGNORE_CERTIFICATES,
        "block-service-workers": Flag("switch", lambda setup, on: on and setup.context.update(service_workers="block")),
        "grant-permissions": Flag("many", lambda setup, all: setup.context.update(permissions=_parts(",".join(all)))),
        "init-script": Flag("many", lambda setup, paths: setup.scripts.extend(map(flags.read_file, paths))),
        "allow-unrestricted-file-access": flags.UNRESTRICTED_FILES,
        "console-level": option("console_level"),
        "snapshot-boxes": option("boxes", "switch"),
        "snapshot-mode": _only("no_snapshots", "none", "full incremental"),
        "image-responses": _only("omit_images", "omit", "allow auto"),
        "codegen": _only("no_code", "none", "none"),
        "file-paths": _only("absolute_paths", "absolute", "absolute"),
        "webmcp tab-group": always(False),
        "ignore-roots": option("ignores_roots", "switch"),
        "shared-browser-context": always(True),
        "javaScriptEnabled acceptDownloads": always(True, restricts=True),
        "offline": always(False, restricts=True),
        "redact-url-params": lacking("one", restricts=True),
        "service-workers": lacking("one", restricts=True),
    }
)


def _proxy_address(proxy: dict[str, Any]) -> str:
    scheme, _, host = str(proxy["server"]).rpartition("://")
    login = ":".join(quote(str(proxy.get(key) or ""), safe="") for key in ("username", "password"))
    return f"{scheme or 'http'}://{login}@{host}" if proxy.get("username") else str(proxy["server"])


def _config_entries(config: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if key == "viewport" and isinstance(value, dict):
            yield "viewport-size", f"{value.get('width')}x{value.get('height')}"
        elif key == "proxy" and isinstance(value, dict) and "server" in value:
            yield "proxy-server", _proxy_address(value)
            yield from (("proxy-bypass", value["bypass"]),) if value.get("bypass") else ()
        elif (key, value) == ("serviceWorkers", "block"):
            yield "block-service-workers", True
        elif isinstance(value, dict) and key != "secrets":
            yield from _config_entries(value, f"{prefix}{key}.")
        elif value not in (None, []) and key != "$schema":
            yield _CONFIG_KEYS.get(prefix + key, key), value


def read_flags(setup: Setup, words: list[str]) -> None:
    """The command line wins over the environment, and that over the config file."""
    given = [(name.removeprefix(_PREFIX), value) for name, value in os.environ.items() if name.startswith(_PREFIX)]
    given = [(name.lower().replace("_", "-"), value) for name, value in given if value] + [*FLAGS.split(words)]
    own = dict(setup.flags)
    for path in [value for name, value in given if name == "config"][-1:]:
        config = flags.read_config(str(path))
        take_context_options(setup, config, str(path))
        given = [*_config_entries(config), *given]
    for name, value in given:
        if name == "secrets" and isinstance(value, dict):
            setup.secrets |= {key: str(secret) for key, secret in value.items()}
        elif name != "config":
            FLAGS.apply(setup, name, value)
    # These flags have the same spelling here, so they came as ours.
    setup.flags |= {name: own[name] for name in ("allowed_origins", "bind") if name in own}
    if re.fullmatch(r"(chrome|chromium|msedge|firefox|webkit)(-(beta|dev|canary))?", own.get("browser", "")):
        if setup.flags["browser"] == own["browser"]:
            del setup.flags["browser"]
        FLAGS.apply(setup, "browser", own["browser"])
    setup.keep_habits("playwright")
