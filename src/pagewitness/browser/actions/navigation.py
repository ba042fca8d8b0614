"""Going to pages, and between tabs and dialogs."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

from playwright.async_api import Error, Frame

from pagewitness.browser.actions.attempt import Attempt
from pagewitness.browser.launch.engine import first_line
from pagewitness.browser.page.refusals import HTTP_LOGIN
from pagewitness.browser.page.tab import Interrupted, Tab
from pagewitness.core.errors import Refused, Unavailable
from pagewitness.core.text import quote
from pagewitness.rules.secrets import mentions_secret

_BARE_HOST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+|\[[\da-f:]+\]):\d+(/|$)|localhost(/|$)|\d+(\.\d+){3}(/|$)")
_BARE_DOMAIN = re.compile(r"[\w-]+(\.[\w-]+)*\.(com|org|net|io|dev|app|cn|de|edu|gov|test)(/|$)")
_UNREACHABLE = re.compile(r"REFUSED|NOT_RESOLVED|UNREACHABLE|TIMED_OUT|UNKNOWN_HOST|PROXY_CONNECTION|SOCKS_CONNECTION")


def full_url(attempt: Attempt, text: str) -> str:
    others = (tab.url for tab in attempt.browser.tabs.values() if tab.url.startswith("http"))
    return url_for(attempt.tab, text, next(others, ""))  # A person's first tab starts from where the others are.


def url_for(tab: Tab, text: str, elsewhere: str = "") -> str:
    """A path starts from the current page; with none, from the base URL or else from `elsewhere`."""
    settings = tab.browser.settings
    if _BARE_HOST.match(text) or _BARE_DOMAIN.match(text):
        text = f"{'http' if _BARE_HOST.match(text) else 'https'}://{text}"
    current = tab.url if tab.url.startswith(("http", "file:")) else ""
    base = tab.browser.base_url
    try:
        url = urljoin((base if text.startswith("/") else current) or base or current or elsewhere, text)
        parts = urlsplit(url)
    except ValueError:
        raise Refused(f"{quote(text, 100)} is not a URL.") from None
    if not parts.scheme:
        hint = "Give a whole URL such as http://localhost:3000/, or set base_url."
        raise Refused(f"There is no page or base URL for {quote(text, 100)} to start from.", hint=hint)
    if len(parts.scheme) == 1:
        hint = "Git Bash makes one of an argument such as /a, unless MSYS_NO_PATHCONV=1. A file's URL starts file:///."
        raise Refused(f"{quote(text, 100)} is a path on a drive.", hint=hint)
    tab.browser.policy.admit_url(url)
    if parts.scheme == "file":
        settings.reach.admit(url2pathname(parts.path), settings.project)
    elif parts.scheme not in ("http", "https", "data", "chrome-extension") and url != "about:blank":
        raise Refused(f"{quote(parts.scheme + ':', 30)} addresses are not opened.", hint="Use http, https or file.")
    return url


def _load_seconds(attempt: Attempt) -> float:
    return attempt.step.timeout or attempt.browser.settings.load_timeout


async def open_url(attempt: Attempt) -> None:
    url = full_url(attempt, attempt.step.subject)
    if attempt.step.tab == "new" or not (attempt.tab.ours or attempt.step.tab or attempt.tab.was_chosen):
        attempt.tab = await attempt.browser.new_tab()
    browser, page = attempt.browser, attempt.tab.page
    if password := urlsplit(url).password:
        browser.redactor.add(unquote(password))
    if not browser.is_shared:  # There it would also answer for the user's own tabs.
        first = browser.context_options.get("http_credentials")
        url = await browser.http_logins.take_from(url, page.context, [first] if first else [])

    async def load() -> None:
        response = await page.goto(url, wait_until="commit", timeout=_load_seconds(attempt) * 1000)
        if response and response.status != 401:
            browser.http_logins.note_accepted(url, page.context)

    await _go(attempt, load(), url)


async def reload(attempt: Attempt) -> None:
    page = attempt.tab.page
    await _go(attempt, page.reload(wait_until="commit", timeout=_load_seconds(attempt) * 1000), page.url)


async def travel(attempt: Attempt) -> None:
    tab, is_back = attempt.tab, attempt.step.verb == "back"
    nowhere = Refused(f"There is no page to go {attempt.step.verb} to.")
    if tab.cdp:
        history = await tab.send("Page.getNavigationHistory")
        index = history["currentIndex"] + (-1 if is_back else 1)
        if not 0 <= index < len(history["entries"]) or (index == 0 and history["entries"][0]["url"] == "about:blank"):
            raise nowhere
    go = tab.page.go_back if is_back else tab.page.go_forward
    going = go(wait_until="commit", timeout=_load_seconds(attempt) * 1000)
    await _go(attempt, going if tab.cdp else _until_a_frame_moves(tab, going, nowhere), "the page")


async def _until_a_frame_moves(tab: Tab, going: Awaitable[object], nowhere: Refused) -> None:
    """Playwright answers at the history's end as if it had moved, and waits in vain if only an inner frame does."""
    moved = asyncio.Event()

    def note(_: Frame) -> None:
        moved.set()

    tab.page.on("framenavigated", note)
    tasks = asyncio.ensure_future(going), asyncio.ensure_future(moved.wait())
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if tasks[0].done():
            tasks[0].result()
        if not moved.is_set():
            raise nowhere
    finally:
        tab.page.remove_listener("framenavigated", note)
        for task in tasks:
            task.cancel()


