"""The table that sets a new network's scores beside those before it. No Tk."""

from collections.abc import Mapping

from xlnn.job.metrics import score_text, score_titles, task_name
from xlnn.job.summary import stored_scores
from xlnn.job.trained import Trained
from xlnn.values import match_key


def side_by_side(networks: Mapping[str, Trained | None]) -> list[list[str]]:
    """A header, then a row for each score of the first network; nothing if it has none.

    Each network has a column under its title, unless none of its scores are for the same target and task.
    """
    first = next(filter(None, networks.values()))
    task, scores = task_name(first.predictor.coding), stored_scores(first)
    wanted = {(match_key(target), name) for target in scores for name in scores[target]}
    columns = {title: _score_texts(network, task) for title, network in networks.items() if network}
    columns = {title: texts for title, texts in columns.items() if wanted & texts.keys()}
    rows = [["", *columns]] if scores else []
    for target in scores:
        if len(scores) > 1:
            rows.append([f"{target}:"])
        for name, title in score_titles(task).items():
            if name in scores[target]:
                rows.append(
                    [title, *(texts.get((match_key(target), name), "") for texts in columns.values())]
                )
    return rows


def _score_texts(network: Trained, task: str) -> dict[tuple[str, str], str]:
    scores = network.record.scores if task_name(network.predictor.coding) == task else ()
    return {(match_key(score.target), score.name): score_text(score.name, score.value) for score in scores}
