import datetime as dt
import math

import pytest

from xlnn.tables.meaning import CellType, meaning_of

NEW_YEARS_EVE = 46387  # 31 December 2026, as Excel counts


def readings(cell):
    meaning = meaning_of(cell)
    return meaning.type, {amount for amount in meaning[1:] if not math.isnan(amount)}


@pytest.mark.parametrize(
    ("number", "texts"),
    [
        (1234.5, ["1,234.50", "1.234,50", "1 234,5", "1\u202f234,5", "1'234.5", "1.2345E+03", "1234,5 €"]),
        (1200, ["$1,200", " $ 1,200.00 ", "USD 1200", "£1,200", "1 200 kr", "１２００"]),
        (-300, ["(300)", "-300", "300-", "\u2212300", "-$300", "$-300", "($300.00)", " $(300)"]),
        (0.12, ["12%", "12 %", "12,0%", ".12", "0,120"]),
        (7, [" 7 ", "+7", "7.", "007", "7\u00a0", "\u200b7"]),
        (1234567, ["1,234,567", "1.234.567", "12,34,567"]),
        (0, [" - ", " $-   ", " -   €", "$-"]),
        (0.25, ["06:00", "6:00:00", "6:00 AM", dt.time(6)]),
        (0.75, ["6:00 pm"]),
        (1.25, ["30:00", "1 day, 6:00:00", "1 days 06:00:00", dt.timedelta(hours=30)]),
    ],
)
def test_numbers(number, texts):
    assert {text: readings(text) for text in texts} == dict.fromkeys(texts, (CellType.NUMBER, {number}))


@pytest.mark.parametrize(
    "text",
    [
        *("2026-12-31", "2026/12/31", "31/12/2026", "12/31/2026", "31.12.2026", "31-12-2026", "12/31/26"),
        *("31 Dec 2026", "31-Dec-26", "December 31, 2026", "Thursday, December 31st, 2026", "31DEC2026"),
        *(
            "2026-12-31T00:00:00Z",
            "2026-12-31T05:30:00+05:30",
            "2026-12-30 19:00-0500",
            "12/31/2026 12:00 AM",
        ),
        dt.date(2026, 12, 31),
        dt.datetime(2026, 12, 31, 1, tzinfo=dt.timezone(dt.timedelta(hours=1))),
    ],
)
def test_dates(text):
    assert readings(text) == (CellType.DATE, {NEW_YEARS_EVE})


@pytest.mark.parametrize(
    ("text", "serial"),
    [
        ("2026-12-31 18:00", 46387.75),
        ("Dec-26", 46357),
        ("2026-12", 46357),
        ("1/1/30", 10959),
        ("1900-01-01", 1),
    ],
)
def test_times_months_and_centuries(text, serial):
    assert readings(text) == (CellType.DATE, {serial})


def test_two_readings_are_both_kept():
    assert meaning_of("1,234")[1:] == (1234, 1.234)
    assert meaning_of("01/02/2026")[1:] == (46024, 46054)


@pytest.mark.parametrize(
    "text",
    [
        "1-2",
        "May",
        "1.2.3",
        "1,23,4",
        "12 kg",
        "1e",
        "31/02/2026",
        "10³",
        "1_000",
        "inf",
        "None",
        "#1",
        "$",
        "(3",
    ],
)
def test_words_are_not_guessed_at(text):
    assert meaning_of(text).type is CellType.WORD


@pytest.mark.parametrize(
    "text", ["#DIV/0!", "#WERT!", "#N/A", "#NV", "#¡VALOR!", "#NAME?", "#####", "Err:502"]
)
def test_error_cells_as_text(text):
    assert meaning_of(text).type is CellType.ERROR


def test_an_impossible_time_zone_makes_no_date():
    assert meaning_of("2026-12-31 10:00+99:99").type is CellType.WORD
