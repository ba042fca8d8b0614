"""What a review wrote, value by value, and whether each was then seen in a row or read back."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from pagewitness.core.facts import Exchange, Hit
from pagewitness.core.requests import short_url
from pagewitness.core.targets import parse_target
from pagewitness.core.text import fold, one_line, quote
from pagewitness.core.traits import Trait
from pagewitness.replies.rows import describe_fate
from pagewitness.review.change.diff import ChangedFile
from pagewitness.review.live.causes import who_stores
from pagewitness.review.live.trail import Entry, until_next_action
from pagewitness.rules.rows.fates import Fate, fate_in, is_altered_by_page, is_home
from pagewitness.rules.rows.likeness import likeness
from pagewitness.rules.rows.secrets import MAX_CELL
from pagewitness.rules.rows.sent import Field
from pagewitness.rules.rows.values import holds, text_of
from pagewitness.rules.words.actions import LOGIN_PATH
from pagewitness.rules.words.messages import claims_success


@dataclass(frozen=True, slots=True)
class Written:
    """A typed value that the server accepted."""

    entry: Entry
    title: str
    value: str
    names: tuple[str, ...]  # What code may call its field.
    confirmed_by: Entry | None
    fate: Fate | None = None  # If a row has it in another form or place.
    is_lost: bool = False  # Unconfirmed, and the rows speak against it.


def written_values(entries: Sequence[Entry]) -> list[Written]:
    """One for each field: a lost value, else a confirmed one, else the last. Only the latest code's count."""
    fields: dict[tuple[str, str], Written] = {}
    for entry in entries:
        is_to_login = len(entry.sent) <= 2 or any(LOGIN_PATH.search(one.url) for one in entry.writes)
        is_login = is_to_login and any(field.is_secret for field in entry.sent)
        for field in () if is_login else entry.sent:
            if not field.typed or field.is_secret or field.typed.is_search:
                continue
            value = _written(field, entries[entry.number - 1 :])
            earlier = fields.get(key := (field.name, field.typed.label))
            is_current = earlier and not entry.version.code_edited_since(earlier.entry.version)
            stands = earlier and (earlier.is_lost or (earlier.confirmed_by and not value.is_lost))
            fields[key] = earlier if earlier and stands and is_current else value
    return list(fields.values())


def _written(field: Field, onwards: Sequence[Entry]) -> Written:
    assert field.typed
    entry = onwards[0]
    own = [entry, *until_next_action(onwards[1:])]
    rows = [row for one in own for row in one.record.rows if row.kind != "deleted"]
    # A record keeps only the start of a long cell.
    cut = replace(field, value=field.value[:MAX_CELL])
    fields = [cut if one is field else one for one in entry.sent]
    is_warned = any(finding.kind == "data" for one in own for finding in one.findings)
    # The tables are not known here. After a warning about them, a copy of the request confirms nothing.
    fate = fate_in(rows, cut, fields, lacks_row=is_warned)
    if fate and (fate.kind == "same" or (fate.kind == "recoded" and fold(text_of(fate.cell)) == fold(cut.value))):
        by: Entry | None = next(one for one in own if one.record.rows)
    else:
        by = _stated(fate, own) or _read_back(field, onwards, may_be_in_rows=fate is None)
        by = by or (None if rows or is_warned else _answered(own))
    is_missing = any(is_home(row, cut, fields) and any(map(cut.fits, row.after)) for row in rows)
    is_lost = not by and (fate.is_loss if fate else is_warned or is_missing)
    names = tuple(filter(None, dict.fromkeys((field.title, field.typed.name, field.typed.label))))
    return Written(entry, field.title, field.typed.value, names, by, fate if fate and fate.place else None, is_lost)


def _stated(fate: Fate | None, own: Sequence[Entry]) -> Entry | None:
    """An expectation of the very cell says that its form, or its place, is meant."""
    if not fate or not fate.place:
        return None
    places = {fold(fate.place), fold(fate.place.rpartition(".")[0])} | (set() if fate.kind == "misplaced" else {""})
    stored = (one for one in own if one.step.verb == "expect_stored" and _affirms(one) and one.step.subject.strip("*"))
    return next(
        (one for one in stored if fold(one.step.within or "") in places and holds(fate.cell, one.step.subject)), None
    )


