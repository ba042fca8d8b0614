"""The lock file: what a check's steps came to, and what they did, when it was recorded."""

from __future__ import annotations

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from pagewitness.checks.format.document import shown_path
from pagewitness.checks.format.generalize import Generaliser
from pagewitness.checks.format.loader import stem_of
from pagewitness.checks.format.model import Instruction, Item, Line
from pagewitness.checks.format.record_ids import record_ids
from pagewitness.checks.format.row_effects import RecordedRow, recorded_rows
from pagewitness.checks.format.sent_data import SentData, data_of
from pagewitness.core.errors import BadInput, Refused
from pagewitness.core.facts import Exchange, Hit, StepRecord
from pagewitness.core.files import read_text, write_atomically
from pagewitness.core.text import clip
from pagewitness.core.traits import Trait
from pagewitness.rules.writes import is_write

FORMAT = 1
MAX_BYTES = 10_000_000
_MAX_EFFECTS = 20
_QUERY = re.compile(r"(?:\?|#(?![/!])).*")
_RECORD_AGAIN = "Delete it, then run the check with --record."


class RecordedElement(BaseModel):
    role: str
    name: str
    context: str = ""
    target: str = ""
    within: str | None = None
    fingerprint: dict[str, Any] = {}


class Effects(BaseModel):
    """In the words of expectations: a variable's value is `${name}`, and an id or a time is `*`."""

    url: str = ""  # Empty when the step stayed where it was.
    only_query: bool = False  # Nothing else of the address changed, but for an anchor.
    requests: list[str] = []
    reads: list[str] = []  # Those of `requests` that only read although their method may write: GraphQL queries.
    refused: list[str] = []  # Writes that failed, or were not answered.
    commands: list[str] | None = None  # What its writes asked for, such as mutations; None if that is not known.
    sent: list[SentData] = []  # What its writes held. A lock from before these were kept has none.
    ids: list[str] = []  # Those in the address of its first write, or else of where it went.
    messages: list[str] = []
    downloads: list[str] = []
    dialog: str = ""
    question: str = ""  # The dialog's text.
    shown: list[str] | None = None  # Controls and headings that a click brought up; None if that is not known.
    hidden: list[str] = []  # Those that it took away.
    written: list[RecordedRow] = []  # Its rows, if they drew no warning.
    keeps_values: bool = False  # Nor did any of its typed values.

    @property
    def has_rows(self) -> bool:
        return bool(self.written) or self.keeps_values

    def is_write(self, request: str) -> bool:
        return request not in self.reads and is_write(request.partition(" ")[0])


class Recorded(BaseModel):
    step: dict[str, Any]  # As written. It ties the entry to its step, so editing one step leaves the others' entries.
    target: RecordedElement | None = None
    drop: RecordedElement | None = None
    effects: Effects = Effects()
    actions: list[Recorded] | None = None  # The way that a model found through a `do` step.


Span = tuple[int, int]  # The first and the last line.
Unseen = Literal["server", "scripts", "styles"]
_GitId = Annotated[str, Field(pattern=r"^([0-9a-f]{40,64}|\?|)$")]


class Footprint(BaseModel):
    """The files that a check used as it passed. Paths start at the repository's root."""

    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
    edited: dict[str, _GitId] = {}  # How the files differed from that commit.
    code: dict[str, list[Span]] = {}  # Run by a server; with the bodies of the functions that its start did not call.
    templates: list[str] = []
    sent: list[str] = []  # To the browser, as they are.
    built: list[str] = []  # Into a script or style sheet, says its source map.
    named: list[str] = []  # An address had their name, and its answer was something else.
    unseen: list[Unseen] = []  # What it used that could not be traced to files.
    only_files: bool = False  # No server did more for it than send files.


class Lock(BaseModel):
    format: int = FORMAT
    steps: list[Recorded] = []
    noise: list[str] = []  # Problems that no step caused. They excuse only others that no step caused.
    files: Footprint | None = None

    def entries(self, items: Iterable[Item]) -> list[Recorded | None]:
        """The entry of each item, or None for one that was added or edited since. Equal steps pair up in order."""
        by_step: dict[str, deque[Recorded]] = defaultdict(deque)
        for entry in self.steps:
            by_step[_key(entry.step)].append(entry)
        return [same.popleft() if (same := by_step[_key(written(item))]) else None for item in items]


def written(item: Item) -> dict[str, Any]:
    if isinstance(item, Line):
        return item.step.to_data()
    return {"do" if isinstance(item, Instruction) else "run": item.text}


def _key(step: dict[str, Any]) -> str:
    return json.dumps(step, sort_keys=True)


def recorded(step: dict[str, Any], record: StepRecord, general: Generaliser) -> Recorded:
    # A fingerprint holds the page's text around its element, and only an action's is ever used.
    hit = record.hit if record.step.spec.group == "action" else record.hit and replace(record.hit, fingerprint={})
    return Recorded(
        step=step,
        target=_element(hit, general),
        drop=_element(record.drop, general),
        effects=effects_of(record, general),
    )


def _element(hit: Hit | None, general: Generaliser) -> RecordedElement | None:
    if hit is None:
        return None
    facts = {name: getattr(hit, name) for name in RecordedElement.model_fields}
    return RecordedElement.model_validate(general.data(facts))


