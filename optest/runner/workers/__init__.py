"""Running checks in supervised processes, and in shards."""
