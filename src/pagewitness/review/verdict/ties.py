"""Whether an expectation has to do with a part of the change.

Only a replay can prove that, and a refactoring has no expectation that is false without it. So this goes by what is
known of both: the part's source has what is expected, or it turned true through a step in which the part ran. A load
makes all of a page true at once, so of that only data counts, and only for a part that can have produced it.
"""

from __future__ import annotations

import html
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from pagewitness.core.targets import parse_target
from pagewitness.core.text import fold, matches
from pagewitness.core.traits import Trait
from pagewitness.review.change.kinds import needs_evidence
from pagewitness.review.live.trail import Entry, follows_secret, last_action, page_of
from pagewitness.review.verdict.parts import Part
from pagewitness.review.verdict.turning import has_turned

TRANSLATIONS = re.compile(r"(^|/)(locales?|i18n|lang|translations|messages)/|\.po$")
_LABELLED = ("button", "textbox", "searchbox", "combobox", "navigation", "banner", "main", "contentinfo", "form")
_RECORDS = ("row", "listitem", "article")
_PRINTS = re.compile(r"\{(?![%#:/])|<%[=-]|<\?(?:=|php echo)")
_BINDS = re.compile(
    r"\b(?:v-(?:text|html|for|model)|x-(?:text|html)|(?:bind)?:value)\b|\bvalue=\S?\{|<[A-Z]\w+\s|\{[%#]-?\s*(?:for|each|include)\b"
)
_TAG = re.compile(r"<[a-zA-Z/][^<>]*>")
_TITLE = re.compile(r"<title\b|document\.title|block title|\btitle\s*[:=]")
_REDIRECTS = (301, 302, 303, 307, 308)
_COMPUTED_LINK = re.compile(r"""\b(?:href|to)=\S*(?:\{|<[%?])|:(?:href|to)=""")
_RECORD_TAGS = re.compile(r"""<(?:tr|li|article)\b|role=["']?(?:row|listitem|article)\b""", re.IGNORECASE)
_BINDS_A_HANDLER = re.compile(
    r"addEventListener\(|\.on\(|\.on[a-z]+\s*=(?!=)|^[\s{}()\[\];,]*$"
    r"|=\s*(?:\$|jQuery|[\w.]+\.(?:querySelector(?:All)?|getElements?By\w+))\((['\"`]).*\1\)[;,]?\s*$"
)
_SETS_A_STATE = re.compile(
    r"\.(?:inert|hidden|disabled|readOnly|required|checked|open|tabIndex|className|aria\w+|scroll\w+|style\.\w+)\s*=(?!=)"
    r"|\.(?:classList\.(?:add|remove|toggle|replace)|focus|blur|scroll\w*|toggleAttribute|removeAttribute)\("
    r"|\.setAttribute\(.(?:aria-|class|style|tabindex)"
)
_DECLARATION = re.compile(r"\s|[})\]]|(?:(?:export|const|let|var)\s+)*\$?\w+\s*(?::[^=]+)?=(?!=)")
_DEFINED = re.compile(r"(\w{4,})\s*=(?!=)")


