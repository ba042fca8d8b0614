"""The verdicts of a repository's latest reviews, each with the content that it was given on."""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from pagewitness.core.files import write_atomically
from pagewitness.core.paths import home
from pagewitness.review.gate.content import Content

FORMAT = 1
_KEPT = 20


@dataclass(frozen=True, slots=True)
class Record:
    base: str  # The commit.
    content: Content
    verdict: str
    reason: str
    report: str
    waived: int = 0


def records_file(root: Path) -> Path:
    return home() / "reviews" / f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:16]}.json"


def read_records(root: Path) -> list[Record]:
    """The latest first. A file that cannot be read vouches for nothing."""
    try:
        data = json.loads(records_file(root).read_bytes())
        return [Record(**each) for each in data["reviews"]] if data["format"] == FORMAT else []
    except (OSError, ValueError, TypeError, KeyError):
        return []


def add_record(root: Path, record: Record) -> None:
    records = [record, *read_records(root)][:_KEPT]
    write_atomically(
        records_file(root), json.dumps({"format": FORMAT, "reviews": list(map(asdict, records))}), private=True
    )
