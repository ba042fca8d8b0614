"""A session's review: starting one, and what is held until it is finished."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pagewitness.app.services.address import check_url
from pagewitness.app.services.group import Services, reach_app
from pagewitness.core.errors import PagewitnessError, Refused, Unavailable
from pagewitness.core.reply import Reply
from pagewitness.core.settings import Settings
from pagewitness.core.steps import Step
from pagewitness.core.text import count_of, one_line
from pagewitness.evidence.bundle.model import now
from pagewitness.review.change.diff import ChangedFile
from pagewitness.review.change.imports import Imports
from pagewitness.review.change.routes import affected_routes
from pagewitness.review.live.current_change import CurrentChange
from pagewitness.review.live.dev_server import DevServer
from pagewitness.review.live.server_lines import ServerLines
from pagewitness.review.live.servers import ServerAges
from pagewitness.review.live.states import states_to_try
from pagewitness.review.live.step_evidence import StepEvidence
from pagewitness.review.live.watcher import ReviewObserver
from pagewitness.review.replay.replays import Replays
from pagewitness.session.observer import Observer
from pagewitness.session.server_log import SessionServices
from pagewitness.session.session import Session

_LISTED = 20


@dataclass(slots=True)
class Review:
    change: CurrentChange
    observer: ReviewObserver
    evidence: StepEvidence
    settings: Settings  # The session's, with the review's own command.
    base_url_before: str | None
    had_browser: bool
    url: str = ""
    services: Services | None = None  # None if it is blocked.
    ages: ServerAges | None = None
    lines: ServerLines | None = None
    dev_server: DevServer | None = None
    replays: Replays | None = None
    routes: list[str] = field(default_factory=list)
    blocked: str = ""  # Why the app is not there.
    started: str = field(default_factory=now)
    began: float = field(default_factory=time.monotonic)

    async def stop(self) -> None:
        try:
            if self.replays:
                await self.replays.close()
        finally:
            if self.services:
                await self.services.stop()


class Reviewer(Observer):
    def __init__(self, session: Session) -> None:
        self._session = session
        self.current: Review | None = None
        self._browser_start: asyncio.Task[None] | None = None

    async def start(self, base: str | None = None, command: str = "", url: str = "") -> Reply:
        session, settings = self._session, self._session.settings
        if self.current and not self.current.blocked:
            raise Refused(f"A review of {self.current.url} is under way.", hint="Finish it first.")
        if command:
            own: dict[str, object] = {"command": command, "url": url, "services": {}, "base_url": None}
            settings, url = settings.model_copy(update=own), ""
        elif not (url or settings.declares_app):
            url = settings.url or settings.base_url or ""
        url = url and self.admitted(url)
        if settings.url and not url:
            self.admitted(settings.url)
        change = await asyncio.to_thread(CurrentChange, settings.project, base)
        had_browser = self.current.had_browser if self.current else session.browser.is_running
        observer, evidence = ReviewObserver(session, change), StepEvidence(session)
        review = Review(change, observer, evidence, settings, session.base_url, had_browser, url)
        reading = asyncio.ensure_future(asyncio.to_thread(_routes_of, change))
        try:
            changed = [change.repository.root / file.path for file in change.files]
            services = review.services = await reach_app(settings, changed, url=url, probed=True)
        except Unavailable as error:
            review.blocked, self.current = str(error), review
            return Reply(f"blocked: {error}", {"verdict": "blocked", "reason": str(error)}, exit_code=error.exit_code)
        self.current, review.url, change.app_folder = review, services.url, services.pages.launch.folder.resolve()
        await self._join(review, services)
        review.routes = await reading
        warnings = await review.ages.look() if review.ages else []
        return _opening(review, services, warnings + (await review.lines.begin() if review.lines else []))

    def admitted(self, url: str) -> str:
        """A named server is asked directly, so it must be one that the session may open."""
        url = check_url(url)
        self._session.browser.policy.admit_step(Step("open", url))
        return url

    async def _join(self, review: Review, services: Services) -> None:
        session = self._session
        await session.catch_up()  # What went wrong before is not the review's.
        session.feature(SessionServices).follow(services)
        review.dev_server, review.ages = DevServer(session), ServerAges(review.change, services)
        review.lines = ServerLines(review.change, services)
        review.replays = Replays(session, review.change, review.settings, services)
        session.observers += [review.ages, review.lines, review.replays, review.dev_server, review.observer]
        session.observers.append(review.evidence)  # Last, when the places in a stack are the project's.
        session.base_url = review.url
        if session.browser.is_running:
            await review.dev_server.context_opened()
        else:
            self._browser_start = asyncio.create_task(self._start_browser())

    async def _start_browser(self) -> None:
        """While the agent reads the reply. If it fails, the first step says why."""
        with suppress(PagewitnessError):
            await self._session.browser.start()

    async def leave(self, review: Review) -> None:
        """Stop following the session's steps."""
        session, self.current = self._session, None
        if self._browser_start:
            await asyncio.wait([self._browser_start])
        own = (review.ages, review.lines, review.replays, review.dev_server, review.observer, review.evidence)
        session.observers = [one for one in session.observers if one not in own]
        session.feature(SessionServices).leave()
        session.base_url = review.base_url_before
        if review.dev_server:
            review.dev_server.leave()
        await review.observer.stop()

    def status(self) -> dict[str, Any]:
        return {"review": self.current.url} if self.current and not self.current.blocked else {}

    async def close(self) -> None:
        review, self.current = self.current, None
        if review:
            await review.stop()
        if self._browser_start:
            await asyncio.wait([self._browser_start])


def _routes_of(change: CurrentChange) -> list[str]:
    return affected_routes(change.files, Imports(change.repository))


def _opening(review: Review, services: Services, warnings: list[str]) -> Reply:
    change, files, (how, *others) = review.change, review.change.files, services.describe()
    lines = [f"OK reviewing {review.url}, {how}", *others, *(f"? {text}" for text in warnings)]
    lines.append(f"{count_of(len(files), 'changed file')} against {change.base}")
    lines += [f"  {_describe(file)}" for file in files[:_LISTED]]
    lines += [f"  … {len(files) - _LISTED:,} more"] if len(files) > _LISTED else []
    lines += [] if files else ["If the change is committed, finish and start again with a `base` such as HEAD~1."]
    if routes := review.routes:
        more = f" and {len(routes) - _LISTED:,} more" if len(routes) > _LISTED else ""
        lines.append(f"Routes probably affected: {one_line(' '.join(routes[:_LISTED]), 600)}{more}")
    states = states_to_try(files)
    lines += ["Worth trying:", *(f"  {text}" for text in states)] if states else []
    lines.append("Open a path, use the change and expect its outcome. `status` says what is left; then finish.")
    changed = [{"path": file.path, "status": file.status, "added": len(file.added)} for file in files]
    data = {"url": review.url, "base": change.base.commit, "files": changed, "routes": routes, "states": states}
    return Reply("\n".join(lines), data)


def _describe(file: ChangedFile) -> str:
    size = file.withheld or f"+{len(file.added)} -{len(file.removed)}"
    return f"{one_line(file.path)} ({size if file.status == 'modified' else f'{file.status}, {size}'})"
