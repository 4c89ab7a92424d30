"""click's commands and parameters: options from their one declaration, and help in sections."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from xlnn import option_types
from xlnn.cli.terminal import as_flag
from xlnn.messages import Option
from xlnn.options import OptionSet, Section

_FIRST_SECTION = "Options"

_Command = TypeVar("_Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)  # xlnn's own messages say what is wrong with a file

force = click.option("--force", is_flag=True, help="Replace the output if it exists, unless it is an input.")
table_output = click.option(
    "-o", "--output", type=PATH, metavar="FILE", help="A .csv or .xlsx file. Default: standard output."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
network_name = click.option("--name", metavar="NAME", help="Which network, if the workbook holds several.")


class SectionOption(click.Option):
    """An option that the help lists under a heading."""

    def __init__(self, *arguments: Any, section: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.section = section


class Command(click.Command):
    allow_extra_args = True  # to be refused below

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        extra = super().parse_args(ctx, args)
        if extra and not ctx.resilient_parsing:
            ctx.fail(
                f'"{" ".join(extra)}" is left over. Put quotes around a name that has spaces, '
                "and repeat an option for each of its values."
            )
        return extra

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {_FIRST_SECTION: []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                section = parameter.section if isinstance(parameter, SectionOption) else _FIRST_SECTION
                sections.setdefault(section, []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=22)


class Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """The commands in the order in which they are used, rather than alphabetically."""
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if Path(args[0]).suffix.lower() in (".csv", ".xlsx") and not ctx.resilient_parsing:
            ctx.fail(f'A command must come before the file, as in: xlnn train "{args[0]}"')
        return super().resolve_command(ctx, args)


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
                as_flag(Option(name)),
                cls=SectionOption,
                section=spec.section,
                help=f"{spec.help} Repeatable." if repeats else spec.help,
                metavar=spec.metavar or choices,
                is_flag=spec.parse is option_types.flag,
                multiple=repeats,
            )(command)
        return command

    return decorate


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were typed."""
    return {name: value for name, value in options.items() if value}
