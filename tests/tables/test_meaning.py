import datetime as dt
import math

import pytest

from xlnn.tables import CellType, meaning_of, month_number, period_text
from xlnn.tables.calendar_names import LANGUAGES, month_spellings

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
        (0.75, ["6:00 pm", "6 PM", "6.00 p. m.", "18h00", "18 h 00 min", "18:00 Uhr"]),
        (0.75, ["下午 6:00:00", "午後6時0分", "오후 6:00", "18時00分00秒"]),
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
            "2026-12-31T00:00:00+05:30",
            "2026-12-31 00:00-0500",
            "12/31/2026 12:00 AM",
        ),
        *(
            "31. 12. 2026",
            "31.12.2026.",
            "2026. 12. 31.",
            "31.12.2026 г.",
            "31.12.2026 0.00.00",
            "Do, 31.12.26",
        ),
        *("31. Dez 2026", "Donnerstag, 31. Dezember 2026", "31-déc.-26", "31 de diciembre de 2026"),
        *(
            "31 grudnia 2026 r.",
            "31 декабря 2026 г.",
            "2026. dec. 31.",
            "31 Aralık 2026 Perşembe",
            "31. joulukuuta 2026",
        ),
        *("2026年12月31日", "2026년 12월 31일 목요일", "令和8年12月31日(木)", "2026/12/31 上午 12:00:00"),
        dt.date(2026, 12, 31),
        dt.datetime(2026, 12, 31, tzinfo=dt.timezone(dt.timedelta(hours=1))),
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
        ("12. Mrz 2025", 45728),
        ("2026年12月31日18時00分", 46387.75),
        ("2026-12-31 오후 6:00:00", 46387.75),
        ("31DEC2026:18:00:00", 46387.75),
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
        "1.2.10",
        "12 kg 2026",
        "Sales 2026",
        "Q5 2026",
        "W32-34",
        "25:61",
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
    "text",
    ["#DIV/0!", "#WERT!", "#N/A", "#NV", "#¡VALOR!", "#NAME?", "#####", "Err:502", "#ЗНАЧ!", "#DZIEL/0!"],
)
def test_error_cells_as_text(text):
    assert meaning_of(text).type is CellType.ERROR


def test_an_impossible_time_zone_makes_no_date():
    assert meaning_of("2026-12-31 10:00+99:99").type is CellType.WORD


@pytest.mark.parametrize(
    ("text", "first_day", "later"),
    [
        ("2024-01", dt.date(2024, 1, 1), "2026-12"),
        ("2024M03", dt.date(2024, 3, 1), "2026M12"),
        ("03/2024", dt.date(2024, 3, 1), "12/2026"),
        ("2024年3月", dt.date(2024, 3, 1), "2026年12月"),
        ("Jan-24", dt.date(2024, 1, 1), "Dec-26"),
        ("MARCH 2024", dt.date(2024, 3, 1), "DECEMBER 2026"),
        ("Mrz 24", dt.date(2024, 3, 1), "Dez 26"),
        ("Q2 2024", dt.date(2024, 4, 1), "Q4 2026"),
        ("2024-Q1", dt.date(2024, 1, 1), "2026-Q4"),
        ("3Q24", dt.date(2024, 7, 1), "4Q26"),
        ("H1 2024", dt.date(2024, 1, 1), "H2 2026"),
        ("2024 W05", dt.date(2024, 1, 29), "2026 W53"),
        ("KW 1/2025", dt.date(2024, 12, 30), "KW 53/2026"),
    ],
)
def test_a_period_is_its_first_day_and_spells_others(text, first_day, later):
    assert readings(text) == readings(first_day)
    assert period_text(text, NEW_YEARS_EVE) == later


def test_a_day_is_no_period_and_a_week_has_its_own_year():
    assert period_text("2024-01-05", NEW_YEARS_EVE) is None
    assert period_text("2024 W05", NEW_YEARS_EVE + 2) == "2026 W53"


def test_no_name_means_two_months():
    names = [pair for spelling in month_spellings(("en", *LANGUAGES)) for pair in spelling.items()]
    assert [(month_number(name), name) for _, name in names] == names
