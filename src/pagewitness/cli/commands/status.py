from __future__ import annotations

from typing import Any

import click

from pagewitness.cli.options import call, finish, session_options, with_options


@click.command("status")
@with_options(*session_options())
def command(**options: Any) -> None:
    """Show the session's state and tabs."""
    finish(call("browser", {"action": "status"}, options, start=False), options)
