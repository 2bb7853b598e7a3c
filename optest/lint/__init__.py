"""`optest lint`: does a spec agree with itself, and would it catch a wrong kernel?"""

import warnings
from dataclasses import dataclass, field

import numpy as np

from ..errors import SpecFault
from ..spec.functions import raised_at
from ..spec.model import Spec
from ..truth import agreement
from . import mutants


@dataclass
class Report:
    op: str
    problems: list[str] = field(default_factory=list)
    # By dtype: the smallest relative error in every element that the spec catches.
    smallest_caught: dict[str, float] = field(default_factory=dict)


def lint(spec: Spec) -> Report:
    report = Report(spec.op)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        try:
            report.problems += agreement.problems(spec)
            for dtype, survivors, smallest in mutants.trials(spec):
                report.problems += [f"{dtype}: a kernel with {each} passes" for each in survivors]
                report.smallest_caught |= {dtype: smallest} if smallest else {}
        except Exception as error:
            report.problems.append(str(error) if isinstance(error, SpecFault) else raised_at(error))
    return report
