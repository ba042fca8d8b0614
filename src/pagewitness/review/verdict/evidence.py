"""Says of each part of a change whether the review has evidence for it, and if not, what would give some."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass, field
from itertools import product, starmap
from urllib.parse import unquote

from pagewitness.core.text import one_line, quote
from pagewitness.evidence.bundle.model import Shown, Unproven, Waived
from pagewitness.replies.rows import describe_fate
from pagewitness.review.change.endpoints import Endpoint
from pagewitness.review.live.ticks import written_ticks
from pagewitness.review.live.trail import Entry, follows_secret, page_of
from pagewitness.review.live.writes import Written, written_values
from pagewitness.review.verdict.misses import doubted_writes, emptied_columns
from pagewitness.review.verdict.outputs import Outputs
from pagewitness.review.verdict.parts import Part
from pagewitness.review.verdict.seen import Seen
from pagewitness.review.verdict.ties import Claim, has_wording, mentions, only_defines
from pagewitness.rules.media_queries import viewport_for

_SENDS = re.compile(r"\bfetch\(|stringify\(|FormData\(|\.(?:post|put|patch|ajax)\(")
_ADDRESSES = re.compile(r"\b(?:form)?action=|\bhx-|\bfetch\(|(?<![a-z])(?:id|pk|index0?)\b|[a-z]Id\b")
_FIELD = re.compile(r"<(?:input|select|textarea)\b|\bform\.|\bname=", re.IGNORECASE)
_NOUNS = {"function": "the function", "module": "it", "markup": "the markup", "style": "the rule", "file": "it"}


@dataclass(slots=True)
class Evidence:
    shown: list[Shown] = field(default_factory=list)
    unproven: list[Unproven] = field(default_factory=list)
    waived: list[Waived] = field(default_factory=list)
    base_could_help: bool = False  # An expectation that is false there would be evidence for a part that has none.
    is_inferred: bool = False  # No expectation has text that the change wrote.
    can_be_compared: bool = False  # Some evidence follows no write, and so can be tried on the base unasked.


def weigh(seen: Seen) -> Evidence:
    return _Weighing(seen).evidence()


class _Weighing:
    def __init__(self, seen: Seen) -> None:
        self._seen, self._result = seen, Evidence()
        held = [entry for entry in seen.entries if entry.is_expectation and not entry.record.failure]
        # If the change alters a page and nothing is false on the base, then those that hold there have missed it.
        self._missed = {} if seen.replayed.false_on_base else seen.replayed.differences
        blind = {trial.number for trial in seen.replayed.trials if self._missed and trial.outcome == "true"}
        held = [entry for entry in held if entry.number not in blind]
        turned = seen.replayed.turned_true
        self._claims = [Claim(one, seen.entries, seen.texts, turned_in_replay=one.number in turned) for one in held]
        self._false = [claim for claim in self._claims if claim.entry.number in seen.replayed.false_on_base]
        self._edited_since = {entry.number: _edited_since(entry, seen) for entry in seen.entries}
        self._requests = {entry.number: _requests_of(entry) for entry in seen.entries}
        self._reached = {part: self._reach(part) for part in seen.parts}
        self._outputs = Outputs(seen, lambda endpoint: any(self._asks(one, endpoint) for one in seen.entries))
        # One that is about any part shows the change at work, and so speaks for all that ran before it.
        self._about_change = [
            claim
            for claim in self._claims
            if claim in self._false or any(claim.is_about(*reached) for reached in self._reached.items())
        ]

    def evidence(self) -> Evidence:
        for part in self._seen.parts:
            if (shown := self._shown(part)) and (unseen := self._why_unseen(part)):
                self._lacks(part.path, part.span, part.where, f"{_name(part)} {unseen}")
            elif shown:
                self._result.shown.append(shown)
            elif self._lacks(part.path, part.span, part.where, self._why_not(part)):
                is_hopeless = not self._reached[part] and (part.steps is not None or part.declares)
                self._result.base_could_help |= bool(self._claims) and not is_hopeless and not self._false
        for value in (*written_values(self._seen.entries), *written_ticks(self._seen.entries)):
            self._weigh_value(value)
        server_code = "\n".join(part.text for part in self._seen.parts if part.kind == "function")
        for action, why in doubted_writes(self._seen.entries, self._seen.version, server_code):
            self._weigh_write(action, why)
        for action, table, column in emptied_columns(self._seen.entries, self._seen.version):
            why = f"{one_line(f'{table}.{column}', 80)} lost its value unasked. If that is meant, expect it."
            self._weigh_write(action, why, naming=column)
        pairs = product(self._claims, self._seen.parts)
        # A new label shows that the change is there, and says nothing of a value beside it.
        is_direct = any(starmap(self._shows_new_text, pairs)) and not any(
            map(self._outputs.printed_by, self._seen.parts)
        )
        self._result.is_inferred = bool(self._result.shown) and not is_direct
        self._result.can_be_compared = self._has_evidence_before_writes()
        return self._result

    def _has_evidence_before_writes(self) -> bool:
        writes = (
            one.number for one in self._seen.entries if one.writes and not follows_secret(self._seen.entries, one)
        )
        first_write = next(writes, len(self._seen.entries) + 1)
        return any(one.step and one.step < first_write for one in self._result.shown)

    def _lacks(self, path: str, span: tuple[int, int], where: str, why: str) -> bool:
        """False if it is waived."""
        if waiver := next((one for one in self._seen.waivers if one.covers(path, *span)), None):
            self._result.waived.append(Waived(where, waiver.because, why))
        else:
            self._result.unproven.append(Unproven(where, why))
        return not waiver

    def _reach(self, part: Part) -> frozenset[int]:
        """The records in which it ran or, if that was not measured, in which there was a sign of it."""
        # What only registers a route has run long before the route is used.
        is_registration = part.declares and part.steps and (part.kind == "module" or not any(part.steps))
        if part.steps is not None and not is_registration:
            return part.steps
        entries = [entry for entry in self._seen.entries if part.path not in self._edited_since[entry.number]]
        name = posixpath.basename(part.path)
        guessed = (*part.routes, Endpoint(name), Endpoint("/" if name == "index.html" else name))
        steps = {
            one.record.number for one in entries if any(self._asks(one, each) for each in part.declares or guessed)
        }
        if part.declares:
            return frozenset(steps)
        if part.kind == "style" and (styled := {one.record.number for one in entries if part.name in one.styled_by}):
            return frozenset(styled)
        current = {entry.record.number for entry in entries}
        presses = (
            Claim(one, self._seen.entries, self._seen.texts) for one in entries if one.is_action and one.record.hit
        )
        steps |= {one.entry.record.number for one in presses if self._shows_new_text(one, part)}
        fresh = (claim for claim in self._claims if claim.loaded_at in current)
        return frozenset(steps | {claim.loaded_at for claim in fresh if self._shows_new_text(claim, part)})

    def _claims_for(self, part: Part) -> list[Claim]:
        """One from before an edit of its file counts only if all of the part, as it is now, had run by then."""
        return [
            claim
            for claim in self._claims
            if part.path not in self._edited_since[claim.entry.number]
            or (part.whole_by is not None and part.whole_by <= claim.entry.record.number)
        ]

    def _asks(self, entry: Entry, endpoint: Endpoint) -> bool:
        return any(endpoint.serves(*request) for request in self._requests[entry.number])

    def _shows_new_text(self, claim: Claim, part: Part) -> bool:
        """Text that the project has in this part alone, and did not have before, can have come from nowhere else."""
        if claim.entry.denies:
            return False
        file = next(file for file in self._seen.files if file.path == part.path)
        new = "\n".join(file.added.get(number, "") for number in part.lines or file.added)
        rest = "\n".join(line for number, line in enumerate(file.text.split("\n"), 1) if number not in file.added)
        others = (text for path, text in self._seen.texts.items() if path != part.path)
        words = [word for word in claim.words if has_wording(new, word) and not mentions("\n".join(file.removed), word)]
        if not words:
            return False
        elsewhere = re.compile(
            rf"(?<![\w/]){re.escape(words[0])}", re.IGNORECASE
        )  # Not in an address or a longer name.
        return not any(map(elsewhere.search, (rest, *others)))

    def _shown(self, part: Part) -> Shown | None:
        steps, (first, last) = self._reached[part], part.span
        for hunk in self._seen.replayed.hunks:
            is_same = hunk.path == part.path and hunk.line <= last and first <= hunk.last
            if is_same and hunk.outcome == "noticed" and hunk.missed_by and part.steps != frozenset():
                entry = self._seen.entries[hunk.missed_by[0] - 1]
                return Shown(part.where, f"{entry} is false without it", entry.number)
        # Nothing can be expected of a picture or a font but that the page which asked for it is whole.
        is_asset = part.kind == "file" and not part.text.strip()
        data = self._data_of(part) if _ran_whole(part) else []
        current = [one for one in self._claims_for(part) if is_asset or one in self._about_change or one in data]
        # A fix may keep a thing as it was, where the base changes it.
        claims = [
            claim
            for claim in current
            if claim.follows(steps) or (claim in self._false and any(one <= claim.entry.record.number for one in steps))
        ]
        # What is about another part speaks only for lines without which it was not there.
        if part.kind == "function" and not any(claim.is_about(part, steps) or claim in data for claim in claims):
            needed = [[one for one in claims if one.may_rest_on(line)] for line in part.line_steps]
            claims = claims if all(needed) else []
        claims.sort(key=lambda claim: (not claim.is_about(part, steps), claim not in self._false))
        if claims:
            entry = claims[0].entry
            sign = "ran" if part.steps is not None else "was not measured, but was reached"
            more = ", which is false on the base" if claims[0] in self._false else ""
            return Shown(part.where, f"{_name(part)} {sign}, and then {entry} held{more}", entry.number)
        if (false := [one for one in current if one in self._false]) and part.steps is None and not part.declares:
            entry = false[0].entry
            return Shown(part.where, f"{_name(part)} was not measured, but {entry} is false on the base", entry.number)
        return None

    def _why_unseen(self, part: Part) -> str:
        steps = self._reached[part]
        claims = [one for one in self._claims_for(part) if one.follows(steps) or one in self._false]
        return self._outputs.why_unseen(part, steps, claims)

    def _data_of(self, part: Part) -> list[Claim]:
        """Each changed line must have run for some of it: a handler's lines do not run for the page that binds it."""
        claims = [claim for claim in self._claims_for(part) if claim.shows_data_of(part, self._reached[part])]
        if not all(any(claim.shows_data_of(part, steps) for claim in claims) for steps in part.line_steps):
            return []
        if (names := only_defines(part)) is None:
            return claims
        others = (one for one in self._seen.parts if only_defines(one) is None)
        users = [one for one in others if any(mentions(one.text, name) for name in names)]
        return [claim for claim in claims if any(claim.shows_data_of(one, self._reached[one]) for one in users)]

    def _why_not(self, part: Part) -> str:
        name, steps = _name(part), self._reached[part]
        routes = one_line(", ".join(map(str, (part.declares or part.routes)[:3])), 150)
        if steps:
            verb = "ran" if part.steps is not None else "was reached"
            wish = "an element that it styles" if part.kind == "style" else "what it shows or does"
            later = [one for one in self._seen.entries if one.is_expectation and one.record.number >= min(steps)]
            if false := next((one for one in reversed(later) if one.record.failure), None):
                return f"{name} {verb}, but {false} was false afterwards."
            if later and self._missed:
                number, told = next(iter(self._missed.items()))
                missed = self._seen.entries[number - 1]
                return f"{name} {verb}, but {missed} holds on the base too, while {told}. Expect what differs."
            if not later:
                return f"{name} {verb}, but nothing was expected afterwards. Expect {wish}{_under(part)}."
            if not _ran_whole(part) and any(claim.shows_data_of(part, steps) for claim in self._claims_for(part)):
                return f"{name} ran only in part. Make its other changed lines run, or expect what the change alters."
            return (
                f"{name} {verb}, but no expectation afterwards has to do with the change. Expect {wish}{_under(part)}."
            )
        if part.steps is not None and not (part.declares and part.steps):
            if part.kind == "style":
                return f"{name} matched no element. Bring one up{_under(part)}, and expect it."
            cause = f" ({part.not_measured})" if part.not_measured else ""
            start = f"Request {routes}" if part.declares else f"Use it at {routes}" if routes else "Use it"
            subject = f"the changed code in {name}" if part.name else name
            return f"{subject} never ran{cause}. {start}, and expect its outcome."
        if routes:
            was_edited = any(part.path in paths for paths in self._edited_since.values())
            fate = "not requested since the last edit" if was_edited else "never requested"
            return f"{routes} was {fate}. Go there, and expect the outcome."
        failure = self._seen.replayed.failure
        return f"not measured ({part.not_measured}). Expect something that is false on the base. {failure}".strip()

    def _weigh_value(self, value: Written) -> None:
        if not (place := self._sender_of(value)):
            if value.is_lost:  # Changed code may lose a field by not naming it.
                lost = (
                    describe_fate(value.fate) if value.fate else f"{value.title} {quote(value.value, 60)} is in no row"
                )
                self._weigh_write(value.entry, f"{lost}. Reload, and expect it.")
            return
        where, said = f"{place[0]}:{place[1]}", f"{value.title} {quote(value.value, 60)}, sent in {value.entry},"
        if by := value.confirmed_by:
            how = f"was read back in {by}" if by.is_expectation else "was seen in a row"
            self._result.shown.append(Shown(where, f"{said} {how}", by.number))
        elif value.fate:
            why = f"in {value.entry}, {describe_fate(value.fate)}. If that is meant, say so with `expect_stored`."
            self._lacks(place[0], (place[1], place[1]), where, why)
        else:
            why = f"{said} is unconfirmed: it was seen in no row, and not read back. Reload, and expect it."
            self._lacks(place[0], (place[1], place[1]), where, why)

    def _weigh_write(self, action: Entry, why: str, naming: str = "") -> None:
        """It counts against the code that ran for it, or else that made its page. The next page has no hand in it."""
        at, loaded_at = action.record.number, Claim(action, self._seen.entries, {}).loaded_at
        shown = {one.where for one in self._result.shown}
        ran = [one for one in self._seen.parts if at in self._reached[one] and one.kind in ("function", "module")]
        before = [one for one in self._seen.parts if any(loaded_at <= step < at for step in self._reached[one])]
        suspects = ran or [one for one in before if one.kind != "style" and _ADDRESSES.search(one.text)]
        suspects = [one for one in suspects if not naming or mentions(one.text, naming)]
        if part := next((one for one in suspects if one.where in shown), None):
            self._result.shown = [one for one in self._result.shown if one.where != part.where]
            self._lacks(part.path, part.span, part.where, f"in {action}, {why}")

    def _sender_of(self, value: Written) -> tuple[str, int] | None:
        """The changed line that passes its field on, preferring one that did not before; or that made the request."""
        files = {file.path: file for file in self._seen.files}
        places = []
        for part in self._seen.parts:
            file, ran_then = files[part.path], value.entry.record.number in (part.steps or ())
            for number in part.lines if part.kind != "style" and part.steps != frozenset() else ():
                line, before = file.added.get(number, ""), file.replaced.get(number, "")
                names = [name for name in value.names if _passes_on(line, name)]
                is_old = any(mentions(before, name) for name in names)
                # A field's markup sends it too, but not by a new label or class.
                if names and (part.kind != "markup" or (_FIELD.search(line) and not is_old)):
                    places.append((int(is_old), part.path, number))
                elif ran_then and _SENDS.search(line):
                    places.append((2, part.path, number))
        return min(places)[1:] if places else None


