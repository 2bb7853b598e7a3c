"""`python -m optest`."""

from .cli import main

main()
