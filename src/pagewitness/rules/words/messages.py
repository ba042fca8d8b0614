"""What a page's message says of how things went."""

from __future__ import annotations

import re

_FAILURE = re.compile(
    r"\b(?:fail|error|invalid|incorrect|unable|cannot|denied|forbidden|wrong|fehler|erreur)|n['’]t\b"
    r"|(?-i:\w(?:Error|Exception)\b)|\btraceback\b"
    r"|错误|失败|无效|不能|无法|エラー|失敗",
    re.IGNORECASE,
)
_HAS_FAILED = re.compile(
    r"\b(?:failed|error|exception|unable|could(?: not|n['’]t)|fehler|erreur)\b"
    r"|(?-i:\w(?:Error|Exception)\b)|错误|失败|失敗",
    re.IGNORECASE,
)
# These may also stand in good news, so they only make a message doubtful.
_DOUBT = re.compile(
    r"\b(?:required|must|sorry|oops|not|undefined|null|nan|already|try again|please (?:correct|enter|fill|select))\b"
    r"|必填|\[object ",
    re.IGNORECASE,
)
_SUCCESS = re.compile(
    r"\b(saved|updated|created|added|deleted|removed|sent|published|success\w*|gespeichert|enregistré|guardado)\b|成功|已保存",
    re.IGNORECASE,
)
_VAGUE = re.compile(
    r"something(?:['’]s| has)? (?:went|gone|is) wrong|(?:unexpected|unknown|application|internal) error"
    r"|an error (?:has )?occurred|failed with status|\[object |\bundefined\b"
    r"|schief ?ge(?:laufen|gangen)|fehler (?:ist )?aufgetreten|erreur (?:est survenue|s['’]est produite)|sali[oó] mal"
    r"|ocurri(?:do|ó) un error|deu errado|andato storto|пошло не так|出错了"
    r"|系统(?:错误|异常|繁忙)|未知错误|エラーが発生",
    re.IGNORECASE,
)
_NAMES_A_FAULT = re.compile(
    r"\b(?:wrong|invalid|incorrect|required|must|already|taken|expired|too (?:short|long|large|big|many)"
    r"|(?:not|\w{2,6}n['’]t) (?:(?:a )?(?:valid|allowed|permitted|available)|match|have permission|be (?:blank|empty)))"
    r"\b|错误|无效|必填",
    re.IGNORECASE,
)
# These name a fault in an alert, and may be ordinary words elsewhere on a page.
_GIVES_A_REASON = re.compile(
    r"\b(?:blank|empty|missing|exists?|in use|duplicate|at (?:least|most)|exceed\w*|limit|maximum|minimum|only"
    r"|no longer|insufficient|enough|declined|stock|sold out|locked|disabled|suspended|banned|reserved"
    r"|booked|full|closed|weak"
    r"|unsupported|not supported|permissions?|access|(?:un|not )authori[sz]ed|forbidden|(?:log|sign)(?:ged|ed)? ?in"
    r"|verify|someone else|conflicts?|overlaps?|(?:should|has to|needs? to) (?:be|have|contain)|no such|recogni[sz]ed?"
    r"|please (?:correct|fix|enter|fill|select|choose|provide|pick|use|accept|agree))\b",
    re.IGNORECASE,
)
# These turn the user down wherever they stand, and are not found in good news.
_TURNS_DOWN = re.compile(
    r"\b(?:declined|rejected|denied|insufficient|exceed\w*|limit|quota|no longer|not enough|out of \w+|sold out|in use"
    r"|fully booked|someone else|another (?:user|person|editor)|conflicts?|overlaps?|suspended|banned|read.only"
    r"|unsupported|not supported|(?:un|not )authori[sz]ed|forbidden|only .{1,40} (?:can|may)|(?:can|may) only"
    r"|at (?:least|most)|(?:should|has to|needs?(?: to)?) (?:be|have|contain)|you need|upgrade (?:to|your)"
    r"|(?:issues?|problems?|errors?) (?:found|on|in)|please (?:correct|fix))\b",
    re.IGNORECASE,
)
_ASKS_FOR_PROOF = r"\b(?:code|authenticator|two.(?:factor|step)|[2m]fa|passkey|security key|captcha)\b"
_MEANINGS = {
    401: _ASKS_FOR_PROOF + r"|\b(?:log|sign) ?in (?:to|again|first)\b|\b(?:logged|signed) out\b",
    403: _ASKS_FOR_PROOF + r"|\b(?:permission|ask (?:an?|the|your)|locked)\b",
    409: r"\b(?:exists|duplicate|newer|meantime|meanwhile|reload|(?:pick|choose|try) (?:another|a different))\b",
    412: r"\b(?:newer|meantime|meanwhile|reload)\b",
    413: r"\d ?[kmg]i?b\b|\b(?:smaller|larger|size)\b",
    423: r"\b(?:locked|editing)\b",
    428: _ASKS_FOR_PROOF,
    429: r"\b(?:slow down|too (?:fast|quickly|often)|wait|seconds?|minutes?|hours?|tomorrow)\b",
}
_ENGLISH = re.compile(
    r"\b(?:the|to|we|you|your|our|this|that|it|is|be|of|at|on|not|and|try|please|again|sorry|oops|whoops|oh|failed|failure"
    r"|error|problem|request|server|unable|could|cannot|bad|unsuccessful|unavailable|thanks)\b|n['’]t\b",
    re.IGNORECASE,
)
_WHAT_WAS_TRIED = re.compile(
    r"(?:failed|unable|not|n['’]t|error|problem)(?: to| while)?(?: \w+){1,3}|\w+ failed", re.IGNORECASE
)
_EMPTY_WORDS = frozenset(
    [
        "error",
        "errors",
        "message",
        "request",
        "failed",
        "failure",
        "please",
        "again",
        "later",
        "server",
        "status",
        "false",
        "null",
        "true",
        "code",
        "detail",
        "data",
        "with",
        "this",
        "that",
        "your",
        "could",
        "unable",
        "sorry",
        "type",
        "success",
    ]
)
_DENIAL = re.compile(r"\b(not|nothing|failed|unable)\b|n['’]t\b", re.IGNORECASE)
_UNDER_WAY = re.compile(r"(?:…|\.\.\.)$|^(?:loading|saving|please wait)\b", re.IGNORECASE)


