"""Makes a check and its lock out of a session's journal."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.loader import MAX_STEPS, stem_of
from pagewitness.checks.format.lock import Lock, noise_of, recorded
from pagewitness.checks.format.templates import literal, references
from pagewitness.checks.saving.durable import SecretNames, with_durable_targets, with_literal_references
from pagewitness.checks.saving.selection import select_steps, until_next_action
from pagewitness.checks.saving.stored import StoredValues
from pagewitness.checks.saving.suggestions import routine_writes, suggest, trouble_in, writes
from pagewitness.checks.saving.twins import with_role
from pagewitness.checks.saving.unique import made_unique, meant_value, slug_of, typed_by, variable_name
from pagewitness.checks.saving.writer import Entry, as_json, as_yaml
from pagewitness.core.errors import Refused
from pagewitness.core.facts import StepRecord
from pagewitness.core.files import path_from
from pagewitness.core.requests import short_url
from pagewitness.core.steps import Step
from pagewitness.core.targets import parse_target
from pagewitness.core.text import fold, one_line, quote, quote_pattern
from pagewitness.core.traits import Trait
from pagewitness.rules.addresses import origin_of
from pagewitness.rules.secrets import Redactor


@dataclass(frozen=True, slots=True)
class Source:
    """What a session knows."""

    journal: Sequence[StepRecord]
    redactor: Redactor
    variables: Mapping[str, str] = field(default_factory=dict)
    secrets: Mapping[str, str] = field(default_factory=dict)  # The declared ones, by name.
    folder: Path = Path()  # Where its relative paths start.
    shown: Sequence[tuple[str, str]] = ()  # The role and name of each thing on the page now, but for fields.
    assigned: Sequence[str] = ()  # The names that the server gave to what it created.


@dataclass(slots=True)
class Draft:
    path: Path
    head: dict[str, Any]
    entries: list[Entry]
    lock: Lock
    notes: list[str]
    secrets: dict[str, str]  # Typed in plain, and now references: their values by environment variable.

    @property
    def text(self) -> str:
        return (as_json if self.path.suffix.lower() == ".json" else as_yaml)(self.head, self.entries)


def draft_check(source: Source, path: Path, *, name: str = "", unique: Sequence[str] = ()) -> Draft:
    kept, left_out = select_steps(source.journal)
    if not any(record.step.spec.group == "action" for record in kept):
        raise Refused(
            "There is nothing to save: no step has worked in this session.", hint="Go through the flow first."
        )
    if len(kept) > MAX_STEPS // 4:
        message = f"The session has {len(kept):,} steps, and a saved check may have {MAX_STEPS // 4}."
        raise Refused(message, hint="Go through the flow in a new session, or save only the `last` steps.")
    drafter = _Drafter(source, path, kept, unique)
    for index, record in enumerate(kept):
        drafter.add(record, kept[index + 1 :])
    drafter.expect_echo()
    drafter.lock.noise = noise_of(kept, drafter.general)
    head = {"name": source.redactor.text(name) or _title(path), "base_url": drafter.origin, "vars": drafter.variables}
    head = {key: value for key, value in head.items() if value}
    notes = [source.redactor.text(note) for note in (*left_out, *drafter.notes, *drafter.advice())]
    return Draft(path, head, drafter.entries, drafter.lock, notes, drafter.secrets.new)


class _Drafter:
    def __init__(self, source: Source, path: Path, kept: list[StepRecord], unique: Sequence[str]) -> None:
        self._source = source
        self._path = path
        self._kept = kept
        self._unique = {meant_value(kept, wanted) for wanted in unique}
        self.origin = next((origin for record in kept if (origin := origin_of(record.url))), "")
        self.general = Generaliser(source.redactor)
        self.secrets = SecretNames(source.secrets, source.redactor)
        self.variables: dict[str, str] = {}
        self.entries: list[Entry] = []
        self.lock = Lock()
        self.notes: list[str] = []
        self._last_step_at = 0
        self._echoed: list[str] = []
        # Until the next action, an expectation of such a value would compare the page with itself.
        self._just_kept: list[str] = []
        self._stored = StoredValues(self.general)
        self._routine = routine_writes(kept)
        self.general.assigned.update(source.assigned)
        if "unique" in source.variables:
            self.general.name_value(source.variables["unique"], "unique")

    def add(self, record: StepRecord, later: list[StepRecord]) -> None:
        if not self.entries and record.step.verb != "open" and origin_of(record.url_before):
            start = literal(short_url(record.url_before, self.origin))
            self.entries.append(Entry(self.secrets.hide(Step("open", start), record)))
        step = with_durable_targets(record, self._source.journal)
        if step is None:
            self.notes.append(f"Left out `{record.step.verb} {record.step.subject}`: its ref has no lasting name.")
            return
        step = with_literal_references(with_role(step, record.hit), self._source.variables)
        self._learn(record, step.typed)
        step = self._generalised(self.secrets.hide(self._portable(step, record), record))
        trouble = self._source.redactor.text(record.failure or trouble_in(record))
        self._last_step_at = len(self.entries)
        self.entries.append(Entry(step, f"when saved: {trouble}" if trouble else "", record))
        self.lock.steps.append(recorded(step.to_data(), record, self.general))
        self._stored.note(record)
        self.general.note_new_rows(record.rows)
        title = one_line(f"{step.verb} {step.subject}", 80)
        if record.failure:
            self.notes.append(
                f"Kept `{title}`, which was false: {one_line(trouble, 160)} "
                "The check fails until the app is mended. If the step was a mistake, delete it."
            )
        elif trouble:
            self.notes.append(f"Nothing is expected of `{title}`, since {trouble}.")
        # What an action did is not to be held up as right when an expectation of it was false.
        elif not any(other.failure for other in until_next_action(later)):
            self._suggest(step, record, later)

    def _suggest(self, step: Step, record: StepRecord, later: list[StepRecord]) -> None:
        own = {other.step.verb for other in until_next_action(later)}
        last = not any(other.step.spec.group != "setting" for other in later)
        stored, notes = self._stored.suggest(record)
        self.notes += notes
        mails = [Step("expect_mail", self.general.name(mail.to[0])) for mail in record.mails[:1] if mail.to]
        for suggestion in [*suggest(record, self.general.for_patterns(), self._routine, last=last), *stored, *mails]:
            if suggestion.verb not in own:
                self._add_suggestion(replace(suggestion, tab=step.tab if step.tab != "new" else None))

    def _add_suggestion(self, step: Step) -> None:
        self.entries.append(Entry(step, "suggested", is_suggested=True))

    def expect_echo(self) -> None:
        """After a form and a redirect there is seldom a message, but the page shows what was sent."""
        last = self._kept[-1]
        has_text = any(entry.step.verb == "expect" for entry in self.entries[self._last_step_at :])
        if has_text or last.step.spec.group != "action" or not writes(last) or trouble_in(last):
            return
        earlier = takewhile(lambda record: not writes(record), reversed(self._kept[:-1]))
        sent = [value for record in earlier if len(value := typed_by(record)) > 2]
        # A value that differs in each run cannot have been there before.
        for value in sorted(sent, key=lambda value: self.general.template(value) == value):
            if echo := next((pair for pair in self._source.shown if fold(pair[1]) == fold(value)), None):
                role = "" if echo[0] == "text" else f"{echo[0]} "
                self._add_suggestion(Step("expect", role + quote_pattern(self.general.name(value))))
                self._echoed.append(value)
                return

    def _learn(self, record: StepRecord, written: str) -> None:
        """`written` is what the step types, as a file has it."""
        step = record.step
        if step.spec.group == "action":
            for name in self._just_kept:
                self.general.name_kept(self._source.variables[name], name)
            self._just_kept.clear()
        if step.has(Trait.REMEMBERS) and step.name in self._source.variables:
            self._just_kept.append(step.name or "")
        elif (typed := typed_by(record)) in self._unique:
            self._unique.remove(typed)
            name = variable_name(record, [*self.variables, *self._source.variables])
            self.variables[name] = made_unique(written)
            self.general.unique_names.add(name)
            if slug := slug_of(typed):
                self.general.name_form(slug, f"{slug}-${{unique}}")
            self.general.name_value(written, name)
        elif typed:
            self.general.keep(typed)

    def _portable(self, step: Step, record: StepRecord) -> Step:
        """Without this machine's port and folders."""
        if step.verb == "open":
            relative = not urlsplit(step.subject).scheme and "${" not in step.subject and step.subject[0] != "/"
            asked = next((exchange.url for exchange in record.exchanges if exchange.kind == "document"), record.url)
            if step.subject[0] == "/" and origin_of(asked) not in (self.origin, ""):
                return replace(step, subject=origin_of(asked) + step.subject)
            return replace(step, subject=short_url(literal(asked) if relative else step.subject, self.origin))
        if self.origin and (step.spec.takes == "request" or step.has(Trait.URL_PATTERN)):
            return replace(step, subject=step.subject.replace(f"{self.origin}/", "/", 1))
        if step.spec.acts_on == "upload":
            home = self._path.absolute().parent
            files = [path_from(home, self._source.folder / file) for file in step.all_values]
            return replace(step, values=tuple(files)) if step.values else replace(step, value=files[0])
        return step

    def _generalised(self, step: Step) -> Step:
        """Only texts that come from the app or go to it: a key, a state or a tab is never a variable."""
        texts = {key: getattr(step, key) for key in ("within", "into", "to", "value", "body", "text", "contains")}
        if not step.has(Trait.KEYWORD):
            texts["subject"] = step.subject
        changed: dict[str, Any] = {key: self._template(text) for key, text in texts.items() if text}
        for key in changed.keys() & {"within", "to", "subject" if step.spec.takes == "target" else "into"}:
            if parse_target(changed[key]).kind in ("text", "role"):
                changed[key] = self.general.target(changed[key])
        return replace(step, **changed)

    def _template(self, text: str) -> str:
        role, mark, rest = text.partition('"')
        return (
            role + mark + self.general.template(rest) if re.fullmatch(r"[a-z]+ ", role) else self.general.template(text)
        )

    def advice(self) -> list[str]:
        notes = [f"Known noise, which no step caused: {one_line(noise, 120)}" for noise in self.lock.noise]
        notes += [f"Set {name} in the environment: it stands for a secret that was typed." for name in self.secrets.new]
        if not any(entry.step.spec.group == "expectation" for entry in self.entries):
            notes.append("Nothing is expected, so a run is `untested`. Add an `expect` step.")
        created = _stored_values(self._kept) + (self._echoed if not any(one.secret for one in self._kept[-3:]) else [])
        if stored := [
            value for value in (*self._stored.created[:1], *created) if self.general.template(value) == value
        ]:
            notes.append(f"If a second run may not reuse {quote(stored[-1], 60)}, save again with it as `unique`.")
        return notes


def _stored_values(records: list[StepRecord]) -> list[str]:
    """What was typed, sent, and then announced: the likely name of something that the flow created."""
    stored: list[str] = []
    typed: list[str] = []
    for record in records:
        typed += [value] if len(value := typed_by(record)) > 2 and not any(references(value)) else []
        if writes(record):
            stored += [value for value in typed if any(value in message.text for message in record.messages)]
            typed = []
    return stored


def _title(path: Path) -> str:
    words = re.sub(r"[-_]+", " ", stem_of(path)).strip()
    return words[:1].upper() + words[1:]
