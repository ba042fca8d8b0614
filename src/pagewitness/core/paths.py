"""Where the project, our own state and the user's settings are."""

from __future__ import annotations

import os
import re
from pathlib import Path

from pagewitness.core.errors import BadInput
from pagewitness.core.text import quote

SETTINGS_FILE = "pagewitness.toml"


def home() -> Path:
    """The folder for sockets, state and output."""
    if chosen := os.environ.get("PAGEWITNESS_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_state_path

    return user_state_path("pagewitness", appauthor=False)


def user_settings_file() -> Path:
    if os.environ.get("PAGEWITNESS_HOME"):
        return home() / "settings.toml"
    from platformdirs import user_config_path

    return user_config_path("pagewitness", appauthor=False) / "settings.toml"


def find_project(start: Path) -> Path:
    """The nearest folder with a settings file, within the same repository; else `start` itself."""
    for folder in (start, *start.parents):
        if (folder / SETTINGS_FILE).is_file():
            return folder
        if (folder / ".git").exists():
            break
    return start


def checked_name(name: str, what: str) -> str:
    """A name for a session, profile or login, which becomes a file's name."""
    if not re.fullmatch(r"\w[\w.-]{0,39}", name):
        raise BadInput(f"{quote(name, 50)} cannot name a {what}.", hint="Use up to 40 letters, digits, - and _.")
    return name


def name_from(folder: Path) -> str:
    return re.sub(r"[^\w-]+", "-", folder.name).strip("-")[:30] or "main"
