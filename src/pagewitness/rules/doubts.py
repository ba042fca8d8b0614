"""What an answer says that is neither an error for certain nor plainly a success. It is told, and the reader judges.

Fields that speak of how things went are quoted. So are the words of a short answer that has no sign of success.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from html import unescape
from itertools import islice
from typing import Any
from urllib.parse import unquote_plus

from pagewitness.core.facts import Exchange
from pagewitness.core.text import clip
from pagewitness.rules import signs
from pagewitness.rules.envelopes import is_socket
from pagewitness.rules.markup import alarm_in, is_markup, is_whole_page, text_of, title_of
from pagewitness.rules.payloads import parsed, payloads_in
from pagewitness.rules.secrets.names import is_secret_name
from pagewitness.rules.words.messages import claims_success, may_be_bad_news, says_failure

_MAX_FIELDS = 3
_MAX_NODES = 2000
_SHORT = 200
_MAX_UNKNOWN = 2000  # A longer answer is data.
_DEPTH = 8
_SAYS = re.compile(r"message|msg|reason|detail|warnings?|notice|info|problems?|issues|violations")
_VERDICTS = ("status", "result", "state", "outcome", "code", "ret", "rc", "retcode", "statuscode")
_ENCODED = ("snapshot", "body", "data", "result", "d")  # JSON inside JSON, as Livewire and AWS Lambda send it.
_DONE = re.compile(
    r"(?:rows?|n|num)?(?:affected|updated|deleted|modified|matched|inserted|saved|changes)(?:rows|count)?|count|rowcount"
)
_LEFT_OUT = re.compile(
    r"(?:failed|failures?|rejected|skipped|errors?|invalid|unprocessed|conflicts?)(?:count|items|ids)?"
)
_PHP_WARNING = re.compile(r"<b>(Warning|Notice|Deprecated)</b>: +([^<]*)")
_PLAIN_EVENT = re.compile(r'^data: ?+(?![{"]|\[[\[{"\d])(.+)', re.MULTILINE)
_ID = re.compile(r"(?:^|_)(?i:id|uuid|pk|slug)$|[a-z]I[dD]$")
_TOKEN = re.compile(r"(?=\S*\d)\S{8,}|\S{20,}")


def doubt_in(body: str, exchange: Exchange, *, sent: str = "", is_sent_on: bool = False) -> str:
    if is_markup(body):
        if warning := _PHP_WARNING.search(body):
            return clip(f"{warning[1]}: {warning[2].strip()}", 100)
        if said := _of_markup(body):
            return said
        return f"a page {_quoted(title_of(body))}" if is_whole_page(body) and not is_sent_on else ""
    if body.strip() == "null" and not is_socket(exchange):
        return "null"
    payloads = list(islice(payloads_in(body, is_socket=is_socket(exchange)), _MAX_NODES))
    if not payloads:
        is_framed = is_socket(exchange) or re.match(r"\w{1,5}:\S|data:|event:|[\[{:\x00]", body)
        return "" if is_framed else _of_text(body.strip())
    # A stream's parts and a socket's events are mostly data, and a read's answer is all data.
    is_one_answer = payloads[0].event == "ack" or (len(payloads) == 1 and payloads[0].event in ("", "phx_reply"))
    is_verdict = is_one_answer and not is_sent_on
    found = [each for payload in payloads for each in _doubts(payload.value, exchange, is_verdict)]
    is_plain_json = not is_socket(exchange) and len(body) <= _MAX_UNKNOWN and parsed(body) is not None
    if not found and is_verdict and is_plain_json:
        found = _of_unknown_shape(payloads[0].value, sent)
    if not found and not any(isinstance(each.value, str) for each in payloads):
        # Among events in JSON, one in plain words is no data.
        plain = (each for each in _PLAIN_EVENT.findall(body[-2000:]) if " " in each.strip())
        found = list(filter(None, map(_of_text, plain)))[-1:]
    return ", ".join(list(dict.fromkeys(found))[:_MAX_FIELDS])


def failure_in_read(body: str, exchange: Exchange) -> str:
    """The thing that was asked for says that it failed, as a job does. Those in a list are data."""
    if len(body) <= _SHORT and body.lstrip()[:1].isalpha() and not body.startswith(("data:", "event:")):
        return _quoted(body) if says_failure(" ".join(body.split()[:3])) and parsed(body) is None else ""
    found = (each for payload in islice(payloads_in(body), _MAX_NODES) for each in _failures(payload.value, 0))
    is_file = exchange.url.partition("?")[0].endswith(".json")  # Such as a page's translations.
    return "" if is_file else ", ".join(list(dict.fromkeys(found))[:_MAX_FIELDS])


def other_value_in(body: str, sent: str) -> str:
    """A field that comes back with other words than were sent. `sent` has its URL escapes undone."""
    asked, answer = (_record_in(parsed(text)) if len(text) <= 5 * _MAX_UNKNOWN else {} for text in (sent, body))
    for key, value in asked.items():
        kept = answer.get(key, value)
        is_words = isinstance(value, str) and re.search(r"[^\W\d]", value) and not _TOKEN.fullmatch(value)
        if is_words and isinstance(kept, str | None) and not is_secret_name(key) and _differs(value, kept or ""):
            return f"{clip(key, 30)}: {_quoted(kept)}, not {_quoted(value)}"
    return ""


def _record_in(value: Any) -> dict[str, Any]:
    """Without a wrapper such as `data`."""
    if not isinstance(value, dict):
        return {}
    inner = next(iter(value.values())) if len(value) == 1 else value.get("data")
    return inner if isinstance(inner, dict) else value


def _differs(sent: str, kept: str) -> bool:
    """A server may trim, escape or add to a text."""
    first, second = (re.sub(r"[\W_]", "", unescape(text)).casefold() for text in (sent, unquote_plus(kept)))
    return first not in second


def has_id(body: str) -> bool:
    return isinstance(answer := parsed(body), dict) and any(map(_ID.search, answer))


def _of_unknown_shape(value: Any, sent: str) -> list[str]:
    """Its first sentence, or the whole of it if it only counts nothing."""
    if value == [0]:
        return ["[0]"]
    leaves = list(_leaves(value, "", 0))
    if isinstance(value, str) or any(_shows_success(key, part, sent) for key, part in leaves):
        return []
    texts = [(key, part) for key, part in leaves if isinstance(part, str) and not is_markup(part)]
    said = [(key, part) for key, part in texts if " " in part.strip()]
    said = said or [(key, part) for key, part in texts if signs.names_failure(part)]
    return [f"{clip(key, 30)}: {_quoted(part)}".removeprefix(": ") for key, part in said[:1]]


def _leaves(value: Any, key: str, depth: int) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict | list):
        yield key, value
    elif depth < _DEPTH:
        for name, part in value.items() if isinstance(value, dict) else ((key, each) for each in value):
            yield from _leaves(part, name, depth + 1)


def _shows_success(key: str, value: Any, sent: str) -> bool:
    """It has an id, says that all went well, or gives back a value that was sent."""
    name = next(iter(signs.fields_of({key: value})))
    if _ID.search(key) and not re.match("request|trace|correlation|error", name):
        return value is not None
    if signs.is_flag(name) or _DONE.fullmatch(name):
        return bool(value)
    if name in _VERDICTS and (value in (0, "0") or signs.is_fine(value)):
        return True
    if not isinstance(value, str) or len(value) < 2:
        return False
    is_echo = re.search(rf'(?:^|["=\n]){re.escape(value)}(?:"(?!\s*:)|[&\r]|$)', sent)
    return bool(is_echo) or (" " in value and not _of_text(value) and len(value) <= _SHORT)


def _failures(value: Any, depth: int) -> Iterator[str]:
    if not isinstance(value, dict) or depth > 3:
        return
    fields = signs.fields_of(value)
    has_failed = any(signs.says_no(*each) or signs.labels_failure(*each) for each in fields.items())
    is_about_one = signs.is_record(value) or (depth < 2 and len(value) <= 6)
    if has_failed or (is_about_one and signs.holds_error("error", fields.get("error"))):
        for key, part in value.items():
            name = next(iter(signs.fields_of({key: part})))
            if _is_bad_sign(name, part) or (part and _SAYS.fullmatch(name)):
                yield f"{clip(key, 30)}: {_quoted(part)}"
    elif not signs.is_record(value) and len(value) <= 6:
        yield from (each for part in value.values() for each in _failures(part, depth + 1))


def _of_markup(body: str) -> str:
    """A part of a page that is marked as an error, or that says no more than that something failed."""
    if (alarm := alarm_in(body)) and (may_be_bad_news(alarm) or not claims_success(alarm)):
        return _quoted(alarm)
    is_item = is_whole_page(body) or re.search(r"<(?:li|tr|article|option)\b", body)
    return _quoted(text) if not is_item and len(text := text_of(body)) <= _SHORT and says_failure(text) else ""


def _doubts(value: Any, exchange: Exchange, is_verdict: bool) -> Iterator[str]:
    if isinstance(value, str):
        yield from filter(None, [_of_text(value)] if is_verdict else [])
    elif is_verdict and (value in (False, -1) or (value == [] and exchange.method in ("PATCH", "PUT", "DELETE"))):
        yield json.dumps(value)
    for key, part, is_top in islice(_fields(value, 0, is_top=is_verdict), _MAX_NODES):
        name = next(iter(signs.fields_of({key: part})))
        if _is_bad_sign(name, part) or (is_top and _is_unclear(name, part, exchange)):
            yield f"{clip(key, 30)}: {_quoted(part)}"
        elif is_top and isinstance(part, str) and is_markup(part) and alarm_in(part):
            yield from filter(None, [_of_markup(part)])


def _fields(value: Any, depth: int, *, is_top: bool) -> Iterator[tuple[str, Any, bool]]:
    """Every field, and whether it is the answer's own rather than a record's."""
    if depth < _DEPTH and isinstance(value, list):
        for part in value:
            yield from _fields(part, depth + 1, is_top=False)
    elif depth < _DEPTH and isinstance(value, dict):
        says_yes = any(signs.is_flag(key.lower()) and value[key] is True for key in value)
        is_top = is_top and (not (says_yes or signs.is_record(value)) or "jsonrpc" in value)
        for key, part in value.items():
            yield key, part, is_top and len(value) <= 6
            if says_yes and isinstance(part, dict) and key not in _ENCODED:
                continue  # Another thing that came with the success, such as the last build.
            inner = parsed(part) if key in _ENCODED and isinstance(part, str) else part
            yield from _fields(inner, depth + 1, is_top=is_top and (len(value) == 1 or key in ("data", "result")))


def _is_bad_sign(name: str, value: Any) -> bool:
    if signs.says_no(name, value) or signs.holds_error(name, value) or signs.labels_failure(name, value):
        return True
    if name in signs.LABELS and value == "rejected":  # A promise's fate, or just what was asked for.
        return True
    return bool((name != "code" and signs.error_status(name, value)) or (value and _LEFT_OUT.fullmatch(name)))


def _is_unclear(name: str, value: Any, exchange: Exchange) -> bool:
    if value is False or (value == 0 and _DONE.fullmatch(name)):
        return name not in ("hasnext", "hasmore") and not re.search("err|fail", name)
    if value is None:  # A mutation that found nothing to change.
        return bool(exchange.operation) and name not in ("errors", "error", "result", "clientmutationid", "extensions")
    if _SAYS.fullmatch(name):
        return bool(_of_text(value) if isinstance(value, str) else value and name != "message")
    return name in _VERDICTS and isinstance(value, int | str) and value not in (0, "0", "") and not signs.is_fine(value)


def _of_text(text: str) -> str:
    is_good = signs.is_fine(text) or (claims_success(text) and not may_be_bad_news(text))
    is_told = may_be_bad_news(text[:_SHORT]) or (len(text) <= _SHORT and re.search(r"[^\W\d]", _TOKEN.sub("", text)))
    return _quoted(text) if is_told and not is_good and text != "null" else ""


def _quoted(value: Any) -> str:
    """Words only: a value that may be a key or a code is left out."""
    if isinstance(value, dict | list):
        texts = (part for _, part, _ in _fields({"": value}, 0, is_top=False))
        flat = (each for part in texts for each in (part if isinstance(part, list) else [part]))
        value = next((each for each in flat if isinstance(each, str) and " " in each), len(value))
    if isinstance(value, str):
        value = clip(re.sub(r"(?=\S*\d)\S{6,}|\S{32,}", "…", " ".join(value[:1000].split())), 80)
    return json.dumps(value, ensure_ascii=False)
