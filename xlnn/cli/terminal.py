"""Sentences in the command line's terms. A pipe or a file gets each on one line, and no advice."""

import shutil
import sys
import textwrap

import click

from xlnn.messages import ROLE_OPTIONS, Option, worded


def as_flag(option: Option) -> str:
    flag = "--" + option.name.replace("_", "-")
    if option.value is None or option.value is True:
        return flag
    is_a_name = option.name in (*ROLE_OPTIONS, "holdout_by", "positive", "range")
    return f'{flag} "{option.typed}"' if is_a_name else f"{flag} {option.typed}"


def say(text: str, *, err: bool = False) -> None:
    """A terminal would break a long line in the middle of a word or a number."""
    text = worded(text, as_flag)
    if (sys.stderr if err else sys.stdout).isatty():
        width = max(shutil.get_terminal_size().columns - 1, 20)
        text = textwrap.fill(
            text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
    click.echo(text, err=err)


def advise(text: str) -> None:
    if sys.stdout.isatty():
        say(text)
