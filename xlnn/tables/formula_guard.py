"""Keeping text in a CSV file from running as a formula, in a way that reading undoes."""

import re

_FORMULA_START = r"'*(?:[\t\r]|\s*[-+=@])"
_SIGNED_NUMBER = r"\s*[-+][$€£]?(?:[0-9.,]+(?:[eE][-+]?[0-9]+)?)?\s*[%€]?\s*"
_NEEDS_GUARD = re.compile(rf"(?={_FORMULA_START})(?!{_SIGNED_NUMBER}\Z)")


def guard(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would run it or `unguard` would shorten it."""
    return "'" + text if _NEEDS_GUARD.match(text) else text


def unguard(text: str) -> str:
    """The text that `guard` was given."""
    return text[1:] if text.startswith("'") and _NEEDS_GUARD.match(text[1:]) else text