def _answered(own: Sequence[Entry]) -> Entry | None:
    """A form may only ask, as a query or an export does. It gets a file or a result, and no news of a save."""
    write, held = own[0], [one for one in own[1:] if _affirms(one) and not one.record.held_before]
    if any(one.kind != "document" or one.status not in (200, None) for one in write.writes) or success_message(write):
        return None
    hits = [one.record.hit for one in held if one.record.hit]
    if any(claims_success(hit.name) or hit.role in ("status", "alert") for hit in hits):
        return None
    before = {thing.name for thing in write.reading or ()} | {fold(field.value) for field in write.sent}
    results = (one for one in held if (hit := one.record.hit) and _is_result(hit, before))
    return next((one for one in held if one.step.verb == "expect_download"), None) or next(results, None)


def _is_result(hit: Hit, before: Collection[str]) -> bool:
    """A form that saves comes back with what was sent in its list, which no result has beside it."""
    return bool(hit.fingerprint.get("row") or hit.role == "cell") and not any(
        fold(text) in before for text in (hit.name, *hit.fingerprint.get("row", ())) if text
    )


def _read_back(field: Field, onwards: Sequence[Entry], *, may_be_in_rows: bool) -> Entry | None:
    values = {field.value, field.typed.value if field.typed else field.value}
    if field.typed and is_altered_by_page(field):
        values = {field.typed.value}
    is_fresh = False
    for entry in onwards:
        is_fresh = is_fresh or entry.loaded_page
        if (may_be_in_rows if entry.step.has(Trait.READS_SERVER) else is_fresh) and _affirms(entry):
            hit = entry.record.hit
            seen = [*_words(entry), *([hit.context, *hit.fingerprint.get("row", ())] if hit else ())]
            if any(_shows(text, value) for text in seen if text for value in values):
                return entry
    return None


def _shows(text: str, value: str) -> bool:
    """As it was typed, or as a page may show a date or an amount. Of a long text, its start will do."""
    is_measure = not re.search(r"[^\W\dT]", value)
    if is_measure and likeness(value, text) == "same":
        return True
    text, value = fold(text), fold(value)
    is_start = len(text) >= 20 and value.startswith(text.strip("*…"))
    before, after = (r"(?<![\w.,-])", r"(?!\w|[.,]\d)") if is_measure else (r"(?<!\w)", r"(?!\w)")
    return is_start or bool(re.search(before + re.escape(value) + after, text))


def _affirms(entry: Entry) -> bool:
    return entry.is_expectation and not entry.record.failure and not entry.denies


def unconfirmed_writes(entries: list[Entry], is_apps: Callable[[str], bool]) -> list[str]:
    values = (one for one in written_values(entries) if not one.confirmed_by)
    listed = (
        f"{one.entry} {describe_fate(one.fate) if one.fate else f'sent {one.title} {quote(one.value, 60)}'}"
        for one in values
    )
    return list(dict.fromkeys([*listed, *_unconfirmed(entries, is_apps)]))


def _unconfirmed(entries: list[Entry], is_apps: Callable[[str], bool]) -> Iterator[str]:
    """Those that sent no typed value."""
    inputs: list[Entry] = []
    for entry in entries:
        if entry.record.step.has(Trait.ENTERS) and not entry.record.failure:
            inputs.append(entry)
        claim = _claim(entry, is_apps)
        is_login = any(one.record.secret for one in inputs) and entry.record.url != entry.record.url_before
        is_settled = is_login or entry.sent or entry.record.rows
        if claim and not is_settled and not _was_looked_at(entries[entry.number - 1 :], inputs):
            yield f"{entry} {claim}"
        if claim or entry.loaded_page:
            inputs = []


