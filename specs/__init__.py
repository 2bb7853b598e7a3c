"""The built-in catalogue: one YAML file per op, by family, with its Python functions beside it."""
