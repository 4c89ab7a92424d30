"""click's parameters, made from the options' one declaration."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from xlnn import messages, option_types
from xlnn.cli.commands import Option
from xlnn.cli.terminal import as_flag
from xlnn.options import OptionSet, Section

_Command = TypeVar("_Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)  # xlnn's own messages say what is wrong with a file

force = click.option("--force", is_flag=True, help="Replace the output if it exists, unless it is an input.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
network_name = click.option("--name", metavar="NAME", help="Which network, if the workbook holds several.")


def options_of(*option_sets: type[OptionSet]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        specs = {name: spec for options in option_sets for name, spec in options.specs().items()}
        listed = [
            (name, spec) for section in Section for name, spec in specs.items() if spec.section is section
        ]
        for name, spec in reversed(listed):
            choices = "|".join(spec.parse.choices) if isinstance(spec.parse, option_types.Choice) else None
            repeats = spec.parse is option_types.names
            command = click.option(
                as_flag(messages.Option(name)),
                cls=Option,
                section=spec.section,
                help=spec.help + " Repeatable." * repeats,
                metavar=spec.metavar or choices,
                is_flag=spec.parse is option_types.flag,
                multiple=repeats,
            )(command)
        return command

    return decorate


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were typed."""
    return {name: value for name, value in options.items() if value}
