"""What `explore` and `generate` share."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pagewitness.cli.options import setting_options, shared

if TYPE_CHECKING:
    from pagewitness.agent.exploring.explore import Exploration
    from pagewitness.agent.generating.generate import Generation


def drafting_options(*more_settings: str) -> list[click.Parameter]:
    settings = ("model", "model_url", "model_mode", "viewport", "headed", "browser", "login", "project", *more_settings)
    steps_file = click.Path(path_type=Path, exists=True, dir_okay=False)
    return [
        click.Option(["--login-steps"], type=steps_file, help="A file of steps that log in, as a check's `login`."),
        click.Option(["--json", "as_json"], is_flag=True, help="Print the facts as JSON."),
        *(option for option in setting_options() if option.name in settings),
    ]


def say(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(text, err=True)


def finish(result: Exploration | Generation, given: dict[str, Any]) -> None:
    click.echo(json.dumps(asdict(result), ensure_ascii=False) if shared(given, "as_json") else result.text())
    click.get_current_context().exit(result.exit_code)
