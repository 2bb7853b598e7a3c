"""`Backend`, and one small adapter per array library."""
