"""One run of `xlnn train`: nothing trained is lost, and no file is replaced by surprise."""

import json
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from xlnn import api
from xlnn.cli.progress import ProgressBar, ctrl_c_finishes
from xlnn.cli.terminal import advise, as_flag, say
from xlnn.errors import OutputError
from xlnn.files.network_file import SUFFIXES, network_bytes, save_recovery
from xlnn.files.paths import OutputFile, next_free_path
from xlnn.job.summary import describe, summarise
from xlnn.tables.file_type import is_workbook
from xlnn.training.control import Control


@dataclass(frozen=True)
class Outcome:
    model: api.Model
    path: Path
    interrupted: bool


def choose_output(path: Path | None, force: bool, data: Path, resume: Path | None) -> OutputFile:
    """Raises now if the network could not be saved later."""
    is_workbook(data)  # so that a missing file is named as such, not as a folder that cannot be written to
    output = OutputFile(
        path or next_free_path(data), force and path is not None, [data, *filter(None, [resume])]
    )
    output.check(SUFFIXES)
    return output


def train_and_save(data: Path, output: OutputFile, **options: Any) -> Outcome:
    with closing(ProgressBar()) as bar, ctrl_c_finishes(Control(bar.show), bar) as control:
        model = api.train(data, control=control, **options)
        try:
            content = network_bytes(model.trained, output.suffix_among(*SUFFIXES))
            interrupted = control.finishing
            if interrupted:
                path = next_free_path(output.path, f"-interrupted{output.path.suffix}")
                output = replace(output, path=path, force=False)
            output.write(content)
        except OutputError as error:
            recovery = save_recovery(model.trained, data.stem)
            raise OutputError(
                error.message, f" The network is safe in {recovery}; xlnn export copies it."
            ) from error
    return Outcome(model, output.path, interrupted)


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
            advise("Open it for the Report, and to predict.")
