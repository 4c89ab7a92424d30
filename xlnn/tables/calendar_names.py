"""The names of months and weekdays, in the languages that Excel's users write."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain

import babel

from xlnn.tables.cells import PLAIN_PUNCTUATION

# No name means two months in these. Croatian would bring three that are other months in Polish or Czech.
LANGUAGES = (
    *("de", "de_AT", "fr", "es", "pt", "it", "nl", "ca", "ro", "sv", "da", "no", "fi", "pl"),
    *("cs", "sk", "sl", "hu", "ru", "uk", "bg", "el", "tr", "id", "et", "lv", "lt", "sr", "en_GB"),
)


def plain_form(text: str) -> str:
    """In lower case, with plain spaces and punctuation, and with no accents on Latin or Greek letters."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.translate(PLAIN_PUNCTUATION).replace("ı", "i"))
        unaccented = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
        text = unicodedata.normalize("NFC", unaccented)
    return " ".join(text.casefold().split())


def _key(name: str) -> str:
    return plain_form(name).removesuffix(".")


def month_number(word: str) -> int | None:
    """From 1, for a month's full or short name in English or one of `LANGUAGES`."""
    key = _key(word)
    return _months(("en",)).get(key) or _months(LANGUAGES).get(key)


def month_name_like(example: str, month: int) -> str:
    """The month's name in the language, length and case of another's."""
    spellings = month_spellings(("en", *LANGUAGES))
    name = next(names[month] for names in spellings if plain_form(example) in map(plain_form, names.values()))
    if example.isupper():
        return name.upper()
    return name.lower() if example.islower() else name.capitalize()


def calendar_numbers(words: Sequence[str]) -> list[int | None]:
    """Each word's number in the year or the week, if most name months, or weekdays in one language."""
    keys = [_key(word) for word in words]
    readings = chain(
        [list(map(month_number, words))],
        ([_weekday_number(key, language) for key in keys] for language in ("en", *LANGUAGES)),
    )
    best = min(readings, key=lambda reading: reading.count(None))
    return best if 2 * best.count(None) < len(words) else [None] * len(words)


@lru_cache(maxsize=1 << 10)
def is_weekday(word: str) -> bool:
    return any(word in _weekdays(language) for language in ("en", *LANGUAGES))


def month_spellings(languages: tuple[str, ...]) -> Iterator[Mapping[int, str]]:
    """Each way in which these languages spell the twelve months, short names first."""
    for language in languages:
        for width in ("abbreviated", "wide"):
            for context in ("stand-alone", "format"):
                names = {
                    month: name.rstrip(".")
                    for month, name in _locale(language).months[context][width].items()
                }
                yield names
                # Windows has short names of its own in these two.
                if (language, width) == ("de", "abbreviated"):
                    yield names | {3: "Mrz"}
                if language == "ru":
                    yield {month: name[:3] for month, name in names.items()}


@cache
def _months(languages: tuple[str, ...]) -> dict[str, int]:
    return {plain_form(name): month for names in month_spellings(languages) for month, name in names.items()}


def _weekday_number(word: str, language: str) -> int | None:
    """From 0 for Monday. The start of a name will do, as Tues and Thur do, if it fits only one day."""
    days = {day for name, day in _weekdays(language).items() if len(word) > 1 and name.startswith(word)}
    return days.pop() if len(days) == 1 else None


@cache
def _weekdays(language: str) -> dict[str, int]:
    return {
        _key(name): day
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for day, name in _locale(language).days[context][width].items()
    }


@cache
def _locale(language: str) -> babel.Locale:
    return babel.Locale.parse(language)
