"""A sweep's parts, and the result that they add up to."""
