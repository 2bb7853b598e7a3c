"""`make bench`: optest beside each peer, in one run."""
