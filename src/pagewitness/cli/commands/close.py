from __future__ import annotations

from typing import Any

import click

from pagewitness import client
from pagewitness.cli.options import call, finish, session_options, shared, with_options
from pagewitness.core.reply import Reply


@click.command("close")
@with_options(*session_options())
def command(**options: Any) -> None:
    """End the session and its browser."""
    if client.choose_session(shared(options, "session")) is None:
        finish(Reply("No session was running."), options)
    finish(call("browser", {"action": "close"}, options, start=False), options)
