"""Writes a cell's value as the sheet shows it, but the same in every country: 1234.50 €, 12.5%, 2026-03-01."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

# The parts of an Excel number format: ECMA-376, part 1, 18.8.31.
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
    r"|(?P<digits>[#0?][#0?,.]*|\.[#0?]+,*|General)|(?P<plain>.)",
    re.IGNORECASE,
)
_ROOMY = Context(prec=400)


class _NumberFormat(NamedTuple):
    before: str = ""
    digits: str = "General"
    after: str = ""
    percents: int = 0


def shown(value: object, number_format: str = "General") -> str:
    """Return the text of a value that is no text itself."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(Decimal(value if isinstance(value, int) else f"{value:.15g}"), _parsed(number_format))
        case datetime():
            exact = (value + timedelta(seconds=0.5)).replace(microsecond=0) if value.year < 9999 else value
            return exact.date().isoformat() + (f" {shown(exact.time())}" if exact.time() != time() else "")
        case time():
            return value.isoformat("seconds" if value.second else "minutes")
        case date():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _number(value: Decimal, format: _NumberFormat) -> str:
    value *= 100**format.percents
    if format.digits.lower() == "general":
        digits = f"{abs(value).normalize():f}"
    else:
        # Each comma at the end shows the number in thousands.
        pattern = format.digits.rstrip(",")
        value /= 1000 ** (len(format.digits) - len(pattern))
        least, _, places = pattern.partition(".")
        rounded = abs(value).quantize(Decimal(10) ** -len(places), ROUND_HALF_UP, _ROOMY)
        whole, _, fraction = f"{rounded:f}".partition(".")
        fraction = fraction.rstrip("0").ljust(places.count("0"), "0")
        digits = whole.zfill(least.count("0")) + (f".{fraction}" if fraction else "")
    return f"{'-' * (value < 0)}{format.before.lstrip()}{digits}{format.after}"


@lru_cache(maxsize=1024)
def _parsed(number_format: str) -> _NumberFormat:
    """Read the format's first section. One for fractions, exponents or conditions gives the plain number."""
    texts, patterns, percents = [""], [], 0
    for token in _TOKEN.finditer(number_format):
        if token["plain"] == ";":
            break
        if token["digits"]:
            patterns.append(token["digits"])
            texts.append("")
        else:
            percents += token["plain"] == "%"
            texts[-1] += token["quoted"] or token["escaped"] or token["currency"] or token["plain"] or ""
    if len(patterns) != 1 or re.search(r"\[[<>=]", number_format) or texts[1].lstrip().startswith("/"):
        return _NumberFormat()
    return _NumberFormat(texts[0], patterns[0], texts[1], percents)