class Claim:
    """An expectation that held, with what led to it."""

    def __init__(
        self, entry: Entry, entries: Sequence[Entry], texts: Mapping[str, str], *, turned_in_replay: bool = False
    ) -> None:
        self.entry, self._texts, self._earlier = entry, texts, entries[: entry.number - 1]
        self._step, self._action = entry.step, last_action(entries, entry)
        self._entries, self._turned_in_replay = entries, turned_in_replay
        self._turned: dict[int, bool | None] = {}
        loads = (one for one in reversed(self._earlier) if one.loaded_page or one.step.has(Trait.LOADS_ANEW))
        self.loaded_at = next((one.record.number for one in loads), 0)

    def follows(self, steps: Collection[int]) -> bool:
        """Whether it can have seen what happened in any of these records."""
        action, last = self._action, self.entry.record.number
        if action and self.entry.record.held_before:
            last = action.record.number - 1
        return any(step <= last for step in steps)

    def may_rest_on(self, steps: Collection[int]) -> bool:
        """On code that ran in these records."""
        return any(step <= self.entry.record.number for step in steps) and not self._was_there_without(steps)

    def is_about(self, part: Part, steps: Collection[int]) -> bool:
        """`steps` are those in which the part was reached."""
        if not self.follows(steps):
            return False
        if self.names(part):
            return True
        if part.kind == "style":
            return False
        if self._step.has(Trait.READS_SERVER):
            return self._is_on_the_way(part, steps)
        return self._is_brought_about_by(part, steps) or self._shows_what_was_typed(part, steps)

    def shows_data_of(self, part: Part, steps: Collection[int]) -> bool:
        """It is of something that code must have put on a page for which the part ran."""
        if part.kind == "style" or not self.follows(steps) or not self._is_in_reach(steps):
            return False
        if part.kind == "markup" and not (_PRINTS.search(_TAG.sub("", part.text)) or _BINDS.search(part.text)):
            return False
        lines = part.code or part.gone
        if self.entry.denies or (lines and all(self._prints_nothing(line, part) for line in lines)):
            return False
        if part.in_browser and self._may_have_been_served:
            return False
        return (self._is_data or self._is_under_a_condition_of(part)) and not self._was_there_without(steps)

    def _prints_nothing(self, line: str, part: Part) -> bool:
        is_beside_the_point = part.in_browser and not self._step.state and _SETS_A_STATE.search(line)
        return bool(is_beside_the_point or _BINDS_A_HANDLER.search(line))

    @cached_property
    def _may_have_been_served(self) -> bool:
        step, hit, served = self._step, self.entry.record.hit, self.entry.served
        if served is None or step.has(Trait.URL_PATTERN):  # An address is data only after a server's redirect.
            return True
        if step.count is not None and parse_target(step.subject).role in _RECORDS:
            return bool(_RECORD_TAGS.search(served))
        own = step.value or step.text or step.contains or (hit.name if hit else "") or (self.words or [""])[0]
        # Tags may stand anywhere in a text, and white space with them.
        sources = ("".join(fold(html.unescape(one)).split()) for one in (_TAG.sub("", served), _values_in(served)))
        return any(matches(f"*{''.join(fold(own).split())}*", source) for source in sources)

    def _was_there_without(self, steps: Collection[int]) -> bool:
        """An earlier page, for which the part did not run, had the same element with the same words."""
        hit, loaded_at, here = self.entry.record.hit, 0, self.entry.record.url
        if not hit or 0 in steps or self._step.count is not None:
            return False
        own = {one[:3] for one in self.entry.reading or () if one.name == fold(hit.name) and (one.name or one.value)}
        own = {one for one in own if one[0] == hit.role} or own
        for one in self._earlier:
            # An action's reading is from before it.
            url, last = (
                (one.record.url_before, one.record.number - 1) if one.is_action else (one.record.url, one.record.number)
            )
            has_run = any(loaded_at <= step <= last for step in steps)
            if url != here and not has_run and any(thing[:3] in own for thing in one.reading or ()):
                return True
            loaded_at = one.record.number if one.loaded_page else loaded_at
        return False

    def names(self, part: Part) -> bool:
        if self.entry.denies:  # Of all that a page lacks, only what the change took away shows it.
            now = self._texts.get(part.path, part.text)
            return any(has_wording(part.text, word) and not mentions(now, word) for word in self.words)
        if part.kind == "style":
            return part.name in self.entry.styled_by or any(mentions(part.text, mark) for mark in self._selected)
        if self._names_its_element(part.text):
            return True
        if self._written_at:  # Then a variable or an address of the same name is a coincidence.
            return bool(self._in_markup.search(html.unescape(part.text)) or self._is_in(part))
        return any(has_wording(part.text, word) for word in self.words)

    def _has_turned(self, action: Entry) -> bool | None:
        if action.number not in self._turned:
            is_known = self._turned_in_replay and action is self._action
            self._turned[action.number] = is_known or has_turned(self.entry, action, self._entries)
        return self._turned[action.number]

    @cached_property
    def words(self) -> list[str]:
        """What it looks for."""
        step, hit = self._step, self.entry.record.hit
        if step.spec.takes == "target":
            target = parse_target(step.subject)
            subject = [target.value] if target.kind in ("text", "role") else []
            found = [step.text or "", step.contains or "", step.value or "", *subject, hit.name if hit else ""]
        else:
            found = [*re.findall(r"(?<!\S)/\S+", step.subject), step.subject, step.contains or ""]
        return [word for text in found if len(word := text.strip("* ")) > 1]

    @cached_property
    def _selected(self) -> list[str]:
        """The ids and classes in its selector or script."""
        step = self._step
        is_code = step.has(Trait.FREE_TEXT) or (step.target and parse_target(step.target).kind in ("css", "testid"))
        return re.findall(r"""(?:["'=\s][.#]|#|testid=)([\w-]{2,})""", step.subject) if is_code else []

    def _names_its_element(self, source: str) -> bool:
        step = self._step
        if step.verb == "expect_title":
            return bool(_TITLE.search(source))
        # A field's name stands for its value, not for its label.
        field = marks_of(self.entry, "name") if step.value is not None or step.state else []
        return any(mentions(source, mark) for mark in (*self._selected, *field)) or any(
            re.search(rf"""#{mark}(?![\w-])|(?<!type=)["'`]{mark}["'`]|(?<![\w.-]){mark}\.\w""", source)
            for mark in map(re.escape, marks_of(self.entry, "id", "data-testid"))
        )

    def _is_on_the_way(self, part: Part, steps: Collection[int]) -> bool:
        """A row or a mail is the last action's doing: the part ran for it or its page, or names the column."""
        if not self._action:
            return False
        if (place := self._step.within) and "." in place and mentions(part.text, place.rpartition(".")[2]):
            return True
        first = Claim(self._action, self._earlier, self._texts).loaded_at
        if self._action.step.has(Trait.LOADS):
            first = self._action.record.number
        return any(max(first, 1) <= step <= self.entry.record.number for step in steps)

    @cached_property
    def _cause(self) -> Entry | None:
        """The last action, but for loads of the page that it left: those show what it did too."""
        for one in reversed(self._earlier):
            if one.is_action and not one.record.failure:
                if not one.step.has(Trait.LOADS):
                    return one
                if one.page != page_of(one.record.url_before):
                    break
        return None

    def _is_brought_about_by(self, part: Part, steps: Collection[int]) -> bool:
        if not (action := self._cause) or not self._has_turned(action):
            return False
        record = action.record
        if action.step.has(Trait.ENTERS) and action is self._action and self._is_of_the_field_of(action):
            return False  # The browser does that by itself.
        used = (*marks_of(action, "id", "name", "data-testid"), record.hit.name if record.hit else "")
        if any(mentions(part.text, word) for word in used) or self._followed_a_link_of(part, steps, action):
            return True
        ran_in_it = any(record.number <= step <= self.entry.record.number for step in steps)
        if not (action.loaded_page or page_of(record.url) != page_of(record.url_before)):
            return ran_in_it
        # All of a new page's code runs as it comes, so only the code behind a write has brought that page about.
        return ran_in_it and bool(action.writes) and part.kind != "markup" and not self._only_logs_in(action, part)

    def _is_of_the_field_of(self, action: Entry) -> bool:
        own, other, step = self.entry.record.hit, action.record.hit, self._step
        is_same = own and other and (own.role, own.name) == (other.role, other.name)
        return bool(is_same) and (
            step.value in (action.step.typed, *action.step.all_values)
            if step.value is not None
            else step.state in ("checked", "unchecked")
        )

    def _only_logs_in(self, action: Entry, part: Part) -> bool:
        is_of_login = re.search("(?i)password|log_?in|sign_?in|auth", f"{part.path} {part.text}")
        return follows_secret(self._earlier, action) and not is_of_login

    @cached_property
    def _typed_in(self) -> Entry | None:
        """The step that typed what it looks for. The field itself shows that only after a load."""
        if self.entry.denies:
            return None
        typed = (one for one in self._earlier if any(mentions(word, one.step.typed) for word in self.words))
        return next((one for one in typed if self._step.value is None or one.record.number < self.loaded_at), None)

    def _shows_what_was_typed(self, part: Part, steps: Collection[int]) -> bool:
        """The part ran as the value was entered or sent."""
        if not (typed := self._typed_in) or part.kind == "markup":
            return False
        actions = (one for one in self._earlier[typed.number - 1 :] if one.is_action and one.record.number in steps)
        return any(
            (one.writes or not (one.loaded_page or one.step.has(Trait.LOADS))) and not self._only_logs_in(one, part)
            for one in actions
        )

    def _followed_a_link_of(self, part: Part, steps: Collection[int], action: Entry) -> bool:
        """The part computes a link, and one with a computed name was followed on a page where it ran."""
        is_link = action.record.hit is not None and action.record.hit.role == "link"
        if not (is_link and _COMPUTED_LINK.search(part.text)):
            return False
        pressed = Claim(action, self._earlier, self._texts)
        return not pressed._written_at and any(pressed.loaded_at <= step < action.record.number for step in steps)

    def _is_in_reach(self, steps: Collection[int]) -> bool:
        """It ran as the app started or as this page came, or for an action before which the expectation was false."""
        for step in (step for step in steps if step <= self.entry.record.number):
            action = next((one for one in self._earlier[::-1] if one.is_action and one.record.number <= step), None)
            if not action:
                return True
            is_load = action.loaded_page or action.step.has(Trait.LOADS)
            if is_load and step >= self.loaded_at:
                return True
            if (action.writes or not is_load) and self._has_turned(action):
                return True
        return False

    @cached_property
    def _is_data(self) -> bool:
        step, hit, action = self._step, self.entry.record.hit, self._action
        if self._typed_in:
            return True
        if step.has(Trait.LOOKS_BACK | Trait.RUNS_SCRIPT):
            return False
        if step.has(Trait.URL_PATTERN):
            # The address that was asked for says nothing; one that the app chose does.
            return bool(action and any(one.status in _REDIRECTS for one in action.record.exchanges))
        if step.verb == "expect_title":  # Most are put together from fixed words.
            return bool(re.search(r"\d", step.subject)) and not self._written_at
        if step.value is not None:
            return bool(step.value) and not any(step.value == one.step.typed for one in self._earlier)
        if step.count is not None and parse_target(step.subject).role in _RECORDS:
            return True
        if hit and hit.role in _LABELLED and not (step.text or step.contains or re.search(r"\d", hit.name)):
            return False
        is_role = parse_target(step.subject).role == step.subject and not (hit or step.text or step.contains)
        return bool(self.words) and not is_role and not self._written_at

    @cached_property
    def _own_text(self) -> str:
        """As a pattern."""
        step, hit = self._step, self.entry.record.hit
        own = step.text or step.contains or (hit.name if hit else "") or (self.words or [""])[0]
        return r"\s+".join(map(re.escape, own.strip("* ").split()))

    @cached_property
    def _in_markup(self) -> re.Pattern[str]:
        text, before = self._own_text, r"\b(?:_|_l|t|trans|translate|gettext\w*)[( ]|\b(?:title|label|alt)="
        return re.compile(rf"(?:>|%\}})\s*{text}\s*(?:<|\{{%)|(?:{before})[\"'`]{text}[\"'`]", re.IGNORECASE)

    def _is_in(self, part: Part) -> bool:
        """On a line of its own, in a translation, or in a string of a script that writes it anew."""
        text = self._own_text
        is_word = text.isalpha() and text.islower()
        return bool(
            re.search(rf"^\s*{text}\s*$" + ("" if is_word else rf"|[\"'`]{text}[\"'`]"), part.text, re.MULTILINE)
        )

    @cached_property
    def _written_at(self) -> list[str]:
        """The lines that lead up to each place where its text is written out, as markup or for translation."""
        if not self._own_text or self._step.value is not None:
            return []
        longest = max(re.findall(r"\w+", self._own_text.replace(r"\s+", " ").casefold()), key=len, default="")
        quoted, found = re.compile(f"[\"'`]{self._own_text}[\"'`]", re.IGNORECASE), []
        for path, source in self._texts.items():
            if longest in source.casefold() and needs_evidence(path):
                source = html.unescape(source)
                places = (quoted if TRANSLATIONS.search(path) else self._in_markup).finditer(source)
                found += ["\n".join(source[max(one.start() - 400, 0) : one.start()].split("\n")[-3:]) for one in places]
        return found

    def _is_under_a_condition_of(self, part: Part) -> bool:
        names = {part.name, *_DEFINED.findall(part.text if part.kind != "markup" else "")} - {"", "class", "className"}
        conditions = [
            line for lead in self._written_at for line in lead.split("\n") if re.search(r"\bif\b|&&|\?", line)
        ]
        return any(mentions(line, name) for line in conditions for name in names)


