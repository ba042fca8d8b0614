"""Whether a control, or a text or address, may destroy something."""

from __future__ import annotations

import re

from pagewitness.checks.healing.addresses import what_it_asks
from pagewitness.checks.healing.traits import Traits
from pagewitness.checks.healing.words import spaced

_DESTRUCTIVE = re.compile(
    r"\b(?:delet|remov|destroy|eras|discard|purg|wipe|trash|revok|terminat|deactivat|unpublish|uninstall|unsubscrib"
    r"|archive\b|reset|clear\b|drop\b|ban\b|block\b|suspend|refund|overwrit|revert|empty\b|kick\b|void\b"
    r"|(?:don t|do not) (?:save|keep)|without saving"
    r"|(?:close|cancel) (?:\w+ )?(?:account|order|subscription|plan|booking)"
    r"|lösch|entfern|verwerf|supprim|effac|elimin|borrar|exclui|apagar|verwijder|usuń|удал)"
    r"|删除|刪除|移除|清空|削除|삭제|🗑"
)
_CODES = ("href", "formaction", "data-method", "data-turbo-method")
_HARMLESS = re.compile(
    r"\b(?:clear|reset) (?:all |the |this )?(?:filter|search|selection|sort|zoom)s?\W*$", re.IGNORECASE
)
# Names in which the word is a noun or is refused. Only the start of a name can show that.
_ONLY_MENTIONS = re.compile(
    r"^(?:no )?(?:don t|do not) (?!save|keep)\w+|^cancel (?:the )?(?:deletion|removal)$"
    r"|^(?:show|view|hide) (?:the )?\w+"
    r"|^(?:add|insert|new|edit|move|duplicate) (?:an? |this |new )*(?:\w+ (?<!and )(?<!then )(?<!to ))?block\b"
    r"|\bdrop down\b|\bdrag (?:and )?drop\b"
)


def is_destructive(text: str) -> bool:
    return any(_DESTRUCTIVE.search(_HARMLESS.sub("", each)) for each in (spaced(text), text))


def destroys(element: Traits) -> bool:
    if element.kind == "field":
        return False
    if element.role == "link" and "password" in spaced(element.name):  # "Reset your password" is a way back in.
        return is_destructive(spaced(element.name).replace("reset", ""))
    codes = (element.key, *(element.attributes.get(name, "") for name in _CODES))
    said = [_asked_by(element.name), _asked_by(element.attributes.get("title", "")), element.icon]
    is_marked = "danger" in element.attributes.get("class", "")
    return is_marked or any(map(is_destructive, (*said, *map(what_it_asks, codes))))


def _asked_by(name: str) -> str:
    rest, mentions = _ONLY_MENTIONS.subn("", spaced(name))
    return rest if mentions else name
