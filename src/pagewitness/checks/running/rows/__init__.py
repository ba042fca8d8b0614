"""A replayed step's rows against its recording. Only what other data in the database cannot explain is told."""
