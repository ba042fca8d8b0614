"""Changed-line coverage: from what the browser recorded to the lines of the diff."""
