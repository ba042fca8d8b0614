"""Removing secrets from a file before it enters a bundle."""

from __future__ import annotations

import zipfile
from pathlib import Path

from pagewitness.core.errors import Refused
from pagewitness.core.redaction import Redactor, mask_fields

MAX_FILE_BYTES = 200_000_000
_MEDIA_STARTS = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"RIFF", b"\x1aE\xdf\xa3", b"wOFF", b"wOF2")


def is_media(path: Path) -> bool:
    """Pictures, video and fonts hold no text to mask, and masking a chance match would break them."""
    with path.open("rb") as file:
        start = file.read(8)
    return start.startswith(_MEDIA_STARTS) or start[4:] == b"ftyp"


def scrub_file(source: Path, target: Path, redactor: Redactor) -> None:
    if source.stat().st_size > MAX_FILE_BYTES:
        raise Refused(f"it is over {MAX_FILE_BYTES:,} bytes, too large to search for secrets.")
    if zipfile.is_zipfile(source):
        raise Refused("an archive cannot be searched for secrets.")
    text = source.read_bytes().decode(errors="surrogateescape")
    target.write_bytes(mask_fields(redactor.text(text)).encode(errors="surrogateescape"))
