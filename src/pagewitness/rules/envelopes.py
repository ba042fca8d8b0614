"""Errors that a server reports inside an answer whose status says success."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from pagewitness.core.facts import Exchange
from pagewitness.rules import signs
from pagewitness.rules.frameworks import is_polling_transport
from pagewitness.rules.markup import is_markup, title_of
from pagewitness.rules.payloads import Payload, parsed, payloads_in
from pagewitness.rules.words.messages import claims_success, may_be_bad_news, says_failure

_GRAPHQL_KEYS = {"data", "errors", "extensions", "hasNext"}
_MESSAGE_KEY = re.compile(
    r"(?:message|msg|errors?|errortext|detail|reason|title|description)$|^(?:err|d)$", re.IGNORECASE
)
_TRANSPORTS = ("json", "payload", "incremental", "completed")  # Of superjson, graphql-ws and deferred results.
_RESULTS = ("data", "result", "response", "body", "meta", "message", "status", "d", "b")
_DEPTH = 8
_SERVER_ACTION_ERROR = re.compile(r'^\w+:E\{.*?"message":"((?:[^"\\]|\\.)*)"', re.MULTILINE)
_ERROR_IN_TEXT = re.compile(
    r"(?:<b>|^(?:PHP )?)((?:Fatal|Parse) error(?:</b>)?: .*)|^(Traceback \(most recent call last\))"
    r"|\A\s*+((?i:error|failed|failure|fail|exception)(?:[:!].*|\s*\Z))"
    r"|<(?:\w+:)?faultstring>([^<]*)|\A\s*+(?:<\?xml[^>]*+>\s*+)?(?:<\w+>\s*+)?<[Ee]rror>(?!</)(.+)",
    re.MULTILINE,
)
_GRPC_STATUS = re.compile(r"grpc-status: ?([1-9]\d?)\b")
_GRPC_FAULTS = ("2", "4", "12", "13", "14", "15")  # Those that stand for a 5xx.


@dataclass(frozen=True, slots=True)
class Envelope:
    message: str
    status: int | None = None  # The HTTP status that it says it stands for.


def is_socket(exchange: Exchange) -> bool:
    return exchange.kind == "websocket" or is_polling_transport(exchange.url)


def envelope_in(body: str, exchange: Exchange) -> Envelope | None:
    """The gravest error in one answer, a batch or a stream of them."""
    # A read may well be about something that failed, such as a job.
    is_own = exchange.is_write or is_socket(exchange) or body.startswith(("data:", "event:"))
    payloads = list(payloads_in(body, is_socket=is_socket(exchange)))
    found = (each for payload in payloads for each in _in_payload(payload, exchange, is_own))
    gravest = max(found, key=lambda each: (each.status or 0) >= 500, default=None)
    is_data = any(isinstance(each.value, dict | list) for each in payloads) and not is_markup(body)
    return gravest or _grpc_error(body) or (_in_text(body, exchange) if is_own and not is_data else None)


def without_echo(body: str, sent: str) -> str:
    """A field that only repeats what was sent, as after "Mark as failed", says nothing of how the request went."""
    answer, question = parsed(body), parsed(sent)
    if not (isinstance(answer, dict) and isinstance(question, dict)):
        return body
    echoed = [key for key, part in answer.items() if isinstance(part, str) and question.get(key) == part]
    own = {key: part for key, part in answer.items() if not (key in echoed and signs.labels_failure(key, part))}
    return json.dumps(own)


def messages_in(body: str, exchange: Exchange) -> list[str]:
    """What an error's body says to people."""
    if payloads := list(payloads_in(body, is_socket=is_socket(exchange))):
        return [text for each in payloads for text in _messages(each.value, 0)]
    return [] if is_markup(body) else [body.strip()]


def gist_of(body: str) -> str:
    """The start of an error's body; of an error page, its title."""
    text = body[:20_000]
    if is_markup(text):
        text = title_of(text)
    elif thrown := _SERVER_ACTION_ERROR.search(text):
        text = thrown[1]
    return " ".join(text.split())[:1000]


