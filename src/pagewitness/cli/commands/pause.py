from __future__ import annotations

from typing import Any

import click

from pagewitness.cli.options import call, finish, session_options, with_options


@click.command("pause")
@click.option("--reason", "text", metavar="TEXT", help="Why; the automation is told.")
@with_options(*session_options())
def command(text: str | None, **options: Any) -> None:
    """Stop the automation after its current step, until resume."""
    finish(call("human", {"door": "pause", "reason": text}, options, start=False), options)
