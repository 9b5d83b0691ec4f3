"""Payment card numbers."""

import re

from recalld.text.secrets.rule import SecretRule

_CARD_PREFIX = re.compile(r"4|5[1-5]|2[2-7]|3[04-8]|6[025]")
_CARD_WORD = re.compile(
    r"\b(?:card|visa|mastercard|amex|credit|debit|cc|cvv|cvc|exp|expires|karte|carte|tarjeta|pay|charge)\b"
)
_OTHER_NUMBER = re.compile(
    r"(?:\b(?:order|tracking|invoice|serial|imei|ticket|reference|ref|id|isbn|booking|parcel|transaction)\b[^\d.,]{0,20}|#)$"
)


def is_card_number(digits: str) -> bool:
    """Whether the digits have a card's length, prefix and checksum."""
    return digits.isdecimal() and 13 <= len(digits) <= 19 and bool(_CARD_PREFIX.match(digits)) and _passes_luhn(digits)


def _is_card(match: re.Match[str]) -> bool:
    """Whether the match is a card number.

    One number in ten passes the checksum, so it must also be grouped like a card or be called one.
    """
    digits = re.sub(r"\D", "", match["secret"])
    before = match.string[max(match.start() - 60, 0) : match.start()].lower()
    if not is_card_number(digits) or _OTHER_NUMBER.search(before):
        return False
    nearby = before.replace("_", " ") + " " + match.string[match.end() : match.end() + 30].lower()
    return digits != match["secret"] or bool(_CARD_WORD.search(nearby))


def _passes_luhn(digits: str) -> bool:
    return (
        sum(sum(divmod(int(digit) * (1 + position % 2), 10)) for position, digit in enumerate(digits[::-1])) % 10 == 0
    )


RULES = (
    SecretRule(
        "card_number",
        tuple("23456"),
        re.compile(
            r"(?<![\w.-])(?<!\d )(?P<secret>\d{13,19}|\d{4}([ -])(?:\d{4}\2\d{4}\2\d{4}|\d{6}\2\d{4,5}))"
            r"(?![\w-]| \d{4}\b)",
            re.ASCII,
        ),
        _is_card,
    ),
)
