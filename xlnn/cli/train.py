"""The commands that train."""

from pathlib import Path
from typing import Any

import click

from xlnn.cli import parameters
from xlnn.cli.parameters import PATH, Command
from xlnn.cli.terminal import advise
from xlnn.errors import XlnnError
from xlnn.options import ReadOptions, TrainOptions, split_options

_INTERRUPTED = 130  # the shell's exit code for a program that Ctrl-C ended


@click.command(cls=Command)
@click.argument("data", type=PATH)
@click.option(
    "-o", "--output", type=PATH, metavar="NETWORK", help="An .xlsx or .txt file. Default: beside DATA."
)
@parameters.options_of(ReadOptions, TrainOptions)
@click.option("--resume", type=PATH, metavar="NETWORK", help="Go on from a saved network and its options.")
@click.option(
    "--fill",
    type=PATH,
    metavar="FILE",
    help="Predict the rows with a blank target, into a .csv or .xlsx file.",
)
@click.option("--dry-run", is_flag=True, help="Say what would be done with the table, and train nothing.")
@parameters.as_json
@parameters.force
def train(
    data: Path,
    output: Path | None,
    resume: Path | None,
    fill: Path | None,
    dry_run: bool,
    as_json: bool,
    force: bool,
    **options: Any,
) -> None:
    """Train a network on DATA, a .csv or .xlsx table.

    It learns to predict the last column from the others, and needs no options. It writes a new workbook with
    a report on how far to trust the network, and formulas that predict.
    """
    from xlnn.cli.training_run import (
        check_fill,
        choose_output,
        print_plan,
        print_result,
        train_and_save,
        write_fill,
    )

    if dry_run:
        print_plan(data, resume, parameters.given(options), as_json)
        return
    destination = choose_output(output, force, data, resume)
    if fill:
        check_fill(fill, force, destination)
    outcome = train_and_save(data, destination, resume=resume, **parameters.given(options))
    print_result(outcome, as_json)
    if not (options["target"] or resume or as_json):
        advise(f"To predict another column than {outcome.model.targets[0]}, name it with --target.")
    if fill:
        write_fill(outcome, fill, force, as_json)
    elif outcome.model.unanswered is not None and not (outcome.model.trained.outlook or as_json):
        advise("To predict the rows with a blank target as well, add --fill predictions.xlsx")
    if outcome.interrupted:
        raise click.exceptions.Exit(_INTERRUPTED)


@click.command(cls=Command)
@click.argument("data", type=PATH)
@parameters.options_of(ReadOptions, TrainOptions)
def window(data: Path, **options: Any) -> None:
    """Train on DATA in the training window, without Excel."""
    from xlnn.tables import read_table

    try:
        from xlnn.window import train_to_file
    except ImportError as error:
        raise XlnnError(
            f"The window needs a Python with Tk ({error}). Install your system's python3-tk package or "
            "the Python from python.org, or use xlnn train."
        ) from error
    where, rest = split_options(parameters.given(options))
    parsed = TrainOptions.parse(rest)
    train_to_file(read_table(data, where, parsed.target), parsed, data)
