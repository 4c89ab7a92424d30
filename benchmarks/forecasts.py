"""Forecasts of later rows against four peers, and whether the Report's claims hold for them.

    python -m benchmarks.forecasts [main|more|unseen|idle|TABLE ...]

Each table's last rows are predicted from the earlier ones, with no option given. The error is RMSE.
"""

import argparse
import time
from statistics import fmean, geometric_mean

import pandas as pd

import xlnn
from benchmarks import datasets
from benchmarks.forecast_peers import PEERS
from benchmarks.peers import rmse
from benchmarks.printing import print_row, start_table
from benchmarks.time_series import MAIN, MORE, UNSEEN

GROUPS = {"main": MAIN, "more": MORE, "unseen": UNSEEN}
IDLE = ("concrete", "Auto", "Carseats", "Hitters", "Pima.te", "TitanicSurvival")


def measure(earlier, later):
    """The error, the claimed error, the share of rows inside the 90% intervals, and the CPU seconds."""
    start = time.process_time()
    model = xlnn.train(earlier, "y")
    seconds = time.process_time() - start
    low, high = model.predict_interval(later).T
    error = rmse(model.predict(later), later["y"])
    return error, model.summary()["holdout"]["rmse"], later["y"].between(low, high).mean(), seconds


def report(tables):
    start_table("Table", "Rows", *PEERS, "xlnn", "/ best", "Claimed / real", "Inside", "Seconds")
    results = []
    for table in tables:
        earlier, later = table.split()
        peers = [rmse(peer(earlier, later, table.season), later["y"]) for peer in PEERS.values()]
        error, claimed, inside, seconds = measure(earlier, later)
        results.append([*(each / min(peers) for each in (*peers, error)), claimed / error, inside])
        ratios = (f"{each:.2f}" for each in results[-1][-3:-1])
        print_row(table.name, f"{len(earlier):,}", *peers, error, *ratios, f"{inside:.0%}", f"{seconds:.1f}")
    *ratios, inside = zip(*results, strict=True)
    *peers, ours, claims = (f"{geometric_mean(each):.2f}" for each in ratios)
    print_row(
        "**/ best, geometric mean**",
        "",
        *peers,
        "",
        f"**{ours}**",
        f"**{claims}**",
        f"**{fmean(inside):.0%}**",
        "",
    )


def report_idle_dates():
    """Tables with no time, given a column of days that has no bearing on the target."""
    start_table("Table", "Without a date", "With one", "Ratio")
    ratios = []
    for table in (each for each in datasets.MAIN if each.name in IDLE):
        known, fresh = table.split(0)
        days = pd.date_range("2020-01-01", periods=len(known) + len(fresh))
        dated = known.assign(Date=days[: len(known)]), fresh.assign(Date=days[len(known) :])
        errors = [
            xlnn.train(earlier, table.target, unknown="typical").evaluate(later)["rmse"]
            for earlier, later in ((known, fresh), dated)
        ]
        ratios.append(errors[1] / errors[0])
        print_row(table.name, *errors, f"{ratios[-1]:.3f}")
    print_row("**Geometric mean**", "", "", f"**{geometric_mean(ratios):.3f}**")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", default=[*GROUPS, "idle"])
    names = parser.parse_args().tables
    for group, tables in GROUPS.items():
        if chosen := [table for table in tables if group in names or table.name in names]:
            report(chosen)
    if "idle" in names:
        report_idle_dates()


if __name__ == "__main__":
    main()