async def _go(attempt: Attempt, navigation: Awaitable[object], url: str) -> None:
    tab, seconds = attempt.tab, _load_seconds(attempt)
    try:
        await attempt.deliver(navigation, seconds=seconds)
    except Error as error:
        cause = first_line(error).partition(" at ")[0]
        if "Download is starting" in cause or "interrupted by another navigation" in cause:
            return
        if "Timeout" in cause:
            with suppress(Error, Refused):
                await tab.send("Page.stopLoading")
            raise Unavailable(
                f"{quote(url, 150)} did not answer in {seconds:g} s.", hint="Is its server stuck?"
            ) from None
        if "ERR_HTTP_RESPONSE_CODE_FAILURE" in cause:
            return  # An error with no body: its status is among the findings.
        await attempt.settle(1)
        if cause.endswith("unknown error"):  # Firefox gives the reason only with the request.
            sent = (entry.exchange for entry in attempt.browser.network.since(attempt.first_request))
            cause = next((each.failure for each in sent if each.kind == "document" and each.failure), cause)
        if _UNREACHABLE.search(cause):
            raise Unavailable(f"Nothing answers at {quote(url, 150)}: {cause}.", hint="Is the app running?") from None
        hint = HTTP_LOGIN if "ERR_INVALID_AUTH_CREDENTIALS" in cause else ""
        raise Refused(f"{quote(url, 150)} did not load: {cause}.", hint=hint) from None
    await attempt.settle(max(attempt.timeout, 1))


async def act_as(attempt: Attempt) -> None:
    browser, actor = attempt.browser, attempt.step.subject.lower()
    if actor not in browser.contexts:
        attempt.record.notes.append("a new person, with no cookies and an empty tab")
    attempt.tab = await browser.act_as(actor)


async def switch_tab(attempt: Attempt) -> None:
    browser = attempt.browser
    tab = attempt.tab = browser.current = await browser.tab(attempt.step.subject)
    tab.was_chosen = True
    if not browser.settings.headed and not browser.engine.is_attached:
        await tab.page.bring_to_front()
    if not tab.dialog:
        attempt.since = tab.opened_at if tab.now() - tab.opened_at < 1000 * attempt.timeout else tab.now()
        await attempt.settle()


async def close_tab(attempt: Attempt) -> None:
    browser = attempt.browser
    tab = await browser.tab(attempt.step.subject)
    if not tab.ours:
        raise Refused(f"Tab {tab.id} was not opened by this session.", hint="Ask its owner to close it.")
    await browser.close_tab(tab)
    attempt.tab = browser.current or tab


async def answer_dialog(attempt: Attempt) -> None:
    tab = attempt.tab
    if not attempt.step.tab:
        tab = next((each for each in (tab, *attempt.browser.tabs.values()) if each.dialog), tab)
    if not await tab.wait_until(lambda: tab.dialog, attempt.timeout):
        raise Refused("No alert, confirm or prompt is open.", hint="A dialog drawn by the page takes a click.")
    attempt.variables.admit_secrets(attempt.secrets, tab.url)
    if attempt.step.value and tab.dialog and mentions_secret(tab.dialog.message):
        attempt.record.secret = True
        attempt.browser.redactor.add(attempt.step.value)
    # What follows the answer is still the work of the step that raised the dialog.
    attempt.since = min(attempt.since, tab.acted_at or attempt.since)
    attempt.mark_delivered()
    await tab.answer_dialog(attempt.step.subject == "accept", attempt.step.value)
    if tab.read_back:
        await _read_back(attempt, tab, tab.read_back)


async def _read_back(attempt: Attempt, tab: Tab, read_back: Callable[[], Awaitable[list[str]]]) -> None:
    tab.read_back = None
    await attempt.settle()
    try:
        attempt.record.notes += await read_back()
    except Interrupted as interruption:
        if interruption.why != "dialog":
            raise
        tab.read_back = read_back
    except Refused as refusal:
        if attempt.step.subject == "accept":
            raise Refused(f"The dialog was accepted, but the step before it did not hold: {refusal.message}") from None
        # Taking the change back is what dismissing asks for.
        attempt.record.notes.append(f"the step before it was undone: {refusal.message}")