def _grpc_error(body: str) -> Envelope | None:
    if not (status := _GRPC_STATUS.search(body[-2000:])):
        return None
    said = re.search(r"grpc-message: ?([^\r\n]*)", body[-2000:])
    return Envelope(unquote(said[1]) if said else status[0], 500 if status[1] in _GRPC_FAULTS else None)


def _in_text(body: str, exchange: Exchange) -> Envelope | None:
    if exchange.url.partition("?")[0].endswith("/admin-ajax.php") and body.strip() in ("0", "-1"):
        return Envelope(body.strip())  # WordPress has no such action, or refused its nonce.
    if not (found := _ERROR_IN_TEXT.search(body)):
        return None
    text = " ".join(re.sub(r"<[^<>]*>", " ", found[found.lastindex or 0][:1000]).split()).replace(" :", ":")
    return Envelope(text, 500 if found[1] or found[2] else None)


def _in_payload(payload: Payload, exchange: Exchange, is_own: bool) -> Iterator[Envelope]:
    value = payload.value
    is_news = not exchange.is_write and isinstance(value, dict) and signs.is_state_of_a_thing(value)
    found = list(_errors(value, exchange, 0, "own" if is_own and (is_socket(exchange) or not is_news) else "read"))
    if not found and signs.names_failure(payload.event):
        found = [_envelope(value, _trpc_status(value))]
    yield from found


def _errors(value: Any, exchange: Exchange, depth: int, role: str) -> Iterator[Envelope]:
    """`role` is `own` for what speaks of the request itself, `read` for what was asked for, and `item` in a list."""
    if depth > _DEPTH:
        return
    if isinstance(value, list):
        for part in value:
            yield from _errors(part, exchange, depth + 1, "item")
    elif isinstance(value, dict) and (error := _error(value, exchange, depth, role)):
        yield error
    elif isinstance(value, dict):
        is_graphql = value.keys() <= _GRAPHQL_KEYS and bool(exchange.operation)
        # What comes with a success is data, and so is an RPC's result, which may answer a read.
        has_result = role == "own" and "jsonrpc" not in value and not _is_data(value, exchange, depth)
        for key, part in value.items():
            if key in _TRANSPORTS or exchange.status == 207:
                yield from _errors(part, exchange, depth + 1, role if key in _TRANSPORTS else "item")
            elif has_result and key == "data" and is_graphql and isinstance(part, dict):
                yield from (each for result in part.values() for each in _mutation_errors(result))
            if has_result and key.lower() in _RESULTS and isinstance(part, dict):
                yield from _errors(part, exchange, depth + 1, "own")
            elif has_result and isinstance(part, list) and all(map(_is_verdict, part)):
                yield from _errors(part, exchange, depth + 1, "item")


def _is_verdict(item: Any) -> bool:
    """How one part of a bulk write went. A stored record has more to it."""
    return isinstance(item, dict) and len(item) <= 4 and any(map(signs.is_flag, signs.fields_of(item)))


def _is_data(answer: dict[str, Any], exchange: Exchange, depth: int) -> bool:
    if any(signs.is_flag(name) and value is True for name, value in signs.fields_of(answer).items()):
        return True
    # On a socket, and in a stream's event, an id ties an answer to its question.
    return signs.is_record(answer) and not (depth == 0 and is_socket(exchange))


