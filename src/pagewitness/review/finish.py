"""Finishing a review: a last look, the replays, the clean-up, the verdict and the bundle."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pagewitness.browser.actions.open_work import finish_writes
from pagewitness.checks.format.document import shown_path
from pagewitness.checks.format.lock import lock_path
from pagewitness.checks.saving.save import Saver
from pagewitness.core.errors import Refused
from pagewitness.core.output_files import report_folder
from pagewitness.core.reply import Reply
from pagewitness.core.text import one_line
from pagewitness.evidence.bundle import model
from pagewitness.evidence.files import BundleWriter
from pagewitness.review.gate import content
from pagewitness.review.gate.records import Record, add_record
from pagewitness.review.gather import current_review, gather, waivers_of
from pagewitness.review.live.views import standing
from pagewitness.review.live.writes import unconfirmed_writes
from pagewitness.review.replay.replays import Replays
from pagewitness.review.replay.results import Wanted
from pagewitness.review.reviewer import Review, Reviewer
from pagewitness.review.verdict import report
from pagewitness.review.verdict.judge import judge
from pagewitness.review.verdict.seen import Seen
from pagewitness.review.verdict.waivers import Waiver
from pagewitness.rules.addresses import origin_of
from pagewitness.session.session import Session


@dataclass(frozen=True, slots=True)
class FinishOptions:
    out: str = ""
    compare: bool = False
    prove: bool = False
    base_url: str = ""
    repeat_writes: bool = False
    blocked: str = ""
    skip: Sequence[str] = ()
    because: Sequence[str] = ()
    save: str = ""
    overwrite: bool = False

    @property
    def asks_for_base(self) -> bool:
        return self.compare or self.prove or self.repeat_writes or bool(self.base_url)


async def finish(session: Session, options: FinishOptions) -> Reply:
    reviewer, settings, review = session.feature(Reviewer), session.settings, current_review(session)
    if options.base_url:
        options = replace(options, base_url=reviewer.admitted(options.base_url))
    # What may be refused comes first, so that the review is then left as it was.
    waivers = await waivers_of(review, options.skip, options.because)
    out = Path(options.out) if options.out else report_folder(settings, "review")
    head = model.Report("review", f"Review of {settings.project.name}", review.started)
    with BundleWriter(out, head, redactor=session.redactor) as bundle:
        finishing = _Finishing(session, review, options, bundle)
        if options.save:
            await finishing.save()
        try:
            return await finishing.run(waivers)
        finally:
            if reviewer.current is review:
                await asyncio.shield(reviewer.leave(review))
            await asyncio.shield(review.stop())


class _Finishing:
    def __init__(self, session: Session, review: Review, options: FinishOptions, bundle: BundleWriter) -> None:
        self._session, self._review, self._options, self._bundle = session, review, options, bundle
        self._change, self._origin = review.change, origin_of(review.url)
        self._notes = bundle.report.notes
        self._cleanup: list[str] = []
        self._saved: list[Path] = []

    async def save(self) -> None:
        session, options, entries = self._session, self._options, self._review.observer.entries
        if refusal := session.settings.policy.refusal("checks"):
            raise refusal
        if not entries:
            raise Refused("The review has no steps to save.", hint="Take some, or finish without `save`.")
        await session.catch_up()
        steps = [record for record in session.journal if not record.is_stand_in]
        own = sum(record.number >= entries[0].record.number for record in steps)
        last = own if own < len(steps) else 0
        path, draft = await session.feature(Saver).save(options.save, last=last, overwrite=options.overwrite)
        review = self._review
        if review.services and review.services.pages.app and draft.head.get("base_url") == self._origin:
            if review.settings.command == session.settings.command:
                del draft.head["base_url"]  # That server ends with the review. A run then starts its own.
                session.feature(Saver).write(draft)
            else:
                draft.notes.append("For a run to start the app, put its `command` and `url` in pagewitness.toml.")
        self._saved = [path, lock_path(path)]
        shown = shown_path(path, session.settings.project)
        self._notes += [f"Saved the steps as {shown}. `pagewitness run` replays it.", *draft.notes]

    async def run(self, waivers: list[Waiver]) -> Reply:
        session, review, change = self._session, self._review, self._change
        own_steps = {entry.record.number for entry in review.observer.entries}
        for finding in await finish_writes(session.browser, session.noise.allow) if own_steps else ():
            if finding.exchange and finding.exchange.step in own_steps:
                session.browser.findings.add(finding)
        await session.catch_up()
        await session.feature(Reviewer).leave(review)
        await review.evidence.read_logs([entry.record for entry in review.observer.entries])
        # Before the code is read for the verdict, so that an edit in between is not taken as reviewed.
        reviewed = await asyncio.to_thread(content.of_tree, change.repository, change.base.commit)
        seen = await gather(session, review)
        seen.waivers, seen.blocked = waivers, seen.blocked or one_line(self._options.blocked, 500)
        self._notes += review.observer.notes
        log = server_log.tail(100) if review.services and (server_log := review.services.log) else []
        seen.sightings, seen.earlier_sightings = standing(review.observer.sightings, [])
        if review.replays and not seen.ended:
            await self._replay(seen, review.replays)
        await self._stop_app()
        if not review.had_browser:
            await session.stop_browser()
        seen.edited_meanwhile = (await asyncio.to_thread(change.version)).code_edited_since(seen.version)
        return await asyncio.to_thread(self._write, seen, log, reviewed)

    async def _replay(self, seen: Seen, replays: Replays) -> None:
        options, pictures = self._options, self._bundle.scratch()
        kept = (part for part in seen.parts if not any(one.covers(part.path, *part.span) for one in seen.waivers))
        wanted = Wanted(options.base_url, options.repeat_writes, options.prove, frozenset(part.path for part in kept))
        compare = partial(replays.compare, seen.entries, wanted, pictures, self._stop_app)
        is_asked = options.asks_for_base and any(origin_of(entry.record.url) == self._origin for entry in seen.entries)
        # The base is copied and started during the last look.
        comparing = asyncio.ensure_future(compare()) if is_asked else None
        try:
            look = await replays.look_again(seen.entries, pictures)
        except BaseException:
            if comparing:
                comparing.cancel()
                await asyncio.wait([comparing])
            raise
        self._notes += look.notes
        final = [replace(sighting, version=seen.version) for sighting in look.sightings]
        seen.sightings, seen.earlier_sightings = standing(self._review.observer.sightings, final)
        if not options.asks_for_base:
            so_far = await asyncio.to_thread(judge, seen)
            if not so_far.needs_base:
                return
        elif not comparing:
            return
        seen.replayed = await (comparing or compare())
        self._notes += seen.replayed.notes
        if failure := seen.replayed.failure:
            (self._bundle.report.gaps if options.asks_for_base else self._notes).append(failure)

    async def _stop_app(self) -> None:
        review = self._review
        if self._cleanup or not (services := review.services):
            return
        self._cleanup += [f"Left the server at {one.url} running." for one in services.all if one.url and not one.app]
        if not services.started:
            return
        # A page whose dev server has gone keeps calling it.
        for tab in list(self._session.browser.tabs.values()):
            if tab.ours and origin_of(tab.url) == self._origin:
                await self._session.browser.close_tab(tab)
        self._cleanup.append(str(await services.stop()))

    def _write(self, seen: Seen, log: list[str], reviewed: content.Content) -> Reply:
        session, review, bundle, change = self._session, self._review, self._bundle, self._change
        judgement = judge(seen)
        details = report.review_of(seen, judgement, str(change.base))
        details.unconfirmed = unconfirmed_writes(seen.entries, lambda url: session.browser.is_app(url, review.url))
        details.cleanup = [*self._cleanup, *seen.replayed.cleanup, change.status_line(bundle.folder, self._saved)]
        head = bundle.report
        head.seconds, head.coverage = time.monotonic() - review.began, report.coverage_of(seen)
        head.context = {"Base": str(change.base), **({"App": review.url} if review.url else {})}
        started = review.services.started if review.services else []
        head.context |= {"Command": "; ".join(str(one.launch) for one in started)} if started else {}
        steps = review.evidence.results([entry.record for entry in seen.entries], bundle.scratch())
        check = report.check_of(seen, judgement, steps, log)
        check.started, check.seconds = review.started, head.seconds
        bundle.add_review(details)
        bundle.add(check)
        written, page = bundle.close(), bundle.folder / "report.html"
        lines = [*report.reply_lines(written, seen, judgement)]
        reason = session.redactor.text(one_line(" ".join((*written.gaps, judgement.reason)), 500))
        record = Record(change.base.commit, reviewed, written.verdict, reason, str(page), len(details.waived))
        try:
            add_record(change.repository.root, record)
        except Refused as error:
            lines.append(f"`pagewitness gate` will not know of this review: {error}")
        data = json.loads((bundle.folder / "report.json").read_bytes())
        facts = report.facts_of(written, judgement) | {"coverage": data.get("coverage"), "bundle": str(bundle.folder)}
        facts |= {"browser_closed": not review.had_browser} | ({"saved": str(self._saved[0])} if self._saved else {})
        return Reply("\n".join([*lines, f"report: {page}"]), facts, exit_code=written.exit_code)
