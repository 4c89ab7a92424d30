"""One run of `xlnn train`: its progress bar, Ctrl-C, and saving the network."""

import json
import shutil
import signal
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from xlnn import api
from xlnn.cli.terminal import advise, as_flag, say
from xlnn.errors import OutputError
from xlnn.files import (
    NETWORK_SUFFIXES,
    PREDICTION_SUFFIXES,
    OutputFile,
    RecoveryFiles,
    network_bytes,
    next_free_path,
)
from xlnn.job import describe, summarise
from xlnn.messages import counted
from xlnn.plan import column_lines, job_lines, plan_summary, questions
from xlnn.tables import is_workbook
from xlnn.training import Control, Progress


@dataclass(frozen=True)
class Outcome:
    model: api.Model
    path: Path
    interrupted: bool


def choose_output(path: Path | None, force: bool, data: Path, resume: Path | None) -> OutputFile:
    """The file for the network, checked now so that no training is wasted."""
    is_workbook(data)  # so that a missing file is named as such, not as a folder that cannot be written to
    inputs = [data, resume] if resume else [data]
    output = OutputFile(path or next_free_path(data), force and path is not None, inputs)
    output.check(NETWORK_SUFFIXES)
    return output


def check_fill(path: Path, force: bool, network: OutputFile) -> None:
    if path.resolve() == network.path.resolve():
        raise OutputError(f"{path} cannot hold both the network and the predictions. Name another file.")
    replace(network, path=path, force=force).check(PREDICTION_SUFFIXES)


def write_fill(outcome: Outcome, path: Path, force: bool, as_json: bool) -> None:
    rows = outcome.model.unanswered
    if rows is None:
        say(api.NOTHING_TO_FILL, err=True)
        return
    outcome.model.fill(path, force=force)
    click.echo(f"Saved {path}, with predictions for {counted(len(rows), 'row')}", err=as_json)


def train_and_save(data: Path, output: OutputFile, **options: Any) -> Outcome:
    with closing(ProgressBar()) as bar, ctrl_c_finishes(Control(bar.show), bar) as control:
        model = api.train(data, control=control, **options)
        try:
            content = network_bytes(model.trained, output.suffix_among(*NETWORK_SUFFIXES))
            interrupted = control.finishing
            if interrupted:
                path = next_free_path(output.path, f"-interrupted{output.path.suffix}")
                output = replace(output, path=path, force=False)
            output.write(content)
        except OutputError as error:
            recovery = RecoveryFiles(data.stem).save(model.trained)
            raise OutputError(
                error.message, f" The network is safe in {recovery}; xlnn export copies it."
            ) from error
    return Outcome(model, output.path, interrupted)


def print_plan(data: Path, resume: Path | None, options: Mapping[str, Any], as_json: bool) -> None:
    plan = api.plan_training(data, api.load(resume) if resume else None, options)
    if as_json:
        click.echo(json.dumps(plan_summary(plan, as_flag), indent=2))
        return
    for line in (*column_lines(plan), "", *job_lines(plan), *plan.notes, *questions(plan)):
        say(line)


def print_result(outcome: Outcome, as_json: bool) -> None:
    trained = outcome.model.trained
    for note in (*trained.notes, *trained.warnings):
        say(note, err=True)
    if outcome.interrupted:
        click.echo(f'Interrupted. To go on, train again with --resume "{outcome.path}"', err=True)
    if as_json:
        click.echo(json.dumps(summarise(trained, as_flag) | {"output": str(outcome.path)}, indent=2))
    else:
        for line in describe(trained):
            say(line)
        click.echo(f"Saved {outcome.path}")
        if outcome.path.suffix.lower() == ".xlsx":
            purpose = "the Forecast and the Plan" if trained.outlook else "and to predict"
            advise(f"Open it for the Report, {purpose}.")


class ProgressBar:
    """Shown on standard error when that is a terminal."""

    def __init__(self) -> None:
        layout = "{percentage:3.0f}% |{bar:10}| {elapsed} {desc}"
        width = shutil.get_terminal_size().columns - 3  # or the echo of ^C would start a new line
        self._bar = tqdm(
            desc="Reading", total=1.0, bar_format=layout, leave=False, disable=None, miniters=0, ncols=width
        )
        self.has_begun = False
        self._is_stopping = False

    def show(self, progress: Progress) -> None:
        self.has_begun = True
        cost = f", cost {progress.epoch.cost:.4g}" if progress.epoch else ""
        if not self._is_stopping:
            self._bar.set_description_str(f"{progress.stage}: {progress.activity}{cost}", refresh=False)
        self._bar.update(max(0.0, min(progress.share, 0.999) - self._bar.n))

    def announce_stop(self) -> None:
        """Shown at the next update, as a signal handler must not print."""
        self._is_stopping = True
        self._bar.set_description_str("Stopping to save. Ctrl-C again discards it.", refresh=False)

    def close(self) -> None:
        self._bar.close()


@contextmanager
def ctrl_c_finishes(control: Control, bar: ProgressBar) -> Iterator[Control]:
    """Ctrl-C ends training with the best network so far. Before training, or pressed again, it gives up."""

    def finish(*_: object) -> None:
        if control.finishing or not bar.has_begun:
            raise KeyboardInterrupt
        control.finish()
        bar.announce_stop()

    before = signal.signal(signal.SIGINT, finish)
    try:
        yield control
    finally:
        signal.signal(signal.SIGINT, before)
