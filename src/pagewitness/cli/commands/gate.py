from __future__ import annotations

import json
import sys
from pathlib import Path

import click

from pagewitness.core.errors import PagewitnessError
from pagewitness.init import hooks
from pagewitness.review.change.git import Repository
from pagewitness.review.gate.answer import answer
from pagewitness.review.gate.turns import base_of_turn, end_turn

_IF_STUCK = 'If you cannot, finish the review with `--blocked "REASON"`, and say that the change is not verified.'


@click.command("gate")
@click.option("--base", metavar="REF", help="Git ref to diff against. Also names checks that were weakened since.")
@click.option("--hook", type=click.Choice(list(hooks.FILES)), help="Answer as this client's stop hook.")
@click.option("--json", "as_json", is_flag=True, help="Print the facts as JSON.")
@click.pass_context
def command(context: click.Context, base: str | None, hook: str | None, as_json: bool) -> None:
    """Exit 0 if this tree has passed a review or needs none, else 1."""
    if hook:
        click.echo(json.dumps(_as_hook(hook, base)))
        return
    repository = Repository.around(Path.cwd())
    fork = repository.base(base)
    found, weakened = answer(repository, fork), []
    if base:
        from pagewitness.review.gate.weakened import weakened_checks

        weakened = weakened_checks(repository, fork)
    if as_json or context.find_root().params.get("as_json"):
        click.echo(json.dumps({"state": found.state, "files": found.files, "weakened": weakened, "text": found.text}))
    else:
        click.echo("\n".join([found.text, *(f"? {line}" for line in weakened)]))
    context.exit(not found.is_open)


def _as_hook(client: str, base: str | None) -> dict[str, object]:
    """Exit code 2 would hold the agent back for ever, so an error of ours is only told."""
    try:
        event = json.loads(sys.stdin.buffer.read() if not sys.stdin.isatty() else "{}")
        repository = Repository.around(Path.cwd())
        if isinstance(event, dict) and hooks.may_hold_back(event):
            fork = repository.base(base) if base else base_of_turn(repository)
            if not ((found := answer(repository, fork)).is_open or found.state == "blocked"):
                where = "" if fork == repository.base(None) else f"Start the review with `--base {fork.commit[:12]}`. "
                return hooks.holding_back(client, f"{found.text}\n{where}{_IF_STUCK}")
        end_turn(repository)
    except (PagewitnessError, ValueError, OSError) as error:
        click.echo(f"pagewitness gate could not answer: {error}", err=True)
    return {}
