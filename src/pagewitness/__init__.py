"""A browser for coding agents that answers with evidence."""

__version__ = "0.1.0"
