"""What one field of an answer says of how things went. Names are compared without case and punctuation."""

from __future__ import annotations

import re
from typing import Any

_FLAG = re.compile(r"ok|(?:is|was)?(?:success|successful|succeeded|ok)")
_ERROR = re.compile(
    r"(?!last|prev|max|allow|ignore|show|on|no)\w*(?:errors?|exception)(?:message|msg|text)?s?|err|fault"
)
_SUBJECT = re.compile(r"\w*name|title|service|host|job|task|build|check")
_ERROR_NUMBER = ("errcode", "errno", "errorcode", "errorno")
LABELS = ("status", "type", "result", "state", "outcome", "event", "code", "typename", "s", "finishreason")
STATUSES = ("status", "statuscode", "httpstatus", "code")
_FAILED = re.compile(
    r"(?:^|[\W_]|(?<=[a-z])(?=[A-Z]))(?<![Nn][Oo]_)"
    r"(?i:err|errors?|fail|failed|failure|fatal|exception|denied|forbidden|unauthori[sz]ed|invalid|not_?found|ko|nok)$"
    r"|^(?i:reject_subscription|error\b)"
)
_FINE = re.compile(
    r"ok(?:ay)?|success\w*|succeeded|done|true|yes|completed?|accepted|created|pong|1|20\d", re.IGNORECASE
)


def fields_of(answer: dict[str, Any]) -> dict[str, Any]:
    return {re.sub(r"[\W_]", "", key).lower(): value for key, value in answer.items()}


def is_record(answer: dict[str, Any]) -> bool:
    """A stored thing. A failure in it may be data: that of a job's last run, say."""
    return any(answer.get(key) is not None for key in ("id", "Id", "ID", "_id", "uuid", "pk", "slug"))


def is_state_of_a_thing(answer: dict[str, Any]) -> bool:
    """As a status feed sends it: it names what it is about."""
    names = fields_of(answer).keys()
    return bool(names & {"status", "state"}) and any(map(_SUBJECT.fullmatch, names))


def is_flag(name: str) -> bool:
    return bool(_FLAG.fullmatch(name))


def says_no(name: str, value: Any) -> bool:
    return is_flag(name) and value in (False, "false", "0", "no")


def holds_error(name: str, value: Any) -> bool:
    if name in _ERROR_NUMBER:
        return bool(value) and value not in ("0", 200, "200") and not is_fine(value)
    is_count = name.endswith("s") and type(value) is int
    return bool(_ERROR.fullmatch(name)) and not is_count and _has_content(value, 0)


def labels_failure(name: str, value: Any) -> bool:
    return name in LABELS and isinstance(value, str) and names_failure(value)


def names_failure(label: str) -> bool:
    """Such as `error`, `response.failed` or `ValidationError`."""
    return len(label) < 60 and bool(_FAILED.search(label))


def error_status(name: str, value: Any) -> int | None:
    is_status = name in STATUSES and isinstance(value, int | str) and re.fullmatch(r"[45]\d\d", str(value))
    return int(value) if is_status else None


def is_fine(value: Any) -> bool:
    return isinstance(value, int | str) and bool(_FINE.fullmatch(str(value).strip(" .!\r\n")))


def _has_content(value: Any, depth: int) -> bool:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return depth > 4 or any(_has_content(part, depth + 1) for part in parts)
    return bool(value) and str(value).lower() not in ("0", "false", "none", "null", "ok", "success", "$undefined")
