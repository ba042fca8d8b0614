from __future__ import annotations

from typing import Any

import click

from pagewitness.cli.options import call, finish, session_options, setting_options, with_options


@click.command("panel")
@with_options(*session_options(), *setting_options(hidden=True))
def command(**options: Any) -> None:
    """Print the URL of a page that shows the browser live, and lets you use it."""
    finish(call("human", {"door": "panel"}, options), options)
