"""Puts the parts of a served session together."""

from __future__ import annotations

from pagewitness.core.settings import Settings
from pagewitness.session.session import Session


def new_session(settings: Settings, name: str) -> Session:
    return Session(settings, name=name)
