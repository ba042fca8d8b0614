"""Copies a SQLite database that is in use, without opening it as one.

Even a read-only connection takes locks, which make the app's write fail outside WAL mode; in WAL mode it leaves
`-wal` and `-shm` files behind, and keeps the app's last connection from tidying up. So the bytes are copied, with the
journal, and SQLite recovers the copy as it would after a power cut.
"""

from __future__ import annotations

import shutil
import time
from contextlib import suppress
from pathlib import Path

from pagewitness.core.rows import Unreadable

HEADER = b"SQLite format 3\0"
MAX_BYTES = 500_000_000
_SUFFIXES = ("", "-journal", "-wal")
_TRIES = 8
# File times move in ticks, so a second write within one tick would leave the same stamp.
_TICK_SECONDS = 0.016

Stamp = tuple[tuple[int, int, int] | None, ...]


def stamp_of(file: Path) -> Stamp:
    """It differs after every commit."""
    return tuple(_stat(Path(f"{file}{suffix}")) for suffix in _SUFFIXES)


def _stat(file: Path) -> tuple[int, int, int] | None:
    try:
        found = file.stat()
    except OSError:
        return None
    return (found.st_ino, found.st_size, found.st_mtime_ns) if found.st_size else None


def copy_database(file: Path, copy: Path) -> Stamp:
    """Copy what is committed, and return the stamp that it had. A file that is not there gives an empty database."""
    for _ in range(_TRIES):
        stamp = stamp_of(file)
        if sum(part[1] for part in stamp if part) > MAX_BYTES:
            raise Unreadable(f"it is larger than {MAX_BYTES // 1_000_000} MB")
        age = time.time() - max((part[2] for part in stamp if part), default=0) / 1e9
        time.sleep(_TICK_SECONDS - age if 0 <= age < _TICK_SECONDS else 0)
        log_header = _log_header(file)
        remove_copy(copy)
        for suffix in _SUFFIXES:
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{file}{suffix}", f"{copy}{suffix}")
        # Until a write-ahead log starts over, it has every page that changed in the main file meanwhile.
        if stamp_of(file) == stamp or (log_header and _log_header(file) == log_header):
            return stamp
    raise Unreadable("it is written to without a pause")


def _log_header(file: Path) -> bytes:
    with suppress(FileNotFoundError), Path(f"{file}-wal").open("rb") as log:
        return log.read(32)
    return b""


def remove_copy(copy: Path) -> None:
    for suffix in (*_SUFFIXES, "-shm"):
        Path(f"{copy}{suffix}").unlink(missing_ok=True)
