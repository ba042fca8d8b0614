"""Words for what steps did: the outcome line, findings, dialogs and downloads."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

from pagewitness.core.errors import Code
from pagewitness.core.facts import (
    Dialog,
    Download,
    Exchange,
    Finding,
    Flag,
    Hit,
    Message,
    Outcome,
    StepRecord,
    TabEvent,
)
from pagewitness.core.requests import short_url
from pagewitness.core.steps import Step
from pagewitness.core.targets import parse_target
from pagewitness.core.terms import terms
from pagewitness.core.text import count_of, fold, one_line, quote, quote_name, unescape_stars
from pagewitness.core.traits import Trait
from pagewitness.replies.lines import label
from pagewitness.replies.rows import word_server
from pagewitness.replies.sections import PageSection, Sections, StepSection
from pagewitness.rules.caps import gravest
from pagewitness.rules.outcomes import name_of
from pagewitness.rules.secrets import MASK, names_a_secret_field

MAX_FINDINGS = 8
HELD_BEFORE = "it was already so before the last action, and nothing renewed it"
_MAX_WRITES = 6
_UNSEEN = "sent, and the page was left before its answer"
_MAX_MESSAGES = 5
_NOT_LEFT = "not done yet, since the page warns against leaving it"


def masked(record: StepRecord) -> Step:
    """The record's step with a typed password hidden, however short it is."""
    step = record.step
    # A field that was never found cannot say what it is, so its name must.
    field = (step.into or "") if step.has(Trait.KEYSTROKES) else step.subject
    if not record.secret and not (record.hit is None and names_a_secret_field(field)):
        return step
    if step.typed and step.has(Trait.KEYSTROKES):
        return step if "${secret." in step.subject else replace(step, subject=MASK)
    return step if step.value is None or "${secret." in step.value else replace(step, value=MASK)


def describe_step(record: StepRecord) -> str:
    """Such as `click button "Save"`: the verb, and what it came to."""
    step = masked(record)
    if step.spec.takes == "target":
        subject = describe_hit(record.hit) if record.hit and not step.has(Trait.DENIES) else _as_asked(step.subject)
    else:
        subject = quote(step.subject, 60) if step.subject == step.typed != "" else one_line(step.subject, 100)
    words = [step.verb, subject]
    if step.nth:
        words.append(f"(nth {step.nth})")
    if step.within:
        words += ["in", one_line(step.within, 80)]
    if step.into:
        words += ["into", describe_hit(record.hit) if record.hit else one_line(step.into, 80)]
    if step.to:
        is_named = not parse_target(step.to).point
        words += ["to", describe_hit(record.drop) if record.drop and is_named else one_line(step.to, 80)]
    return " ".join(word for word in words if word)


def _as_asked(target: str) -> str:
    return terms().ref(target) if re.fullmatch(r"e\d+", target) else one_line(target, 100)


def describe_with_value(record: StepRecord) -> str:
    """For a reader who did not write the step."""
    step = masked(record)
    values = [quote(value, 80) for value in step.values or ([] if step.value is None else [step.value])]
    manner = [
        *(["twice"] if step.clicks == 2 else []),
        *(f"with {each}" for each in (step.button and f"the {step.button} button", step.keys) if each),
    ]
    return " ".join([describe_step(record), *manner, *(["=", ", ".join(values)] if values else [])])


def describe_hit(hit: Hit) -> str:
    return label(hit.role, hit.name, limit=80) if hit.name else hit.role + terms().tag(hit.ref)


def outcome_of(records: Sequence[StepRecord], earlier: Iterable[Finding] = ()) -> Outcome:
    outcomes = {record.outcome for record in records}
    if "FAILED" in outcomes:
        return "FAILED"
    return "PROBLEM" if "PROBLEM" in outcomes or any(finding.is_problem for finding in earlier) else "OK"


def sections_of(records: Sequence[StepRecord], asked: int, earlier: Iterable[Finding] = ()) -> Sections:
    """What the records themselves say. `asked` counts the steps that were not run too."""
    last = records[-1]
    sections = Sections(outcome_of(records, earlier), _headline(records, asked))
    if last.stops or asked == 1:
        rest = f"{count_of(asked - len(records), 'later step')} not run" if asked > len(records) else ""
        sections.advice = [line for line in (last.hint, rest) if line]
    sections.steps = [
        StepSection(notes=[*record.notes, *[_NOT_LEFT] * is_held_back(record)], page=list(record.seen))
        for record in records
    ]
    sections.steps[-1].running = [f"still running: {', '.join(last.running)}"] if last.running else []
    if held := [str(number) for number, record in enumerate(records, 1) if record.held_before]:
        place = f"step{'s' * (len(held) > 1)} {', '.join(held)}: " if asked > 1 else ""
        sections.facts.append(place + HELD_BEFORE)
    sections.facts += [describe_download(download) for record in records for download in record.downloads]
    sections.facts += [f"mock in force: {mock}" for mock in last.mocks]
    sections.facts += [f"clock in force: {last.clock}"] if last.clock else []
    is_plain = not last.actor or last.step.has(Trait.CHANGES_ACTOR)
    sections.facts += [] if is_plain else [f"as {last.actor}"]
    add_findings(sections, records)
    return sections


