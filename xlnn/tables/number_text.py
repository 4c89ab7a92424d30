"""Numbers as people and spreadsheets write them: 1,234.50, 1.234,50, $1,200, (300), 12%."""

import math
import re

from xlnn.tables.cells import PLAIN_PUNCTUATION

CURRENCY = re.compile(
    r"(?:US|AU|CA|NZ|HK|[ACRS])?\$|[€£¥₹₩₽₺₪฿₫₱₦]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|[SN][EO]K|DKK|PLN|kr|zł|Kč"
)
PADDED_CODE = re.compile(r"0[0-9]{2,}")
_PLAINLY_A_POINT = re.compile(r"-?[0-9]+(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?")
_PARTS = re.compile(r"([^0-9.,]{0,12})([0-9.,' ]*[0-9.,])(?:[eE]([-+]?[0-9]{1,4}))?([^0-9]{0,12})")
_MEASUREMENT = re.compile(r"-?[0-9][0-9.,]{0,20}([^\d.,][^\d.,]{1,7})")
_LONGEST = 400

# What may stand around the digits, once spaces and the currency are gone, and the sign that it gives.
_SIGN_OF = {
    **dict.fromkeys(("#", "+#", "#%", "+#%"), ""),
    **dict.fromkeys(("-#", "#-", "(#)", "-#%", "(#%)", "(#)%"), "-"),
}


def _digits_pattern(mark: str, separator: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}(?P<gap>[{separator}' ])\d{{3}}(?:(?P=gap)\d{{3}})*"
    lakhs = rf"[1-9]\d?(?:[{separator}]\d\d)+[{separator}]\d{{3}}"
    return re.compile(rf"(?=.*\d)(?P<whole>\d*|{thousands}|{lakhs})(?:[{mark}](?P<fraction>\d*))?")


_WITH_POINT, _WITH_COMMA = _digits_pattern(".", ","), _digits_pattern(",", ".")


def read_number(text: str) -> tuple[float, float] | None:
    """What the text means with a decimal point and with a decimal comma, NaN where it cannot be read so."""
    if _PLAINLY_A_POINT.fullmatch(text):  # the commonest case, at a tenth of the cost
        return float(text), math.nan if "." in text else float(text)
    parts = len(text) <= _LONGEST and _PARTS.fullmatch(" ".join(text.translate(PLAIN_PUNCTUATION).split()))
    if not parts:
        return None
    before, digits, exponent, after = parts.groups()
    dressing = CURRENCY.sub("", f"{before}#{after}", count=1).replace(" ", "")
    if dressing not in _SIGN_OF:
        return None
    power = int(exponent or 0) - 2 * ("%" in dressing)
    point, comma = (_value(style, _SIGN_OF[dressing], digits, power) for style in (_WITH_POINT, _WITH_COMMA))
    if math.isnan(point):
        return None if math.isnan(comma) else (point, comma)
    if "," in digits and ("$" in before or "£" in before):  # $1,200 is never a dollar and a fifth
        return point, math.nan
    return point, comma


def _value(style: re.Pattern[str], sign: str, digits: str, power: int) -> float:
    match = style.fullmatch(digits)
    if not match:
        return math.nan
    whole = "".join(filter(str.isdigit, match["whole"]))
    return float(f"{sign}{whole}.{match['fraction'] or 0}e{power}")


def unit_in(text: str) -> str | None:
    """The unit of a measurement such as 16.5 kg."""
    match = _MEASUREMENT.fullmatch(text.strip())
    return match[1].strip() if match else None


def is_dash(text: str) -> bool:
    """Whether the text is a dash alone, apart from spaces and a currency."""
    return CURRENCY.sub("", text.translate(PLAIN_PUNCTUATION), count=1).strip() == "-"


def is_accounting_zero(dash: str) -> bool:
    """Accounting format writes its zero with a currency, or with spaces where the decimals would be."""
    return len(dash.lstrip()) > 1
