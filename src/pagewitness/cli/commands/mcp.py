from __future__ import annotations

from typing import Any

import click

from pagewitness.cli.options import setting_options, shared, take_flags, with_options


@click.command("mcp")
@click.option("--session", metavar="NAME", help="Join this background session, which outlives the client.")
@click.option("--port", type=click.IntRange(0, 65535), help="Serve MCP and a JSON API over HTTP; 0 takes a free port.")
@click.option("--host", "bind", metavar="ADDRESS", help="The address to listen on. Default: 127.0.0.1.")
@with_options(*setting_options())
def command(port: int | None, bind: str | None, **options: Any) -> None:
    """Serve the tools over MCP on standard input and output, or on a port."""
    import asyncio

    from pagewitness.core.settings import load_settings
    from pagewitness.host.host import Host
    from pagewitness.mcp.server import make_server, serve_stdio

    flags = take_flags(options)
    host = Host(load_settings({**flags, "bind": bind}), join=shared(options, "session"), flags=flags)
    server = make_server(host)
    if port is None:
        return asyncio.run(serve_stdio(host, server))
    from pagewitness.mcp.http import serve_http

    return asyncio.run(serve_http(host, server, port))
