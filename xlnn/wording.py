"""Pieces of the sentences in notes and refusals."""

from collections.abc import Sequence

_LONGEST_QUOTE = 60


def quoted(text: str) -> str:
    """Users' text on one line, and cut short if it is long."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[:_LONGEST_QUOTE])
    return f'"{line}..."' if len(text) > _LONGEST_QUOTE else f'"{line}"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def listed(names: Sequence[str], most: int = 6) -> str:
    """Such as "a, b and c", or "a, b and 70 more"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
