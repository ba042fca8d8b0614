"""Showing that a check can fail: it is replayed with one fault at a time."""
