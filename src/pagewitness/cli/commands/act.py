from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from pagewitness.cli.generated import run_steps
from pagewitness.cli.options import session_options, setting_options, with_options
from pagewitness.core.coerce import load_json
from pagewitness.core.errors import BadInput
from pagewitness.core.files import decode_text, read_text

MAX_FILE_BYTES = 5_000_000
MAX_VALUES = 100_000


@click.command("act")
@click.argument("file")
@click.option("--quiet", "-q", is_flag=True, help="Leave out what an action did, once the expectations after it hold.")
@with_options(*session_options(), *setting_options(hidden=True))
def command(file: str, quiet: bool, **options: Any) -> None:
    """Run a list of steps from a JSON or YAML file, from standard input (-), or given as JSON."""
    if file.lstrip().startswith(("[", "{")):
        text, file = file, "the steps"
    elif file == "-":
        text = decode_text(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "The input", MAX_FILE_BYTES)
    else:
        text = read_text(Path(file), MAX_FILE_BYTES)
    try:
        steps = load_json(text)
    except (ValueError, RecursionError):
        steps = _from_yaml(text, file)
    run_steps(steps, options, quiet=quiet)


def _from_yaml(text: str, source: str) -> object:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return _bounded(YAML(typ="base").load(text), source)  # Keeps `no`, `007` and `1.10` as typed.
    except (YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}:{mark.line + 1}:{mark.column + 1}" if mark else source
        cause = getattr(error, "problem", None) or "it is neither JSON nor YAML"
        raise BadInput(f"{place}: {cause}.", hint='Write a list of steps, such as [{"click": "Save"}].') from None


def _bounded(data: object, source: str) -> object:
    """A few aliases can stand for billions of values."""
    pending = [data]
    for _ in range(MAX_VALUES):
        if not pending:
            return data
        item = pending.pop()
        pending += item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
    raise BadInput(f"With its aliases expanded, {source} has over {MAX_VALUES:,} values.", hint="Use fewer aliases.")
