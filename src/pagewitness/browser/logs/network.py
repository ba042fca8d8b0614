"""The log of requests. It outlives reloads, and keeps the latest ones and the gravest of the rest."""

from __future__ import annotations

import asyncio
import hashlib
import re
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from urllib.parse import unquote_plus, urljoin

from playwright.async_api import BrowserContext, Error, Request, Response

from pagewitness.browser.logs.headers import full_headers
from pagewitness.browser.logs.reports import RequestReport
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.page.tabs import Tabs
from pagewitness.core.facts import Exchange
from pagewitness.rules.caps import gravest, weight_of
from pagewitness.rules.floods import Floods
from pagewitness.rules.frameworks import is_prefetch
from pagewitness.rules.outcomes import SCRIPTED, Observed
from pagewitness.rules.secrets.learning import in_cookie, in_headers, named_in
from pagewitness.rules.writes import operation_of

MAX_EXCHANGES = 1000
_OLDER_KEPT = 300
_CLOCK_SLACK = 10  # Milliseconds, like the next.
_MATCH_WINDOW = 5000
_STREAMS = ("event-stream", "ndjson", "jsonl", "json-seq")
MAX_BODY_BYTES = 200_000
_MAX_URL_LENGTH = 4000
_BODIES_KEPT = 50
_MAX_LEARNED_FROM = 30_000
_PASSWORD = re.compile(rb"(?i)(?:pass(?:word|wd)?|pwd)\w{0,20}(?:%5D|\])?[\"=]")
# With these, htmx, Inertia, Remix, Next.js and their like send a page on.
_SENDS_ON = re.compile(r"(?!content-)[\w-]+-(?:redirect|location)")
_CANCELLED = ("ERR_ABORTED", "NS_BINDING_ABORTED", "cancelled")


