"""From a failing case to something that a person can act on: a small input, a hint and a picture."""
