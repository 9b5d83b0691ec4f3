"""Finds the secret in a text that does not name it, because a question or a label has done so."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from recalld.domain.records import Span
from recalld.text.secrets.cards import is_card_number
from recalld.text.secrets.rule import is_placeholder, mark
from recalld.text.secrets.words import DESCRIBES_A_PASSWORD, NOT_IN_A_PASSPHRASE, PLAIN_WORD, is_ordinary

Sort = Literal["password", "code", "api_key", "token", "card_number"]

_OPENING_CHARACTERS = 400  # An answer comes first. What follows may be a pasted log, full of ids.
# Set by hand, so that short ids are not taken for keys.
_MIN_KEY_LENGTH = 16
_TOKEN = re.compile(
    r"""(?<![!-~])["'`](?P<quoted>[^\n"'`]{1,200})["'`](?!\w)|[“‘„«「] ?(?P<typeset>[^\n“”’»」]{1,200}?) ?[“”’»」]"""
    r"|(?P<digits>(?<![!-~])\d{1,4}(?:[ -]\d{1,4}){1,7})(?=[.,;!]?(?![!-~]))"
    r"|(?P<word>[!-~À-ɏЀ-ӿ’]+)"
)
_LEAD_IN = re.compile(
    r"(?:\W*+(?:sure|ok|okay|yes|yeah|yep|oh|well|um+|hm+|sorry|no|oops|actually|wait|then|fine|right|of course|try|use"
    r"|i think|i believe|i guess|i meant?|maybe|probably|here|that|it|mine|the new one|is|was|should be|s|its|now|just"
    r"|you go|make it|claro|sí|sim|oui|ja|es|é|è|c['’]est|ist|lautet|das|het|to|это|да)\b)*+\W*+",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"(?:\W*+(?:i think|i believe|i guess|probably|maybe|please|thanks|thank you|thx|now|instead|sorry|again"
    r"|all lower ?case|no spaces|です|입니다|है)\b)*+\W*+",
    re.IGNORECASE,
)
_NO_SECRET = re.compile(
    r"[\w.+-]+@[\w-]+(?:\.[a-z]{2,})+|www\..*|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,4}|\w+://.*|[~.]?/.*/.*|0x[\da-f]+"
    r"|v?\d+(?:[.:/]\d+)+(?:[ap]m)?|\d{4}-\d\d-\d\d(?:t.*)?|\d\d?-\d\d?-\d{4}|[$#+]\d[\d,.]*|\d+-[a-z-]+"
    r"|\d+(?:st|nd|rd|th|s|[ap]m|[kmgt]b|mins?|hours?|days?|weeks?|months?|years?|times|chars?)"
    r"|(?:iphone|ipad|ios|android|pixel|windows|win|office|ubuntu|wpa|oauth|fido|covid)-?\d{1,3}",
    re.IGNORECASE,
)
# What stands before a number or a name that is something else, as in "since 2019" and "my username is bo1987".
_OTHER_VALUE = re.compile(
    r"(?:\b(?:in|on|at|since|from|until|by|for|of|about|every|than)(?: my| the| an?)?"
    r"|\b(?:order|ticket|account|error|user(?: ?name)?|login|id|e-?mail|phone|call|room|model|version|network|ssid"
    r"|reference|ending|zip)(?: name| number| code| with)?(?: is| was)?:?) $",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_SYMBOL_INSIDE = re.compile(r"[A-Za-z][!@#$%^&*+=_]+[A-Za-z]|[A-Za-z][@#$%^&]")


class Expected(NamedTuple):
    """A secret that a text is likely to hold."""

    sort: Sort
    certain: bool = True
    """If false, only a value that stands alone and is not a plain word counts."""

    @property
    def kind(self) -> str:
        return "password" if self.sort == "code" else self.sort


def redact_expected(text: str, expected: Expected) -> tuple[str, list[str]]:
    """Return the text with a mark in place of each value that could be the expected secret, and those values."""
    values: list[str] = []
    # A mark moves the end of the opening, so it is read again. It has room for few marks.
    while spans := list(_secret_spans(text, expected)):
        for start, end in reversed(spans):
            values.append(text[start:end])
            text = text[:start] + mark(expected.kind) + text[end:]
    return text, values


def _secret_spans(text: str, expected: Expected) -> Iterator[Span]:
    opening = text[: 2 * _OPENING_CHARACTERS]
    is_short = len(opening) == len(text)
    if expected == Expected("password") and is_short and _is_passphrase(words := text.strip().rstrip(".")):
        yield text.index(words), text.index(words) + len(words)
        return
    for token in _TOKEN.finditer(opening):
        start, end = _value_span(token)
        if start >= _OPENING_CHARACTERS or (token.end() == len(opening) and not is_short):
            return
        value, before = text[start:end], text[:start]
        if not value or "[redacted" in value or before.endswith(("[redacted ", "[redacted api ", "[redacted card ")):
            continue
        is_alone = bool(is_short and _LEAD_IN.fullmatch(before) and _SIGN_OFF.fullmatch(text, end))
        is_quoted = token.lastgroup in ("quoted", "typeset")
        if is_alone:
            if _is_secret(value, expected.sort, alone=True) or _is_worded(value, expected, quoted=is_quoted):
                yield start, end
        elif expected.certain and not _OTHER_VALUE.search(before[-40:]) and _is_secret(value, expected.sort):
            yield start, end


def _value_span(token: re.Match[str]) -> Span:
    """Return the token without its quotes, its emphasis and the sentence's punctuation."""
    start, end = token.span(token.lastgroup or 0)
    if token.lastgroup != "word":
        return start, end
    word = token[0].rstrip(".,;:")
    if word.startswith(("(", "**")):
        start, word = start + len(word) - len(word.lstrip("(*")), word.lstrip("(*").rstrip(")*")
    if word.rstrip("!?)").isdecimal():
        word = word.rstrip("!?)")
    return start, start + len(word)


def _is_secret(value: str, sort: Sort, alone: bool = False) -> bool:
    """Whether the value has the form of that sort of secret, and of no word."""
    digits = value.replace(" ", "").replace("-", "")
    if sort == "card_number":
        return is_card_number(digits)
    if is_placeholder(value) or _NO_SECRET.fullmatch(value) or DESCRIBES_A_PASSWORD.fullmatch(value.rstrip("!?")):
        return False
    is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value)) and " " not in value
    if sort in ("api_key", "token"):
        return is_mixed and len(value) >= _MIN_KEY_LENGTH
    if digits.isdecimal():
        longest = 20 if alone and sort == "password" else 8
        return (3 if alone else 4) <= len(digits) <= longest and (alone or not _YEAR.fullmatch(value))
    has_symbol = sort == "password" and " " not in value and bool(_SYMBOL_INSIDE.search(value))
    return (is_mixed or has_symbol) and len(value) >= (4 if alone else 6)


def _is_worded(value: str, expected: Expected, *, quoted: bool) -> bool:
    """Whether a value without digits is a password: anything in quotes, or a word that is no ordinary reply."""
    word = value.rstrip("!")
    if expected != Expected("password") or len(word) < 4 or is_placeholder(value) or is_ordinary(word):
        return False
    is_word = word.replace("-", "").isalpha() or (not PLAIN_WORD.fullmatch(word) and word.isalnum())
    return quoted or (word.isascii() and is_word and not _NO_SECRET.fullmatch(word))


def _is_passphrase(text: str) -> bool:
    """Whether the text is four to eight bare words that make no sentence."""
    words = text.split(" ")
    if not (4 <= len(words) <= 8 and all(len(word) > 3 and word.isalpha() for word in words)):
        return False
    is_sentence = NOT_IN_A_PASSPHRASE.search(text) or any(map(is_ordinary, words[:1] + words[-1:]))
    return text.isascii() and text.islower() and not is_sentence
