"""What a tool answers, whichever door it was called through."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from pagewitness.core.errors import PagewitnessError


@dataclass(slots=True)
class Reply:
    text: str
    data: dict[str, Any] = field(default_factory=dict)  # The same facts as JSON data.
    images: list[dict[str, str]] = field(default_factory=list)  # Each has `mime` and `base64`.
    exit_code: int = 0  # Anything else is an error to an MCP client.

    @classmethod
    def of_error(cls, error: PagewitnessError) -> Reply:
        data = {"outcome": "FAILED", "error": error.message, "hint": error.hint}
        return cls(f"FAILED {error}", data, exit_code=error.exit_code)

    def to_data(self) -> dict[str, Any]:
        return {"text": self.text, "data": self.data, "images": self.images, "exit_code": self.exit_code}
