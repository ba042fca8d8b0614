"""The one outcome of each request, socket and stream."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import parse_qsl, unquote, urlsplit

from pagewitness.core.facts import Exchange, Flag, RequestOutcome
from pagewitness.core.requests import short_url
from pagewitness.core.text import quote
from pagewitness.rules.doubts import doubt_in, failure_in_read, has_id, other_value_in
from pagewitness.rules.envelopes import Envelope, envelope_in, is_socket, messages_in, without_echo
from pagewitness.rules.frameworks import asks_for_query_text, awaits_approval
from pagewitness.rules.markup import is_empty_shell, is_login_form, is_whole_page, title_of
from pagewitness.rules.notices import (
    Aftermath,
    complains,
    names_subject_of,
    names_what_is_missing,
    quotes_server,
    reports_figures,
)
from pagewitness.rules.payloads import is_false_json, parsed
from pagewitness.rules.streams import cut_short
from pagewitness.rules.volatile import ID_IN_PATH
from pagewitness.rules.words.actions import asks_who_is_there, is_login_page, logs_in, logs_out, may_end_at_login

SCRIPTED = ("fetch", "xhr")
_NO_SUCH_ROUTE = (404, 405)
_EXPIRED = (401, 419)
_UNSERIALIZED = re.compile(r"(?:^|=)\[object \w+\](?:&|$)")
_AT_ONCE = 250  # Milliseconds. A page that gives up later has waited in vain, rather than changed its mind.


@dataclass(frozen=True)
class Observed:
    """What is known of an exchange, beyond what the log keeps."""

    exchange: Exchange
    page_url: str = ""
    body: str = ""  # Of the answer, where that may hold an error.
    digest: str | None = None  # Of what was sent; None when that could not be read.
    sent_text: str = ""  # The start of what was sent.
    began: float = 0  # These two are only compared with those of others.
    answered: float = 0
    sent_on_to: tuple[str, ...] = ()  # Its redirects, also those that a header asks the page to follow.
    ends_at_login_form: bool = False  # The page that they led to has one.
    root: float | None = None  # When the input or load that led to it began.
    by_edit: bool = False  # Typing or choosing led to it.
    sends_password: bool = False
    by_input: bool = True  # Not by the page as it loads.
    in_loop: bool = False
    is_prefetch: bool = False
    is_stream: bool = False
    is_whole: bool = False  # A stream's body was read until the server ended it.
    is_html: bool = False  # Where a script, a style sheet or an image was asked for.
    wants_json: bool = False  # By its `Accept` header, or by how the page read the answer.
    is_called_off: bool = False  # A later input made the page abort it, and the page stayed.
    is_left: bool = False  # Its page is gone.
    may_be_left: bool = False  # A beacon, a `keepalive` request, a poll, or one that the page sent as it went.

    @cached_property
    def envelope(self) -> Envelope | None:
        if not self.body or (self.exchange.status or 0) >= 400:
            return None
        found = envelope_in(self.body, self.exchange)
        return found and envelope_in(without_echo(self.body, self.sent_text), self.exchange)

    @property
    def status(self) -> int:
        """As the server meant it."""
        return (self.envelope and self.envelope.status) or self.exchange.status or 0

    @property
    def purpose(self) -> tuple[str, ...]:
        address = urlsplit(self.exchange.url)
        return self.exchange.method, address.netloc, address.path, self.exchange.operation


@dataclass(frozen=True, slots=True)
class Decision:
    outcome: RequestOutcome
    error: str = ""  # What went wrong, where the status and the browser's own failure do not say.
    flag: Flag | None = None
    doubt: str = ""


def decide(seen: Observed, later: Sequence[Observed] = (), page: Aftermath | None = None) -> Decision:
    """`later` are the exchanges that began after it, and `page` is what has been shown since its answer."""
    sent = seen.exchange
    if sent.status is None and not sent.failure:
        return _of_unanswered(seen, later)
    page = page or Aftermath()
    if (error := _error(seen, page)) is None:
        is_flowing = seen.is_stream and not (sent.finished or seen.is_left)
        return Decision("open") if is_flowing else Decision("done", doubt=_doubt(seen))
    if seen.is_prefetch or _is_login_probe(seen, page) or _is_handshake(seen, later):
        return Decision("ignored")
    if any(_makes_good(seen, each) for each in later):
        return Decision("refused", error, Flag.RETRIED)
    return Decision("refused" if _is_refusal(seen, page) else "failed", error)


def name_of(exchange: Exchange, base: str) -> str:
    """Such as `POST /graphql (SaveBio)`."""
    if exchange.kind == "websocket":
        name = f"WebSocket {short_url(exchange.url, base).partition('?')[0]}"
        return f"{name} ({exchange.operation})" if exchange.operation else name
    says_more = exchange.operation and exchange.operation not in unquote(exchange.url)
    return f"{exchange.method} {short_url(exchange.url, base)}" + (f" ({exchange.operation})" if says_more else "")


def page_may_explain(seen: Observed) -> bool:
    """Whether `decide` needs to know what the page showed."""
    if seen.status in (401, 403) or seen.envelope:
        return seen.status < 500
    return seen.exchange.is_write and (400 <= seen.status < 500 or bool(_login_reached(seen)))


def may_have_met_login(seen: Observed) -> bool:
    """A form was sent on to another page, and only that page can say whether it is a login."""
    is_form = seen.exchange.kind == "document" and seen.exchange.is_write and not seen.sends_password
    return is_form and bool(seen.sent_on_to) and _path_of(seen.sent_on_to[-1]) != _path_of(seen.page_url)


def is_turned_away(seen: Observed) -> bool:
    """Socket.IO refused the connection that the page made as it loaded. Its client then holds all messages back."""
    return is_socket(seen.exchange) and seen.body.startswith("44") and not seen.by_input


def are_twins(one: Observed, other: Observed) -> bool:
    """The same write, twice from one action."""
    first, second = one.exchange, other.exchange
    is_one_action = (first.tab, first.step) == (second.tab, second.step) and one.by_input and other.by_input
    is_same = (first.method, first.url, one.digest) == (second.method, second.url, other.digest)
    return is_one_action and is_same and one.digest is not None and not (one.in_loop or other.in_loop)


def _of_unanswered(seen: Observed, later: Sequence[Observed]) -> Decision:
    sent = seen.exchange
    is_left = seen.is_left and sent.kind != "document"  # A form's request is what leaves the page.
    if not (sent.cancelled or is_left):
        return Decision("open")
    is_ours = sent.mocked or sent.held_back
    if not sent.is_write or sent.background or is_ours or sent.kind not in (*SCRIPTED, "document"):
        return Decision("ignored")
    if is_left:
        return Decision("unseen") if seen.may_be_left else Decision("failed", "no answer before the page was left")
    successors = [each for each in later if each.purpose == seen.purpose]
    if any(_replaces(each, seen) for each in successors):
        return Decision("ignored")
    is_sudden = (sent.milliseconds or 0) < _AT_ONCE
    if any(is_sudden or seen.by_edit or each.exchange.step != sent.step for each in successors):
        return Decision("unseen", doubt="given up for a newer one, with no answer")
    if seen.is_called_off:
        return Decision("unseen", doubt="called off by a later action, with no answer")
    return Decision("failed", "given up by the page, with no answer")


def _replaces(newer: Observed, seen: Observed) -> bool:
    """It says the same again, or the latest state of the same thing. Another item of a list does neither."""
    is_same = newer.digest == seen.digest and seen.digest is not None
    is_same_thing = seen.exchange.method == "PUT" and newer.exchange.url == seen.exchange.url
    return is_same or is_same_thing or (newer.by_edit and seen.by_edit and newer.root != seen.root)


def _error(seen: Observed, page: Aftermath) -> str | None:
    """None if nothing is wrong, and empty if the status or the browser's failure says it all."""
    sent = seen.exchange
    if sent.failure or ((sent.status or 0) >= 400 and not (sent.status == 409 and seen.sent_on_to)):
        return ""  # Inertia sends a page elsewhere with a 409.
    if seen.envelope and not _is_plain_no(seen):
        return "an error in its answer" if is_socket(sent) else f"{sent.status} with an error"
    if (login := _login_reached(seen)) and not _belongs_at_login(seen, login, page):
        return f"{sent.status} to the login page {short_url(login, seen.page_url)}"
    if sent.is_write and _is_dropped_by_redirect(seen):
        return f"301 to {short_url(seen.sent_on_to[0], seen.page_url)}, which got a GET without the data"
    if sent.is_write and sent.kind in SCRIPTED and not seen.sent_on_to and is_empty_shell(seen.body):
        return f"{sent.status} with the app's empty page, as for an unknown address"
    if seen.is_whole and cut_short(seen.body) == "surely":
        return f"{sent.status} with a stream that ended unfinished"
    if seen.is_html:
        return f"{sent.status} with HTML, not {'an' if sent.kind == 'image' else 'a'} {sent.kind}"
    return None


