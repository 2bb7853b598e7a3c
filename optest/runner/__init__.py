"""Deciding what to run, running it, and surviving it."""
