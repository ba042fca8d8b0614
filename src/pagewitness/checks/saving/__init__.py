"""From a session's journal to a check file."""
