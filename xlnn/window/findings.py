"""The results in words: the verdict, the scores and the notes."""

import tkinter as tk
from collections.abc import Mapping

from xlnn.job import (
    LEADING_TARGETS,
    Grade,
    Record,
    Trained,
    earlier_lines,
    score_lines,
    score_meanings,
    score_text,
    score_titles,
    scored_same_rows,
    stored_scores,
    task_name,
    tested_alike,
)
from xlnn.values import match_key
from xlnn.window.text_panel import TextPanel
from xlnn.window.toolkit import em, palette

_WELCOME = "Click Train. You will see here how well the network does, before anything is saved."
_WHILE_TRAINING = (
    "xlnn tries several networks, and tests them on rows that they did not learn from.",
    "The curve starts again for each. Its cost is the network's error, so lower is better, and an epoch is "
    "one pass over the rows.",
    "If the cost on the validation rows rises while the training cost falls, it is memorising its rows.",
)


class Findings(TextPanel):
    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        text = self.text
        stops = [part for stop in (11, 17, 23) for part in (em(stop), "right")]
        text.tag_configure("table", tabs=stops, spacing1=em(0.1))
        text.tag_configure("first", spacing1=em(0.4))
        text.tag_configure("last", spacing3=em(0.3))
        colours = palette(self)
        text.tag_configure(Grade.GOOD, foreground=colours.good)
        text.tag_configure(Grade.POOR, foreground=colours.bad)

    def show(self, new: Trained | None, last_try: Trained | None, earlier: Trained | None) -> None:
        self.clear()
        if new:
            for scores in new.earlier_scores:
                for line in earlier_lines(scores):
                    self.write(line)
            self._write_outcome(new.record)
            for warning in new.warnings:
                self.write(warning, "warning")
            self._write_table(side_by_side({"New": new, "Last try": last_try, "Stored": earlier}))
            for title, other in (("The last try", last_try), ("The stored network", earlier)):
                if other and (caution := _caution(new, title, other)):
                    self.write(caution, "warning")
            self._write_remarks(new)
        elif earlier:
            self.write(f"{earlier.record.options.name} is the network that is stored now.", "lead")
            self.write("Click Train. You can compare the scores before it is replaced.")
            self._write_table(side_by_side({"Stored": earlier}))
        else:
            self.write(_WELCOME)

    def explain_curve(self) -> None:
        self.clear()
        for line in _WHILE_TRAINING:
            self.write(line, "aside")

    def _write_outcome(self, record: Record) -> None:
        if not record.verdicts:
            self.write(record.testing, "lead")
        for sentences in record.errors:
            self.write(sentences)
        for verdict in record.verdicts:
            self.write(verdict.text, "lead", verdict.grade or Grade.FAIR)

    def _write_remarks(self, trained: Trained) -> None:
        if scores := {score.name for score in trained.record.scores}:
            self.write(score_meanings(task_name(trained.predictor.coding), scores), "aside")
        if trained.record.verdicts:
            self.write(trained.record.testing)
        self.write(trained.record.summary)
        for note in trained.notes:
            self.write(note, "aside")

    def _write_table(self, rows: list[list[str]]) -> None:
        for row in rows:
            tags = ["table"]
            if row is rows[0]:
                tags += ["aside", "first"]
            if row is rows[-1]:
                tags.append("last")
            self.write("\t".join(row), *tags)


def side_by_side(networks: Mapping[str, Trained | None]) -> list[list[str]]:
    """A header, then a row for each score of the first network; nothing if it has none.

    A network has a column under its title if it was tested alike, on the same target and task.
    """
    first = next(filter(None, networks.values()))
    task = task_name(first.predictor.coding)
    scores = stored_scores(first)
    columns = {
        title: _score_texts(network)
        for title, network in networks.items()
        if network
        and _shares_scores(first, network)
        and (network is first or tested_alike(first.record, network.record))
    }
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


def _shares_scores(one: Trained, other: Trained) -> bool:
    is_same_task = task_name(one.predictor.coding) == task_name(other.predictor.coding)
    return is_same_task and bool(_score_texts(one).keys() & _score_texts(other).keys())


def _score_texts(network: Trained) -> dict[tuple[str, str], str]:
    scores = network.record.scores
    return {(match_key(score.target), score.name): score_text(score.name, score.value) for score in scores}


def _caution(new: Trained, title: str, other: Trained) -> str | None:
    if not _shares_scores(new, other):
        return None
    if not tested_alike(new.record, other.record):
        scores = "; ".join(score_lines(other)[:LEADING_TARGETS])
        if other.record.scoring is None:
            return (
                f"{title} is from an older xlnn, which may have tested it in another way. It scored {scores}."
            )
        return f"{title} was tested in another way, so do not compare its scores ({scores})."
    if not scored_same_rows(new, other):
        return f"{title} was scored on other rows, so a small difference means little."
    return None
