from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path

import click

from pagewitness.core.errors import BadInput, PagewitnessError
from pagewitness.core.files import write_atomically
from pagewitness.core.paths import find_project
from pagewitness.core.settings import load_settings
from pagewitness.core.text import count_of
from pagewitness.init.clients import CLIENTS
from pagewitness.init.plan import edited_skills, plan_edits
from pagewitness.review.change.git import Repository
from pagewitness.review.gate.turns import end_turn


@click.command("init")
@click.option("--client", "names", multiple=True, type=click.Choice(list(CLIENTS)), help="Default: those found.")
@click.option("--yes", "-y", is_flag=True, help="Write without asking.")
@click.option("--gate", is_flag=True, help="Also a stop hook, which asks for a review of an unreviewed change.")
def command(names: tuple[str, ...], yes: bool, gate: bool) -> None:
    """Set this project up for coding agents: the MCP entry, a rule and two skills."""
    project = find_project(Path.cwd())
    if project in (Path.home(), Path(project.anchor)):
        raise BadInput(f"{project} is not a project.", hint="Run this in your project's folder.")
    clients = [CLIENTS[name] for name in names] or [one for one in CLIENTS.values() if one.is_used(project)]
    if not clients:
        raise BadInput("Found no coding agent here.", hint=f"Name yours with --client: {', '.join(CLIENTS)}.")
    titles = ", ".join(client.title for client in clients)
    settings = load_settings({"project": project})
    edits = plan_edits(settings, clients, gate=gate)
    kept = [f"{path} has your edits, so it stays. Delete it to get ours." for path in edited_skills(project, clients)]
    if not edits:
        click.echo("\n".join([f"Already set up for {titles}.", *kept]))
        return
    click.echo("\n".join([f"For {titles}, in {project}:", *(edit.preview() for edit in edits), *kept]))
    if not yes and not sys.stdin.isatty():
        raise BadInput("Nothing was written, since there is no terminal to ask at.", hint="Add --yes.")
    if not yes:
        click.confirm("Write these?", default=True, abort=True)
        edits = plan_edits(settings, clients, gate=gate)  # A file may have been edited while the question stood.
    for edit in edits:
        write_atomically(project / edit.path, edit.after)
    if gate:
        with suppress(PagewitnessError):  # No repository yet, or no commit.
            end_turn(Repository.around(project))
    click.echo(f"Wrote {count_of(len(edits), 'file')}. Restart the agent to load them.")
    click.echo("\n".join(f"{client.title} {client.asks}" for client in clients))
