// Without these, `next dev` writes an AGENTS.md into the repository.
export default { agentRules: false, experimental: { agentUpgrade: false } };
