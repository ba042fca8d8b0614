"""A model finds the way through a `do` step, once. Code judges the result, and replays need no model."""
