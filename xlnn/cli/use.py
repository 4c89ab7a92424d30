"""The commands that use a saved network."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from xlnn.cli import parameters
from xlnn.cli.parameters import PATH, Command
from xlnn.cli.terminal import advise, aligned, say
from xlnn.errors import OptionError
from xlnn.options import ReadOptions
from xlnn.values import Value, as_text


@click.command(cls=Command)
@click.argument("network", type=PATH)
@click.argument("data", type=PATH)
@parameters.table_output
@click.option("--interval", is_flag=True, help="Add the ends of a 90% prediction interval.")
@click.option("--explain", is_flag=True, help="Add what each input adds to the typical row's prediction.")
@click.option(
    "--reasons", type=int, metavar="N", help="Name the N inputs that push most towards each answer."
)
@click.option("--target", metavar="COLUMN", help="Which of several targets to explain. Default: the first.")
@click.option(
    "--unknown",
    metavar="error|typical",
    help="Refuse new blanks and labels, or count them as typical. Default: what train was told.",
)
@click.option(
    "--threshold",
    metavar="P",
    help="Probability from which the positive class is predicted. Default: the one saved, usually 0.5.",
)
@parameters.options_of(ReadOptions)
@parameters.network_name
@parameters.force
def predict(
    network: Path,
    data: Path,
    output: Path | None,
    interval: bool,
    explain: bool,
    reasons: int | None,
    target: str | None,
    unknown: str | None,
    threshold: str | None,
    name: str | None,
    force: bool,
    **where: Any,
) -> None:
    """Write each row of DATA with its prediction.

    NETWORK is a file that xlnn train wrote. DATA is a table with the same input columns, in any order.
    """
    from xlnn import api
    from xlnn.cli.results import checked_output, deliver
    from xlnn.files import PredictedTable
    from xlnn.job import drift_notes

    destination = checked_output(output, force, network, data)
    model = api.load(network, name)
    predictor = model.predictor(unknown, threshold)
    if interval and predictor.intervals is None:
        raise OptionError(f"{api.NO_INTERVALS} Leave out --interval.")
    if target and not explain and reasons is None:
        raise OptionError("--target chooses what --explain or --reasons explains. Add one, or leave it out.")
    explained = model.target_index(target)
    table = model.rows_to_predict(data, ReadOptions.parse(where))
    predicted = PredictedTable(predictor, table, interval, explain, reasons, explained)
    deliver(predicted, destination, "predictions.xlsx")
    for note in (*table.notes, *drift_notes(predicted.checks, model.trained.record.rows)):
        say(note, err=True)
    for what, count in (("No prediction", predicted.refused), ("A doubtful prediction", predicted.warned)):
        if count:
            say(f"{what} for {count:,} of {len(table):,} rows; each note says why.", err=True)


@click.command(cls=Command)
@click.argument("network", type=PATH)
@click.argument("data", type=PATH)
@click.option(
    "--by", metavar="COLUMN", help="Also score each group of this column, which need not be an input."
)
@parameters.options_of(ReadOptions)
@parameters.network_name
@parameters.as_json
def evaluate(
    network: Path, data: Path, by: str | None, name: str | None, as_json: bool, **where: Any
) -> None:
    """Score a network on rows of DATA with known answers.

    NETWORK is a file that xlnn train wrote. Use rows that it was not trained on.
    """
    from xlnn import api
    from xlnn.job import figure_titles, score_lines, score_meanings, score_table

    model = api.load(network, name)
    evaluation = model.evaluate(data, by, **where)
    for note in evaluation["notes"]:
        say(note, err=True)
    if as_json:
        click.echo(json.dumps(evaluation, indent=2))
    else:
        titles = figure_titles(evaluation)
        click.echo(_scores_as_text(score_table(evaluation), titles))
        advise(score_meanings(evaluation["task"], titles))
        if model.trained.record.scores:
            advise("For comparison, its test in training gave:")
            for line in score_lines(model.trained):
                advise(line)


@click.command(cls=Command)
@click.argument("network", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="FILE", required=True, help="An .xlsx, .txt or .sql file.")
@click.option("--table", metavar="NAME", help="The table that the SQL reads. Default: data.")
@click.option("--interval", is_flag=True, help="Add the ends of a 90% prediction interval to the SQL.")
@parameters.network_name
@parameters.force
def export(
    network: Path, output: Path, table: str | None, interval: bool, name: str | None, force: bool
) -> None:
    """Write a network as a workbook, as text to paste into one, or as an SQL query."""
    from xlnn import api

    api.load(network, name).save(output, force=force, table=table, interval=interval)
    click.echo(f"Saved {output}")


def _scores_as_text(rows: list[list[Value]], titles: Mapping[str, str]) -> str:
    """A table of scores as text. A score's title heads its column, or else its row."""
    from xlnn.job import score_text

    names = {title: name for name, title in titles.items()}
    in_columns = rows[0][-len(titles) :] == list(titles.values())
    texts = [
        [
            score_text(names[as_text(heading if in_columns else row[0])], cell)
            if isinstance(cell, float)
            else as_text(cell)
            for heading, cell in zip(rows[0], row, strict=True)
        ]
        for row in rows
    ]
    return "\n".join(aligned(texts))
