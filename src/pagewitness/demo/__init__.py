"""A small admin app with switches that plant bugs, and a tour that drives it."""
