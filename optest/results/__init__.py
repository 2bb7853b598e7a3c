"""The records of a run, and their file."""
