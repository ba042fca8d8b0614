from __future__ import annotations

from typing import Any

import click

from pagewitness.cli.options import setting_options, shared, take_flags, with_options


@click.command("mcp")
@click.option("--session", metavar="NAME", help="Join this background session, which outlives the client.")
@with_options(*setting_options())
def command(**options: Any) -> None:
    """Serve the tools over MCP on standard input and output."""
    import asyncio

    from pagewitness.core.settings import load_settings
    from pagewitness.host.host import Host
    from pagewitness.mcp.server import make_server, serve_stdio

    flags = take_flags(options)
    host = Host(load_settings(flags), join=shared(options, "session"), flags=flags)
    asyncio.run(serve_stdio(host, make_server(host)))