@dataclass(slots=True)
class Entry:
    exchange: Exchange
    request: Request
    page_url: str
    load: int  # Which of its tab's documents sent it. The browser never says that an earlier one's has ended.
    began: float  # On the page's clock, as we heard of it.
    first: Entry | None = None  # The request whose redirects led to this one.
    started: float = field(default_factory=time.monotonic)
    response: Response | None = None
    answered: float = 0  # On the clock of `started`.
    digest: str | None = None
    is_untold_flood: bool = False
    sent_on_to: tuple[str, ...] = ()
    sending: RequestReport | None = None
    answer: RequestReport | None = None
    _body: asyncio.Task[bytes | None] | None = None

    @property
    def label(self) -> str:
        """As the witness names a request."""
        return f"{self.exchange.method} {self.exchange.url.partition('#')[0]}"

    @property
    def sent_body(self) -> bytes | None:
        return self.request.post_data_buffer

    @property
    def follows_redirect(self) -> bool:
        return self.request.redirected_from is not None

    @property
    def content_types(self) -> tuple[str, str]:
        """Sent and received."""
        received = self.response.headers if self.response else {}
        return self.request.headers.get("content-type", ""), received.get("content-type", "")

    async def all_headers(self) -> tuple[dict[str, str], dict[str, str]]:
        """Sent and received."""
        sent = await full_headers(self.request, 2)
        return sent, await full_headers(self.response, 2) if self.response else {}

    @property
    def report(self) -> RequestReport | None:
        return self.answer or (self.first or self).sending

    @property
    def is_html_for_file(self) -> bool:
        """By its headers, which a script that runs may have wrong."""
        is_file = self.exchange.kind in ("script", "stylesheet", "image") and self.exchange.status == 200
        return is_file and "text/html" in self._header("content-type") and self._header("content-length") != "0"

    @property
    def is_html_for_data(self) -> bool:
        sent = self.exchange
        is_html = sent.kind in SCRIPTED and sent.status == 200 and "text/html" in self._header("content-type")
        return is_html and not sent.is_write and self.request.headers.get("accept", "").startswith("application/json")

    @property
    def is_stream(self) -> bool:
        kind = self._header("content-type")
        is_endless_text = self.exchange.is_write and "text/plain" in kind and not self._header("content-length")
        return self.exchange.kind != "document" and (is_endless_text or any(each in kind for each in _STREAMS))

    @property
    def may_have_failed(self) -> bool:
        is_sent_on = self.exchange.is_write and bool(self.sent_on_to)
        has_news = self.answer is not None or bool(self._grpc_status()) or self.is_html_for_data
        return self.exchange.went_wrong or has_news or self.is_html_for_file or is_sent_on

    def observed(self, body: str, *, is_left: bool) -> Observed:
        report, sent = self.report, self.exchange
        return Observed(
            sent,
            self.page_url if sent.kind != "document" else self.request.headers.get("referer", self.page_url),
            ((self.answer and self.answer.body) or body) + self._grpc_status(),
            self.digest,
            _text_of(self.sent_body) if sent.is_write else "",
            self.sending.began if self.sending else self.began,
            self.answer.answered if self.answer else self.began + (self.answered - self.started) * 1000,
            self.sent_on_to,
            root=report.root if report else None,
            by_edit=report is not None and report.by_edit,
            sends_password=sent.is_write and bool(_PASSWORD.search((self.sent_body or b"")[:5000])),
            by_input=report is None or report.by_input,
            in_loop=report is not None and report.in_loop,
            is_prefetch=sent.kind == "prefetch" or (sent.went_wrong and is_prefetch(self.request.headers)),
            is_stream=self.is_stream,
            is_whole=self.answer is not None and self.answer.is_whole,
            is_html=self.is_html_for_file and (body.lstrip().startswith("<") or (sent.cancelled and not body)),
            wants_json=self.is_html_for_data or (self.answer is not None and self.answer.wants_json),
            is_called_off=self.answer is not None and self.answer.is_called_off,
            is_left=is_left,
            may_be_left=report is None or report.may_be_left or report.is_poll,
        )

    def fits(self, report: RequestReport) -> bool:
        first = self.first or self
        if first.label != report.label or (self.answer if report.answered else self.sending or self.first):
            return False
        if report.answered and report.status != (self.exchange.status or 0):
            return False
        began = first.request.timing["startTime"] if first.response else 0
        is_after = (began if began > 0 else first.began) >= report.began - _CLOCK_SLACK
        return is_after and (first.request.post_data_buffer or b"").startswith(report.sent.encode(errors="ignore"))

    def _grpc_status(self) -> str:
        """A call that fails at once has its trailers among the headers."""
        names = ("grpc-status", "grpc-message") if self._header("grpc-status") not in ("", "0") else ()
        return "".join(f"\n{name}: {self._header(name)}" for name in names if self._header(name))

    def _header(self, name: str) -> str:
        return self.response.headers.get(name, "") if self.response else ""

    def keep_body(self) -> asyncio.Task[bytes | None]:
        """Start reading the body: the browser drops it at the next navigation."""
        self._body = self._body or asyncio.ensure_future(self._read_body())
        return self._body

    def drop_body(self) -> None:
        self._body = None

    async def body(self, seconds: float) -> bytes | None:
        """At most MAX_BODY_BYTES of it, or None when it is not to be had."""
        if self.response is None:
            return None
        done, _ = await asyncio.wait([reading := self.keep_body()], timeout=seconds)
        return reading.result() if done else None

    async def _read_body(self) -> bytes | None:
        try:
            return (await self.response.body())[:MAX_BODY_BYTES] if self.response else None
        except Error:
            return None