def _error(answer: dict[str, Any], exchange: Exchange, depth: int, role: str) -> Envelope | None:
    error, fields = answer.get("error"), signs.fields_of(answer)
    if "jsonrpc" in answer:
        return _envelope(error) if error else None
    is_graphql = answer.keys() <= _GRAPHQL_KEYS | {"path", "label", "items"}
    if is_graphql and answer.get("errors") and ("data" in answer or exchange.method != "GET" or exchange.operation):
        return _envelope({"errors": answer["errors"]}, 401 if "UNAUTHENTICATED" in str(answer["errors"]) else None)
    if declared := _trpc_status(error):
        return _envelope(error, declared)
    if "component" in answer and isinstance(props := answer.get("props"), dict):  # Inertia
        return _envelope({"errors": props["errors"]}) if role == "own" and props.get("errors") else None
    if exchange.status == 207 and (status := signs.error_status("status", answer.get("status"))):
        return _envelope(answer, status)
    says_no = any(signs.says_no(*field) for field in fields.items())
    if role == "item":  # A record, unless it answers a write.
        return _envelope(answer) if says_no and (exchange.status == 207 or (exchange.is_write and error)) else None
    if says_no and not (depth and signs.is_record(answer)):
        return _envelope(answer)
    if role == "read":
        return None
    if _is_data(answer, exchange, depth):
        is_labelled = depth == 0 and (answer.get("type") == "error" or answer.get("status") in ("error", "fail"))
        return _envelope(answer) if is_labelled else None
    return _own_error(answer, fields)


def _own_error(answer: dict[str, Any], fields: dict[str, Any]) -> Envelope | None:
    statuses = {name: status for name, value in fields.items() if (status := signs.error_status(name, value))}
    said = " ".join(each for name in ("message", "msg") if isinstance(each := fields.get(name), str))
    # Apps number their codes as they like, and may use 500 for any refusal.
    is_like_status = re.fullmatch(r"[45]\d{3,}|-\d+", str(fields.get("code"))) and not claims_success(said)
    has_code = said and ("code" in statuses or is_like_status or (fields.get("code") and says_failure(said)))
    statuses.pop("code", None)
    is_false = bool(said) and (fields.get("status") is False or fields.get("result") is False)
    # To deny a request may be just what was asked for. That is quoted.
    labels = [field for field in fields.items() if str(field[1]).lower() != "denied" or may_be_bad_news(said)]
    has_sign = any(signs.holds_error(*field) or signs.labels_failure(*field) for field in labels)
    is_error = statuses or has_code or is_false or has_sign
    return _envelope(answer, max(statuses.values(), default=None)) if is_error else None


def _mutation_errors(result: Any) -> Iterator[Envelope]:
    """Many schemas report a failure in the result, or as a type of its own."""
    if isinstance(result, dict):
        fields = signs.fields_of(result)
        errors = result.get("errors") or result.get("userErrors")
        if errors or any(signs.says_no(*field) for field in fields.items()):
            yield _envelope({"errors": errors} if errors else result)
        elif not signs.is_record(result) and (error := _own_error(result, fields)):
            yield error


def _trpc_status(error: Any) -> int | None:
    inner = error.get("json", error) if isinstance(error, dict) else None
    data = inner.get("data") if isinstance(inner, dict) else None
    status = data.get("httpStatus") if isinstance(data, dict) else None
    return status if isinstance(status, int) else None


def _envelope(error: Any, status: int | None = None) -> Envelope:
    return Envelope("; ".join(dict.fromkeys(_messages(error, 0, is_message=True)))[:1000], status)


def _messages(value: Any, depth: int, *, is_message: bool = False) -> Iterator[str]:
    """Texts under a key that names a message, or in a list under a field's name. Others may be the user's own input."""
    if isinstance(value, str):
        yield from [value] if is_message or depth == 0 else []
    elif depth < _DEPTH and isinstance(value, list):
        for part in value:
            yield from _messages(part, depth + 1, is_message=is_message)
    elif depth < _DEPTH and isinstance(value, dict):
        has_own = any(isinstance(part, str) and _MESSAGE_KEY.search(key) for key, part in value.items())
        for key, part in value.items():
            is_by_field = not has_own and (isinstance(part, list) or (is_message and depth > 0))
            yield from _messages(part, depth + 1, is_message=bool(_MESSAGE_KEY.search(key)) or is_by_field)
