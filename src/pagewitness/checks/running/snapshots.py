"""What the page looked like after each step."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from pagewitness.browser.capture.step_picture import StepPicture, picture_step
from pagewitness.browser.page.locate import find_one
from pagewitness.browser.page.reading import read_outline
from pagewitness.browser.page.tab import Tab
from pagewitness.checks.running.verdict import Played
from pagewitness.core.errors import Code, Refused
from pagewitness.core.facts import StepRecord
from pagewitness.core.text import clip
from pagewitness.evidence.bundle.records import mark_of
from pagewitness.replies.lines import Line
from pagewitness.rules.secrets.learning import named_in
from pagewitness.session.session import Session

_MAX_OUTLINE = 20_000


class StepSnapshots:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._count = 0
        self._outline = ""
        self._picture: StepPicture | None = None  # Of that outline.

    async def look(self, session: Session, played: Played) -> None:
        tab = session.browser.current
        if tab is None or tab.obstacle() or tab.url == "about:blank":
            return
        # A page that cannot be pictured now is no reason to fail: the next step will say what is wrong with it.
        with suppress(Exception):
            lines = (await read_outline(tab)).lines()
            played.outline = clip("\n".join(" " * line.depth + line.bare for line in lines), _MAX_OUTLINE)
            # A trace has the page's texts one by one, away from the words that name a secret.
            session.redactor.learn_in_passing(named_in(played.outline))
            if played.record.code in (Code.NOT_FOUND, Code.NEAR_MISS):
                played.record.hint = await _instead(tab, played.record, lines)
            if played.record.file:
                return
            only_read = played.is_expectation and not played.record.failure and played.outline == self._outline
            picture = await picture_step(tab, played.record, self._picture if only_read else None)
            if not (self._picture and picture.content is self._picture.content):
                self._count += 1
                self._path.write_bytes(picture.content)
            played.screenshot, played.target = str(self._path), mark_of(picture.target, picture.size)
            self._outline, self._picture = played.outline, picture

    @property
    def _path(self) -> Path:
        return self._folder / f"step-{self._count}.jpg"


async def _instead(tab: Tab, record: StepRecord, page: list[Line]) -> str:
    """An agent is told to look. Whoever reads a run's output cannot, and so is told what was there."""

    def listed(lines: list[Line]) -> str:
        return clip(" · ".join(line.bare for line in lines if not line.behind), 400) or "nothing"

    if record.step.within and record.step.spec.has_target:
        with suppress(Refused):
            scope, _ = await find_one(tab, record.step.within, "any")
            return f"there: {listed((await read_outline(tab, scope)).lines())}"
    return f"the page has: {listed(page)}" if record.code is Code.NOT_FOUND else record.hint
