"""Timing calls and whole processes."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


def _duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


@dataclass(frozen=True)
class Row:
    work: str
    ours: float | None
    peer: float | None = None
    target: float | None = None

    def __str__(self) -> str:
        if self.ours is None:
            return f"| {self.work} | not measured | | | {f'{self.target:g}x' if self.target else ''} |"
        ratio = self.peer and self.peer / self.ours
        verdict = f"{self.target:g}x, {'met' if ratio >= self.target else 'missed'}" if ratio and self.target else ""
        cells = [
            _duration(self.ours),
            _duration(self.peer) if self.peer else "",
            f"{ratio:.3g}x" if ratio else "",
            verdict,
        ]
        return f"| {self.work} | {' | '.join(cells)} |"


def best(work: Callable[[], object], repeats: int = 5) -> float:
    """The fastest of several runs, which is the one least disturbed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(folder: str | Path, *arguments: str, status: int = 0, repeats: int = 3) -> float:
    """`python -m ...`, whole. A run that ends otherwise than it should is no measurement."""

    def run() -> None:
        done = subprocess.run([sys.executable, "-m", *arguments], cwd=folder, capture_output=True, text=True)
        if done.returncode != status:
            raise RuntimeError(f"{arguments} exited {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")

    return best(run, repeats)
