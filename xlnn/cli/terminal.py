"""Sentences for a person. A pipe or a file gets each on one line, and no advice."""

import shutil
import sys
import textwrap

import click


def say(text: str, *, err: bool = False) -> None:
    """A terminal would break a long line in the middle of a word or a number."""
    if (sys.stderr if err else sys.stdout).isatty():
        width = max(shutil.get_terminal_size().columns - 1, 20)
        text = textwrap.fill(
            text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
    click.echo(text, err=err)


def advise(text: str) -> None:
    if sys.stdout.isatty():
        say(text)
