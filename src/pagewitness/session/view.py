"""What the caller has been shown of each tab, so that a reply can give only what changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from pagewitness.browser.browser import Browser
from pagewitness.browser.page.reading import Outline, read_outline
from pagewitness.browser.page.tab import Tab
from pagewitness.browser.witness import calls
from pagewitness.core.errors import Refused
from pagewitness.core.text import count_of, quote_name
from pagewitness.replies.budget import cost, count_that_fit, fit_outline, tokens
from pagewitness.replies.difference import LineChange, changes_between, word_changes
from pagewitness.replies.lines import Line, RefOf
from pagewitness.replies.printing import printed
from pagewitness.replies.steps import page_heading
from pagewitness.replies.timeline import PageState
from pagewitness.replies.walls import wall_notice

MIN_BUDGET = 150


@dataclass(slots=True)
class Update:
    """The page as it is now: an outline, or else the changes since it was last shown."""

    state: PageState
    ref_of: RefOf
    heading: list[str]
    notices: list[str]
    outline: list[str] = field(default_factory=list)
    changes: list[LineChange] = field(default_factory=list)

    def lines(self, budget: int) -> list[str]:
        return [*self.heading, *self.notices, *self.outline, *word_changes(self.changes, budget, self.ref_of)]


class View:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._seen: dict[str, PageState] = {}
        self._last_tab = ""
        self._last_url = ""
        self._rest: Sequence[Line | str] = ()
        self._rest_refs: RefOf = str
        self._shown_of_page: tuple[Tab, list[Line]] | None = None
        self._withheld = ""  # The document whose outline was read for a reply, and left out of it.

    def withhold(self, tab: Tab) -> None:
        """The outline that was just made is not printed, so no later reply may rest on it."""
        if tab.id in self._seen:
            self._withheld, self._shown_of_page = self._seen[tab.id].document, (tab, [])

    def is_withheld(self, tab: Tab) -> bool:
        return tab.id in self._seen and self._seen[tab.id].document == self._withheld

    async def page(self, tab: Tab, budget: int) -> list[str]:
        """The tab's outline, which becomes what later changes are told against."""
        return (await self.whole(tab, budget)).lines(budget)

    async def whole(self, tab: Tab, budget: int) -> Update:
        return self._whole(*await self._read(tab, 0), budget)

    @property
    def last_shown(self) -> PageState | None:
        return self._seen.get(self._last_tab)

    async def glance(self, tab: Tab, since: float) -> PageState:
        """The page as it is, which does not count as shown."""
        outline = await read_outline(tab, since=since)
        return _state_of(outline, outline.lines())

    async def changes(self, tab: Tab, budget: int, since: float = 0) -> list[str]:
        """The difference from what was last shown; the outline when that says it better."""
        return (await self.update(tab, budget, since)).lines(max(budget, MIN_BUDGET))

    async def update(self, tab: Tab, budget: int, since: float = 0) -> Update:
        before = self._seen.get(tab.id) if tab.id == self._last_tab else None
        outline, lines = await self._read(tab, since)
        budget = max(budget, MIN_BUDGET)
        if before is None or before.document != outline.document:
            return self._whole(outline, lines, budget, before)
        changes = changes_between(before.lines, lines)
        fresh = sum(change.sign == "+" for change in changes)
        went = sum(1 + change.inside for change in changes if change.sign == "-")
        renewed = sum(change.why == "renewed" for change in changes)
        if went > 8 and fresh + renewed > len(lines) * 0.7:
            return self._whole(outline, lines, budget, before)
        heading = [self._heading(outline)] if before.url != outline.url else []
        if not heading and before.title != outline.title and not _is_same_but_for_numbers(before.title, outline.title):
            heading = [f"~ title {quote_name(outline.title, 100)}"]
        wall = wall_notice(outline.title, lines) if changes or heading else []
        is_new_wall = wall and not wall_notice(before.title, before.lines)
        return Update(_state_of(outline, lines), outline.ref_of, heading, wall if is_new_wall else [], changes=changes)

    async def has_changed_unseen(self, tab: Tab) -> bool:
        """Whether the page moved on by itself since the last reply. This costs no outline."""
        if tab.id != self._last_tab or tab.id not in self._seen or tab.obstacle():
            return False
        return bool(await tab.main.call(calls.HasNews())) or tab.main.id != self._seen[tab.id].document

    def shows(self, tab: Tab, text: str) -> bool:
        """Whether it is in the tab's outline as that was last read."""
        return tab.id in self._seen and self._seen[tab.id].shows(text)

    async def _read(self, tab: Tab, since: float) -> tuple[Outline, list[Line]]:
        outline = await read_outline(tab, since=since, baseline=True)
        lines = outline.lines()
        if tab.id in self._seen and self._seen[tab.id].document != outline.document:
            self._browser.refs.keep_only(tab.main)
        self._seen = {id: seen for id, seen in self._seen.items() if id in self._browser.tabs}
        self._seen[tab.id] = _state_of(outline, lines)
        self._last_tab = tab.id
        return outline, lines

    def _whole(self, outline: Outline, lines: list[Line], budget: int, former: PageState | None = None) -> Update:
        heading = self._heading(outline)
        former, self._withheld = None if former and former.document == self._withheld else former, ""
        is_reloaded = former is not None and former.url == outline.url and former.document != outline.document
        fitted = fit_outline(
            lines, budget - tokens(heading), outline.ref_of, former.lines if former else (), is_reloaded
        )
        self._rest, self._shown_of_page = (), None if fitted.is_whole else (outline.tab, fitted.shown)
        text = fitted.text or ["(nothing is shown)"]
        return Update(_state_of(outline, lines), outline.ref_of, [heading], wall_notice(outline.title, lines), text)

    def _heading(self, outline: Outline) -> str:
        known, self._last_url = self._last_url, outline.url
        return page_heading(outline.title, outline.url, known, outline.tab.id if len(self._browser.tabs) > 1 else "")

    def first_of(self, items: Sequence[Line | str], budget: int, ref_of: RefOf = str) -> list[str]:
        """As many as fit. The rest wait for `more`."""
        prices = (tokens(item) + 1 if isinstance(item, str) else cost(item) for item in items)
        count = count_that_fit(prices, budget)
        self._rest, self._rest_refs, self._shown_of_page = items[count:], ref_of, None
        text = printed((item if isinstance(item, str) else (" " * item.depth, item) for item in items[:count]), ref_of)
        return text + ([f"… {count_of(len(self._rest), 'line')} left: look more"] if self._rest else [])

    async def more(self, budget: int) -> list[str]:
        if self._shown_of_page:
            tab, shown = self._shown_of_page
            outline = await read_outline(tab, whole=True)
            lines = [line for line in outline.lines() if not line.behind]
            seen = {(line.key, line.bare) for line in shown}
            # Onwards from the end of what was shown, and then from the top.
            start = max(
                (index for index, line in enumerate(lines) if not line.far and (line.key, line.bare) in seen), default=0
            )
            self._rest = [line for line in (*lines[start:], *lines[:start]) if (line.key, line.bare) not in seen]
            self._rest_refs = outline.ref_of
        if not self._rest:
            raise Refused("There is no more.", hint="Look without `more` to start again.")
        return self.first_of(self._rest, budget, self._rest_refs)


def _state_of(outline: Outline, lines: list[Line]) -> PageState:
    return PageState(outline.document, outline.url, outline.title, lines, outline.restyled)


def _is_same_but_for_numbers(one: str, other: str) -> bool:
    return [each for each in one if not each.isdigit()] == [each for each in other if not each.isdigit()]
