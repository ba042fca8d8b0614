"""Sets a project up for coding agents: the MCP entry, a rule and two skills."""
