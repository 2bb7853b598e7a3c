"""Results in; the terminal, HTML and JUnit out."""
