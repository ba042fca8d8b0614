"""What the words on a control say: how alike two names are, and whether they ask for different things."""

from __future__ import annotations

import re
import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache


def _groups(text: str) -> dict[str, str]:
    """Each word of a group, mapped to the group's first."""
    return {word: group.split()[0] for group in text.split(",") for word in group.split()}


_PHRASES = {
    r"\b(?:log|sign) ?(?:in|on)\b": "login",
    r"\b(?:log|sign) ?(?:out|off)\b": "logout",
    r"\bsign ?up\b": "register",
    r"\bcheck out\b": "checkout",
    r"\be mail\b": "email",
    r"\buser name\b": "username",
    r"\bgo (to|back)\b": r"\1",
    r"\bopt (in|out)\b": r"opt\1",
}
# Two controls whose names have different ones of these do different things.
_ACTIONS = _groups(
    """save submit apply update store confirm ok done, add create new invite insert, edit change modify rename,
    cancel dismiss close abort, search find filter lookup, next continue proceed forward, back previous prev,
    login, logout, register join, accept agree approve allow yes, reject decline deny refuse no, open view show see
    expand display, hide collapse, enable activate, disable, export download, import upload, publish, preview, send,
    copy duplicate clone, move, print, share, undo, redo, start play resume, stop pause, lock, buy pay purchase
    checkout, select choose pick browse, increase, decrease, optin, optout, retry, skip, restore, reply,
    delete remove erase"""
)
_VERBS = frozenset(_ACTIONS.values())
_THINGS = _groups(
    """settings preferences options configuration, user member people person, account profile, cart basket bag,
    image picture photo, document file, phone telephone mobile, home dashboard overview, help support,
    zip postcode postal, biography bio about, surname lastname"""
)
# One of these, gained or lost, makes another thing of a name: "Email" is not "Backup email".
_QUALIFIERS = frozenset(
    """not don without never as all every everyone everywhere another other others again repeat retype confirmation
    backup secondary alternative alternate second draft template old current first last middle billing shipping
    min max minimum maximum from until up down left right on off public private later only
    advanced bulk selected test disabled archived hidden""".split()  # noqa: SIM905
)
# Any form may end in "Save" or "Continue", whatever its button said before.
_FORM_ENDS = [{plain, verb} for plain in ("save", "next") for verb in ("save", "add", "edit", "send", "login")]
_EVERYDAY = {"save", "add", "edit", "send", "next", "open", "select", "search", "start", "accept", "import"}
_PAIRS = """enable disable, enabled disabled, open hide, login logout, accept reject, next back, start stop, on off,
    import export, increase decrease, undo redo, optin optout, add delete, up down, left right, public private, min max,
    minimum maximum, first last, billing shipping"""
_OPPOSITES = [set(pair.split()) for pair in _PAIRS.split(",")]
_NEGATIONS = frozenset(("not", "don", "without", "never"))
_NEGATING = ("un", "de", "dis", "in")
_FILLER = frozenset("a an the this that your my our to of for in with please now here me s".split())  # noqa: SIM905
_PLAIN = frozenset(
    """full short enter type address number text name optional required is are be do doe doing or and what who where
    when how else any some you we it want need""".split()  # noqa: SIM905
)
_DESTRUCTIVE = re.compile(
    r"\b(?:delet|remov|destroy|eras|discard|purg|wipe|trash|revok|terminat|deactivat|unpublish|uninstall|unsubscrib"
    r"|archive\b|reset|clear\b|drop\b|ban\b|block\b|suspend|refund|overwrit|revert|empty\b|kick\b"
    r"|(?:close|cancel) (?:\w+ )?(?:account|order|subscription|plan|booking)"
    r"|lösch|entfern|verwerf|supprim|effac|elimin|borrar|exclui|apagar|verwijder|usuń|удал)"
    r"|删除|刪除|移除|清空|削除|삭제|🗑"
)
_HARMLESS = re.compile(
    r"\b(?:clear|reset) (?:all |the |this )?(?:filter|search|selection|sort|zoom)s?\W*$", re.IGNORECASE
)


