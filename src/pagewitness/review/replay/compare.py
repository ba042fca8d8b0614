"""Replays a review on the base, on the change, and on the change without each of its hunks."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from pagewitness.app.services.address import is_answering, port_of
from pagewitness.app.services.group import Services
from pagewitness.core.errors import PagewitnessError, Unavailable
from pagewitness.core.progress import tell_progress
from pagewitness.core.text import one_line
from pagewitness.review.change.diff import ChangedFile
from pagewitness.review.live.current_change import CurrentChange
from pagewitness.review.replay.browsing import Site
from pagewitness.review.replay.copying.app_copy import AppCopy, cpu_seconds
from pagewitness.review.replay.copying.tree import Files
from pagewitness.review.replay.differences import difference, outcome_of
from pagewitness.review.replay.hunks import Hunk, hunks_of
from pagewitness.review.replay.pictures import side_by_side
from pagewitness.review.replay.results import MAX_HUNKS, HunkTrial, OnBase, Replayed, Wanted
from pagewitness.review.replay.retrace import Retrace, Rules
from pagewitness.review.replay.runs import Run, confirms, hunk_trial, out_of_step, trials_of
from pagewitness.review.replay.script import Script
from pagewitness.rules.addresses import origin_of
from pagewitness.session.session import Session

_SECOND_LOOKS = 2  # At a base that differs, since a page may show one of a few things at random.
_PROVE = "; `prove` repeats writes on a copy of the data"
_REPEAT = "; `repeat_writes` repeats them all the same"


@dataclass(frozen=True, slots=True)
class Reviewed:
    """What there is to compare."""

    session: Session
    change: CurrentChange
    services: Services
    script: Script
    pictures: Path
    # Adds the layout and the faults of a site's views to what is known of the base.
    survey: Callable[[Site, Run, OnBase, Replayed], Awaitable[None]]


class Comparison:
    def __init__(self, reviewed: Reviewed, wanted: Wanted) -> None:
        self._reviewed, self._wanted, self._script = reviewed, wanted, reviewed.script
        self._live = Site(reviewed.services.url, reviewed.change.repository.root)
        self._changed: Run | None = None  # The latest replay of the change.
        self._base_again: list[Run] = []
        self._why_shared = ""
        self.result = Replayed()

    async def with_server(self, url: str) -> None:
        """A running server of the base, of whose data nothing is known."""
        if origin_of(url) == self._script.origin:
            raise Unavailable(f"{url} is the app under review.")
        if not await is_answering(url, 5):
            raise Unavailable(f"nothing answers at {url}.")
        site, writes = replace(self._live, url=url), self._wanted.repeat_writes
        live = await self._on_live()
        tell_progress("replaying on the base")
        base = await self._retrace(site, Rules(writes, anywhere=writes, advice=_REPEAT)).run(
            lambda: None, self._reviewed.pictures
        )
        await self._take_in(site, base)
        self._conclude(base, None if writes else live)

    async def with_copy(self, copy: AppCopy, prepare: Awaitable[None], stop_app: Callable[[], Awaitable[None]]) -> None:
        wanted, has_written = self._wanted, any(one.writes or one.sent_on_socket for one in self._script.lines)
        in_copy = wanted.prove or (wanted.repeat_writes and has_written)
        # The app under review is running, so a replay on it costs no start, and no time beside that of the copy.
        on_live = None if in_copy else asyncio.ensure_future(self._on_live())
        try:
            tell_progress("copying the project and its data")
            await prepare
            self._why_shared = next(iter(copy.shared), "")
            if not self._why_shared and not (copy.holds_the_writes if has_written else copy.has_data):
                self._why_shared = "the review's writes were seen in no database and no file of the project"
            await copy.lay_out({})
            if copy.plan.must_stop_app:
                await (on_live or asyncio.sleep(0))
                await stop_app()
            if wanted.prove:
                await self._on_change(copy)
                await copy.lay_out({})
            base = await self._on_base(copy, on_live)
        finally:
            if on_live:
                on_live.cancel()
                await asyncio.wait([on_live])
        live = None if in_copy else self._changed
        is_confirmed = not base.false or (live and copy.is_like_original and confirms(live, base))
        if not wanted.prove and (not is_confirmed or (in_copy and not self._why_shared)):
            await self._on_change(copy)
        self._conclude(base, self._changed)
        if self._why_shared and has_written and (wanted.prove or wanted.repeat_writes):
            then = "Writes were repeated all the same" if wanted.repeat_writes else f"No write was repeated{_REPEAT}"
            self.result.notes.append(f"The data cannot be kept apart: {self._why_shared}. {then}.")
        if wanted.prove:
            await self._revert_hunks(copy, base)

    def _retrace(self, site: Site, rules: Rules) -> Retrace:
        return Retrace(self._reviewed.session, self._script, site, rules)

    async def _on_live(self) -> Run:
        self._changed = await self._retrace(self._live, Rules(advice=_PROVE)).run(lambda: None, self._reviewed.pictures)
        return self._changed

    async def _on_base(self, copy: AppCopy, on_live: Awaitable[Run] | None) -> Run:
        tell_progress("starting the base")
        async with copy.running() as services:
            await (on_live or asyncio.sleep(0))
            tell_progress("replaying on the base")
            run = _if_in_step(await self._in_copy(copy, services, self._reviewed.pictures), copy)
            may_repeat = not (run.false or self._wanted.prove or self._wanted.repeat_writes)
            while may_repeat and len(self._base_again) < _SECOND_LOOKS and self._differences(run):
                self._base_again.append(await self._in_copy(copy, services, None))
            await self._take_in(self._site(copy, services), run)
        return run

    async def _on_change(self, copy: AppCopy) -> None:
        """Without this, an expectation might be false on the base only because that is a copy."""
        tell_progress("replaying on a copy of the change")
        self._changed = None
        try:
            await copy.lay_out(copy.changed)
            async with copy.running() as services:
                self._changed = await self._in_copy(copy, services, self._reviewed.pictures)
        except Unavailable as error:
            raise Unavailable(f"the change does not run in a copy: {error.message}", hint=error.hint) from None

    def _site(self, copy: AppCopy, services: Services) -> Site:
        ports = {old: new for old, new in copy.plan.ports.items() if old != port_of(services.url)}
        return Site(services.url, copy.tree.root, services.log, ports, copy.databases)

    async def _in_copy(self, copy: AppCopy, services: Services, pictures: Path | None) -> Run:
        wanted = self._wanted
        rules = Rules(
            writes=wanted.prove or wanted.repeat_writes,
            is_own=services.has,
            why_not_apart=lambda: self._why_shared or copy.why_not_apart(services),
            anywhere=wanted.repeat_writes,
            advice=_REPEAT if self._why_shared or wanted.prove else _PROVE,
            cpu_seconds=lambda: cpu_seconds(services),
        )
        retrace = self._retrace(self._site(copy, services), rules)
        run = await retrace.run(lambda: self._changed, pictures, until_false=pictures is None)
        self._why_shared = self._why_shared or retrace.refusal
        if lacking := next(filter(None, map(copy.lacks, sorted(run.failed_paths))), ""):
            message = f"it has no {lacking}, since the tree's may have been built from the change."
            raise Unavailable(message, hint="Give the service a `build` command in `[services]`.")
        port = urlsplit(retrace.called_original).port or await asyncio.to_thread(copy.calls_original, services)
        if port:
            message = f"it called the changed code that is running on port {port}."
            raise Unavailable(message, hint="Stop that server, and let the review start it.")
        return run

    async def _take_in(self, site: Site, run: Run) -> None:
        self.result.base = OnBase(set(run.findings), tried=run.tried)
        await self._reviewed.survey(site, run, self.result.base, self.result)

    def _conclude(self, base: Run, changed: Run | None) -> None:
        self.result.trials = trials_of(self._script.expectations, base, changed)
        if after := self._changed:
            self.result.turned_true = set(filter(after.has_held, after.false_before))
            self.result.pictures = side_by_side(self._script.entries, base.pictures, after.pictures)
            self.result.differences = self._differences(base)

    def _differences(self, base: Run) -> dict[int, str]:
        found, changed, entries = {}, self._changed, self._script.entries
        for number, outcome in base.outcomes.items():
            if changed and number in changed.outcomes and (entry := entries[number - 1]).reading:
                records = (one.record for one in entries[:number])
                reviewed = outcome_of(entry.reading, entry.links, records, self._live.folder)
                others = (one.outcomes[number] for one in self._base_again if number in one.outcomes)
                found[number] = difference([reviewed, changed.outcomes[number]], [outcome, *others])
        return {number: text for number, text in found.items() if text}

    async def _revert_hunks(self, copy: AppCopy, base: Run) -> None:
        paths, changed = self._wanted.paths, self._changed
        assert changed
        files = [one for one in self._reviewed.change.files if one.path in copy.sources]
        hunks = [hunk for one in files if paths is None or one.path in paths for hunk in hunks_of(one)]
        expectations = self._script.expectations
        current = [one for one in expectations if not expectations[-1].version.code_edited_since(one.version)]
        is_possible, began = any(changed.has_held(one.number) for one in expectations), time.monotonic()
        count = min(len(hunks), MAX_HUNKS) * is_possible
        for done, hunk in enumerate(hunks[:count]):
            left = f", about {(time.monotonic() - began) / done * (count - done):.0f} s to go" if done else ""
            tell_progress(f"reverting hunk {done + 1} of {count}: {hunk.path}:{hunk.line}{left}")
            try:
                run = base if _is_alone(hunk, files) else await self._without(copy, hunk)
                self.result.hunks.append(hunk_trial(hunk, run, changed, base, current))
            except PagewitnessError as error:
                why = one_line(error.message, 300)
                self.result.hunks.append(HunkTrial(hunk.path, hunk.line, hunk.last, "inconclusive", why=why))
        why = f"only the first {MAX_HUNKS} hunks are" if is_possible else "no expectation holds in a replay"
        self.result.hunks += [HunkTrial(one.path, one.line, one.last, "not tried", why=why) for one in hunks[count:]]

    async def _without(self, copy: AppCopy, hunk: Hunk) -> Run:
        files: Files = {name: file for name, file in copy.changed.items() if name != hunk.path}
        if not hunk.is_whole_file:
            content = await asyncio.to_thread((self._live.folder / hunk.path).read_bytes)
            files = {**files, hunk.path: hunk.reverted(content)}
        await copy.lay_out(files)
        async with copy.running(may_be_broken=True) as services:
            return _if_in_step(await self._in_copy(copy, services, None), copy)


def _if_in_step(run: Run, copy: AppCopy) -> Run:
    if error := out_of_step(run, copy.sources):
        raise Unavailable(f"it does not fit the schema or the packages that the change has brought: {error}")
    return run


def _is_alone(hunk: Hunk, files: Sequence[ChangedFile]) -> bool:
    """Then the change without it is the base."""
    size = len(files[0].added) + len(files[0].removed)
    return len(files) == 1 and (hunk.is_whole_file or size == hunk.added + len(hunk.removed))
