from __future__ import annotations

from typing import Any

import click

from pagewitness.cli.generated import run_steps
from pagewitness.cli.options import call, finish, session_options, setting_options, with_options


@click.command("human")
@click.argument("action", metavar="ask|wait|REASON")
@click.argument("text", metavar="[REASON]", required=False)
@click.option("--reason", metavar="TEXT", help="What to ask of the person.")
@click.option("--timeout", type=click.FloatRange(0), help="Seconds to wait. Default: 45.")
@with_options(*session_options(), *setting_options(hidden=True))
def command(action: str, text: str | None, reason: str | None, timeout: float | None, **options: Any) -> None:
    """Ask for a person, or wait until they hand back.

    `ask` prints the panel's URL at once. `wait` prints what the person did, or WAITING when its time is up: then call
    it again. A reason alone is the `human` step, which does both.
    """
    if action not in ("ask", "wait"):
        if text or reason:
            raise click.UsageError("Put a reason of several words in quotes.")
        return run_steps([{"human": action, "timeout": timeout}], options)
    arguments = {"action": action, "reason": text or reason, "timeout": timeout}
    return finish(call("human", arguments, options, start=action == "ask"), options)
