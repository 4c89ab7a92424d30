"""Telling people's names from other labels, by the given names and surnames that Faker lists."""

import functools
import importlib
import pkgutil
import re
import warnings

from xlnn.model import Series
from xlnn.plan import words
from xlnn.values import mostly

_SAMPLE = 60
_LEAST_SHARE = 0.6
"""Of the labels. The lists lack many names, and some places and products share one."""
_FEWEST_FULL_NAMES = 3
_FEWEST_SINGLE_NAMES = 5
_MOST_WORDS = 4
_NAME = re.compile(r"[^\W\d_]+(?:[-'’., ]+[^\W\d_]+)*\.?")


def holds_people(series: Series) -> bool:
    """Whether most labels are names such as Anna Meyer, "Meyer, A." or Anna.

    Surnames alone could be anything, so they count only under a name such as Employee. Towns and products are
    often called after people, so a name such as City settles it the other way.
    """
    if words.KIND.spell(series.name):
        return False
    labels = series.labels[:: 1 + len(series.labels) // _SAMPLE]
    texts = [
        label for label in labels if isinstance(label, str) and not (label.islower() and label.isalpha())
    ]
    names = [_words_of(text) for text in texts if _NAME.fullmatch(text)]
    is_full = mostly(len(name) > 1 or not name[0].isascii() for name in names)
    needed = max(_LEAST_SHARE * len(labels), _FEWEST_FULL_NAMES if is_full else _FEWEST_SINGLE_NAMES)
    if len(names) < needed:
        return False
    takes_surnames = words.PERSON.spell(series.name)
    return sum(_is_name(name, takes_surnames) for name in names) >= needed


def _words_of(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", label.casefold())


def _is_name(parts: list[str], takes_surnames: bool) -> bool:
    given_names, surnames = _known_names()
    if len(parts) > _MOST_WORDS:
        return False
    ends = {parts[0], parts[-1]}
    whole_words = [part for part in parts if len(part) > 1]
    has_initial = len(whole_words) < len(parts)
    if has_initial or (takes_surnames and len(parts) == 1):
        return any(word in given_names or word in surnames for word in whole_words)
    # Chinese, Japanese and Korean put no space after the surname.
    is_run_together = any(parts[0][:cut] in surnames and parts[0][cut:] in given_names for cut in (1, 2))
    return bool(ends & given_names) or (is_run_together and not parts[0].isascii())


@functools.cache
def _known_names() -> tuple[frozenset[str], frozenset[str]]:
    """The given names and the surnames of all of Faker's countries. Only a likely column waits for them."""
    package = importlib.import_module("faker.providers.person")
    given_names: set[str] = set()
    surnames: set[str] = set()
    for locale in pkgutil.iter_modules(package.__path__):
        with warnings.catch_warnings(action="ignore"):  # one country's module warns that it has moved
            provider = importlib.import_module(f"{package.__name__}.{locale.name}").Provider(None)
        given_names.update(map(str.casefold, provider.first_names))
        surnames.update(map(str.casefold, provider.last_names))
    return frozenset(given_names), frozenset(surnames)
