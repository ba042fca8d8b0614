"""Find, start and stop the user's app, and read its log."""
