"""The coding agents that we set up: where each keeps its settings, and what it needs in them."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pagewitness.agent.providers import key_variables
from pagewitness.core.settings import Settings

# Codex drops these too. Without them the server would have another home folder than the CLI, or no display.
_MACHINE_VARIABLES = (
    "PAGEWITNESS_HOME",
    "PAGEWITNESS_BROWSER",
    "PLAYWRIGHT_BROWSERS_PATH",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
)


@dataclass(frozen=True, slots=True)
class Client:
    title: str
    program: str
    signs: tuple[str, ...]  # In the project; the first also in the home folder.
    config: str
    asks: str  # What its user must agree to before the tools work.
    table: str = "mcpServers"
    skills: str = ".agents/skills"
    own_rules: str = ""  # The file that it reads in place of AGENTS.md.
    reference: str = ""  # How its `env` table names a variable of its own environment.
    entry: dict[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()

    @property
    def has_toml(self) -> bool:
        return self.config.endswith(".toml")

    def is_used(self, project: Path) -> bool:
        places = [Path.home() / self.signs[0], *map(project.joinpath, self.signs)]
        return any(place.exists() for place in places) or bool(shutil.which(self.program))

    def server(self, program: str, variables: Sequence[str]) -> dict[str, Any]:
        """It names the variables, and never holds their values."""
        server: dict[str, Any] = {**self.entry, "command": program, "args": ["mcp", *self.arguments]}
        if self.has_toml:
            server["env_vars"] = list(dict.fromkeys([*variables, *_MACHINE_VARIABLES]))
        elif variables and self.reference:
            server["env"] = {name: self.reference.replace("NAME", name) for name in variables}
        return server


_IN_WORKSPACE = ("--project", "${workspaceFolder}")
CLIENTS = {
    "claude": Client(
        "Claude Code",
        "claude",
        (".claude", "CLAUDE.md", ".mcp.json"),
        ".mcp.json",
        "asks you to approve the server, and then its tools.",
        skills=".claude/skills",
        own_rules="CLAUDE.md",
    ),
    "codex": Client(
        "Codex",
        "codex",
        (".codex",),
        ".codex/config.toml",
        "reads this only once you trust the project, and asks before each tool that can change something. "
        '`codex exec` cancels those calls, unless you add default_tools_approval_mode = "approve" to the entry.',
        table="mcp_servers",
    ),
    "cursor": Client(
        "Cursor",
        "cursor",
        (".cursor", ".cursorrules"),
        ".cursor/mcp.json",
        "asks you to enable the server, and to approve its tools.",
        reference="${env:NAME}",
        arguments=_IN_WORKSPACE,
    ),
    "gemini": Client(
        "Gemini CLI",
        "gemini",
        (".gemini", "GEMINI.md"),
        ".gemini/settings.json",
        "starts the server only once you trust the folder, and asks you to approve its tools. "
        "If you set mcp.allowed, add pagewitness to it; if context.fileName, add AGENTS.md.",
        own_rules="GEMINI.md",
        reference="${NAME}",
    ),
    "vscode": Client(
        "VS Code",
        "code",
        (".vscode",),
        ".vscode/mcp.json",
        "asks you to trust the server, and to approve its tools.",
        table="servers",
        reference="${env:NAME}",
        entry={"type": "stdio"},
        arguments=_IN_WORKSPACE,
    ),
}


def needed_variables(settings: Settings) -> list[str]:
    """Those of the secrets and the model, and those that now give a setting its value."""
    own = (f"PAGEWITNESS_{name.upper()}" for name in Settings.model_fields if name != "project")
    names = [*(secret.env for secret in settings.secrets.values()), *key_variables(settings.model, settings.model_url)]
    return list(dict.fromkeys([*names, *filter(os.environ.get, own)]))