def _is_plain_no(seen: Observed) -> bool:
    """`{"ok": false}` and no more, to a GET, answers a question such as whether a name is free."""
    sent = seen.exchange
    is_one_answer = sent.kind in SCRIPTED and not (seen.is_stream or is_socket(sent))
    return sent.method == "GET" and seen.envelope == Envelope("") and is_one_answer


def _doubt(seen: Observed) -> str:
    sent = seen.exchange
    if sent.kind == "document":
        is_unasked = seen.ends_at_login_form and not (logs_out(sent.url) or _login_reached(seen))
        return f"to a login form at {short_url(seen.sent_on_to[-1], seen.page_url)}" if is_unasked else ""
    if seen.is_whole and cut_short(seen.body):
        return "with a stream that has a start and no end"
    if is_false_json(seen.body):
        return "with what looks like JSON, and is not"
    if not sent.is_write:
        is_about_one = has_id(seen.body) or ID_IN_PATH.search(_path_of(sent.url))
        is_answer = not (seen.is_prefetch or is_socket(sent) or (_is_plain_no(seen) and not is_about_one))
        if is_answer and seen.wants_json and is_whole_page(seen.body) and not _asks_for_page(sent.url):
            page = "the app's empty page" if is_empty_shell(seen.body) else f"a page {quote(title_of(seen.body), 60)}"
            return f"with {page}, not JSON"
        return failure_in_read(seen.body, sent) if is_answer else ""
    if login := _login_reached(seen):
        return "" if logs_out(sent.url) else f"to the login page {short_url(login, seen.page_url)}"
    if unserialized := _UNSERIALIZED.search(seen.sent_text):
        return f"to a body of {quote(unserialized[0].strip('=&'))}"
    doubt = doubt_in(seen.body, sent, sent=seen.sent_text, is_sent_on=bool(seen.sent_on_to))
    # A script follows a redirect unseen, and takes whatever it ends in for a success.
    if seen.sent_on_to and 300 <= (sent.status or 0) < 400:
        return f"to {short_url(seen.sent_on_to[-1], seen.page_url)} {doubt}".strip()
    return doubt or other_value_in(seen.body, seen.sent_text)


