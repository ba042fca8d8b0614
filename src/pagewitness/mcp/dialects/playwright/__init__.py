"""The tools of Playwright MCP."""

from pagewitness.mcp.dialects.playwright import actions, reading
from pagewitness.mcp.dialects.playwright.replies import DIALECT

__all__ = ["DIALECT", "actions", "reading"]