def is_held_back(record: StepRecord) -> bool:
    """It was to go to a page, and the one that is open asks first."""
    is_asked = record.dialog is not None and record.dialog.kind == "beforeunload"
    return is_asked and record.step.has(Trait.LOADS) and not record.failure


def _headline(records: Sequence[StepRecord], asked: int) -> str:
    last = records[-1]
    seconds = sum(record.seconds for record in records)
    took = f" ({seconds:.1f} s)" if seconds >= 1 else ""
    if last.stops or (last.failure and asked == 1):
        place = f"step {len(records)} of {asked}, " if asked > 1 else ""
        return f"{place}{describe_step(last)}: {last.failure}"
    if asked > 1:
        false = sum(record.is_soft_failure for record in records)
        return f"{false} of {asked} steps{took}" if false else f"{asked} steps{took}"
    if last.step.has(Trait.LOADS) and last.url == last.step.subject:
        return f"{last.step.verb}{took}"  # The page's own line has the address.
    return f"{describe_step(last)}{took}"


def add_findings(sections: Sections, records: Sequence[StepRecord]) -> None:
    """Each under its step. Once a batch has told many, a step tells only its gravest, and no warnings."""
    room = 2 * MAX_FINDINGS
    warnings = [{_gist(each) for each in record.findings} - {""} for record in records]
    steps_with, told = Counter(gist for gists in warnings for gist in gists), set[str]()
    for section, record, gists in zip(sections.steps, records, warnings, strict=True):
        most = min(MAX_FINDINGS, max(room, int(any(finding.is_problem for finding in record.findings))))
        new = [each for each in record.findings if _gist(each) not in told]
        section.findings = word_findings(new, most=most)
        if len(new) <= most:
            again = max((steps_with[gist] - 1 for gist in gists - told), default=0)
            section.findings += [f"… the like in {count_of(again, 'later step')}"] * bool(again)
            told |= gists
        section.writes = [*word_writes(record.writes, record.url), *(f"  {line}" for line in word_server(record))]
        room -= len(section.findings)


def _gist(finding: Finding) -> str:
    """What a console warning has in common with its repeats; empty for any finding that is told each time."""
    is_plain = finding.kind == "console" and finding.severity == "warning" and not finding.flags
    return re.sub(r"\d+", "0", finding.summary) + finding.source if is_plain else ""


def word_writes(writes: Iterable[Exchange], page_url: str) -> list[str]:
    """The `>` lines."""
    writes = list(writes)
    if len(writes) > _MAX_WRITES + 1:
        writes.sort(key=lambda each: not each.doubt)
    counts = Counter(f"> {one_line(name_of(each, page_url), 120)} {_answer_to(each)}" for each in writes)
    lines = [f"{text} ×{count}" if count > 1 else text for text, count in counts.items()]
    if len(lines) > _MAX_WRITES + 1:
        lines[_MAX_WRITES:] = [f"> … {len(lines) - _MAX_WRITES} more: see logs"]
    return lines


def _answer_to(write: Exchange) -> str:
    status = "" if write.kind == "websocket" else write.status
    return f"{status or ''} {one_line(write.doubt, 160)}".strip() or _UNSEEN


def add_titles(sections: Sections, records: Sequence[StepRecord], asked: int) -> None:
    """Say which step each part is of, unless all of it is of the last action."""
    if asked == 1:
        return
    acted = max((index for index, each in enumerate(records) if each.step.spec.group == "action"), default=-1)
    is_followed = any(record.is_soft_failure or record.seen for record in records[acted + 1 :])
    if not sections.page.outline and is_followed and acted >= 0:
        # Or they would seem to belong to a later step.
        sections.steps[acted].page += sections.page.lines()
        sections.page = PageSection()
    is_needed = False
    for index, (section, record) in enumerate(zip(sections.steps, records, strict=True)):
        is_loose = _was_loose(record) and not record.failure
        has_more = section.body or (index == acted and sections.page.changes)
        if record.is_soft_failure:
            section.title = f"{index + 1}. FAILED {describe_step(record)}: {record.failure}"
            section.notes[:0] = [record.hint] if record.hint and record.code is not Code.NOT_FOUND else []
            is_needed = True
        elif (
            section.notes or is_loose or (section.body and (index != acted or is_followed)) or (is_needed and has_more)
        ):
            # The page's own line has the address.
            is_named = record.step.has(Trait.LOADS) and record.url == record.step.subject and section.is_page_named
            what = record.step.verb if is_named else describe_step(record)
            inline = 0 if record.step.has(Trait.WAITS_FOR_PERSON) else len(section.notes)  # Their steps are a list.
            section.title = ": ".join([f"{index + 1}. {what}", *section.notes[:inline]])
            del section.notes[:inline]
            is_needed = is_needed or bool(section.body) or any(later.writes for later in sections.steps[index + 1 :])


