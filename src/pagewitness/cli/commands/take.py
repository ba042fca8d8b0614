from __future__ import annotations

from typing import Any

import click

from pagewitness.cli.options import call, finish, session_options, with_options


@click.command("take")
@click.option("--reason", "text", metavar="TEXT", help="Why; the automation is told.")
@with_options(*session_options())
def command(text: str | None, **options: Any) -> None:
    """Take control of the browser. What you do is recorded as steps."""
    finish(call("human", {"door": "take", "reason": text}, options, start=False), options)
