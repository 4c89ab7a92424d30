"""The table that sets a new network's scores beside those before it. No Tk."""

from collections.abc import Mapping

from xlnn.job.figures import score_text, score_titles, task_name
from xlnn.job.summary import stored_scores
from xlnn.job.trained import Trained
from xlnn.values import match_key

_MOST_TARGETS = 10


def score_table(networks: Mapping[str, Trained | None]) -> list[list[str]]:
    """A header, then a row for each score of the first network; nothing if it has none.

    Each network has a column under its title, unless none of its scores are for the same target and task.
    """
    present = {title: network for title, network in networks.items() if network}
    if not present:
        return []
    first = next(iter(present.values()))
    task = task_name(first.predictor.coding)
    scores, titles = stored_scores(first), score_titles(task)
    lines = [
        (target, name) for target in list(scores)[:_MOST_TARGETS] for name in titles if name in scores[target]
    ]
    columns = [
        ["", *(titles[name] if len(scores) == 1 else f"{titles[name]}, {target}" for target, name in lines)]
    ]
    for title, network in present.items():
        texts = {
            (match_key(each.target), each.name): score_text(each.name, each.value)
            for each in network.record.scores
        }
        cells = [texts.get((match_key(target), name), "") for target, name in lines]
        if any(cells) and task_name(network.predictor.coding) == task:
            columns.append([title, *cells])
    return [list(row) for row in zip(*columns, strict=True)] if lines else []
