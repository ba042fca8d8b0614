"""The verdict so far. It ends nothing, and replays nothing."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from pagewitness.core.reply import Reply
from pagewitness.evidence.bundle import codec, model
from pagewitness.review.gather import current_review, gather, waivers_of
from pagewitness.review.live.views import standing
from pagewitness.review.live.writes import unconfirmed_writes
from pagewitness.review.verdict import report
from pagewitness.review.verdict.judge import judge
from pagewitness.session.session import Session


async def status(session: Session, skip: Sequence[str] = (), because: Sequence[str] = ()) -> Reply:
    review = current_review(session)
    waivers = await waivers_of(review, skip, because)
    await session.catch_up()
    await review.observer.catch_up()
    seen = await gather(session, review)
    seen.waivers = waivers
    seen.sightings, seen.earlier_sightings = standing(review.observer.sightings, [])
    judgement = await asyncio.to_thread(judge, seen)
    details = report.review_of(seen, judgement, str(review.change.base))
    details.unconfirmed = unconfirmed_writes(seen.entries, lambda url: session.browser.is_app(url, review.url))
    checks = [report.check_of(seen, judgement, [], ())]
    so_far = model.Report("review", coverage=report.coverage_of(seen), review=details, checks=checks)
    so_far.notes += review.observer.notes
    if judgement.evidence.base_could_help:
        so_far.notes.append("`finish` also tries the expectations on the base: one that is false there is evidence.")
    elif judgement.needs_base:
        so_far.notes.append("`finish` also compares with the base: where the page differs, an expectation must too.")
    lines = report.reply_lines(so_far, seen, judgement, " so far")
    coverage = codec.to_data(so_far.coverage) if so_far.coverage else None
    return Reply(
        "\n".join(lines), {**report.facts_of(so_far, judgement), "coverage": coverage}, exit_code=so_far.exit_code
    )
