"""What a page showed after something went wrong, and whether that tells the user what."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal

from pagewitness.core.text import fold
from pagewitness.rules.markup import is_markup
from pagewitness.rules.payloads import parsed
from pagewitness.rules.words.messages import (
    claims_success,
    gives_a_reason,
    is_english,
    is_vague_failure,
    may_be_bad_news,
    names_a_fault,
    says_failure,
    turns_down,
)

_STATUS_PHRASES = {fold(status.phrase) for status in HTTPStatus}
# What a framework says of a route that it does not have.
_OF_ANY_404 = {"found", "find", "exist", "exists", "route", "page", "resource", "endpoint", "cannot", "could", "error"}
_OF_ANY_404 |= {"request", "requested", "message", "status", "code", "detail", "server", "please", "this", "that"}
_MIN_QUOTE = 5
_SHORT = 300
_LOGGED_ERROR = re.compile(r"\b\w{0,40}Error: .{0,1000}(?=(?:\n.*){0,10}?\n\s+at )")
# htmx and Turbo only log that a form or link is dead.
_DEAD_CONTROL = re.compile(r"^htmx:(?:targetError|swapError).*|^Error: Form responses must redirect.*")
_BUGS = ("TypeError", "ReferenceError", "RangeError")
# `fetch` and `import` reject with a TypeError too, and the network log has those.
_OF_THE_NETWORK = re.compile(r"Failed to fetch|NetworkError|Load failed|network error")


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    is_alert: bool = False
    tone: Literal["bad", "good", ""] = ""  # By its classes or colour, or by a field that names it as its error.


@dataclass(frozen=True, slots=True)
class Aftermath:
    """Only what is new since the moment in question."""

    notices: tuple[Notice, ...] = ()
    marks_field: bool = False  # As invalid.
    asks_for_password: bool = False
    shows_fallback: bool = False  # One of React's error boundaries has caught something.
    has_loaded: bool = False  # The whole page is new, and shows something.
    is_login_form: bool = False


def quotes_server(page: Aftermath, messages: Iterable[str]) -> bool:
    said = {fold(message).strip(". ") for message in messages} - _STATUS_PHRASES
    quotable = [message for message in said if len(message) >= _MIN_QUOTE and not is_vague_failure(message)]
    return any(message in fold(notice.text) for notice in page.notices for message in quotable)


def complains(page: Aftermath, answer: str, status: int, *, sent: str, is_login: bool) -> bool:
    """Whether the page says what is wrong in its own way. A login's refusal needs no reason."""
    answer = "" if is_markup(answer) else answer
    # A page that shows what was entered says nothing by it.
    own = [each for each in page.notices if len(each.text) <= _SHORT and fold(each.text) not in fold(sent)]
    specific = [each for each in own if each.tone != "good" and not is_vague_failure(each.text)]
    # A form that is emptied after "Saved" marks its required fields too.
    says_saved = claims_to_have_worked(Aftermath(tuple(each for each in own if len(each.text.split()) <= 4)))
    if (page.marks_field and not says_saved) or any(_is_complaint(notice, answer, is_login) for notice in specific):
        return True
    if status == 409 and any(_asks_about(notice.text, sent) for notice in specific):
        return True
    return not claims_to_have_worked(page) and any(turns_down(each.text, answer, status) for each in specific)


def _asks_about(text: str, sent: str) -> bool:
    """A question about a value that was sent, as in "Replace report.pdf?"."""
    values = re.findall(r'(?:": ?"|=|filename=")([^"&\r\n]{3,100})', sent)
    return "?" in text and not claims_success(text) and any(fold(value) in fold(text) for value in values)


def names_what_is_missing(page: Aftermath, answer: str) -> bool:
    """The page's bad news is about a thing that a 404 names, apart from its address."""
    named = _named_in_404(answer)
    bad = [each.text for each in page.notices if len(each.text) <= _SHORT and may_be_bad_news(each.text)]
    return any(named & _words_of(text) for text in bad if not is_vague_failure(text))


def names_subject_of(path: str, answer: str) -> bool:
    """A 404 that says `COUPON_NOT_FOUND` at `/coupons` comes from a route that is there."""
    subjects = {word.removesuffix("s") for word in _words_of(path)}
    return any(word.removesuffix("s") in subjects for word in _named_in_404(answer))


def _named_in_404(answer: str) -> set[str]:
    if not isinstance(parsed(answer), dict):
        return set()
    return _words_of(re.sub(r'"[^"]*/[^"]*"|"\w+"\s*:', " ", answer[:2000])) - _OF_ANY_404


def reports_figures(page: Aftermath, answer: str) -> bool:
    """The page gives one of the answer's figures by its name, and the number of its errors if it lists any."""
    if not isinstance(fields := parsed(answer), dict):
        return False
    errors = [str(len(each))] if isinstance(each := fields.get("errors"), list) and each else []
    for text in (notice.text for notice in page.notices if len(notice.text) <= _SHORT):
        shown = Counter(re.findall(r"\d+", text))
        for name, value in fields.items():
            is_named = type(value) is int and (_words_of(name) - _OF_ANY_404) & _words_of(text)
            is_partial = errors or re.search("left|remain", name, re.IGNORECASE)
            if is_named and is_partial and Counter([str(value), *errors]) <= shown:
                return True
    return False


def _words_of(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}", text) if len(word) > 3}


def claims_to_have_worked(page: Aftermath) -> bool:
    short = [each.text for each in page.notices if len(each.text) <= _SHORT]
    return any(claims_success(text) and not may_be_bad_news(text) for text in short)


def _is_complaint(notice: Notice, answer: str, is_login: bool) -> bool:
    text = notice.text
    if names_a_fault(text):
        return True
    if not (notice.is_alert or notice.tone == "bad") or (claims_success(text) and not says_failure(text)):
        return False
    # Toast libraries announce good news as an alert too.
    is_bad = notice.tone == "bad" or may_be_bad_news(text)
    return (is_login and is_bad) or ((is_bad or is_english(text)) and gives_a_reason(text, answer))


def logged_error(console_text: str) -> str:
    """The first line of an error object that was logged with its stack; empty if there is none."""
    found = _DEAD_CONTROL.search(console_text) or _LOGGED_ERROR.search(console_text)
    return found[0] if found and not _OF_THE_NETWORK.search(found[0]) else ""


def is_logged_bug(console_text: str) -> bool:
    """An error that only a mistake in the code throws. It is worth telling at whatever level it was logged."""
    return any(name in console_text for name in _BUGS) and logged_error(console_text).startswith(_BUGS)


def was_swallowed(error: str, page: Aftermath, *, after_failed_request: bool) -> bool:
    """Whether a logged error broke the page, rather than being one after which it went on working."""
    if _DEAD_CONTROL.match(error):
        return True
    short = [notice for notice in page.notices if len(notice.text) <= _SHORT]
    has_fallback = page.shows_fallback or any(is_vague_failure(notice.text) for notice in short)
    if not error.startswith(_BUGS):
        return has_fallback and not after_failed_request
    gave_up = any(notice.tone == "bad" or says_failure(notice.text) for notice in short)
    return has_fallback or gave_up or not (page.notices or page.has_loaded)