class Network:
    def __init__(self, browser: Tabs, report: Callable[[Entry], None]) -> None:
        self._browser, self._report = browser, report
        self.entries: deque[Entry] = deque()
        self.count = 0
        self._open: dict[Request, Entry] = {}
        self._unmatched: list[RequestReport] = []
        self._is_poll: dict[str, bool] = {}
        self._redirected: deque[Entry] = deque(maxlen=50)
        self._with_body: deque[Entry] = deque()
        self._floods = Floods()
        self._reading_cookies: set[asyncio.Task[None]] = set()

    def listen(self, context: BrowserContext, *, is_first: bool) -> None:
        if is_first:
            self._open.clear()
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_end)

    def since(self, count: int) -> list[Entry]:
        """The entries made after `count` had this value."""
        return list(takewhile(lambda entry: entry.exchange.id > count, reversed(self.entries)))[::-1]

    def unfinished(self) -> list[Entry]:
        return list(self._open.values())

    def unfinished_in(self, tab: Tab) -> list[Entry]:
        """Those of the page that it shows now."""
        return [each for each in self._open.values() if (each.exchange.tab, each.load) == (tab.id, tab.loads)]

    def note_report(self, report: RequestReport) -> None:
        self._unmatched = [*self._unmatched[-MAX_EXCHANGES:], report]
        self._is_poll = {**dict([*self._is_poll.items()][-200:]), report.label: report.is_poll}
        if not report.label.startswith("GET "):
            self._browser.redactor.learn(report.body[:_MAX_LEARNED_FROM], report.label)
            self._browser.redactor.learn_in_passing(named_in(report.sent))
        self._match(report)
        self._browser.wake()

    def is_poll(self, label: str) -> bool:
        """By the latest write with that label."""
        return self._is_poll.get(label, False)

    def _match(self, report: RequestReport) -> None:
        """The browser gives a request no name that the page knows. It is the first like it from the report's time."""
        recent = takewhile(lambda each: each.began > report.began - _MATCH_WINDOW, reversed(self.entries))
        if fitting := [each for each in recent if each.fits(report)]:
            self._unmatched.remove(report)
            entry, first = fitting[-1], fitting[-1].first
            # What a write's redirects end in is that write's answer.
            if first and first.exchange.is_write and not entry.exchange.is_write and 0 < report.status < 400:
                entry = first
            setattr(entry, "answer" if report.answered else "sending", report)
            self._report(entry)

    def _match_waiting(self, entry: Entry) -> None:
        """A report can come before the browser's own event."""
        for report in [each for each in self._unmatched if each.label == (entry.first or entry).label]:
            self._match(report)

    def is_left(self, entry: Entry) -> bool:
        sent = entry.exchange
        if not sent.tab or (sent.finished and sent.status):
            return False
        if (tab := self._browser.tabs.get(sent.tab)) is None or entry.load != tab.loads:
            return True
        # A frame's loads are not counted, nor any in Firefox.
        frame, later = entry.request.frame, self.since(sent.id) if sent.cancelled and sent.is_write else []
        pages = (each for each in later if each.exchange.kind == "document" and each.exchange.tab == sent.tab)
        return frame.is_detached() or any(each.request.frame == frame for each in pages)

    def open_entry(self, request: Request) -> Entry | None:
        return self._open.get(request)

    def _tab_of(self, request: Request) -> Tab | None:
        try:
            return self._browser.tab_of(request.frame.page)
        except Error:  # A service worker's request, or a pop-up's first, has no frame.
            return None

    def _on_request(self, request: Request) -> None:
        tab = self._tab_of(request)
        if request.url.startswith(("data:", "blob:", "chrome")) or (
            tab and not tab.ours and tab is not self._browser.current
        ):
            return
        self.count += 1
        url, kind = request.url[:_MAX_URL_LENGTH], request.resource_type
        exchange = Exchange(self.count, tab.id if tab else "", request.method, url, kind, self._browser.step_number)
        operation = operation_of(request.method, url, request.post_data_buffer)
        exchange.is_write, exchange.operation = operation.is_write, operation.name
        if kind in SCRIPTED:
            self._browser.redactor.learn_in_passing(in_headers(request.headers))
        is_page = kind == "document" and (tab is None or request.frame.parent_frame is None)
        page_url, began = url if is_page or tab is None else tab.url, tab.now() if tab else time.time() * 1000
        entry = Entry(exchange, request, page_url, tab.loads if tab else -1, began, digest=_digest_of(request))
        if earlier := next((each for each in self._redirected if each.request == request.redirected_from), None):
            entry.first = earlier.first or earlier
        self.entries.append(entry)
        self._open[request] = entry
        self._match_waiting(entry)
        if kind in SCRIPTED and not exchange.is_write and "range" not in request.headers:
            read = exchange.tab, entry.load, url, entry.digest
            entry.is_untold_flood = self._floods.is_new(read, exchange.step, entry.started)
        if exchange.is_write or entry.is_untold_flood:
            self._report(entry)
        if self.count % _OLDER_KEPT == 0 and len(self.entries) > MAX_EXCHANGES:
            self._trim()

    def _trim(self) -> None:
        """One that is still open is never dropped."""
        self._open = {key: each for key, each in self._open.items() if not self.is_left(each)}
        older, latest = [*self.entries][:-MAX_EXCHANGES], [*self.entries][-MAX_EXCHANGES:]
        kept = {id(each) for each in gravest(older, _OLDER_KEPT, lambda each: weight_of(each.exchange))}
        self.entries = deque([*(each for each in older if id(each) in kept or each.request in self._open), *latest])

    def _on_response(self, response: Response) -> None:
        if (entry := self._open.get(response.request)) is None:
            return
        entry.response, entry.exchange.status, entry.answered = response, response.status, time.monotonic()
        if entry.exchange.is_write or entry.exchange.kind == "document":
            self._reading_cookies.add(task := asyncio.ensure_future(self._learn_cookies(response)))
            task.add_done_callback(self._reading_cookies.discard)
        if response.status >= 400 or entry.is_html_for_file:
            self._keep_body(entry)
        elif response.status >= 300 and (location := response.headers.get("location")):
            self._redirected.append(entry)
            first = entry.first or entry
            with suppress(ValueError):
                first.sent_on_to += (urljoin(entry.exchange.url, location),)
            self._report(first)
        for name, place in response.headers.items() if entry.exchange.is_write else ():
            if _SENDS_ON.fullmatch(name):
                with suppress(ValueError):
                    entry.sent_on_to += (urljoin(entry.exchange.url, place.partition(";")[0]),)
        self._match_waiting(entry)
        self._report(entry)
        self._browser.wake()

    async def _learn_cookies(self, response: Response) -> None:
        with suppress(Exception):  # Playwright raises a plain one when its driver has gone.
            for cookie in await response.header_values("set-cookie"):
                self._browser.redactor.learn_in_passing(in_cookie(cookie))

    def _on_end(self, request: Request) -> None:
        if (entry := self._open.pop(request, None)) is None:
            return
        exchange, failure = entry.exchange, request.failure or ""
        exchange.finished, exchange.milliseconds = True, round((time.monotonic() - entry.started) * 1000)
        exchange.cancelled = any(sign in failure for sign in _CANCELLED)
        exchange.failure = "" if exchange.cancelled or (exchange.status or 0) >= 400 else failure
        entry.answered = entry.answered or time.monotonic()
        if not exchange.failure and exchange.kind in SCRIPTED and entry.response and _is_small(entry.response):
            self._keep_body(entry)
        self._report(entry)
        self._browser.wake()

    def _keep_body(self, entry: Entry) -> None:
        entry.keep_body()
        self._with_body.append(entry)
        if len(self._with_body) > _BODIES_KEPT:
            self._with_body.popleft().drop_body()


def _digest_of(request: Request) -> str | None:
    """Equal for equal bodies. None for one that the browser does not show, such as a file."""
    if request.method == "GET":
        return ""
    body, kind = request.post_data_buffer, request.headers.get("content-type", "")
    if body is None:
        return None if kind else ""
    if boundary := kind.partition("boundary=")[2]:
        if b'; filename="' in body:
            return None
        body = body.replace(boundary.encode(), b"")
    return hashlib.sha256(body).hexdigest()


def _text_of(body: bytes | None) -> str:
    return unquote_plus((body or b"")[:5000].decode(errors="ignore"))


def _is_small(response: Response) -> bool:
    length = response.headers.get("content-length", "")
    return int(length) <= MAX_BODY_BYTES if length.isdigit() else "json" in response.headers.get("content-type", "")