def _asks_for_page(url: str) -> bool:
    """As an app does to see whether it has a new version."""
    return _path_of(url) == "/" or _path_of(url).endswith(".html")


def _is_dropped_by_redirect(seen: Observed) -> bool:
    """A 301 says that the address has moved. Some servers also answer a form with one, to show the next page."""
    sent = seen.exchange
    if (sent.status, sent.method) != (301, "POST") or not seen.sent_on_to:
        return False
    is_same_place = urlsplit(seen.sent_on_to[0]).path.rstrip("/") == urlsplit(sent.url).path.rstrip("/")
    is_respelled = is_same_place and seen.sent_on_to[0].partition("?")[0] != sent.url.partition("?")[0]
    return is_respelled or (sent.kind in SCRIPTED and not seen.body.lstrip().startswith("<"))


def _login_reached(seen: Observed) -> str:
    """The login page's address, if a write ended there. It is known by its name or by its form."""
    if not seen.exchange.is_write:
        return ""
    places = [*seen.sent_on_to]
    if seen.body.startswith('{"type":"redirect"') and isinstance(answer := parsed(seen.body), dict):  # SvelteKit
        places.append(str(answer.get("location")))
    if named := next((url for url in places if is_login_page(_path_of(url))), ""):
        return named
    last = places[-1] if places else seen.exchange.url
    is_asked_for = _path_of(last) == _path_of(seen.page_url) or is_login_page(_path_of(last))
    # A logout ends at a bare address. A guard passes on where the user wanted to go.
    is_guard = seen.ends_at_login_form and bool(urlsplit(last).query)
    return last if (is_guard or is_login_form(seen.body)) and not is_asked_for else ""


