"""What a run will do. Every file is read, and every mistake found, before a browser starts."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pagewitness.checks.document import shown_path
from pagewitness.checks.loader import Loader
from pagewitness.checks.lock import Lock, read_lock
from pagewitness.checks.model import Check
from pagewitness.checks.templates import NAME, check_variables
from pagewitness.core.errors import BadInput, did_you_mean
from pagewitness.core.text import quote
from pagewitness.evidence.model import CheckResult, Shard

MAX_SHARDS = 10_000
_MAX_MISTAKES = 10


@dataclass(frozen=True, slots=True)
class Job:
    """One check at one of its viewports."""

    check: Check
    file: str  # From the project's folder, so that it names the check on any machine.
    viewport: str = ""

    def result(self) -> CheckResult:
        """With nothing in it yet."""
        variant = self.viewport if len(self.check.viewports) > 1 else ""
        return CheckResult(self.check.name, self.file, variant=variant, tags=list(self.check.tags))

    def lock(self) -> Lock:
        """Read when it is needed: a large suite's locks would fill the memory."""
        return read_lock(self.check.file)


def jobs_of(check: Check, project: Path) -> list[Job]:
    return [Job(check, shown_path(check.file, project), viewport) for viewport in check.viewports or [""]]


def load_checks(files: Iterable[Path], loader: Loader, vet: Callable[[Check], bool]) -> list[Check]:
    """The checks for which `vet` is true. The mistakes of all files are raised as one."""
    checks: list[Check] = []
    mistakes: dict[str, BadInput] = {}
    for file in files:
        try:
            if vet(check := loader.load(file)):
                checks.append(check)
        except BadInput as error:
            mistakes[error.message] = error
            if len(mistakes) == _MAX_MISTAKES:
                break
    if mistakes:
        *earlier, last = mistakes.values()
        raise BadInput("\n".join([*map(str, earlier), last.message]), hint=last.hint)
    return checks


def require_runnable(check: Check, given: Mapping[str, str], secret_fault: Callable[[str], str]) -> None:
    check_variables(check, given, secret_fault)
    read_lock(check.file)


@dataclass(slots=True)
class TagFilter:
    wanted: Collection[str]
    skipped: Collection[str]
    seen: set[str]

    def admits(self, check: Check) -> bool:
        tags = set(check.tags)
        self.seen |= tags
        return not tags.intersection(self.skipped) and (not self.wanted or bool(tags.intersection(self.wanted)))

    def require_known(self) -> None:
        """A misspelt tag would quietly run less than was meant."""
        for tag in self.wanted:
            if tag not in self.seen:
                hint = f"Their tags: {', '.join(sorted(self.seen)) or 'none'}."
                raise BadInput(f"No check has the tag {quote(tag, 40)}.{did_you_mean(tag, self.seen)}", hint=hint)


def parse_variables(pairs: Iterable[str]) -> dict[str, str]:
    given = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not NAME.fullmatch(name.strip()):
            raise BadInput(f"{quote(name, 40)} does not set a variable.", hint="Write it as --var name=value.")
        given[name.strip()] = value
    return given


def parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,5})\s*/\s*(\d{1,5})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= MAX_SHARDS:
        raise BadInput(f"{quote(text, 40)} is not a shard.", hint="Write 1/3, 2/3 or 3/3 for one of three.")
    return int(found[1]), int(found[2])


def take_shard(jobs: Sequence[Job], index: int, total: int) -> tuple[list[Job], Shard]:
    """The same on every machine, whatever the order of the paths."""
    ids = sorted(job.result().id for job in jobs)
    loads = [0] * total
    mine: set[int] = set()
    for group in sorted(_groups(jobs), key=lambda group: (-_weight(group), min(job.result().id for job in group))):
        lightest = loads.index(min(loads))
        loads[lightest] += _weight(group)
        mine.update(map(id, group) if lightest == index - 1 else ())
    suite = hashlib.sha256(" ".join(ids).encode()).hexdigest()[:12]
    return [job for job in jobs if id(job) in mine], Shard(index, total, suite)


def _weight(group: list[Job]) -> int:
    return sum(len(job.check.steps) + 1 for job in group)


def _groups(jobs: Sequence[Job]) -> list[list[Job]]:
    """Machines cannot take turns, so checks that must not overlap go to one shard."""
    linked: list[tuple[set[str], list[Job]]] = []
    for job in (job for job in jobs if job.check.exclusive):
        names, members = set(job.check.exclusive), [job]
        for group in [group for group in linked if group[0] & names]:
            linked.remove(group)
            names, members = names | group[0], members + group[1]
        linked.append((names, members))
    return [members for _, members in linked] + [[job] for job in jobs if not job.check.exclusive]
