"""Number formats, and what holds of arrays in any library."""
