"""Reviews a code change in the running app: its diff, what of it ran, and a verdict."""
