"""Run the named groups of benchmarks, or all, and print a Markdown table."""

import importlib
import sys

GROUPS = ("comparing", "gradients", "commands", "sweeps", "catalogue")

if unknown := set(sys.argv[1:]) - set(GROUPS):
    sys.exit(f"unknown group {unknown.pop()!r}. Choose from: {', '.join(GROUPS)}")
print("| Work | optest | Peer | Ratio | Target |\n|---|---|---|---|---|")
for group in sys.argv[1:] or GROUPS:
    for row in importlib.import_module(f"{__package__}.{group}").rows():
        print(row, flush=True)
