"""Walks an app, and reports each problem with a check that reproduces it."""
