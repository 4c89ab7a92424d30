"""The command that gives a saved forecast's next periods."""

from pathlib import Path

import click

from xlnn.cli import parameters
from xlnn.cli.parameters import PATH, Command
from xlnn.cli.terminal import say


@click.command(cls=Command)
@click.argument("network", type=PATH)
@parameters.table_output
@click.option("--horizon", metavar="N", help="Periods to forecast. Default: those of the Forecast sheet.")
@click.option(
    "--by", metavar="COLUMN", help="Give the totals for each label of this column, or none for all."
)
@parameters.network_name
@parameters.force
def forecast(
    network: Path, output: Path | None, horizon: str | None, by: str | None, name: str | None, force: bool
) -> None:
    """Write the next periods with their forecasts and 90% intervals.

    NETWORK is a file that xlnn train wrote, from a table with a date. If that table ended in planned rows,
    with a price but no target, those are the ones forecast.
    """
    from xlnn import api
    from xlnn.cli.results import checked_output, deliver
    from xlnn.files import ForecastTable

    destination = checked_output(output, force, network)
    table = ForecastTable(api.load(network, name).trained, horizon, by)
    deliver(table, destination, "forecast.xlsx")
    for note in table.notes:
        say(note, err=True)