def spaced(text: str) -> str:
    """In lower case, with `saveDraft` and `save_draft` as two words."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """Its telling words, each as the first of its synonyms. A count in brackets tells nothing."""
    text = spaced(re.sub(r"\(\d+\)", "", text))
    for phrase, word in _PHRASES.items():
        text = re.sub(phrase, word, text)
    # These scripts have no spaces.
    words = re.findall(r"[\u3040-\u30ff\u3400-\u9fff]|[^\s\u3040-\u30ff\u3400-\u9fff]+", text)
    return tuple(dict.fromkeys(map(_usual, [word for word in words if word not in _FILLER] or words)))


def _usual(word: str) -> str:
    if word in _QUALIFIERS:
        return word
    single = word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
    return _ACTIONS.get(word) or _THINGS.get(word) or _THINGS.get(single) or single


def likeness(before: str, after: str) -> float:
    """From 0 to 1. Only the same words get 1; a name that gained or lost words gets over a half."""
    old, new = words_of(before), words_of(after)
    if not old or not new:
        return float(bool(before) and before == after)
    if spaced(before).replace(" ", "") == spaced(after).replace(" ", ""):
        return 1
    shared = min(sum(max(_word_likeness(word, other) for other in new) for word in old), len(new))
    return 0.9 * (shared / min(len(old), len(new)) * 0.6 + shared / max(len(old), len(new)) * 0.4)


def _word_likeness(word: str, other: str) -> float:
    if word == other:
        return 1
    if {word, other} in _FORM_ENDS:
        return 0.5
    shorter = min(len(word), len(other))
    if shorter >= 6 and word[: shorter - 1] == other[: shorter - 1]:  # "promote" and "promotion"
        return 0.9
    return shorter > 4 and word[:2] == other[:2] and SequenceMatcher(None, word, other).ratio() > 0.8


def is_destructive(text: str) -> bool:
    return any(_DESTRUCTIVE.search(_HARMLESS.sub("", each)) for each in (spaced(text), text))


def same_wording(before: str, after: str) -> bool:
    """But for order and filler: "Add a user" and "Add user"."""
    old, new = (set(spaced(name).split()) - _FILLER for name in (before, after))
    return likeness(before, after) == 1 or old == new != set()


def new_subjects(before: str, after: str) -> set[str]:
    """The gained words that may make it a name of something else: "company" in "Company name", and not "full"."""
    old = words_of(before)
    gained = (word for word in words_of(after) if not any(_word_likeness(word, other) for other in old))
    return set(gained) - _VERBS - _PLAIN


def same_words(before: str, after: str) -> bool:
    """But for order, synonyms and filler: "Add a user" and "New user"."""
    return likeness(before, after) == 1 or set(words_of(before)) == set(words_of(after)) != set()


def is_opposite(before: str, after: str) -> bool:
    old, new = set(words_of(before)), set(words_of(after))
    if any({a, b} in _OPPOSITES for a in old - new for b in new - old):
        return True
    return any(prefix + a == b or prefix + b == a for a in old for b in new - old for prefix in _NEGATING)


def changed_action(before: str, after: str, *, leniently: bool = False) -> bool:
    """`leniently`, one everyday verb may have replaced another: "Create" may be "Send invitation", never "Cancel"."""
    old, new = set(words_of(before)), set(words_of(after))
    verbs = _VERBS
    if old <= new and len(old & verbs) == 1 and spaced(after).partition(" ")[0] == ("no" if "cancel" in old else "yes"):
        verbs -= {"accept", "reject"}  # "No, cancel" is "Cancel", and "Yes, send" is "Send".
    lost, gained = (old - new) & verbs, (new - old) & verbs
    if not old & verbs or not gained:
        return False
    if not lost:  # "Edit" may become "View and edit", and "Save" not "Save and send".
        return not (leniently and gained <= {"open", "edit", "select"})
    return not (lost | gained in _FORM_ENDS or (leniently and lost | gained <= _EVERYDAY))


def has_lost_its_verb(before: str, after: str) -> bool:
    """A bare "Users" is not "Import users", though it is "View users"."""
    old, new = set(words_of(before)), set(words_of(after))
    verbs = _VERBS - {"open"}
    return set() < new < old and bool(old & verbs) and not new & verbs


def changed_meaning(before: str, after: str, *, leniently: bool = False) -> str:
    """Why the two names cannot be of one thing; empty if they can. `leniently`, only a negation counts."""
    old, new = set(words_of(before)), set(words_of(after))
    lost, gained = old - new, new - old
    if any(word.isdigit() for word in lost) and any(word.isdigit() for word in gained):
        return "it has another number"
    if qualifiers := sorted((lost | gained) & (_NEGATIONS if leniently else _QUALIFIERS) if old & new else ()):
        return f'only one of the two says "{qualifiers[0]}"'
    return ""
