"""The commands that find the best settings, and the next runs."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from xlnn.cli import parameters
from xlnn.cli.parameters import PATH, Command
from xlnn.cli.terminal import say
from xlnn.errors import OptionError
from xlnn.options import ReadOptions

_AIMS = {
    "max": ("COLUMN", "What should be as high as possible: a column, a sum of them, or a class."),
    "min": ("COLUMN", "What should be as low as possible."),
    "near": ("COLUMN=VALUE", "What should be close to a value."),
    "where": ("CONDITION", 'What must hold, such as "Slump>=15", "Water+Oil<=200" or "Oven=B".'),
}
_ROLES = {
    "target": ("COLUMN", "A column that is measured. Default: those of the goals, or else the last."),
    "input": ("COLUMN", "A column that is set. Default: all others that suit."),
    "ignore": ("COLUMN", "A column to leave out."),
    "category": ("COLUMN", "A column whose values are labels, not amounts."),
}

_runs = click.option("--runs", default=5, metavar="N", help="How many runs to propose. Default: 5.")


def _repeatable(
    options: Mapping[str, tuple[str, str]],
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add an option for each name, from its metavar and its help."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for name, (metavar, text) in reversed(list(options.items())):
            option = click.option(f"--{name}", multiple=True, metavar=metavar, help=f"{text} Repeatable.")
            command = option(command)
        return command

    return decorate


@click.command(cls=Command)
@click.argument("network", type=PATH)
@_repeatable(_AIMS)
@_runs
@parameters.table_output
@click.option(
    "--data", type=PATH, metavar="FILE", help="The runs so far, to add the next ones to an .xlsx file."
)
@parameters.options_of(ReadOptions)
@parameters.network_name
@parameters.force
def best(
    network: Path,
    output: Path | None,
    data: Path | None,
    runs: int,
    name: str | None,
    force: bool,
    **options: Any,
) -> None:
    """Find the settings that best meet your goals.

    NETWORK is a file that xlnn train wrote. The settings stay within its training ranges, the best first.
    """
    from xlnn import api
    from xlnn.cli.results import checked_output, deliver
    from xlnn.files import ColumnsTable, best_workbook
    from xlnn.optimisation import best_settings, next_runs, parse_aims
    from xlnn.plan import read_dataset
    from xlnn.sheets import best_columns
    from xlnn.tables import read_table

    destination = checked_output(output, force, network, data)
    if data and not _names_workbook(output):
        raise OptionError("--data adds the next runs to a workbook. Add -o best.xlsx, or use xlnn next.")
    trained = api.load(network, name).trained
    coding = trained.predictor.coding
    aims = parse_aims(coding, {name: options.pop(name) for name in _AIMS}, trained.predictor.threshold)
    found = best_settings(trained, aims)
    if not (destination and _names_workbook(output)):
        deliver(ColumnsTable(best_columns(found)), destination, "best.xlsx")
        return
    proposed = None
    if data:
        table = read_table(data, ReadOptions.parse(options), [*coding.input_names, *coding.target_names])
        proposed = next_runs(coding, read_dataset(table, coding), aims, runs, trained.record.domain.margins)
    destination.write(best_workbook(aims, trained, found, proposed))
    click.echo(f"Saved {output}")


@click.command("next", cls=Command)
@click.argument("data", type=PATH)
@_repeatable(_AIMS | _ROLES)
@_runs
@parameters.table_output
@parameters.options_of(ReadOptions)
@parameters.force
def next_command(data: Path, output: Path | None, runs: int, force: bool, **options: Any) -> None:
    """Propose the next runs of an experiment.

    DATA holds the runs so far. The new ones have the best chance to beat them, or with no goal lie where
    least is known.
    """
    from xlnn.cli.results import checked_output, deliver
    from xlnn.files import ColumnsTable, best_workbook
    from xlnn.job import train_by_plan
    from xlnn.optimisation import best_settings, next_runs, read_experiment
    from xlnn.sheets import run_columns
    from xlnn.training import Control

    destination = checked_output(output, force, data)
    given = {name: options.pop(name) for name in _AIMS}
    plan, coding, aims = read_experiment(data, parameters.given(options), given)
    proposed = next_runs(coding, plan.dataset, aims, runs)
    for note in (*plan.notes, *proposed.notes):
        say(note, err=True)
    if not (destination and _names_workbook(output)):
        deliver(ColumnsTable(run_columns(proposed)), destination, "next.xlsx")
        return
    trained = train_by_plan(plan, Control()) if aims.goals else None
    try:
        found = best_settings(trained, aims) if trained else None
        destination.write(best_workbook(aims, trained, found, proposed))
    except OptionError as conflict:  # the runs may yet find what the network does not know of
        destination.write(best_workbook(aims, None, None, proposed, [conflict.message]))
    click.echo(f"Saved {output}")


def _names_workbook(output: Path | None) -> bool:
    return output is not None and output.suffix.lower() == ".xlsx"