def only_defines(part: Part) -> set[str] | None:
    """The names that it gives to values or functions, if it does nothing else for a page."""
    is_declared = part.kind == "module" and bool(part.code) and all(map(_DECLARATION.match, part.code))
    if not (is_declared or (part.kind in ("function", "module") and part.steps == frozenset({0}))):
        return None
    return {part.name, *re.findall(r"(\w+)\s*(?::[^=\n]+)?=(?!=)", part.text)} - {""}


def _values_in(markup: str) -> str:
    return " ".join(re.findall(r"""\s(?:value|alt|title|aria-label)=("[^"]*"|'[^']*'|[^\s>]+)""", markup))


def marks_of(entry: Entry, *names: str) -> list[str]:
    attributes = entry.record.hit.fingerprint.get("attributes", {}) if entry.record.hit else {}
    return [attributes[name] for name in names if attributes.get(name)]


def has_wording(source: str, text: str) -> bool:
    """Like `mentions`, but a single word that could be a name in code must be in quotes or between tags."""
    if not text.isidentifier():
        return mentions(source, text)
    word = re.escape(text)
    return bool(
        re.search(
            rf"""(?:^\s*|["'`>][^"'`<>\n]*?(?<![\w./$-])){word}(?![\w(=]|\.\w)[^"'`<>=;\n]*(?:["'`<]|$)""",
            source,
            re.MULTILINE,
        )
    )


def mentions(source: str, text: str) -> bool:
    """As whole words, and not as the name of a tag."""
    words = fold(text).split()
    pattern = r"(?<![\w<])(?<!</)" + r"\s+".join(map(re.escape, words)) + r"(?!\w)"
    return len("".join(words)) > 1 and bool(re.search(pattern, fold(html.unescape(source))))
