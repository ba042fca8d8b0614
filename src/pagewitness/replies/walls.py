"""Recognises a CAPTCHA or bot wall in an outline. We don't try to get past one: a person can."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagewitness.core.text import one_line
from pagewitness.replies.lines import Line

# An article about CAPTCHAs is none, so prose counts only on a page that has little else.
_SMALL_PAGE_LINES = 25
_CHALLENGE = (
    r"not a robot|i(?: am|'m) (?:a )?human|(?:verify|confirm|prove)(?:ing)? (?:that )?you(?: are|'re) (?:a )?human"
    r"|are you (?:a )?(?:human|robot)|press (?:&|and) hold to confirm|kein roboter|pas un robot|no soy un robot"
    r"|人机(?:身份)?验证|拖动.{0,6}滑块|滑动验证|图形验证码|ロボットではありません"
)
_WALL = re.compile(
    rf"{_CHALLENGE}|checking your browser|unusual traffic from your|(?:complete|solve) the (?:captcha|security check)"
    r"|(?:type|enter) the characters (?:you see|shown)|sorry, you have been blocked|pardon our interruption",
    re.IGNORECASE,
)
_TITLE = re.compile(r"just a moment\W*|attention required! \| cloudflare|(?:robot|bot) check|human verification", re.I)
_CONTROL = re.compile(rf'(?:checkbox|button|slider|clickable) "[^"]{{0,40}}(?:{_CHALLENGE})', re.IGNORECASE)
_FIELD = re.compile(r'textbox "(?:[^"]{0,20}\bcaptcha\b\W{0,3}(?:code|text|answer)?\W{0,3}"|[^"]*图形验证码)', re.I)
# Not plain "reCAPTCHA": that is also the title of the badge on pages which ask nothing.
_FRAME = re.compile(
    r'iframe "[^"]*(?:captcha[^"]* challenge|security challenge|verification challenge|datadome captcha)', re.IGNORECASE
)


def wall_notice(title: str, lines: Sequence[Line]) -> list[str]:
    sign = title if _TITLE.fullmatch(title.strip()) else ""
    patterns = (_CONTROL, _FIELD, _FRAME, *((_WALL,) if len(lines) <= _SMALL_PAGE_LINES else ()))
    for line in () if sign else lines:
        if len(lines) > _SMALL_PAGE_LINES and line.role in ("row", "text", "link", "paragraph"):
            continue
        text = line.bare.replace("’", "'")
        is_solved = line.role == "checkbox" and re.search(r'" .*\bchecked\b', text)
        if not (is_solved or line.behind or line.role == "link") and any(each.search(text) for each in patterns):
            sign = text
            break
    if not sign:
        return []
    return [f"CAPTCHA or bot wall ({one_line(sign, 80)}): don't try to solve it; ask for a person with `human`"]
