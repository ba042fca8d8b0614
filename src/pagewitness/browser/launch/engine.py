"""The browser process: started on first use, started again when it has gone, and shared by its contexts."""

from __future__ import annotations

import asyncio
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from filelock import BaseFileLock, FileLock, Timeout
from playwright.async_api import Browser, BrowserContext, BrowserType, Error, Playwright, async_playwright

from pagewitness.browser.launch import firefox, proxy
from pagewitness.browser.launch.discovery import find_browser, find_firefox, install_command
from pagewitness.browser.launch.switches import DROPPED_DEFAULTS, NO_CODE_CACHE, chromium_switches
from pagewitness.core.errors import Unavailable
from pagewitness.core.origins import Origins
from pagewitness.core.paths import checked_name
from pagewitness.core.sandbox import sandbox_hint
from pagewitness.core.settings import Settings
from pagewitness.core.text import one_line

START_SECONDS = 60
_CLOSE_SECONDS = 10


def first_line(error: BaseException) -> str:
    """What Playwright says, without the name of its method and its call log."""
    text = str(error).strip().partition("\n")[0]
    method, colon, rest = text.partition(": ")
    return one_line(rest if colon and "." in method and " " not in method else text)


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.browser: Browser | None = None
        self.last_copier: object = None  # Whose text the clipboard holds.
        self.on_driver_lost: set[Callable[[], None]] = set()
        self._playwright: Playwright | None = None
        self._starting, self._starting_driver = asyncio.Lock(), asyncio.Lock()
        self._proxies: dict[Origins, proxy.FilteringProxy] = {}
        self._own_proxy: dict[str, Any] = {}
        self._bound: tuple[Browser, str] | None = None
        # Whoever begins a trace makes it. Left to itself, Playwright leaves a folder behind for traces that overlap.
        self.traces_folder = Path(tempfile.gettempdir(), f"pagewitness-traces-{os.urandom(8).hex()}")
        self._profile_lock: BaseFileLock | None = None
        self._early_start: asyncio.Task[None] | None = None
        self._launches_early = False

    @property
    def is_attached(self) -> bool:
        """The browser is somebody else's, and stays open when we go."""
        return bool(self.settings.cdp_url)

    @cached_property
    def is_installed_firefox(self) -> bool:
        """Playwright drives it over WebDriver BiDi, and can do less there than in its own build."""
        settings = self.settings
        return settings.engine == "firefox" and not settings.server_url and find_firefox(settings.browser) is not None

    @property
    def keeps_counters(self) -> bool:
        """Our switches let a script keep its coverage counters from one load of a page to the next."""
        return not (self.is_attached or self.settings.server_url or self.profile_folder)

    @property
    def profile_folder(self) -> Path | None:
        name = self.settings.profile
        named = self.settings.home / "profiles" / checked_name(name, "profile") if name else None
        return self.settings.profile_dir or named

    @property
    def name_and_version(self) -> str:
        return f"{self.browser.browser_type.name} {self.browser.version}" if self.browser else ""

    @property
    def _starts_unseen(self) -> bool:
        """Its start opens no window, and touches nothing of the user's."""
        settings = self.settings
        return (
            self.keeps_counters and settings.engine == "chromium" and not (settings.headed or settings.policy.origins)
        )

    def start_early(self, *, with_browser: bool) -> None:
        """The driver, and the browser too if nobody would notice."""
        self._launches_early = with_browser and self._starts_unseen

        async def start() -> None:
            async with self._starting:
                with suppress(Exception):  # The first use meets the same fault, and tells it.
                    playwright = await self.playwright()
                    if self._launches_early:
                        self.browser = await playwright.chromium.launch(**self._launch_options())

        self._early_start = asyncio.ensure_future(start())

    def adopt(self, settings: Settings) -> bool:
        """Go on under these settings, unless they need another browser than the one that was started early."""

        def needs(engine: Engine) -> object:
            return engine._starts_unseen, engine.settings.browser, engine.settings.browser_args, engine.settings.proxy

        if is_fit := not self._launches_early or needs(self) == needs(Engine(settings)):
            self.settings = settings
        return is_fit

    async def bind(self, title: str) -> str:
        """The socket at which other Playwright clients get this browser. Empty when it cannot have one."""
        if self.browser is None:
            return ""
        if self._bound is None or self._bound[0] is not self.browser:
            self._bound = self.browser, (await self.browser.bind(title))["endpoint"]
        return self._bound[1]

    async def unbind(self) -> None:
        bound, self._bound = self._bound, None
        with suppress(Exception):  # The browser may be gone.
            if bound:
                await asyncio.wait_for(bound[0].unbind(), 2)

    async def playwright(self) -> Playwright:
        async with self._starting_driver:
            if self._playwright is None:
                self._playwright = await async_playwright().start()
                self._watch_driver(self._playwright)
            return self._playwright

    def _watch_driver(self, playwright: Playwright) -> None:
        """Playwright has no public event for the death of its driver. Without this, one more call fails."""

        def on_end() -> None:
            if self._playwright is playwright:
                self.browser = self._playwright = None
                for callback in list(self.on_driver_lost):
                    callback()

        with suppress(AttributeError):
            playwright._impl_obj._connection.on("close", on_end)

    async def proxy_options(self, origins: Origins) -> dict[str, Any]:
        """What holds a context, or the whole browser, to these origins."""
        if not origins:
            return {}
        url = await self._proxies.setdefault(origins, proxy.FilteringProxy(origins, self.settings.proxy)).open()
        return {"proxy": {"server": url, **({"bypass": "<-loopback>"} if self.settings.engine == "chromium" else {})}}

    async def open_context(self, options: dict[str, Any], *, isolated: bool) -> BrowserContext:
        """A new context. Unless `isolated`, that of the profile or of the attached browser, when there is one."""
        async with self._starting:
            try:
                async with asyncio.timeout(START_SECONDS):
                    try:
                        return await self._open(options, isolated)
                    except Exception as error:
                        # A dead driver raises a bare Exception, and takes its browser with it.
                        if "Connection closed" not in str(error) and "has been closed" not in str(error):
                            raise
                        await self._stop()
                        return await self._open(options, isolated)
            except (Error, TimeoutError) as error:
                raise self._unavailable(error) from None

    async def _open(self, options: dict[str, Any], isolated: bool) -> BrowserContext:
        family: BrowserType = getattr(await self.playwright(), self.settings.engine)
        self._own_proxy = await self.proxy_options(self.settings.policy.origins)
        if (folder := self.profile_folder) and not isolated and not self.is_attached:
            self._lock_profile(folder)
            options = {key: value for key, value in options.items() if key != "storage_state"}
            context = await family.launch_persistent_context(folder, **{**self._launch_options(), **options})
            self.browser = context.browser
            return context
        if self.browser is None or not self.browser.is_connected():
            if self.settings.cdp_url:
                self.browser = await family.connect_over_cdp(self.settings.cdp_url, timeout=15_000, no_defaults=True)
            elif self.settings.server_url:
                self.browser = await family.connect(self.settings.server_url, expose_network="<loopback>")
            else:
                self.browser = await family.launch(**self._launch_options())
        if self.is_attached and not isolated and self.browser.contexts:
            return self.browser.contexts[0]
        return await self.browser.new_context(**options)

    def _launch_options(self) -> dict[str, Any]:
        settings = self.settings
        # Signals are ours to handle: an interrupted run still needs its browser to finish the evidence.
        options: dict[str, Any] = {"headless": not settings.headed, "handle_sigint": False, "args": []}
        options["traces_dir"] = self.traces_folder
        if settings.engine == "chromium":
            options["executable_path"] = find_browser(settings.browser)
            options["chromium_sandbox"] = not (hasattr(os, "geteuid") and os.geteuid() == 0)
            options["ignore_default_args"] = list(DROPPED_DEFAULTS)
            options["args"] += [NO_CODE_CACHE] if self.keeps_counters else []
        elif settings.engine == "firefox" and (installed := find_firefox(settings.browser)):
            options |= {"executable_path": installed, "channel": "moz-firefox"}
        if settings.proxy:
            options["proxy"] = _proxy(settings.proxy)
        if self._own_proxy and settings.engine == "chromium":
            options["args"] += proxy.CHROMIUM_ARGUMENTS
        elif settings.engine == "firefox":
            options["firefox_user_prefs"] = firefox.PREFERENCES | (proxy.FIREFOX_PREFERENCES if self._own_proxy else {})
            options["env"] = {**os.environ, **firefox.VARIABLES}
        arguments = [*options["args"], *settings.browser_args]
        arguments = chromium_switches(arguments) if settings.engine == "chromium" else arguments
        return {**options, **self._own_proxy, "args": arguments}

    def _lock_profile(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._profile_lock = self._profile_lock or FileLock(folder / "pagewitness.lock", thread_local=False)
        try:
            if not self._profile_lock.is_locked:
                self._profile_lock.acquire(blocking=False)
        except Timeout:
            raise self._profile_in_use() from None

    def _profile_in_use(self) -> Unavailable:
        hint = "Close the browser that uses it, join its session with --session, or choose another profile."
        return Unavailable(f"The profile {self.profile_folder} is in use.", hint=hint)

    def _unavailable(self, error: Exception) -> Unavailable:
        cause = first_line(error) or f"no answer in {START_SECONDS} s"
        if address := self.settings.cdp_url or self.settings.server_url:
            hint = "Start Chrome with --remote-debugging-port and a --user-data-dir of its own, or check the address."
            return Unavailable(f"No browser answers at {address}: {cause}", hint=hint if self.is_attached else "")
        # Chrome also says the first when a sandbox forbids the socket by which it finds its twin.
        if ("ProcessSingleton" in str(error) and not sandbox_hint()) or "existing browser session" in str(error):
            return self._profile_in_use()
        hint = "`pagewitness doctor` shows which browser and settings were used."
        if "unknown command" in str(error) and self.settings.engine == "firefox":
            hint = "This Firefox is too old for this Playwright. Upgrade it, or run: pip install playwright==1.64.1"
        elif "Executable doesn't exist" in str(error):
            hint = f"Run `{install_command(self.settings.engine)}`."
        elif sandbox_hint():
            hint = sandbox_hint()
        elif "XServer" in str(error) or "X server" in str(error):
            cause, hint = "there is no display", "Leave out --headed; `pagewitness panel` shows a headless browser."
        elif "sandbox" in str(error).lower() and self._launch_options().get("chromium_sandbox"):
            hint = 'If this system forbids the browser\'s sandbox, set browser_args = ["--no-sandbox"].'
        return Unavailable(f"The browser did not start: {cause}", hint=hint)

    async def close(self) -> None:
        if self._early_start:
            await asyncio.wait([self._early_start], timeout=_CLOSE_SECONDS)
        await self._stop()
        shutil.rmtree(self.traces_folder, ignore_errors=True)
        while self._proxies:
            await self._proxies.popitem()[1].close()
        if self._profile_lock:
            self._profile_lock.release(force=True)

    async def _stop(self) -> None:
        browser, playwright, self.browser, self._playwright = self.browser, self._playwright, None, None
        # Either may be dead already, and then says so in ways of its own.
        with suppress(Exception):
            if browser:
                await asyncio.wait_for(browser.close(), _CLOSE_SECONDS)
        with suppress(Exception):
            if playwright:
                await asyncio.wait_for(playwright.stop(), _CLOSE_SECONDS)


def _proxy(url: str) -> dict[str, str]:
    parts = urlsplit(url if "://" in url else f"http://{url}")
    login = {"username": unquote(parts.username), "password": unquote(parts.password or "")} if parts.username else {}
    return {"server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", **login}