def _claim(entry: Entry, is_apps: Callable[[str], bool]) -> str:
    record = entry.record
    writes = [one for one in entry.writes if is_apps(one.url) and not LOGIN_PATH.search(one.url)]
    if (
        not entry.is_action
        or record.step.has(Trait.BYPASSES_PAGE | Trait.LOADS_ANEW)
        or any(one.mocked for one in writes)
    ):
        return ""
    said = success_message(entry)
    shown = [one for one in writes if said or one.outcome == "done"]
    sent = f"sent {shown[0].method} {one_line(short_url(shown[0].url, record.url), 100)}" if shown else ""
    return " and ".join(filter(None, [sent, said and f"showed {quote(said, 60)}"]))


def success_message(entry: Entry) -> str:
    texts = (message.text for message in entry.record.messages)
    return next((text for text in texts if claims_success(text)), "")


def said_of(write: Exchange, entries: Sequence[Entry]) -> str:
    """The success that the page claimed for it. A slow answer, and the message, may come during a later step."""
    for entry in (one for one in entries if one.record.number >= write.step):
        if entry.is_action and entry.record.number > write.step:
            break
        hit = entry.record.hit if _affirms(entry) and not entry.record.held_before else None
        if said := success_message(entry) or (hit.name if hit and claims_success(hit.name) else ""):
            return said
    return ""


def _was_looked_at(onwards: list[Entry], inputs: list[Entry]) -> bool:
    """An expectation counts if it reads a row or follows a fresh load, and speaks of something that was put in."""
    words = {fold(word) for entry in inputs for word in _words(entry) if word.strip()}
    reloaded = False
    for entry in onwards:
        reloaded = reloaded or entry.loaded_page
        if (reloaded or entry.record.step.verb == "expect_stored") and entry.is_expectation:
            said = fold(" ".join(_words(entry)))
            if not words or any(word in said for word in words):
                return True
    return False


def _words(entry: Entry) -> list[str]:
    step, hit = entry.step, entry.record.hit
    return [step.subject, hit.name if hit else "", *step.all_values, step.text or "", step.contains or ""]


def why_lost(entries: list[Entry], failed: Entry, files: list[ChangedFile]) -> str:
    """For an expectation that failed after a fresh load: the step that had put in what it looked for."""
    if failed.step.has(Trait.READS_SERVER) or failed.denies:  # It looked at no page, or for nothing.
        return ""
    earlier = entries[: failed.number - 1]
    for entry in reversed(earlier):
        record = entry.record
        if _is_looked_for(entry, failed):
            since = earlier[entry.number - 1 :]
            load = next((one for one in since[1:] if one.loaded_page), None)
            if not load or record.failure or not _should_show(entry, load, failed, entries):
                return ""
            writes = [write for one in since[: load.number - entry.number + 1] for write in one.writes]
            sent = ", ".join(f"{one.method} {short_url(one.url, record.url)} -> {one.status}" for one in writes[:3])
            fate = f"the page sent {one_line(sent)}" if sent else "the page sent no write to the server"
            cause = who_stores(record.hit.name if record.hit else "", files)
            return f"lost on reload: {entry} set it, and {fate}" + (f"; {cause}" if cause else "")
    return ""


def _is_looked_for(entry: Entry, failed: Entry) -> bool:
    """The expectation is of the very value that the step entered, or of the state of the control that it set."""
    step, asked, hit = entry.step, failed.step, entry.record.hit
    if not (step.has(Trait.ENTERS) or step.spec.acts_on == "click") or asked.spec.takes != "target":
        return False
    target = parse_target(asked.subject).value
    if asked.state or asked.value is not None:
        return fold(target) in {
            fold(parse_target(step.target).value if step.target else ""),
            fold(hit.name if hit else ""),
        }
    wanted = fold(asked.text or asked.contains or target).strip("* ")
    return step.has(Trait.ENTERS) and wanted in map(fold, (step.typed, *step.all_values))


def _should_show(entry: Entry, load: Entry, failed: Entry, entries: list[Entry]) -> bool:
    """Not a login, a value that a row has, or a page that has nothing to do with the form."""
    form = entries[max(entry.number - 2, 0) : load.number]
    values = (one for one in written_values(entries[: failed.number - 1]) if one.value == entry.step.typed)
    is_stored = any(one.confirmed_by and one.entry.number >= entry.number for one in values)
    return not (is_stored or any(one.record.secret for one in form)) and failed.page in (entry.page, load.page)
