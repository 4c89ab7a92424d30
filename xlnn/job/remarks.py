"""The sentences that say how a network was tested, and what to beware of."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from xlnn.columns.dataset import Dataset, Kind
from xlnn.evaluation.assessment import Assessment, Findings
from xlnn.evaluation.copies import count_distinct
from xlnn.evaluation.leaks import Giveaway
from xlnn.evaluation.splits import Splitter
from xlnn.evaluation.verdict import Standing
from xlnn.job.scheme import Scheme
from xlnn.wording import counted

STOPPED_EARLY = "Training was stopped early, so this is the best network found until then."
REFIT_FAILED = "Refitting on all rows gave a much worse network, so the tested one was kept."

_MOST_GIVEAWAYS = 3
_MOST_VERDICTS = 3
_FEW_SCORED_ROWS = 30


def testing_sentence(scheme: Scheme, assessment: Assessment, fitted_rows: int) -> str:
    if not assessment.folds:
        return f"There are no scores, because {scheme.wording}"
    rows = f"{counted(assessment.rows, 'held-out row')} {scheme.wording}".strip()
    if assessment.folds == 1:
        source = f"Scores come from {rows}. They had no part in fitting or choosing the network."
    else:
        source = (
            f"Scores come from cross-validation on {rows}: each of {assessment.folds} parts "
            "was predicted by a network fitted and chosen without it."
        )
    if assessment.refitted:
        return f"{source} The saved network was then refitted on all {fitted_rows:,} rows."
    return f"{source} The saved network was fitted on {counted(fitted_rows, 'row')}, and not refitted on all."


def overall_verdict(assessment: Assessment, giveaways: Sequence[Giveaway]) -> str:
    """The `net` block keeps this sentence but not the warnings, so it carries the gravest of them."""
    verdict = _verdicts(assessment)
    if verdict and giveaways:
        verdict += f" Beware that {giveaways[0].source} all but gives {giveaways[0].target} away."
    return verdict


def _verdicts(assessment: Assessment) -> str:
    tests = {findings.name: findings.tested for findings in assessment.targets if findings.tested}
    if len(assessment.targets) == 1:
        return "".join(tested.verdict for tested in tests.values())
    if len(tests) <= _MOST_VERDICTS:
        return " ".join(f"{name}: {tested.verdict}" for name, tested in tests.items())
    baseline = next(iter(tests.values())).linear.name
    standings = Counter(tested.linear.standing if tested.has_learned else None for tested in tests.values())
    wordings = {
        Standing.BETTER: f"the network is better than {baseline}",
        Standing.SAME: f"the network is no different from {baseline}",
        Standing.WORSE: f"the network is worse than {baseline}",
        None: "nothing was learned",
    }
    return " ".join(
        f"For {standings[standing]} of the {len(tests)} targets {wording}."
        for standing, wording in wordings.items()
        if standings[standing]
    )


def warnings(dataset: Dataset, assessment: Assessment, giveaways: Sequence[Giveaway]) -> Iterator[str]:
    for source, target in giveaways[:_MOST_GIVEAWAYS]:
        yield (
            f"{source} alone all but gives {target} away. If it is not known until {target} is, "
            f'the network is too good to be true: leave it out with --ignore "{source}".'
        )
    yield from _roughness_warning(assessment)
    dates = [series.name for series in dataset.inputs if series.kind is Kind.DATE]
    if dates and assessment.folds and not dataset.holdout_by:
        yield (
            f"{dates[0]} holds dates. If you will predict later dates than these, "
            f'test on the latest ones with --holdout-by "{dates[0]}".'
        )
    for findings in assessment.targets[:_MOST_VERDICTS]:
        yield from _accuracy_warning(findings)


def _roughness_warning(assessment: Assessment) -> Iterator[str]:
    tests = [findings.tested for findings in assessment.targets if findings.tested]
    if tests:
        groups = min((tested.groups for tested in tests), key=count_distinct)
        count = count_distinct(groups)
        if count < _FEW_SCORED_ROWS:
            scored = counted(count, "row") if count == len(groups) else f"{counted(count, 'group')} of rows"
            yield f"Only {scored} could be scored, so the scores are rough."


def _accuracy_warning(findings: Findings) -> Iterator[str]:
    tested = findings.tested
    if tested is None or not tested.has_learned or "accuracy" not in tested.scores:
        return
    if (tested.scores["accuracy"] or 0) <= (tested.simple.scores["accuracy"] or 0):
        yield (
            f"The probabilities of {findings.name} are informative, but the predicted class is right "
            "no more often than the commonest class. Go by the probabilities, from NNPROBA."
        )


def copies_note(splitter: Splitter) -> Iterator[str]:
    if count_distinct(splitter.copies) < len(splitter.copies) and not splitter.dataset.holdout_by:
        sizes = np.bincount(splitter.copies)
        yield (
            f"{sizes[sizes > 1].sum():,} rows are copies or replicates of another row. "
            "Such rows were held out together, so that none is tested on its own copy."
        )
