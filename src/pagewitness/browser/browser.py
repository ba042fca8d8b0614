"""A session's side of the browser: a context for each person, their tabs, and the logs. It outlives a crash."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import Any

from playwright.async_api import BrowserContext, Dialog, Error, Page, Response

from pagewitness.browser.launch.engine import Engine
from pagewitness.browser.logs.consequences import Consequences
from pagewitness.browser.logs.console import Console
from pagewitness.browser.logs.downloads import Downloads
from pagewitness.browser.logs.findings import FindingLog
from pagewitness.browser.logs.messages import MessageLog
from pagewitness.browser.logs.network import Entry, Network
from pagewitness.browser.logs.reports import (
    ExceptionReport,
    QuestionReport,
    RequestReport,
    SocketReport,
    StorageReport,
    StreamReport,
    SurfaceReport,
)
from pagewitness.browser.logs.sources import Sources
from pagewitness.browser.logs.surface import Surface
from pagewitness.browser.page.clock import Clock
from pagewitness.browser.page.document import Document
from pagewitness.browser.page.emulation import Emulation
from pagewitness.browser.page.http_logins import HttpLogins
from pagewitness.browser.page.refs import Refs
from pagewitness.browser.page.session_storage import SessionStorageSeeds, read_session_storage
from pagewitness.browser.page.tab import Interrupted, Tab
from pagewitness.browser.page.tabs import Tabs
from pagewitness.browser.routing.mocks import Mocks
from pagewitness.browser.routing.routes import Routes
from pagewitness.browser.witness.bundle import witness_script
from pagewitness.core.errors import Refused
from pagewitness.core.facts import Message, TabEvent
from pagewitness.core.settings import Settings
from pagewitness.core.text import one_line
from pagewitness.core.verbs import MAIN_ACTOR
from pagewitness.rules.secrets import Redactor

_CLOSE_SECONDS = 10
_MAX_ACTORS = 10


class Browser(Tabs):
    def __init__(self, settings: Settings, engine: Engine, redactor: Redactor, *, isolated: bool) -> None:
        super().__init__(settings, engine, redactor, isolated=isolated)
        self.context_options: dict[str, Any] = {}  # For features to add to, before the first use.
        self.on_context: list[Callable[[], Awaitable[None]]] = []  # When the browser starts, or starts anew.
        self.on_actor: list[Callable[[], Awaitable[None]]] = []  # When a person's context opens, the first too.
        self.on_tab: list[Callable[[Tab], Awaitable[None]]] = []
        self.on_lost: list[Callable[[], None]] = []  # When the browser ends, other than by `close`.
        self.on_answer: set[Callable[[Entry, str], None]] = set()  # With its content type.
        self.on_person: Callable[[Tab, Document, dict[str, Any]], None] | None = None
        self.refs: Refs[Document] = Refs()
        self.network = Network(self, lambda entry: self.consequences.note(entry))
        self.sources, self.emulation = Sources(self, self.network), Emulation(self)
        self.consequences: Consequences = Consequences(self, self.network, self.sources, self.emulation)
        self.findings = FindingLog(self, self.consequences, self.sources)
        self.console, self.downloads = Console(self, self.findings.add), Downloads(self)
        self.messages, self._surface = MessageLog(self), Surface(self, self.network, self.downloads)
        self.http_logins = HttpLogins()
        self.routes = Routes(self.network)
        self.mocks = Mocks(self.routes)
        self.clock = Clock(self, self.emulation, self.add_init_script)
        self._scripts: dict[AsyncExitStack, str] = {}
        self._seeds = SessionStorageSeeds()
        self._tabs_opened = 0
        self._is_opening = False
        self._starting = asyncio.Lock()

    async def start(self) -> BrowserContext:
        async with self._starting:
            if self.context is None:
                device = await self.emulation.describe_device(self.settings.viewport)
                if "user_agent" in device:
                    self.emulation.device = self.emulation.device or device
                options = {"viewport": device["viewport"], **self.context_options}
                by_tab = {}
                if self.actor != MAIN_ACTOR:
                    options.pop("storage_state", None)
                elif "storage_state" in options:
                    options["storage_state"] = dict(options["storage_state"])
                    by_tab = options["storage_state"].pop("sessionStorage", {})
                options |= await self.engine.proxy_options(self.policy.origins)
                context = await self.engine.open_context(options, isolated=self._isolated or self.actor != MAIN_ACTOR)
                if self.actor == MAIN_ACTOR:
                    await self._seeds.plant(context, by_tab)  # Before a trace begins, which would hold the values.
                await self._adopt(context)
            assert self.context
            return self.context

    async def act_as(self, actor: str) -> Tab:
        """Go on as that person. One who is new starts with no cookies, in an empty tab."""
        if self.is_shared and actor != MAIN_ACTOR:
            raise Refused("An attached browser has only its user's own cookies.", hint="Leave out --cdp-url.")
        if actor not in self.contexts and len(self.contexts) >= _MAX_ACTORS:
            raise Refused(f"A session may have {_MAX_ACTORS} people.", hint=f"They are {', '.join(self.contexts)}.")
        former = self.actor
        self.turn_to(actor)
        try:
            return await self.tab()
        except BaseException:
            self.turn_to(former)
            raise

    async def _adopt(self, context: BrowserContext) -> None:
        await context.expose_binding("__pagewitnessTell", self._on_fact)
        await context.add_init_script(witness_script(has_window=self.has_window))
        is_first = not self.contexts
        for undo, script in list(self._scripts.items()):
            await undo.enter_async_context(await context.add_init_script(script))
        self.network.listen(context, is_first=is_first)
        self.console.listen(context)
        context.on("response", self._on_response)
        # For the whole context: Playwright dismisses a pop-up's dialog that comes before its page has a listener.
        context.on("dialog", self._on_dialog)
        context.on("close", self._on_lost)
        self.engine.on_driver_lost.add(self.give_up)
        await self.routes.attach(context)
        if self.is_shared and context.browser:
            await self.downloads.follow_in_place(context.browser)
        self.contexts[self.actor] = context
        for hook in [*([self.clock.apply_to_new_pages, *self.on_context] if is_first else ()), *self.on_actor]:
            await hook()
        context.on("page", self._on_page)
        for page in context.pages:
            self._add(page).ours = not self.is_shared
        self.current = next((tab for tab in self.tabs.values() if tab.page.context is context), None)

    def _on_fact(self, source: dict[str, Any], text: str) -> Awaitable[None] | None:
        """The page waits for what is returned."""
        with suppress(ValueError, KeyError, TypeError):  # The page can call the binding too.
            fact = json.loads(text)
            if fact["kind"] == "secrets":
                for secret in fact["secrets"]:
                    self.redactor.add(str(secret))
            elif fact["kind"] == "message" and (tab := self.tab_of(source["page"])):
                role = "alert" if fact["role"] == "alert" else "status"
                tab.add_message(Message(role, str(fact["text"])[:300], looks_bad=fact.get("tone") == "bad"))
            elif fact["kind"] == "person" and self.on_person and (tab := self.tab_of(source["page"])):
                self.on_person(tab, tab.document_of(source["frame"]), fact)
            elif fact["kind"] == "request":
                # Firefox does not show what a request sent, so a report must find its request without that.
                unseen = {"sent": ""} if self.engine.is_installed_firefox else {}
                self.network.note_report(RequestReport.model_validate(fact | unseen))
            elif fact["kind"] == "socket" and (tab := self.tab_of(source["page"])) and tab in self.driven_tabs():
                self.consequences.note_socket(tab.document_of(source["frame"]), SocketReport.model_validate(fact))
            elif fact["kind"] == "question" and (tab := self.tab_of(source["page"])) and tab in self.driven_tabs():
                self.consequences.questions.note(tab, source["frame"], QuestionReport.model_validate(fact))
            elif fact["kind"] == "storage" and (tab := self.tab_of(source["page"])) and tab in self.driven_tabs():
                self.findings.note_storage(StorageReport.model_validate(fact))
            elif fact["kind"] == "exception":
                self.findings.note(ExceptionReport.model_validate(fact))
            elif fact["kind"] == "stream" and (tab := self.tab_of(source["page"])):
                self.messages.note(tab, StreamReport.model_validate(fact))
            elif fact["kind"] == "surface" and (tab := self.tab_of(source["page"])) and tab in self.driven_tabs():
                self._surface.note(tab.document_of(source["frame"]), SurfaceReport.model_validate(fact))
            elif fact["kind"] == "clipboard":
                return self.emulation.open_clipboard()
        return None

    def _on_response(self, response: Response) -> None:
        self.sources.on_response(response)
        if self.on_answer and (entry := self.network.open_entry(response.request)):
            for listener in list(self.on_answer):
                listener(entry, response.headers.get("content-type", ""))

    def _on_page(self, page: Page) -> None:
        if self.tab_of(page) is None:
            tab = self._add(page)
            if not self._is_opening:
                self.tell(TabEvent("opened", tab.id, page.url))
            self._tab_expected_until = 0
            self.wake()

    def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.page and not dialog.page.is_closed():
            self._on_page(dialog.page)
        if dialog.page and (tab := self.tab_of(dialog.page)):
            tab.set_dialog(dialog)

    def _add(self, page: Page) -> Tab:
        self._tabs_opened += 1
        id = f"t{self._tabs_opened}"
        tab = self.tabs[id] = Tab(self, page, id, self.refs, report=self.findings.add, prepare=self.prepare)
        tab.ours = self._is_opening or not self.is_shared or self.awaits_tab
        if not self.is_shared:
            page.on("download", self.downloads.on_download)
        self.messages.listen(tab)
        page.on("domcontentloaded", self._seeds.on_loaded)
        page.on("close", lambda _: self._on_closed(tab))
        return tab

    def _on_closed(self, tab: Tab) -> None:
        if self.tabs.pop(tab.id, None) is None:
            return
        if tab is self.current:
            self.current = next(reversed(self.own_tabs()), None)
        self.tell(TabEvent("closed", tab.id, current=self.current.id if self.current else ""))

    def _on_lost(self, context: BrowserContext) -> None:
        if context not in self.contexts.values():
            return
        self.routes.detach(context)
        self.contexts = {actor: each for actor, each in self.contexts.items() if each is not context}
        tabs = [self.tabs.pop(tab.id) for tab in list(self.tabs.values()) if tab.page.context is context]
        self.current = None if self.current in tabs else self.current
        for tab in tabs:
            tab.mark_closed()
        if self.contexts:
            return  # When the browser ends, the others follow.
        self._scripts.clear()
        if self.is_shared:
            self.tell("The link to the browser dropped and is made anew: tab ids and refs have changed.")
        else:
            lost = "tabs" if self.engine.profile_folder and not self._isolated else "tabs, cookies and storage"
            self.tell(f"The browser ended and starts anew: its {lost} are lost. Nothing was repeated.")
        for hook in self.on_lost:
            hook()

    def give_up(self) -> None:
        """The driver has died, and so no event will say that the browser is gone."""
        for context in list(self.contexts.values()):
            self._on_lost(context)

    async def add_init_script(self, script: str) -> AsyncExitStack:
        """It runs before the scripts of each page. Leaving the result's `async with` removes it."""
        if not self.contexts:
            await self.start()
        undo = AsyncExitStack()
        for context in list(self.contexts.values()):
            await undo.enter_async_context(await context.add_init_script(script))
        self._scripts[undo] = script
        undo.callback(self._scripts.pop, undo, None)
        return undo

    async def storage_state(self) -> dict[str, Any]:
        """Playwright's, with IndexedDB, and the tabs' `sessionStorage`. A dialog keeps it from answering."""
        if self.context is None:
            return {"cookies": [], "origins": []}
        state = dict(await self.context.storage_state(indexed_db=True))
        by_tab = await read_session_storage(sorted(self.own_tabs(), key=lambda tab: tab is self.current))
        return state | ({"sessionStorage": by_tab} if by_tab else {})

    async def set_storage_state(self, state: Any) -> None:
        context, state = await self.start(), dict(state)
        await self._seeds.plant(context, state.pop("sessionStorage", {}), self.own_tabs())
        await context.set_storage_state(state)

    async def cookies(self, urls: list[str] | None = None) -> list[dict[str, Any]]:
        return [dict(each) for each in await self.context.cookies(urls)] if self.context else []

    def continue_numbering(self, former: Browser) -> None:
        """A caller may still hold refs from the browser before this one, and they must not hit anything here."""
        self.refs.issued = former.refs.issued

    async def prepare(self, tab: Tab) -> None:
        if self.is_shared:
            tab.listen("Page.downloadWillBegin", lambda event: self.downloads.on_begun_in_place(tab, event))
        if tab.ours:
            await self.emulation.prepare(tab)
        for hook in self.on_tab:
            await hook(tab)

    async def tab(self, id: str | None = None) -> Tab:
        """The named tab, or the current one. Starts the browser and opens a tab when there is none."""
        await self.start()
        for crashed in [tab for tab in self.tabs.values() if tab.crashed]:
            was_current = crashed is self.current
            await self.close_tab(crashed)
            self.current = None if was_current else self.current
            self.tell(f"Tab {crashed.id} was lost with what it showed; cookies are kept. Nothing was repeated.")
        if id and id not in self.tabs:
            raise Refused(f"There is no tab {one_line(id, 20)}.", hint=f"Open tabs: {', '.join(self.tabs) or 'none'}.")
        # A script's page becomes the current one once it is ready.
        for opening in [] if id or self.current else [each for each in self.tabs.values() if not each.ready.done()]:
            with suppress(Interrupted):
                await opening.guard(asyncio.shield(opening.ready), navigation=False)
        tab = self.tabs[id] if id else self.current or await self.new_tab()
        if not tab.ready.done() and not tab.dialog:
            with suppress(Interrupted):
                await tab.guard(asyncio.shield(tab.ready), navigation=False)
        return tab

    async def new_tab(self) -> Tab:
        context = await self.start()
        self._is_opening = True
        try:
            page = await context.new_page()
            tab = self.current = self.tab_of(page) or self._add(page)
        finally:
            self._is_opening = False
        await asyncio.shield(tab.ready)
        return tab

    async def close_tab(self, tab: Tab) -> None:
        self.tabs.pop(tab.id, None)
        tab.mark_closed()
        if tab is self.current:
            self.current = next(reversed(self.own_tabs()), None)
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(tab.page.close(), _CLOSE_SECONDS)

    async def close(self) -> None:
        """Close what we opened, and nothing else."""
        contexts, self.contexts, self._scripts = list(self.contexts.values()), {}, {}
        for context in contexts:
            self.routes.detach(context)
        self.engine.on_driver_lost.discard(self.give_up)
        for tab in [tab for tab in self.tabs.values() if tab.ours and self.is_shared]:
            await self.close_tab(tab)
        for tab in self.tabs.values():
            tab.mark_closed()
        self.tabs, self.current, self.actor = {}, None, MAIN_ACTOR
        for context in () if self.is_shared else reversed(contexts):
            with suppress(Exception):  # A dead driver raises a bare Exception.
                await asyncio.wait_for(context.close(), _CLOSE_SECONDS)
