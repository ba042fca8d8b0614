"""Takes an answer out of its wire format: JSON, a stream of events or rows, or the frames of a socket library."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

_MAX_NODES = 5000
_DEPTH = 8
# Between the packets of Socket.IO and SignalR, and before each frame of gRPC-web and Connect.
_BOUNDARY = re.compile(r"\r?\n|\x1e|[\x00-\x02\ufffd]\x00\x00[\s\S]{2}")
_SOCKET_IO = re.compile(r"4([1-4])(?:/[^,]*,)?\d*([\[{].*)?")
_ACTION_RESULT = re.compile(r'^0:(?:\{.*?"a":|\[)"\$@(\w+)"', re.MULTILINE)
_ROW = re.compile(r"(\w{1,4}):(E?)([\[{\"].*|true|false)")


@dataclass(frozen=True, slots=True)
class Payload:
    value: Any
    event: str = ""  # What the protocol calls it.


def payloads_in(body: str, *, is_socket: bool = False) -> Iterator[Payload]:
    if is_socket and body.startswith('a["') and isinstance(frames := parsed(body[1:]), list):  # SockJS
        body = "\x1e".join(map(str, frames))
    if is_socket and body.startswith("ERROR\n"):  # STOMP
        said = re.search(r"^message:(.*)", body, re.MULTILINE)
        yield Payload(said[1] if said else "", "error")
    elif (whole := parsed(body)) is not None and not (is_socket and isinstance(whole, int)):
        yield from _arguments(whole) if is_socket else [Payload(_unflattened(whole))]
    elif result := _ACTION_RESULT.search(body):
        yield from _action_result(body, result[1])
    else:
        yield from _lines(body, is_socket)


def parsed(text: str) -> Any:
    try:
        return json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None


def is_false_json(text: str) -> bool:
    """What Python writes and a browser cannot parse: a `NaN`, or a dictionary's own text. Libraries fail in silence."""
    constants: list[str] = []
    with suppress(ValueError, RecursionError):
        json.loads(text if "NaN" in text or "Infinity" in text else "", parse_constant=constants.append)
    return bool(constants and text.lstrip()[0] in "[{") or bool(re.match(r"\[?\{'\w+': ", text))


def _lines(body: str, is_socket: bool) -> Iterator[Payload]:
    event, has_components = "", bool(re.search(r"^0:[\[{]", body, re.MULTILINE))
    for line in _BOUNDARY.split(body):
        if line.startswith("event:") or not line:
            event = line.removeprefix("event:").strip()
        elif is_socket and (packet := _SOCKET_IO.fullmatch(line)):
            yield from _packet(packet[1], parsed(packet[2] or ""))
        elif row := _ROW.fullmatch(line):
            if row[1] == "3" and row[3].startswith('"') and not has_components:  # The AI SDK's data stream.
                yield Payload(parsed(row[3]), "error")
        else:
            text = line.removeprefix("data:").strip()
            if isinstance(value := parsed(text), dict | list):
                yield Payload(_unflattened(value), event)
            elif event and line.startswith("data:"):
                yield Payload(value or text, event)


def _packet(kind: str, value: Any) -> Iterator[Payload]:
    if kind == "1":
        yield Payload("the server disconnected it", "error")
    elif kind == "4":
        yield Payload(value, "error")
    elif kind == "3" and isinstance(value, list):
        yield from (Payload(each, "ack") for each in value if each is not None)
    else:
        yield from _arguments(value)


def _arguments(value: Any) -> Iterator[Payload]:
    """A socket's message may be a list that names its event, and then has the data."""
    if not isinstance(value, list) or all(isinstance(each, dict) for each in value):
        yield Payload(value)
    elif len(value) == 5 and isinstance(value[3], str):  # Phoenix
        yield Payload(value[4], value[3])
    elif isinstance(value[0], str):
        yield from (Payload(each, value[0]) for each in value[1:] or [""])


def _action_result(body: str, id: str) -> Iterator[Payload]:
    """Of a React server action. The other rows are the page."""
    for row in filter(None, map(_ROW.fullmatch, body.splitlines())):
        if row[1] == id and not (row[2] and '"NEXT_REDIRECT' in row[3]):
            yield Payload(parsed(row[3]), "error" if row[2] else "")


def _unflattened(value: Any) -> Any:
    """React Router and SvelteKit send a table of values that refer to each other by index."""
    if isinstance(value, dict) and value.keys() == {"type", "status", "data"} and isinstance(value["data"], str):
        table = parsed(value["data"])
        return {**value, "data": _resolved(table, 0, 0, count())} if isinstance(table, list) else value
    first = value[0] if isinstance(value, list) and value else None
    is_table = isinstance(first, dict) and bool(first) and all(re.fullmatch(r"_\d{1,6}", key) for key in first)
    return _resolved(value, 0, 0, count()) if is_table else value


def _resolved(table: list[Any], index: Any, depth: int, visits: Iterator[int]) -> Any:
    if type(index) is not int or not 0 <= index < len(table) or depth > _DEPTH or next(visits) > _MAX_NODES:
        return None

    def at(each: Any) -> Any:
        return _resolved(table, each, depth + 1, visits)

    value = table[index]
    if isinstance(value, dict):
        return {str(at(int(key[1:]))) if re.fullmatch(r"_\d{1,6}", key) else key: at(v) for key, v in value.items()}
    return [at(each) for each in value] if isinstance(value, list) else value
