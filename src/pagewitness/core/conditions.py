"""What `viewport` and `emulate` take."""

from __future__ import annotations

import re

from pagewitness.core import coerce
from pagewitness.core.errors import BadInput, did_you_mean
from pagewitness.core.text import quote

MAX_VIEWPORT_SIDE = 8000
# Latency in ms, then bytes a second down and up: the presets of Chrome's DevTools.
NETWORKS = {
    "slow-3g": (2000, 50_000, 50_000),
    "slow-4g": (562.5, 180_000, 84_375),
    "fast-4g": (165, 1_012_500, 168_750),
}
_WORDS = {
    "dark": "color-scheme",
    "light": "color-scheme",
    "reduced-motion": "motion",
    "print": "media",
    "offline": "network",
    "online": "network",
    **dict.fromkeys(NETWORKS, "network"),
    "off": "off",
}
_VALUES = {"locale": r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", "timezone": r"[\w/+-]+", "cpu": r"[1-9]\d?"}
_HINT = f"Conditions: {', '.join(_WORDS)}, locale=de-DE, timezone=Asia/Tokyo, cpu=4."


def parse_condition(text: str) -> tuple[str, str]:
    """What the condition sets, and to which value. A later one of the same kind replaces it."""
    name, equals, value = (part.strip() for part in text.partition("="))
    name = re.sub(r"[\s_]+", "-", name.lower())
    if not equals and name in _WORDS:
        return _WORDS[name], name
    if name in _VALUES and re.fullmatch(_VALUES[name], value):
        return name, value
    near = "" if name in _VALUES else did_you_mean(name, [*_WORDS, *_VALUES])
    raise BadInput(f"{quote(text, 60)} is not a condition.{near}", hint=_HINT)


def parse_viewport(text: str) -> tuple[int, int] | str:
    """A size, or the name of a device, which only the browser can look up."""
    if size := re.fullmatch(r"(\d+)\s*[x×X*,]\s*(\d+)", text.strip()):
        width, height = (coerce.as_integer("viewport", side, 100, MAX_VIEWPORT_SIDE) for side in size.groups())
        return width, height
    if not text.strip()[:1].isalpha():
        raise BadInput(f"{quote(text, 40)} is not a viewport.", hint='Write 375x812, or a device such as "iPhone 15".')
    return text.strip()