def _belongs_at_login(seen: Observed, login: str, page: Aftermath) -> bool:
    sent = seen.exchange
    own, origin = _path_of(sent.url), _path_of(seen.page_url)
    if may_end_at_login(f"{sent.method} {own} {sent.operation}".strip()):
        return True
    # A script that is sent to the login, and does not show it, has hidden that.
    is_shown = sent.kind == "document" or page.asks_for_password or page.has_loaded
    if is_shown and (logs_in(own) or seen.sends_password):
        return True
    returns_here = any(_path_of(value) == own for _, value in parse_qsl(login.partition("?")[2]))
    return not returns_here and (may_end_at_login(origin) or (is_shown and logs_in(origin)))


def _path_of(url: str) -> str:
    try:
        return urlsplit(url).path
    except ValueError:
        return ""


def _is_login_probe(seen: Observed, page: Aftermath) -> bool:
    """The page asks whether anybody is logged in, and nobody is."""
    sent = seen.exchange
    if is_turned_away(seen):
        return page.asks_for_password
    if sent.kind not in SCRIPTED or sent.mocked or sent.failure:
        return False
    if is_socket(sent):  # Socket.IO ends a connection with packet 41.
        return seen.body.startswith("41")
    asks_who = asks_who_is_there(f"{urlsplit(sent.url).path} {sent.operation}")
    if seen.by_input:
        return seen.status == 401 and asks_who and not sent.is_write
    is_denied = seen.status in (401, 403) or (seen.envelope is not None and seen.status < 400)
    return (is_denied and asks_who) or (seen.status == 401 and page.asks_for_password)


def _is_handshake(seen: Observed, later: Sequence[Observed]) -> bool:
    """A persisted query that the server does not know yet, and that is then sent in full."""
    return asks_for_query_text(seen.body) and any(each.purpose[1:3] == seen.purpose[1:3] for each in later)


def _makes_good(seen: Observed, retry: Observed) -> bool:
    if retry.purpose != seen.purpose or retry.began < seen.answered or decide(retry).outcome != "done":
        return False
    if seen.exchange.kind == "websocket":  # What was sent on the old one is lost.
        return not seen.exchange.is_write
    # A renewed token may be in the address or the body.
    is_same = retry.exchange.url == seen.exchange.url and retry.digest == seen.digest and seen.digest is not None
    return is_same or seen.status in _EXPIRED


def _is_refusal(seen: Observed, page: Aftermath) -> bool:
    sent = seen.exchange
    if sent.failure or seen.status >= 500 or not (seen.status >= 400 or seen.envelope):
        return False
    if is_turned_away(seen):
        return True  # Perhaps nobody is logged in.
    if awaits_approval(seen.body):
        return True
    if seen.status >= 400 and not (sent.is_write or is_socket(sent)):
        return sent.kind in SCRIPTED  # A script may ask for what need not be there.
    # A page that blames the user for a route that is missing only guesses.
    if quotes_server(page, [*messages_in(seen.body, sent), *([seen.envelope.message] if seen.envelope else [])]):
        return True
    if seen.status in _NO_SUCH_ROUTE:
        is_known = names_subject_of(_path_of(sent.url), seen.body)
        is_told = is_known and complains(page, seen.body, seen.status, sent=seen.sent_text, is_login=False)
        return seen.status == 404 and (is_told or names_what_is_missing(page, seen.body))
    if seen.status == 415 and seen.digest is not None and "base64" not in seen.sent_text:
        return False  # The user chooses the type of a file, and of nothing else.
    if reports_figures(page, seen.body):
        return True
    return complains(page, seen.body, seen.status, sent=seen.sent_text, is_login=seen.sends_password)
