from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from pagewitness.cli.drafting import drafting_options, finish, say
from pagewitness.cli.options import take_flags, with_options


@click.command("generate")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(path_type=Path, file_okay=False), default="checks", help="The folder for them (checks)."
)
@with_options(*drafting_options("base_url"))
def command(file: Path, out: Path, **given: Any) -> None:
    """Have a model draft checks from requirements, try each on the app, and list what is left uncovered."""
    import asyncio

    from pagewitness.agent.bench import QUIET, bench_for
    from pagewitness.agent.driver import AgentRunner
    from pagewitness.agent.generating.generate import Generation, Generator
    from pagewitness.agent.generating.requirements import read_requirements
    from pagewitness.agent.model import HOW_TO_SET
    from pagewitness.core.errors import Unavailable
    from pagewitness.core.settings import load_settings

    settings, requirements = load_settings(take_flags(given)), read_requirements(file)

    async def work() -> Generation:
        runner = AgentRunner(settings, QUIET)
        if runner.model is None:
            hint = f"{HOW_TO_SET} A coding agent needs none: it can use the MCP prompt `generate`."
            raise Unavailable("No model is set.", hint=hint)
        async with bench_for(runner, given["login_steps"]) as bench:
            return await Generator(bench, runner.model, out).run(requirements, say)

    finish(asyncio.run(work()), given)
