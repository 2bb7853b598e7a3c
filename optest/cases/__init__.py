"""From a spec to concrete shapes, values and layouts."""
