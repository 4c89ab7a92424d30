"""Keeping text in a CSV file from running as a formula, in a way that reading undoes."""

import re

_FORMULA_START = re.compile(r"'*(?:[\t\r]|\s*[-+=@])")
_SIGNED_NUMBER = re.compile(r"\s*[-+][$€£]?(?:[0-9.,]+(?:[eE][-+]?[0-9]+)?)?\s*[%€]?\s*")


def guard(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would run it or `unguard` would shorten it."""
    return "'" + text if _needs_guard(text) else text


def unguard(text: str) -> str:
    """The text that `guard` was given."""
    return text[1:] if text.startswith("'") and _needs_guard(text[1:]) else text


def _needs_guard(text: str) -> bool:
    return bool(_FORMULA_START.match(text)) and not _SIGNED_NUMBER.fullmatch(text)
