"""The size, device and conditions that every tab of a session runs under."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Literal

from playwright.async_api import BrowserContext, Error

from pagewitness.browser.launch.engine import first_line
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.page.tabs import Tabs
from pagewitness.browser.witness import calls
from pagewitness.core.conditions import HEADER, NETWORKS, parse_viewport
from pagewitness.core.errors import Refused, did_you_mean
from pagewitness.core.text import quote
from pagewitness.rules.secrets import secrets_in_header

_MEDIA = {
    ("color-scheme", "dark"): "(prefers-color-scheme: dark)",
    ("color-scheme", "light"): "(prefers-color-scheme: light)",
    ("motion", "reduced-motion"): "(prefers-reduced-motion: reduce)",
    ("colors", "forced-colors"): "(forced-colors: active)",
    ("contrast", "more-contrast"): "(prefers-contrast: more)",
    ("media", "print"): "print",
}


class Emulation:
    def __init__(self, browser: Tabs) -> None:
        self._browser = browser
        self.conditions: dict[str, str] = {}  # By what each sets: color-scheme, network, locale…
        self.device: dict[str, Any] = {}  # One of Playwright's descriptors, or a `viewport` alone.
        self._granted: dict[BrowserContext, set[str]] = {}
        self._is_clipboard_open = False

    @property
    def is_offline(self) -> bool:
        return self.conditions.get("network") == "offline"

    async def describe_device(self, text: str) -> dict[str, Any]:
        wanted = parse_viewport(text)
        if not isinstance(wanted, str):
            return {"viewport": {"width": wanted[0], "height": wanted[1]}}
        devices = {name.lower(): each for name, each in (await self._browser.engine.playwright()).devices.items()}
        if wanted.lower() not in devices:
            hint = 'Write a size such as 375x812, or a device such as "iPhone 15" or "Pixel 7".'
            raise Refused(f"There is no device {quote(wanted, 40)}.{did_you_mean(wanted, devices)}", hint=hint)
        return dict(devices[wanted.lower()])

    async def set_viewport(self, text: str) -> None:
        await self.set_device(await self.describe_device(text))

    async def set_device(self, device: dict[str, Any]) -> None:
        if "user_agent" in device and self._browser.settings.engine != "chromium":
            raise Tab.chromium_only()
        was_device, self.device = "user_agent" in self.device, device
        for tab in self._browser.driven_tabs():
            await self._apply_device(tab, was_device)

    async def set_condition(self, kind: str, value: str) -> None:
        before = self.conditions
        if kind.startswith(HEADER):
            for secret in secrets_in_header(kind, value):
                self._browser.redactor.add(secret)
        self.conditions = {} if kind == "off" else {each: to for each, to in {**before, kind: value}.items() if to}
        try:
            for tab in self._browser.driven_tabs():
                for each in before if kind == "off" else [kind]:
                    await self._apply(tab, each)
        except (Error, Refused) as error:
            self.conditions = before
            raise Refused(f"The browser did not take it: {first_line(error)}") from None

    async def prepare(self, tab: Tab) -> None:
        if self.device:
            await self._apply_device(tab, False)
        elif tab.size:
            await tab.fit_scrollbars(tab.size[0])
        for kind in self.conditions:
            await self._apply(tab, kind)

    async def restore(self, tab: Tab) -> None:
        """Another CDP client has left, and taken the tab's emulation with it."""
        if size := tab.page.viewport_size:
            # Playwright sends nothing for a size that it believes is in force.
            await tab.guard(tab.page.set_viewport_size({**size, "height": size["height"] + 1}), navigation=False)
            await tab.guard(tab.page.set_viewport_size(size), navigation=False)
        await self.prepare(tab)

    async def _apply_device(self, tab: Tab, was_device: bool) -> None:
        size = self.device["viewport"]
        await tab.fit_scrollbars(size["width"], is_mobile=self.device.get("is_mobile", False))
        await tab.guard(tab.page.set_viewport_size(size), navigation=False)
        if was_device or "user_agent" in self.device:
            scale, mobile = self.device.get("device_scale_factor", 1), self.device.get("is_mobile", False)
            await tab.send("Emulation.setDeviceMetricsOverride", {**size, "deviceScaleFactor": scale, "mobile": mobile})
            await tab.send("Emulation.setTouchEmulationEnabled", {"enabled": self.device.get("has_touch", False)})
            await self._apply_user_agent(tab)

    async def _apply_user_agent(self, tab: Tab) -> None:
        agent = self.conditions.get("user-agent") or self.device.get("user_agent", "")
        locale = self.conditions.get("locale", "").replace("_", "-")
        if locale and not agent:
            agent = (await tab.send("Browser.getVersion"))["userAgent"]
        await tab.send("Emulation.setUserAgentOverride", {"userAgent": agent, "acceptLanguage": locale})

    async def _apply(self, tab: Tab, kind: str) -> None:
        value = self.conditions.get(kind, "")
        match kind:
            case "color-scheme":
                scheme: Literal["dark", "light"] = "dark" if value == "dark" else "light"
                await tab.guard(tab.page.emulate_media(color_scheme=scheme))
            case "motion":
                await tab.guard(tab.page.emulate_media(reduced_motion="reduce" if value else "no-preference"))
            case "colors":
                await tab.guard(tab.page.emulate_media(forced_colors="active" if value else "none"))
            case "contrast":
                await tab.guard(tab.page.emulate_media(contrast="more" if value else "no-preference"))
            case "media":
                await tab.guard(tab.page.emulate_media(media="print" if value else "screen"))
            case "network":
                await self._apply_network(tab, value)
            case "locale":
                await tab.send("Emulation.setLocaleOverride", {"locale": value} if value else {})
                await self._apply_user_agent(tab)
            case "timezone":
                await tab.send("Emulation.setTimezoneOverride", {"timezoneId": value})
            case "cpu":
                await tab.send("Emulation.setCPUThrottlingRate", {"rate": float(value or 1)})
            case "user-agent":
                await self._apply_user_agent(tab)
            case "geolocation":
                await self._apply_geolocation(tab, value)
            case "permission":
                await self._apply_permissions(tab.page.context)
            case _ if kind.startswith(HEADER):
                await self._apply_headers(tab)
        # An installed Firefox takes these commands, and changes nothing.
        if (
            tab.cdp is None
            and (query := _MEDIA.get((kind, value)))
            and not await tab.main.call(calls.MatchesMedia(query))
        ):
            raise tab.chromium_only()

    async def _apply_geolocation(self, tab: Tab, value: str) -> None:
        await self._apply_permissions(tab.page.context)
        if value:
            latitude, longitude = map(float, value.split(","))
            await tab.page.context.set_geolocation({"latitude": latitude, "longitude": longitude})
        else:
            await tab.page.context.set_geolocation(None)

    async def open_clipboard(self) -> None:
        """A browser with no window has a clipboard of its own, so reading it gives nothing of the user's away."""
        for context in [] if self._browser.has_window else list(self._browser.contexts.values()):
            self._is_clipboard_open = True
            with suppress(Error):
                await self._apply_permissions(context)
        await self._browser.clipboard.take_back()

    async def _apply_permissions(self, context: BrowserContext) -> None:
        names = set(self.conditions.get("permission", "").split(",")) - {""}
        if self._browser.engine.is_attached and (real := names & {"camera", "microphone", "clipboard"}):
            raise Refused(f"In an attached browser the {min(real)} is the user's own, and theirs to allow.")
        names |= {"geolocation"} & self.conditions.keys() | ({"clipboard"} if self._is_clipboard_open else set())
        wanted = {"clipboard-read" if name == "clipboard" else name for name in names}
        # Chromium denies whatever a grant leaves out, and copying needs no permission until then.
        wanted |= {"clipboard-write"} if wanted and self._browser.settings.engine == "chromium" else set()
        wanted |= {"midi-sysex"} if "midi" in wanted else set()
        if self._granted.get(context, set()) - wanted:
            await context.clear_permissions()
        if wanted:
            await context.grant_permissions(sorted(wanted))
        self._granted[context] = wanted

    async def _apply_headers(self, tab: Tab) -> None:
        headers = {kind.removeprefix(HEADER): to for kind, to in self.conditions.items() if kind.startswith(HEADER)}
        # The context's headers also cover a pop-up's first request, but an attached browser's is not ours alone.
        await (tab.page if self._browser.is_shared else tab.page.context).set_extra_http_headers(headers)

    async def _apply_network(self, tab: Tab, value: str) -> None:
        if tab.cdp or value in NETWORKS:
            latency, down, up = NETWORKS.get(value, (0, -1, -1))
            speeds = {"latency": latency, "downloadThroughput": down, "uploadThroughput": up}
            await tab.send("Network.enable" if value in NETWORKS else "Network.disable")
            if value in NETWORKS:
                await tab.send("Network.emulateNetworkConditions", {"offline": False, **speeds})
        await tab.page.context.set_offline(value == "offline")
