"""Whether two names ask for different things."""

from __future__ import annotations

import re
from itertools import dropwhile, pairwise

from pagewitness.rules.words.names import FORM_ENDS, QUALIFIERS, VERBS, same_words, spaced, word_likeness, words_of

_EVERYDAY = {"save", "add", "edit", "send", "next", "open", "select", "search", "start", "accept", "import", "login"}
_RETREATS = {"cancel", "back", "reject", "hide"}
_REFUSALS = {*_RETREATS, "disable", "skip", "stop", "optout", "lock", "undo", "delete"}
_PAIRS = """enable disable, enabled disabled, open hide, login logout, accept reject, next back, start stop, on off,
    import export, increase decrease, undo redo, optin optout, add delete, up down, left right, public private, min max,
    minimum maximum, first last, billing shipping, include exclude, from until, ascending descending, more less,
    upgrade downgrade, promote demote"""
_OPPOSITES = [set(pair.split()) for pair in _PAIRS.split(",")]
_NEGATIONS = frozenset(("not", "don", "without", "never"))
_NEGATING = ("un", "de", "dis", "in")
_PLAIN = frozenset(
    """full short quick enter type write address url number text name optional required is are be been do doe doing
    done has have get got can will would should like must or and at by on what which who where when why how else any
    anything some something you we i it its their want need today toggle""".split()  # noqa: SIM905
)
_OF_ANY_RECORD = set(words_of("more options details"))
_CLAUSES = re.compile(r"\b(?:and|then|or)\b|[&,+/;:]", re.IGNORECASE)


def is_opposite(before: str, after: str) -> bool:
    old, new = set(words_of(before)), set(words_of(after))
    if any({a, b} in _OPPOSITES for a in old - new for b in new - old):
        return True
    return any(prefix + a == b or prefix + b == a for a in old for b in new - old for prefix in _NEGATING)


def _actions_of(name: str) -> set[str]:
    """The first verb of each clause. Those that follow it are nouns and adjectives: "Show filter counts"."""
    if spaced(name).startswith(("don t ", "do not ")):
        return {"cancel"}
    verbs = ([word for word in words_of(clause) if word in VERBS] for clause in _CLAUSES.split(name))
    return {each[0] for each in verbs if each}


def changed_action(before: str, after: str, *, leniently: bool = False) -> bool:
    """`leniently`, one everyday verb may have replaced another: "Create" may be "Send invitation", never "Cancel"."""
    old, new = set(words_of(before)), set(words_of(after))
    was, now = _actions_of(before), _actions_of(after)
    if old <= new and len(was) == 1 and spaced(after).partition(" ")[0] == ("no" if "cancel" in old else "yes"):
        now -= {"accept", "reject"}  # "No, cancel" is "Cancel", and "Yes, send" is "Send".
    lost, gained = was - new, now - old
    if not was or not gained:
        return False
    if not lost:  # "Edit" may become "View and edit", and "Save" not "Save and send".
        return not (leniently and gained <= {"open", "edit", "select", "next"})
    changed = lost | gained
    return not (changed in FORM_ENDS or (leniently and (changed <= _EVERYDAY or changed <= _RETREATS)))


def only_leaves_after(before: str, after: str) -> bool:
    """As "Save and close" does, to "Save". Whether the page is left as before shows in the step's effects."""
    first, *rest = _CLAUSES.split(after)
    return same_words(before, first) and all(spaced(each) in ("close", "exit", "continue", "return") for each in rest)


def is_turned_round(before: str, after: str) -> bool:
    """Only one of the two refuses something: "Send reminders" and "Skip reminders"."""
    return bool(_actions_of(before) & _REFUSALS) != bool(_actions_of(after) & _REFUSALS)


def declines(name: str) -> bool:
    """As "No newsletter" and "Stop newsletter" do."""
    return bool(_actions_of(name) & _REFUSALS or _NEGATIONS & set(words_of(name)))


def has_lost_its_verb(before: str, after: str) -> bool:
    """A bare "Users" is not "Import users", though it is "View users"."""
    old, new = set(words_of(before)), set(words_of(after))
    verbs = VERBS - {"open"}
    return set() < new < old and bool(old & verbs) and not new & verbs


def changed_meaning(before: str, after: str, *, leniently: bool = False) -> str:
    """Why the two names cannot be of one thing; empty if they can. `leniently`, only a negation counts."""
    old, new = set(words_of(before)), set(words_of(after))
    lost, gained = old - new, new - old
    if any(word.isdigit() for word in lost) and any(word.isdigit() for word in gained):
        return "it has another number"
    telling = _NEGATIONS if leniently else QUALIFIERS - _mere_links(before, after) - _mere_links(after, before)
    if qualifiers := sorted((lost | gained) & telling if old & new else ()):
        return f'only one of the two says "{qualifiers[0]}"'
    return ""


def _mere_links(name: str, other: str) -> set[str]:
    """The "as" of "Export as CSV" adds nothing to "Export CSV"; that of "Save as new" or "Save as…" does to "Save"."""
    links = ((link, word) for link, word in pairwise(words_of(name)) if link in ("as", "from"))
    return {link for link, word in links if any(word_likeness(word, each) for each in words_of(other))}


def has_same_subject(before: str, after: str) -> bool:
    """Or one of them has none. "Q3 report" may be "Open Q3 report", and not "Q3 report (copy)"."""
    old, new = (list(dropwhile(lambda word: word in VERBS | _PLAIN, words_of(name))) for name in (before, after))
    return set(old) == set(new) or any(set(each) <= _OF_ANY_RECORD for each in (old, new))


def new_subjects(before: str, after: str) -> set[str]:
    """The gained words that may make it a name of something else: "company" in "Company name", and not "full"."""
    old = words_of(before)
    gained = (word for word in words_of(after) if not any(word_likeness(word, other) for other in old))
    return set(gained) - VERBS - _PLAIN