def says_failure(text: str) -> bool:
    return bool(_FAILURE.search(text))


def is_vague_failure(text: str) -> bool:
    """It says that something broke, and not what the user could do about it."""
    return bool(_VAGUE.search(text))


def reports_a_failure(text: str) -> bool:
    """Something was tried, and did not work. "This cannot be undone" and "0 errors" report none."""
    return bool(_HAS_FAILED.search(text)) and len(text.split()) > 2 and not claims_success(text)


def has_broken_value(text: str) -> bool:
    """What JavaScript prints for a number or a date that it could not work out."""
    return bool(re.search(r"\bNaN\b|\bInvalid Date\b", text))


def names_a_fault(text: str) -> bool:
    """In what the user entered or tried. "Failed" alone does not."""
    return bool(_NAMES_A_FAULT.search(text)) and not claims_success(text)


def gives_a_reason(complaint: str, answer: str) -> bool:
    """Beyond that something failed. It may name what the server's answer names, such as a field.

    A complaint in a language that we cannot read is believed.
    """
    return _shares_a_word(complaint, answer) or bool(_GIVES_A_REASON.search(complaint)) or not is_english(complaint)


def turns_down(text: str, answer: str, status: int) -> bool:
    """A sentence that tells why, with no styling to go by.

    It says no outright, or says what the status means, or is bad news about something that the answer names.
    """
    if len(text.split()) < 3 or claims_success(text) or is_under_way(text):
        return False
    is_meaning = status in _MEANINGS and re.search(_MEANINGS[status], text, re.IGNORECASE)
    return bool(_TURNS_DOWN.search(text) or is_meaning) or (may_be_bad_news(text) and _shares_a_word(text, answer))


def _shares_a_word(complaint: str, answer: str) -> bool:
    words = set(re.findall(r"[a-z]{4,}", _WHAT_WAS_TRIED.sub("", complaint).lower())) - _EMPTY_WORDS
    return not words.isdisjoint(re.findall(r"[a-z]{4,}", answer[:5000].lower()))


def is_english(text: str) -> bool:
    return bool(_ENGLISH.search(text))


def may_be_bad_news(text: str) -> bool:
    return says_failure(text) or bool(_DOUBT.search(text))


def claims_success(text: str) -> bool:
    """Also "Saved with 0 errors": a claim asks for evidence, so in doubt it is one."""
    return bool(_SUCCESS.search(text)) and not _DENIAL.search(text)


def is_under_way(text: str) -> bool:
    return bool(_UNDER_WAY.search(text))
