"""CPU seconds of the work around training, on a small job and a large one: python -m benchmarks.commands"""

import contextlib
import tempfile
import time
from pathlib import Path

import xlnn
from benchmarks.printing import print_row, start_table
from benchmarks.processes import run_python
from benchmarks.reading import write_table

# rows, hidden layers
JOBS = ((1_000, (24,)), (100_000, (120, 128, 96)))
TRAINING_ROWS = 1_000
COMMANDS = (
    "--help",
    "train rows.csv --dry-run",
    "predict net.xlsx rows.csv -o out.csv",
    "predict net.xlsx rows.csv -o out.xlsx",
    "evaluate net.xlsx rows.csv",
    "best net.xlsx --max y",
    "export net.xlsx -o out.xlsx",
    "export net.xlsx -o out.sql",
)
REPEATS = 2


def command_seconds(command):
    return run_python("-m", "xlnn", *command.split())[1].cpu_seconds


def call_seconds(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def least(measure, work):
    seconds = []
    for _ in range(REPEATS):
        seconds.append(measure(work))
        for output in Path().glob("out.*"):
            output.unlink()
    return min(seconds)


def measure_job(rows, hidden):
    """It works in the current folder."""
    write_table(Path("training.csv"), TRAINING_ROWS)
    write_table(Path("rows.csv"), rows)
    model = xlnn.train("training.csv", hidden=hidden, epochs=1)
    model.save("net.xlsx", force=True)
    calls = {
        "Model.save": lambda: model.save("out.xlsx"),
        "xlnn.load": lambda: xlnn.load("net.xlsx"),
        "Model.predict": lambda: model.predict("rows.csv"),
    }
    seconds = {f"xlnn {command}": least(command_seconds, command) for command in COMMANDS}
    return seconds | {name: least(call_seconds, call) for name, call in calls.items()}


def main():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        jobs = [measure_job(rows, hidden) for rows, hidden in JOBS]
    start_table(
        "CPU seconds", *(f"{rows:,} rows, hidden {', '.join(map(str, hidden))}" for rows, hidden in JOBS)
    )
    for name in jobs[0]:
        print_row(f"`{name}`", *(f"{job[name]:.2f}" for job in jobs))


if __name__ == "__main__":
    main()
