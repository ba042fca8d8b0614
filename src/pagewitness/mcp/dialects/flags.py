"""Reads the flags that another server's configs hold."""

from __future__ import annotations

import hashlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pagewitness.core.errors import BadInput
from pagewitness.core.files import read_text
from pagewitness.core.settings import Settings
from pagewitness.core.text import clip

MAX_FILE_BYTES = 5_000_000
_SOUNDS_RESTRICTIVE = re.compile(r"allow|block|deny|redact|secret|restrict|disable|readonly|^no")


@dataclass
class Setup:
    """What the flags ask for."""

    base: Settings  # Our own settings, before them.
    flags: dict[str, Any]  # Our own flags, to which they add.
    groups: dict[str, bool] = field(default_factory=dict)  # Of tools: which are offered.
    context: dict[str, Any] = field(default_factory=dict)  # Options for the browser's context.
    scripts: list[str] = field(default_factory=list)  # To run before each page's own.
    secrets: dict[str, str] = field(default_factory=dict)
    credentials: list[str] = field(default_factory=list)  # The browser sends them, and no reply shows them.
    kept_profile: str = ""  # The profile that we chose, since the user named none.
    options: dict[str, Any] = field(default_factory=dict)  # For the dialect's own tools.
    notes: list[str] = field(default_factory=list)

    def add(self, setting: str, *values: object) -> None:
        self.flags[setting] = [*self.flags.get(setting, getattr(self.base, setting)), *values]

    def is_unset(self, *settings: str) -> bool:
        return all(name not in self.flags and self.base.source_of(name) == "default" for name in settings)

    def keep_habits(self, dialect: str) -> None:
        """Unless told otherwise, both servers show a window and keep logins from one run to the next."""
        has_display = sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
        if self.is_unset("headed") and has_display:
            self.flags["headed"] = True
        if self.options.get("isolated"):
            self.flags |= {"profile": ""}
            if self.flags.get("profile_dir") or self.base.profile_dir:
                raise BadInput("--isolated cannot go with a profile folder.", hint="Leave one of them out.")
        elif self.is_unset("profile", "profile_dir", "login", "cdp_url", "server_url"):
            self.kept_profile = f"{dialect}-{hashlib.sha256(os.fsencode(self.base.project)).hexdigest()[:10]}"
            self.flags["profile"] = self.kept_profile


class Unsupported(Exception):
    """Raised by a flag's action when it cannot be honoured with this value."""


@dataclass(frozen=True, slots=True)
class Flag:
    takes: Literal["switch", "one", "many"]
    apply: Callable[[Setup, Any], object]
    restricts: bool = False


def setting(name: str, convert: Callable[[Any], object] = str) -> Flag:
    return Flag("one", lambda setup, value: setup.flags.update({name: convert(value)}))


def option(name: str, takes: Literal["switch", "one"] = "one", convert: Callable[[Any], object] = str) -> Flag:
    return Flag(
        takes, lambda setup, value: setup.options.update({name: value if takes == "switch" else convert(value)})
    )


def always(state: bool, *, restricts: bool = False) -> Flag:
    """A switch for something that is always so here."""

    def apply(setup: Setup, value: bool) -> None:
        if value != state:
            raise Unsupported

    return Flag("switch", apply, restricts)


def lacking(takes: Literal["switch", "one", "many"], *, restricts: bool = False) -> Flag:
    def apply(setup: Setup, value: Any) -> None:
        raise Unsupported

    return Flag(takes, apply, restricts)


HEADLESS = Flag("switch", lambda setup, value: setup.flags.update(headed=not value))
IGNORE_CERTIFICATES = Flag("switch", lambda setup, value: setup.context.update(ignore_https_errors=value))
UNRESTRICTED_FILES = Flag("switch", lambda setup, on: setup.add("folders", *[Path.cwd().anchor] * on))


def absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())


def read_file(path: str) -> str:
    return read_text(Path(path).expanduser(), MAX_FILE_BYTES)


def read_config(path: str) -> dict[str, Any]:
    try:
        config = json.loads(read_file(path))
    except ValueError as error:
        raise BadInput(f"{path} is not JSON: {error}.") from None
    if not isinstance(config, dict):
        raise BadInput(f"{path} holds no JSON object.")
    return config


def _key(name: str) -> str:
    return re.sub(r"[-_]", "", name).lower()


class Flags:
    """A table of flags. Each may be spelt `--user-data-dir` or `--userDataDir`, and a switch may start with `no-`."""

    def __init__(self, table: Mapping[str, Flag]) -> None:
        self._table = {_key(name): flag for names, flag in table.items() for name in names.split()}

    def split(self, words: list[str]) -> Iterator[tuple[str, Any]]:
        """Each flag's name and value."""
        words = list(words)
        while words:
            if not (word := words.pop(0)).startswith("-"):
                raise BadInput(
                    f"{clip(word, 60)} belongs to no flag.", hint="Leave out the other server's own command."
                )
            name, has_value, value = word.lstrip("-").partition("=")
            flag = self._table.get(_key(name))
            values = [value] if has_value else []
            while words and not words[0].startswith("-") and not (values and flag and flag.takes != "many"):
                values.append(words.pop(0))
            negated = self._table.get(_key(name).removeprefix("no")) if flag is None and not values else None
            if negated and negated.takes == "switch":
                yield name[2:].lstrip("-"), False
            else:
                yield name, values if flag and flag.takes == "many" else values[0] if values else True

    def apply(self, setup: Setup, name: str, value: Any) -> None:
        """The value is from the command line, the environment or a JSON file."""
        written = f"--{'no-' * (value is False)}{name}"
        flag = self._table.get(_key(name)) or lacking("many", restricts=bool(_SOUNDS_RESTRICTIVE.search(_key(name))))
        try:
            flag.apply(setup, _shaped(flag, value) if _key(name) in self._table else value)
        except Unsupported as reason:
            why = f": {reason}" if str(reason) else ""
            if flag.restricts:
                hint = "It may be a restriction, so the server does not start without it. See docs/dialects.md."
                raise BadInput(f"{written} cannot be honoured{why}.", hint=hint) from None
            setup.notes.append(f"{written} cannot be honoured, and is ignored{why}.")
        except (ValueError, TypeError):
            hint = "See the other server's --help."
            raise BadInput(f"{written} has a missing or wrong value.", hint=hint) from None


def _shaped(flag: Flag, value: Any) -> Any:
    if flag.takes == "switch":
        if (word := str(value).lower()) not in ("true", "1", "false", "0"):
            raise ValueError
        return word in ("true", "1")
    if isinstance(value, bool) or value == []:
        raise ValueError
    if flag.takes == "many":
        return [str(each) for each in value] if isinstance(value, list) else [str(value)]
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def no_flags(setup: Setup, words: list[str]) -> None:
    if words:
        raise BadInput(f"There is no option {clip(words[0], 60)}.", hint="`pagewitness mcp --help` lists them.")
