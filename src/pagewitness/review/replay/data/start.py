"""Keeps the app's data as it is when a review starts."""

from __future__ import annotations

import shutil
import socket
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from pagewitness.app.data.find import found_databases, name_of, named_databases
from pagewitness.app.data.sqlite_copy import Stamp, copy_database, stamp_of
from pagewitness.app.scratch import new_folder
from pagewitness.core.errors import Unavailable
from pagewitness.core.rows import Unreadable
from pagewitness.core.settings import Settings
from pagewitness.review.change.base_copy import local_things
from pagewitness.review.change.git import Repository
from pagewitness.review.replay.data.postgres import Dump
from pagewitness.rules.addresses import is_loopback

DATA_SUFFIXES = (
    ".json",
    ".jsonl",
    ".ndjson",
    ".csv",
    ".tsv",
    ".txt",
    ".yaml",
    ".yml",
    ".xml",
    ".pickle",
    ".dat",
    ".db",
)
SQLITE_SIDE_FILES = ("-wal", "-shm", "-journal")
_MAX_FILE_BYTES = 50_000_000  # Of all plain files together.


class StartData:
    """Its methods block."""

    def __init__(self, repository: Repository, settings: Settings) -> None:
        self._repository, self._project = repository, settings.project.resolve()
        self.time = time.time()
        self._folder = new_folder(settings.home / "data")
        self.sqlite: dict[Path, Path] = {}  # Each with its copy.
        self.dumps: list[Dump] = []
        self.faults: list[str] = []  # What could not be kept.
        self._stamps: dict[Path, Stamp] = {}
        named = named_databases(settings.databases or (), self._project)
        found = found_databases(self._project, settings.home)
        # With `databases`, no other server is read. The project's files are copied in any case.
        found = [one for one in found if settings.databases is None or isinstance(one, Path)]
        for address in dict.fromkeys((*named, *found)):
            if isinstance(address, Path):
                self.keep_sqlite(address.resolve())
            else:
                self._keep_postgres(address)
        self._commit = ""
        with suppress(Unavailable):
            self._commit = repository.run("rev-parse", "HEAD").decode().strip()
        loose = [*(entry[3:] for entry in repository.status()), *local_things(repository, settings.home).files]
        self._files = self._keep_files(loose)

    def keep_sqlite(self, file: Path) -> None:
        if file not in self.sqlite:
            copy = self._folder / f"{len(self.sqlite)}.sqlite"
            try:
                self._stamps[file], self.sqlite[file] = copy_database(file, copy), copy
            except (Unreadable, OSError) as error:
                self.faults.append(f"{name_of(file, self._project)} could not be copied: {error}")

    def _keep_postgres(self, url: str) -> None:
        try:
            if not _is_local(url):
                self.faults.append(f"{name_of(url, self._project)} is on another machine")
            elif not _is_down(url) and all(urlsplit(one.url)[1:3] != urlsplit(url)[1:3] for one in self.dumps):
                self.dumps.append(Dump(url, self._folder / f"{len(self.dumps)}.sql"))
        except ValueError:
            self.faults.append(f"{name_of(url, self._project)} is not a URL with one host and port")

    def _keep_files(self, names: Iterable[str]) -> dict[str, Path]:
        """Those that git does not have as they are. One that is no data, or too large, stands for itself."""
        kept, room = {}, _MAX_FILE_BYTES
        for name in names:
            file = kept[name] = self._repository.root / name
            with suppress(OSError):
                is_plain = name.endswith(DATA_SUFFIXES) and file not in self.sqlite and file.is_file()
                if is_plain and (size := file.stat().st_size) <= room:
                    kept[name], room = Path(shutil.copy(file, self._folder / f"file-{len(kept)}")), room - size
        return kept

    @property
    def has_sqlite_changed(self) -> bool:
        return any(stamp_of(file) != stamp for file, stamp in self._stamps.items())

    def app_files(self, names: Iterable[str], writing: Sequence[tuple[float, float]]) -> dict[str, Path | bytes | None]:
        """Those that were last written during a step that wrote, and so by the app, as they were at the start."""
        found: dict[str, Path | bytes | None] = {}
        for name in names:
            with suppress(OSError):
                written = (self._repository.root / name).lstat().st_mtime
                if any(began <= written <= ended for began, ended in writing) and not self.is_sqlite(name):
                    found[name] = self._files.get(name) or self._committed(name)
        return found

    def is_sqlite(self, name: str) -> bool:
        stem = next((name.removesuffix(side) for side in SQLITE_SIDE_FILES if name.endswith(side)), name)
        return self._repository.root / stem in self.sqlite

    def _committed(self, name: str) -> bytes | None:
        with suppress(Unavailable):
            return self._repository.run("cat-file", "--filters", f"{self._commit}:{name}") if self._commit else None
        return None

    def close(self) -> None:
        for dump in self.dumps:
            dump.drop()
        shutil.rmtree(self._folder, ignore_errors=True)


def _is_local(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "localhost") or "%2f" in urlsplit(url).netloc.lower()


def _is_down(url: str) -> bool:
    """A project's files may name a server that its app does without."""
    parts = urlsplit(url)
    if not parts.hostname or not is_loopback(parts.hostname) or parts.query:
        return False
    with suppress(OSError), socket.create_connection((parts.hostname, parts.port or 5432), 1):
        return False
    return True
