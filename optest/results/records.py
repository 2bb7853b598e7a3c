"""The result records."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

FORMAT = 1
# The bins of an ErrorProfile. Those of the input are fine where kernels switch method, and coarse far out.
_SIZES = (
    1e-30,
    1e-12,
    1e-6,
    1e-3,
    0.01,
    0.1,
    0.25,
    0.5,
    0.75,
    1,
    1.5,
    2,
    3,
    4,
    6,
    10,
    16,
    32,
    64,
    100,
    1e3,
    1e6,
    1e12,
    1e30,
)
INPUT_EDGES = (*(-each for each in reversed(_SIZES)), 0, *_SIZES)
_REASONS_SHOWN = 3
ULP_EDGES = (0.25, 0.5, 1, 2, 4, 8, 16, 64, 1000, 1e6)
CHECKS = ("values", "shapes", "memory", "errors", "gradient", "distribution")

Status = Literal["pass", "fail", "crash", "timeout", "error", "xfail", "xpass", "unsupported", "skip"]
STATUSES: tuple[Status, ...] = get_args(Status)
FAILING = frozenset({"fail", "crash", "timeout", "error"})
NOT_RUN = frozenset({"unsupported", "skip"})

DEVICE, MISSING = "device", "missing"  # kinds of error: the device could not be used, or there was nothing to call


class Key(NamedTuple):
    """What a result is about."""

    op: str
    backend: str
    dtype: str
    check: str

    @property
    def id(self) -> str:
        return "-".join(self)

    def result(self, status: Status, message: str = "") -> "Result":
        return Result(self.id, *self, status, message)

    def error(self, kind: str, message: str) -> "Result":
        """Nothing is known of the kernel, for a reason other than a fault in the spec."""
        return Result(self.id, *self, "error", message, findings=[Finding(kind, "", message)])


@dataclass
class SavedArray:
    """`bits` is the elements in row-major order, little-endian, compressed by zlib and in base64."""

    dtype: str
    shape: list[int]
    bits: str


@dataclass
class SavedCase:
    id: str
    group: str
    data: str
    seed: int
    inputs: list[SavedArray]
    attributes: dict[str, Any]
    layouts: list[str]
    cotangent: SavedArray | None = None
    more_cotangents: list[SavedArray] = field(default_factory=list)  # for outputs after the first


@dataclass
class WrongMap:
    """A tensor as a grid of digits, from 0 where all is right to 9 where all is wrong."""

    shape: list[int]
    rows: list[str]


@dataclass
class ErrorProfile:
    """Per bin of `against`, the error and budget in ULPs of its worst element; and shares of elements by error."""

    against: str
    bins: list[int]
    ulps: list[float]
    allowed: list[float]
    wrong_bins: list[int]
    histogram: list[float]


@dataclass
class Cdf:
    points: list[float]
    seen: list[float]
    true: list[float]


@dataclass
class Finding:
    """One way in which a check went wrong, with the first case that showed it and the smallest."""

    kind: str
    case: str
    message: str
    cases: int = 1
    groups: list[str] = field(default_factory=list)
    # Only in files from 0.1.0, which have no sightings: ranges of each input that hold every wrong value.
    region: dict[str, list[list[str]]] = field(default_factory=dict)
    max_ulp: float | None = None  # the worst error of the wrong values, if each has a size
    where: WrongMap | None = None
    # Each hint has a tag, which is equal across dtypes and checks for one cause.
    hints: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    saved: SavedCase | None = None
    is_under_autograd: bool = False  # of a forward result, in the gradient check


@dataclass
class Limits:
    """The keys of a known failure. The ends of its regions are text, since JSON has no inf or NaN."""

    cases: list[str] = field(default_factory=list)
    where: dict[str, list[list[str]]] = field(default_factory=dict)
    ceilings: dict[str, float] = field(default_factory=dict)
    message: str = ""


@dataclass
class Sighting:
    """Failures of one manner: the limits that held them in this run, and wider ones that should on any seed."""

    kind: str
    manner: str
    count: int
    seen: Limits
    allowed: Limits
    entry: str = ""  # the digest of the known failure in whose place they lay
    is_excused: bool = False
    is_unbounded: bool = False  # that entry would have excused them, but for its lack of a bound


@dataclass
class Sweep:
    """Inputs are numbered by their bits. `ends` spells out the numbers in `ranges`, and `verdict` is a run's text."""

    bits: int
    worst_input: str
    worst_number: int
    wrong: int
    ranges: list[list[int]]
    ends: dict[str, str]
    verdict: str
    declined: int = 0  # inputs for which the kernel raised Unsupported


