"""A browser for coding agents that answers with evidence."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pagewitness.core.errors import BadInput, PagewitnessError, Refused, Unavailable
    from pagewitness.core.reply import Reply
    from pagewitness.python_client import Client

__version__ = "0.1.0"
__all__ = ["BadInput", "Client", "PagewitnessError", "Refused", "Reply", "Unavailable", "__version__"]


def __getattr__(name: str) -> Any:
    """Every CLI command imports this file, so what it offers is loaded on first use."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"Client": "python_client", "Reply": "core.reply"}.get(name, "core.errors")
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)