def _edited_since(entry: Entry, seen: Seen) -> set[str]:
    others = (path for path, at in seen.written_at.items() if at > entry.began)
    return {*seen.version.code_edited_since(entry.version), *others}


def _requests_of(entry: Entry) -> set[tuple[str, str]]:
    answered = (one for one in entry.record.exchanges if not one.mocked and one.status not in (404, 405))
    asked = {(one.method, unquote(page_of(one.url))) for one in answered}
    has_moved = entry.is_action and entry.page != page_of(entry.record.url_before)  # A page's router asks for nothing.
    return asked | ({("GET", unquote(entry.page))} if has_moved else set())


def _passes_on(line: str, name: str) -> bool:
    """As a key, a field or a member of what was received. To show a value is not to send it."""
    word = re.escape(name)
    as_key = (
        rf"""["'=]{word}["'>]|={word}\s|(?<![\w.])(?<![$>{{]\{{)(?<!\{{\{{ ){word}\s*(?:[:,}}]|=(?![=>])|\.value)"""
    )
    as_member = rf"(?:body|form|data|params|payload|values|input)\.{word}\b|\.{word}\s*=(?!=)"
    as_binding = rf"""(?:model|bind:\w+|value|checked)[\w.)\]]*=["'{{][\w.$]*\b{word}["'}}]"""
    return bool(re.search(f"{as_key}|{as_member}|{as_binding}", line, re.IGNORECASE))


def _ran_whole(part: Part) -> bool:
    return part.steps is None or part.whole_by is not None


def _under(part: Part) -> str:
    """The conditions of a style rule, with a step that meets them."""
    if not part.conditions:
        return ""
    size = viewport_for(part.conditions)
    return f" where `{one_line(' '.join(part.conditions), 120)}` holds" + (f", as after `viewport {size}`" * bool(size))


def _name(part: Part) -> str:
    return one_line(f"`{part.name}`", 80) if part.name else _NOUNS[part.kind]
