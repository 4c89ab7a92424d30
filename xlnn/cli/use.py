"""The commands that use a saved network."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from xlnn.cli import parameters
from xlnn.cli.parameters import PATH
from xlnn.errors import OptionError
from xlnn.options import ReadOptions
from xlnn.values import Value, as_text


@click.command()
@click.argument("network", type=PATH)
@click.argument("data", type=PATH)
@click.option(
    "-o", "--output", type=PATH, metavar="FILE", help="A .csv or .xlsx file. Default: standard output."
)
@click.option("--interval", is_flag=True, help="Add the ends of a 90% prediction interval.")
@parameters.options_of(ReadOptions)
@parameters.network_name
@parameters.force
def predict(
    network: Path,
    data: Path,
    output: Path | None,
    interval: bool,
    name: str | None,
    force: bool,
    **where: Any,
) -> None:
    """Write each row of DATA with its prediction."""
    from xlnn import api
    from xlnn.files.paths import Output
    from xlnn.files.predictions import SUFFIXES, PredictedTable
    from xlnn.tables.read import read_table

    destination = Output(output, force, [network, data]) if output else None
    if destination:
        destination.check(SUFFIXES)
    model = api.load(network, name)
    if interval and model.trained.predictor.intervals is None:
        raise OptionError(f"{api.NO_INTERVALS} Leave out --interval.")
    table = read_table(data, ReadOptions.parse(where), model.inputs)
    predicted = PredictedTable(model.trained.predictor, table, interval)
    if destination:
        predicted.save(destination)
        click.echo(f"Saved {output}")
    else:
        predicted.write_csv(sys.stdout.buffer)
        sys.stdout.flush()
    for note in table.notes:
        click.echo(note, err=True)
    if predicted.refused:
        click.echo(
            f"No prediction for {predicted.refused:,} of {len(table):,} rows; each note says why.", err=True
        )


@click.command()
@click.argument("network", type=PATH)
@click.argument("data", type=PATH)
@parameters.options_of(ReadOptions)
@parameters.network_name
@parameters.as_json
def evaluate(network: Path, data: Path, name: str | None, as_json: bool, **where: Any) -> None:
    """Score a network on rows of DATA with known answers."""
    from xlnn import api
    from xlnn.job.evaluate import score_table

    evaluation = api.load(network, name).evaluate(data, **where)
    for note in evaluation["notes"]:
        click.echo(note, err=True)
    click.echo(json.dumps(evaluation, indent=2) if as_json else _aligned(score_table(evaluation)))


@click.command()
@click.argument("network", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="FILE", required=True, help="An .xlsx or .txt file.")
@parameters.network_name
@parameters.force
def export(network: Path, output: Path, name: str | None, force: bool) -> None:
    """Write a network as a workbook, or as text to paste into one."""
    from xlnn import api

    api.load(network, name).save(output, force=force)
    click.echo(f"Saved {output}")


def _aligned(rows: list[list[Value]]) -> str:
    texts = [[_brief(cell) for cell in row] for row in rows]
    label_width, *widths = (max(map(len, column)) for column in zip(*texts, strict=True))
    return "\n".join(
        "  ".join([label.ljust(label_width), *map(str.rjust, rest, widths)]) for label, *rest in texts
    )


def _brief(cell: Value) -> str:
    if not isinstance(cell, float):
        return as_text(cell)
    return f"{cell:,.0f}" if 1000 <= abs(cell) < 1e15 else f"{cell:.4g}"
