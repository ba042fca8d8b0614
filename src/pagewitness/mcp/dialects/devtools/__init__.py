"""The tools of chrome-devtools-mcp."""

from pagewitness.mcp.dialects.devtools import actions, diagnosis, memory, reading
from pagewitness.mcp.dialects.devtools.replies import DIALECT

__all__ = ["DIALECT", "actions", "diagnosis", "memory", "reading"]