def effects_of(record: StepRecord, general: Generaliser) -> Effects:
    requests = (general.request(exchange, record.url) for exchange in record.exchanges if is_effect(exchange))
    writes = [one for one in record.exchanges if _is_asked_for(one) and one.is_write]
    refused = (f"{one.method} {general.address(one.url, record.url)}" for one in writes if not is_effect(one))
    has_gone = record.url != record.url_before
    effects = Effects(
        url=general.address(record.url, record.url) if has_gone else "",
        only_query=has_gone and _QUERY.sub("", record.url) == _QUERY.sub("", record.url_before),
        requests=list(dict.fromkeys(requests))[:_MAX_EFFECTS],
        refused=list(dict.fromkeys(refused))[:_MAX_EFFECTS],
        sent=sent_by(record, general),
        ids=record_ids(writes[0].url if writes else record.url if has_gone else "", record.url_before),
        messages=[general.message(message.text) for message in record.messages][:_MAX_EFFECTS],
        downloads=[general.message(download.name) for download in record.downloads if not download.failure],
        dialog=record.dialog.kind if record.dialog else "",
        question=clip(general.message(record.dialog.message), 200) if record.dialog else "",
    )
    warned = {finding.kind for finding in record.findings}
    if record.rows and "rows" not in warned:
        effects.written, effects.keeps_values = recorded_rows(record.traced_rows, general), "data" not in warned
    written = {general.request(one, record.url) for one in record.exchanges if one.is_write}
    effects.reads = [each for each in effects.requests if effects.is_write(each) and each not in written]
    only_reads = not any(map(effects.is_write, effects.requests))
    if not only_reads:
        effects.commands = [general.message(command) for command in record.commands[:_MAX_EFFECTS]]
    elif record.revealed and record.step.verb == "click":  # After a write, the page would show this run's data.
        effects.shown = [general.message(name) for name in record.revealed.shown]
        effects.hidden = [general.message(name) for name in record.revealed.hidden]
    return effects


def sent_by(record: StepRecord, general: Generaliser) -> list[SentData]:
    label = record.hit.name if record.hit and record.step.has(Trait.PRESSES) else ""
    return [data_of(sent, general, record.url_before, label) for sent in record.sent[:_MAX_EFFECTS]]


def is_effect(exchange: Exchange) -> bool:
    """A request for a page or for data, which the step caused and which worked."""
    worked = exchange.status is not None and not exchange.went_wrong
    return worked and _is_asked_for(exchange)


def _is_asked_for(exchange: Exchange) -> bool:
    return not exchange.background and exchange.kind in ("document", "fetch", "xhr")


def noise_of(records: Iterable[StepRecord], general: Generaliser) -> list[str]:
    findings = (finding for record in records for finding in record.findings)
    return sorted({general.noise(f.summary) for f in findings if f.may_be_noise and f.severity == "problem"})


def lock_path(check_file: Path) -> Path:
    return check_file.with_name(f"{stem_of(check_file)}.lock.json")


def read_lock(check_file: Path) -> Lock:
    """An empty lock when the check has none."""
    path = lock_path(check_file)
    if not path.exists():
        return Lock()
    shown = shown_path(path)
    try:
        data = json.loads(read_text(path, MAX_BYTES))
    except json.JSONDecodeError as error:
        raise BadInput(f"{shown}:{error.lineno}:{error.colno}: {error.msg}.", hint=_RECORD_AGAIN) from None
    except (RecursionError, ValueError):
        data = None
    version = data.get("format") if isinstance(data, dict) else None
    if not isinstance(version, int):
        raise BadInput(f"{shown} is not a lock file: it has no `format`.", hint=_RECORD_AGAIN)
    if version > FORMAT:
        raise BadInput(f"{shown} has format {version}; this version reads {FORMAT}.", hint="Upgrade pagewitness.")
    try:
        return Lock.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        where = clip(".".join(map(str, first["loc"])), 80)
        raise BadInput(f"{shown}: `{where}`: {first['msg']}.", hint=_RECORD_AGAIN) from None


def write_lock(check_file: Path, lock: Lock) -> None:
    """One step to a line, so that a change to one step is a change to one line."""
    if _is_another_tools(path := lock_path(check_file)):
        raise Refused(f"{path} is another tool's file, and was kept.", hint="Give the check another name.")
    steps = (json.dumps(entry.model_dump(exclude_defaults=True), ensure_ascii=False) for entry in lock.steps)
    noise = json.dumps(lock.noise, ensure_ascii=False)
    body = ",\n".join(f"  {step}" for step in steps)
    files = f',\n "files": {_one_to_a_line(lock.files)}' if lock.files else ""
    write_atomically(path, f'{{\n "format": {FORMAT},\n "noise": {noise},\n "steps": [\n{body}\n ]{files}\n}}\n')


def _one_to_a_line(footprint: Footprint) -> str:
    parts = footprint.model_dump(exclude_defaults=True).items()
    return "{\n" + ",\n".join(f'  "{name}": {json.dumps(value)}' for name, value in parts) + "\n }"


def _is_another_tools(path: Path) -> bool:
    """Such as NuGet's `packages.lock.json`. What is no JSON at all is taken for ours, broken by a merge."""
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return bool(data) and not (isinstance(data, dict) and {"format", "steps"} & data.keys())
