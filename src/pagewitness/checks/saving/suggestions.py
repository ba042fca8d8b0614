"""Expectations that hold a step to its outcome, and to nothing that only happened beside it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.lock import is_effect
from pagewitness.core.facts import Exchange, Message, StepRecord
from pagewitness.core.steps import Step
from pagewitness.core.targets import parse_target
from pagewitness.core.text import quote, quote_pattern
from pagewitness.core.traits import Trait
from pagewitness.rules.addresses import host_of, is_loopback
from pagewitness.rules.volatile import shape_of
from pagewitness.rules.words.messages import claims_success, is_under_way, may_be_bad_news

_MAX_REQUESTS = 2
_MAX_MESSAGE_LENGTH = 200
_PART_OF_A_LIST = re.compile(r"\d (?:of|/) \d")  # "Showing 1 to 3 of 3" tells of all the data, and not of the step.
_QUESTION = re.compile(r"\?(?=\s|$)|？")


def trouble_in(record: StepRecord) -> str:
    """What went wrong in the step, or looks as if it did."""
    for finding in record.findings:
        refused_write = finding.exchange is not None and finding.exchange.is_write
        is_expected = finding.exchange is not None and finding.exchange.expected
        if not (finding.background or is_expected) and (finding.is_problem or refused_write):
            return finding.summary
    return next((f"the page said {quote(m.text, 100)}" for m in record.messages if _is_bad_news(m)), "")


def _is_bad_news(message: Message) -> bool:
    """What follows a question warns of what may come: "Delete it? This cannot be undone.\""""
    told, *after_question = _QUESTION.split(message.text)
    return may_be_bad_news(told) or (message.looks_bad and not (after_question or claims_success(told)))


def writes(record: StepRecord) -> bool:
    return any(exchange.is_steps_write for exchange in record.exchanges)


def routine_writes(records: Sequence[StepRecord]) -> set[str]:
    """Those that go along with unlike actions, as the saving of a layout or a usage count does."""
    companions: dict[str, set[frozenset[str]]] = defaultdict(set)
    for record in records:
        kinds = frozenset(map(_kind_of, _own_writes(record)))
        for kind in kinds if len(kinds) > 1 else ():
            companions[kind].add(kinds - {kind})
    return {kind for kind, sets in companions.items() if any(a.isdisjoint(b) for a in sets for b in sets)}


def _kind_of(exchange: Exchange) -> str:
    return f"{exchange.method} {shape_of(exchange.url.partition('?')[0])} {exchange.operation}"


def _own_writes(record: StepRecord) -> list[Exchange]:
    """What a page sends as it loads is seldom the point."""
    if record.step.has(Trait.LOADS):
        return []
    found = []
    for exchange in sorted(record.exchanges, key=lambda each: each.id):
        found += [exchange] if is_effect(exchange) and exchange.is_write and not exchange.mocked else []
        if found and exchange.kind == "document":
            break
    return found


def suggest(record: StepRecord, general: Generaliser, routine: Collection[str], *, last: bool) -> list[Step]:
    if record.step.spec.group != "action" or record.step.has(Trait.BYPASSES_PAGE) or record.dialog:
        return []
    own = [exchange for exchange in _own_writes(record) if _kind_of(exchange) not in routine]
    found = [Step("expect_request", request) for request in _requests(own, record, general)]
    # Where a link leads is put to the test by the next step.
    if record.url != record.url_before and record.step.verb != "open" and (last or not _is_link(record)):
        address = general.address(record.url, record.url)
        if address != general.address(record.url_before, record.url):  # Else it held before the step too.
            found.append(Step("expect_url", address))
    if message := _last_word(record, wrote=bool(own)):
        found.append(Step("expect", _as_target(general.message(message.text))))
    found += [Step("expect_download", general.message(file.name)) for file in record.downloads if not file.failure]
    return found


def _is_link(record: StepRecord) -> bool:
    step = record.step
    return step.verb == "click" and record.hit is not None and record.hit.role == "link" and not step.keys


def _any_local_origin(found: re.Match[str]) -> str:
    return " */" if is_loopback(host_of(found[1])) else found[0]


def _requests(writes: list[Exchange], record: StepRecord, general: Generaliser) -> list[str]:
    requests = (general.request(exchange, record.url_before or record.url) for exchange in writes)
    # Another origin keeps its port only by luck, and a third party's answer is not the app's.
    own = (re.sub(r" (https?://[^/ ]+)/", _any_local_origin, request) for request in requests)
    return [request for request in dict.fromkeys(own) if " http" not in request][:_MAX_REQUESTS]


def _last_word(record: StepRecord, *, wrote: bool) -> Message | None:
    """The last thing that the page announced, which is all that `expect` counts of those that are gone."""
    message = next((message for message in reversed(record.messages) if message.role), None)
    if message is None or len(text := message.text) > _MAX_MESSAGE_LENGTH or not re.search(r"[^\W\d]", text):
        return None
    if is_under_way(text) or _QUESTION.search(text) or record.step.has(Trait.LOADS | Trait.BROWSES):
        return None
    if _PART_OF_A_LIST.search(text) and not claims_success(text):
        return None
    if wrote or claims_success(text):
        return message
    # A field that is being set talks of its options, and a pop-up of several controls waits for the next step.
    controls = sum(name in text for name in record.revealed.shown) if record.revealed else 0
    return None if record.step.has(Trait.ENTERS) or controls > 1 else message


def _as_target(text: str) -> str:
    target = parse_target(text)
    as_it_is = target.kind == "text" and not target.role and not target.whole and "*" not in text
    return text if as_it_is else quote_pattern(text)
