"""YAML in, validated `Spec` out."""