@dataclass
class Result:
    """The outcome of one check for one op, backend and dtype. It holds no timing, so reruns compare equal."""

    id: str
    op: str
    backend: str
    dtype: str
    check: str
    status: Status
    message: str = ""
    values: int = 0
    max_ulp: float = 0.0
    budget_used: float = 0.0
    cases: int = 0
    precision: list[str] = field(default_factory=list)
    passes_with: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    # The reasons of the known failures that occurred, and of those that were listed but did not.
    known: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    errors: ErrorProfile | None = None
    cdf: Cdf | None = None
    sweep: Sweep | None = None
    unjudged: int = 0  # output elements that were sent but not judged
    sensitivity: float | None = None  # the smallest relative error of scale that it would have caught
    not_run: dict[str, int] = field(default_factory=dict)  # how many cases were left out, by reason
    sightings: list[Sighting] = field(default_factory=list)
    variant: str = ""  # tells apart pytest items that have one key, and ends the id

    @property
    def key(self) -> Key:
        return Key(self.op, self.backend, self.dtype, self.check)

    @property
    def is_partial(self) -> bool:
        """Whether the check ran, but left some of its cases out."""
        return bool(self.not_run) and self.status not in NOT_RUN

    @property
    def planned(self) -> int:
        """The cases that ran and those left out. A sweep counts its inputs."""
        return (self.values + self.unjudged if self.sweep else self.cases) + sum(self.not_run.values())

    @property
    def failed(self) -> bool:
        return self.status in FAILING


@dataclass
class BackendInfo:
    """What a backend declared, and what it lacks."""

    name: str
    library: str = ""
    device: str = ""
    declares: list[str] = field(default_factory=list)
    unavailable: str = ""
    missing_ops: list[str] = field(default_factory=list)


@dataclass
class Shard:
    """`selection` is a fingerprint of the whole run that this is a part of."""

    index: int
    count: int
    selection: str


@dataclass
class Run:
    results: list[Result]
    format: int = FORMAT
    complete: bool = True
    seed: int = 0
    effort: str = "standard"
    shard: Shard | None = None
    backends: list[BackendInfo] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    # For each failing result, the options with which `optest replay` finds its kernel.
    replay_options: dict[str, list[str]] = field(default_factory=dict)

    @property
    def counts(self) -> Counter[str]:
        return Counter(result.status for result in self.results)

    @property
    def exit_status(self) -> int:
        if not self.complete or any(result.failed for result in self.results):
            return 1
        return 0 if any(result.status not in NOT_RUN for result in self.results) else 5


def left_out(results: Iterable[Result], of: str = "") -> str:
    """How many cases the checks that ran left out, and why, or "" if none."""
    ran = [each for each in results if each.status not in NOT_RUN]
    reasons = sum((Counter(each.not_run) for each in ran), Counter[str]())
    if not reasons:
        return ""
    what = ("inputs" if ran[0].sweep else "cases") + (of and f" of {of}")
    why = "; ".join(reason for reason, _ in reasons.most_common(_REASONS_SHOWN))
    more = "; and other reasons" if len(reasons) > _REASONS_SHOWN else ""
    return f"{reasons.total():,} of {sum(each.planned for each in ran):,} {what} were not run: {why}{more}"


def order(result: Result) -> tuple[str, str, str, int, str]:
    """Results are stored in one order, however they were run."""
    return result.op, result.backend, result.dtype, (*CHECKS, result.check).index(result.check), result.variant
