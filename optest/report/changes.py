"""What changed between two runs."""

from dataclasses import dataclass, field

from ..results.records import NOT_RUN, Result, Run

Change = tuple[str, str]  # a result's id, and what happened to it


@dataclass
class Changes:
    new_failures: list[Change] = field(default_factory=list)
    lost_coverage: list[Change] = field(default_factory=list)
    lost_accuracy: list[Change] = field(default_factory=list)
    fixes: list[Change] = field(default_factory=list)

    @property
    def is_regression(self) -> bool:
        return bool(self.new_failures or self.lost_coverage or self.lost_accuracy)

    def sections(self) -> dict[str, list[Change]]:
        return {name.replace("_", " ").capitalize(): changes for name, changes in vars(self).items()}


def _is_right(result: Result) -> bool:
    return result.status in ("pass", "xpass")


def _new_failure(old: Result | None, new: Result) -> str:
    first_line = new.message.partition("\n")[0]
    if old is None or not old.failed:
        is_new = new.failed or (new.status == "xfail" and old is not None and _is_right(old))
        return f"{old.status if old else 'absent'} -> {new.status}: {first_line}" if is_new else ""
    kinds = {each.kind for each in new.findings} - {each.kind for each in old.findings}
    return f"already failing, and now also: {', '.join(sorted(kinds))}" if new.failed and old.findings and kinds else ""


def _lost_coverage(old: Result, new: Result | None) -> str:
    if old.status in NOT_RUN:
        return ""
    if new is None or new.status in NOT_RUN:
        return f"{old.status} -> {new.status if new else 'absent'}"
    if old.failed or new.failed:
        return ""
    if new.cases < old.cases * 0.98 or new.values < old.values * 0.9:
        return f"{old.cases:,} cases and {old.values:,} values -> {new.cases:,} and {new.values:,}"
    return ""


def _lost_accuracy(old: Result, new: Result, is_same_seed: bool) -> str:
    if old.failed or new.failed or old.status in NOT_RUN or new.status in NOT_RUN:
        return ""
    if declared := sorted(set(new.precision) - set(old.precision)):
        return f"now declares {', '.join(declared)}"
    # The worst error in ULPs sits next to some root, so only the same inputs make it comparable.
    if is_same_seed:
        is_worse = new.max_ulp > 1.25 * old.max_ulp + 0.25 or new.budget_used > 1.25 * old.budget_used + 0.1
    else:
        is_worse = new.budget_used > 2 * old.budget_used + 0.2
    figures = (
        f"{old.max_ulp:.3g} -> {new.max_ulp:.3g} ULP, {old.budget_used:.0%} -> {new.budget_used:.0%} of the budget"
    )
    return figures if is_worse else ""


def _by_id(run: Run) -> dict[str, Result]:
    """A killed pytest run, or one of 0.1.0, may have one id twice. The graver result stands for both."""
    ranked = sorted(run.results, key=lambda each: (each.failed, each.status == "xfail"))
    gravest = {each.id: each for each in ranked}
    return {each.id: gravest[each.id] for each in run.results}


def compare(old_run: Run, new_run: Run) -> Changes:
    changes = Changes()
    before, after = _by_id(old_run), _by_id(new_run)
    if not new_run.complete:
        changes.lost_coverage.append(("the run", "is incomplete"))
    for name in {**before, **after}:
        old, new = before.get(name), after.get(name)
        found = [
            (changes.new_failures, new and _new_failure(old, new)),
            (changes.lost_coverage, old and _lost_coverage(old, new)),
            (changes.lost_accuracy, old and new and _lost_accuracy(old, new, old_run.seed == new_run.seed)),
        ]
        if old and new and (old.failed or old.status == "xfail") and _is_right(new):
            found.append((changes.fixes, f"{old.status} -> {new.status}"))
        for section, text in found:
            if text:
                section.append((name, text))
    return changes
