from __future__ import annotations

from typing import Any

import click

from pagewitness.cli.options import setting_options, shared, take_flags, with_options
from pagewitness.core.errors import did_you_mean
from pagewitness.mcp.dialects import NAMES


@click.command("mcp", context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.option("--session", metavar="NAME", help="Join this background session, which outlives the client.")
@click.option("--tools", type=click.Choice(NAMES), help="Offer another server's tools, and take its flags.")
@click.option("--port", type=click.IntRange(0, 65535), help="Serve MCP and a JSON API over HTTP; 0 takes a free port.")
@click.option("--host", "bind", metavar="ADDRESS", help="The address to listen on. Default: 127.0.0.1.")
@with_options(*setting_options())
def command(tools: str | None, port: int | None, bind: str | None, **options: Any) -> None:
    """Serve the tools over MCP on standard input and output, or on a port."""
    context = click.get_current_context()
    if context.args and not tools:
        known = [name for parameter in context.command.params for name in parameter.opts]
        word = context.args[0].partition("=")[0]
        raise click.UsageError(f"There is no option {word}.{did_you_mean(word, known)}")

    import asyncio
    import gc
    from contextlib import nullcontext

    gc.disable()  # The imports make many objects and no garbage.
    from pagewitness.browser.launch.spare import spare_engine
    from pagewitness.core.settings import load_settings

    flags, session = take_flags(options), shared(options, "session")
    if flags.get("project", "").endswith("${workspaceFolder}"):  # A client that reads an editor's file as it is.
        del flags["project"]

    async def start() -> None:
        # A dialect's flags, which may ask for another browser, are read later.
        async with nullcontext() if session else spare_engine(load_settings(flags), with_browser=not tools):
            # In a thread, so that the browser starts meanwhile.
            await asyncio.to_thread(_import_server)
            gc.freeze()
            gc.enable()
            await _serve(flags, session, tools, context.args, port, bind)

    asyncio.run(start())


def _import_server() -> None:
    """The SDK declares hundreds of models, and a session uses few. Each is built when it is first used."""
    import importlib

    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    try:
        importlib.import_module("pagewitness.mcp.server")
    finally:
        del BaseModel.model_config["defer_build"]


async def _serve(
    flags: dict[str, Any], session: str | None, tools: str | None, words: list[str], port: int | None, bind: str | None
) -> None:
    from pagewitness.core.settings import load_settings
    from pagewitness.host.host import Host
    from pagewitness.mcp.server import make_server, serve_stdio

    if tools:
        from pagewitness.mcp.dialects import server as dialects

        translator = dialects.Translator(tools, {**flags, "bind": bind}, words, session)
        port = translator.setup.options.get("port") if port is None else port
        host, server = translator.host, dialects.make_server(translator, has_one_client=port is None)
    else:
        host = Host(load_settings({**flags, "bind": bind}), join=session, flags=flags)
        server = make_server(host, has_one_client=port is None)
    if port is None:
        return await serve_stdio(host, server)
    from pagewitness.mcp.http import serve_http

    # The JSON API has our own tools, which would be a way round a dialect's switches.
    return await serve_http(host, server, port, api=not tools)
