"""The rows that the app writes and the mail that it sends, read once for all the sessions of this process."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from pagewitness.app.data.watch import Databases
from pagewitness.core.rows import Cells, Mail, RowChange, Table
from pagewitness.core.settings import Settings

if TYPE_CHECKING:
    from pagewitness.app.mail.sink import Inbox

_MAX_UNREAD = 1000


class _Shared:
    by_settings: ClassVar[dict[object, _Shared]] = {}
    registry_lock = threading.Lock()

    def __init__(self, settings: Settings) -> None:
        self.databases = Databases(settings.project, settings.home, settings.databases)
        self.inbox: Inbox | None = None
        self.feeds: list[Activity] = []
        self.lock = threading.RLock()


class Activity:
    """One reader's view. Its methods block: call them in a thread."""

    def __init__(self, settings: Settings) -> None:
        """The mail port and the databases' copies are kept until the last reader closes."""
        self._settings = settings
        self._key = (settings.project, settings.home, repr(settings.databases), settings.mail_port)
        self._rows: list[RowChange] = []
        self._mails: list[Mail] = []
        self.watched: dict[str, int] = {}  # As of the last call, like `unwatched`.
        self.unwatched: dict[str, str] = {}
        with _Shared.registry_lock:
            self._shared = _Shared.by_settings.setdefault(self._key, _Shared(settings))
            self._shared.feeds.append(self)

    @property
    def is_idle(self) -> bool:
        """There is nothing to read. This does not block."""
        return not (self._shared.databases or self._settings.mail_port)

    def receive_mail(self) -> None:
        """From now on, if there is a `mail_port`. Raises Unavailable if it cannot be had."""
        if not self._settings.mail_port:
            return
        with self._shared.lock:
            if self._shared.inbox is None:
                from pagewitness.app.mail.sink import Inbox

                self._shared.inbox = Inbox(self._settings.mail_port, self._settings.home)
            self._shared.inbox.listen()

    def find_databases(self) -> None:
        with self._shared.lock:
            self._shared.databases.find()

    def take(self) -> tuple[list[RowChange], list[Mail]]:
        """What has come since the last call. Raises Unavailable if the mail port cannot be had."""
        shared = self._shared
        with shared.lock:
            self.receive_mail()
            mails = shared.inbox.take() if shared.inbox else []
            rows = shared.databases.changes()
            for feed in list(shared.feeds):
                feed._rows = [*feed._rows[-_MAX_UNREAD:], *rows]
                feed._mails = [*feed._mails[-_MAX_UNREAD:], *mails]
            self.watched, self.unwatched = shared.databases.watched, shared.databases.unwatched
            taken, self._rows, self._mails = (self._rows, self._mails), [], []
            return taken

    @property
    def tables(self) -> list[Table]:
        with self._shared.lock:
            return self._shared.databases.tables

    def has_row(self, table: Table, texts: Mapping[str, str], *, any_column: bool = False) -> bool:
        with self._shared.lock:
            return self._shared.databases.has_row(table, texts, any_column=any_column)

    def rows_named_in(self, table: Table, columns: Sequence[str], text: str) -> list[Cells]:
        with self._shared.lock:
            return self._shared.databases.rows_named_in(table, columns, text)

    def rows_with_keys(self, table: Table, keys: Sequence[str]) -> list[Cells]:
        with self._shared.lock:
            return self._shared.databases.rows_with_keys(table, keys)

    def close(self) -> None:
        shared = self._shared
        with _Shared.registry_lock:
            shared.feeds.remove(self)
            if shared.feeds:
                return
            del _Shared.by_settings[self._key]
        with shared.lock:
            shared.databases.close()
            if shared.inbox:
                shared.inbox.close()
