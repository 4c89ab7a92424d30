"""click's commands, with help in sections and a remedy for the usual slips."""

from pathlib import Path
from typing import Any

import click

_FIRST_SECTION = "Options"


class Option(click.Option):
    """One that the help lists under a heading."""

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
                section = parameter.section if isinstance(parameter, Option) else _FIRST_SECTION
                sections.setdefault(section, []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=22)


class Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order of use, not of the alphabet."""
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if Path(args[0]).suffix.lower() in (".csv", ".xlsx") and not ctx.resilient_parsing:
            ctx.fail(f'A command must come before the file, as in: xlnn train "{args[0]}"')
        return super().resolve_command(ctx, args)
