"""What all the tabs of a session share."""

from __future__ import annotations

import time

from pagewitness.browser.launch.engine import Engine
from pagewitness.browser.page.clipboard import Clipboard
from pagewitness.core.facts import TabEvent
from pagewitness.core.output_files import OutputFiles
from pagewitness.core.settings import Settings
from pagewitness.rules.secrets import Redactor

_POP_UP_SECONDS = 3
_MAX_NEWS = 20


class BrowserState:
    def __init__(self, settings: Settings, engine: Engine, redactor: Redactor, *, isolated: bool) -> None:
        self.settings, self.engine, self.redactor, self._isolated = settings, engine, redactor, isolated
        self.base_url, self.policy = settings.base_url, settings.policy
        self.news: list[str | TabEvent] = []  # For the next reply.
        self.files = OutputFiles(settings)
        self.clipboard = Clipboard(engine)
        self.step_number = 0
        self._tab_expected_until = 0.0

    @property
    def is_shared(self) -> bool:
        """The context is that of a browser which we attached to."""
        return self.engine.is_attached and not self._isolated

    @property
    def has_window(self) -> bool:
        """A person may be using the browser too."""
        return self.settings.headed or self.engine.is_attached

    def tell(self, news: str | TabEvent) -> None:
        self.news.append(news)
        if len(self.news) > _MAX_NEWS:
            self.news[:2] = ["… earlier news left out"]

    def expect_tab(self) -> None:
        self._tab_expected_until = time.monotonic() + _POP_UP_SECONDS

    @property
    def awaits_tab(self) -> bool:
        return time.monotonic() < self._tab_expected_until