def page_heading(title: str, url: str, known_url: str, tab: str = "") -> str:
    """The address is shortened by what it shares with `known_url`."""
    address = one_line(short_url(url, known_url), 200)
    return " ".join(filter(None, ["page", tab, quote_name(title, 100), address]))


def describe_message(message: Message) -> str:
    return f"{message.role} {quote_name(message.text)}".lstrip()


def word_passed(messages: Sequence[Message]) -> list[str]:
    """Those that are no longer on the page: alerts before the rest, and then the latest."""
    distinct = list({message.text: message for message in messages}.values())
    kept = gravest(distinct, _MAX_MESSAGES, lambda each: each.role == "alert")
    lines = [f"came and went: {describe_message(each)}" for each in kept]
    return [*lines, f"came and went: {len(distinct) - len(kept)} more"] if len(distinct) > len(kept) else lines


def _was_loose(record: StepRecord) -> bool:
    """Plain text that hit something with other words: the reader must be told what."""
    asked = record.step.target
    if not record.hit or not asked or record.step.spec.group == "expectation" or "${" in asked:
        return False
    target = parse_target(asked)
    return target.kind == "text" and _label(unescape_stars(target.value)) != _label(record.hit.name)


def _label(text: str) -> str:
    return fold(text).rstrip(":* ")


def describe_finding(finding: Finding) -> str:
    """`!` is a problem and `?` a warning."""
    kind = "" if finding.kind in ("request", "data", "rows") else f"{finding.kind}: "
    text = f"{'!' if finding.is_problem else '?'} {kind}{one_line(finding.summary)}"
    if finding.detail:
        text += f" {one_line(finding.detail, 200)}"
    if finding.source:
        text += f"  {one_line(finding.source, 150)}"
    expected = Flag.EXPECTED if finding.exchange and finding.exchange.expected else ""
    marks = [mark for mark in (finding.mark, "background" if finding.background else "", expected) if mark]
    return f"{text} ({', '.join(marks)})" if marks else text


def word_findings(findings: Iterable[Finding], hidden: int = 0, *, most: int = MAX_FINDINGS) -> list[str]:
    counts = Counter(describe_finding(finding) for finding in sorted(findings, key=lambda each: not each.is_problem))
    lines = [f"{text} ×{count}" if count > 1 else text for text, count in counts.items()]
    if len(lines) > most:
        lines[most:] = [f"… {len(lines) - most} more: {terms().see_logs}"]
    return [*lines, *([f"{count_of(hidden, 'known error')} hidden"] if hidden else [])]


def describe_dialog(dialog: Dialog) -> str:
    default = f" = {quote(dialog.default, 80)}" if dialog.default else ""
    return f"dialog open: {dialog.kind} {quote(dialog.message, 500)}{default}; {terms().answer_dialog}"


def describe_news(news: str | TabEvent) -> str:
    if isinstance(news, str):
        return news
    if news.kind == "opened":
        return f"new {terms().tab(news.tab)} {one_line(news.url, 150)}; {terms().switch_tab}"
    return f"{terms().tab(news.tab)} closed" + (f"; now in {terms().tab(news.current)}" if news.current else "")


def describe_download(download: Download) -> str:
    fate = f"saved to {download.path}" if download.path else one_line(download.failure) or "is still running"
    return f"download {quote(download.name, 100)} {fate}"


def record_data(record: StepRecord) -> dict[str, Any]:
    """The record as JSON data, for `--json` and the HTTP API."""
    data = asdict(replace(record, hit=None, drop=None, scope=None, writes=[], sent=[], traced_rows=[], revealed=None))
    del (
        data["traced_rows"],
        data["secret"],
        data["writes"],
        data["sent"],
        data["drop"],
        data["scope"],
        data["revealed"],
        data["commands"],
        data["culprit"],
        data["is_stand_in"],
    )
    for finding in data["findings"]:
        finding["mark"] = ", ".join(finding.pop("flags"))
    hit = record.hit and {
        one.name: getattr(record.hit, one.name) for one in fields(record.hit) if one.name != "fingerprint"
    }
    return {
        **data,
        "step": masked(record).to_data(),
        "hit": hit,
        "outcome": record.outcome,
        "unavailable": record.unavailable,
    }
