"""Ops as kernel authors have them: fused, of mixed dtypes, quantised or in place. No spec gives a budget."""
