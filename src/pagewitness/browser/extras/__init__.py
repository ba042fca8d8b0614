"""What other servers' tools can do and our own vocabulary leaves out. Only the dialects use it."""
