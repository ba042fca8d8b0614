"""Expected failures. Each names its cause and, in `hint`, the next step; anything else is a bug.

PagewitnessError
├── BadInput       a wrong argument, step or file, found before anything ran
├── Refused        a step or tool could not do what was asked, or an expectation is false
└── Unavailable    the browser, the app or a session was not to be had
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum, auto


class Code(StrEnum):
    """Why something failed. Code decides by this, and never by a message. Add one when a caller must tell it apart."""

    OTHER = auto()
    UNAVAILABLE = auto()  # The app, the browser or a person was not to be had.
    NOT_FOUND = auto()  # A target matches nothing, and nothing is like it.
    NEAR_MISS = auto()  # A target matches nothing, and the hint names what is like it.
    HIDDEN = auto()
    COVERED = auto()
    ELEMENT_GONE = auto()  # A ref's element has left the page.
    DIALOG_OPEN = auto()
    NO_SUCH_PLACE = auto()  # An expectation names a table or column that there is not, and so was never tried.


class PagewitnessError(Exception):
    exit_code = 1
    code = Code.OTHER

    def __init__(self, message: str, *, hint: str = "", code: Code | None = None, culprit: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.code = code or self.code
        self.culprit = culprit  # The element that is in the way.

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message


class BadInput(PagewitnessError):
    exit_code = 2

    def __init__(self, message: str, *, hint: str = "", key: str | None = None) -> None:
        super().__init__(message, hint=hint)
        self.key = key  # The field at fault, so that a file's reader can point at its line.


class Refused(PagewitnessError):
    pass


class Unavailable(PagewitnessError):
    exit_code = 3
    code = Code.UNAVAILABLE


def did_you_mean(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence with the nearest right word, to append to a message; empty when nothing is near."""
    import difflib  # Only a mistake pays for the import.

    near = difflib.get_close_matches(word.lower(), list(choices), n=1, cutoff=cutoff)
    return f" Did you mean `{near[0]}`?" if near else ""


def install_hint(extra: str) -> str:
    """The package's name is not published, so installing by name would fetch a stranger's."""
    return f"In a clone of pagewitness, run: pip install '.[{extra}]'"
