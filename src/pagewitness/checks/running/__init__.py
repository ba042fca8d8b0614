"""Replaying checks."""
