from __future__ import annotations

from typing import Any

import click

from pagewitness.cli.options import call, finish, session_options, with_options


@click.command("resume")
@click.option("--note", "text", metavar="TEXT", help="A message for the automation.")
@with_options(*session_options())
def command(text: str | None, **options: Any) -> None:
    """Give control back to the automation."""
    finish(call("human", {"door": "resume", "reason": text}, options, start=False), options)
