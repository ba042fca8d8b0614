"""The evidence bundle: what a run or a review saw, as reports that a person can check."""
