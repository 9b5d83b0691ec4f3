"""Secrets under a label: the name of a JSON field, or a memory's key, type or keyword."""

import re
from collections.abc import Iterable
from typing import Any

from recalld.text.secrets.languages import LANGUAGES
from recalld.text.secrets.rule import mark
from recalld.text.secrets.text import redact
from recalld.text.secrets.values import Expected, Sort, redact_expected

NAMES: dict[Sort, str] = {
    "password": "|".join(each.pattern_of(each.password_names) for each in LANGUAGES),
    "code": "|".join(each.pattern_of(each.code_names) for each in LANGUAGES),
    "api_key": r"(?:api|access|secret|private|admin|license|recalld)[ -]?key|(?:client|api|app) secret",
    "token": r"(?:access|auth|api|bearer|refresh|session|bot) token",
    "card_number": r"(?:credit|debit) card(?: number)?|card (?:number|no|num)|\bcc(?: number)?",
}
_OF = "|".join(each.of for each in LANGUAGES)
# The name must be what the label is about: "wifi password" and "password for the bank", but not "password policy".
_LABELS = {
    sort: re.compile(
        rf"(?:{names}{short})s?(?: ?\d+| (?:value|confirm\w*|plain|old|new|current|wi ?fi)| (?:{_OF}) .*)?$",
        re.IGNORECASE,
    )
    for sort, names in NAMES.items()
    for short in [{"password": r"|\bpw|(?:db|user|admin|wifi) pass", "card_number": r"|\bcard"}.get(sort, "")]
}
_ABOUT_A_SECRET = re.compile(
    r"\b(?:has|is|needs?|requires?|show|use|forgot|reset|change|min|max|gpio|led|map|postal|address|area|hair|lapel)\b",
    re.IGNORECASE,
)
_WORD_BREAK = re.compile(r"[_./:]+|(?<=[a-z])(?=[A-Z])")
# Set by hand, to bound the cost of matching.
_MAX_LABEL_LENGTH = 100
_HOLDS_THE_VALUE = re.compile(r"value|val|text|plain(?:text)?|raw|secret|data|current|old|new|previous|number|code")
_DESCRIBES_THE_VALUE = re.compile(
    r"\b(?:id|at|on|date|time|year|expir\w+|updated|created|changed|length|min|max|count|attempts|iterations|rounds"
    r"|ttl|version|type|algorithm|policy|hint|name|label|user|username|login|url|host|port|ssid|x|y|lat|lng|lon)\b"
)
_NAMES_THE_VALUE = ("name", "key", "field", "label", "type")


def expected_under(labels: Iterable[str | None]) -> Expected | None:
    """Return the secret that the first label to name one names."""
    for label in map(_as_words, filter(None, labels)):
        for sort, pattern in _LABELS.items():
            if (named := pattern.search(label)) and not _ABOUT_A_SECRET.search(label, 0, named.start()):
                return Expected(sort)
    return None


def redact_json(value: Any) -> tuple[Any, list[str]]:
    """Redact every string and number in a JSON value. A field's name labels its value: {"password": "..."}."""
    kinds: list[str] = []
    return _redacted(value, "", None, kinds), kinds


def _redacted(value: Any, label: str, expected: Expected | None, kinds: list[str]) -> Any:
    if isinstance(value, dict):
        return dict(_redacted_field(name, value, expected, kinds) for name in value)
    if isinstance(value, list):
        return [_redacted(item, label, expected, kinds) for item in value]
    if isinstance(value, str):
        text, found = _redacted_string(value, label, expected)
    elif expected and isinstance(value, int | float) and not isinstance(value, bool):
        text, values = redact_expected(str(value).removesuffix(".0"), expected)
        found = [expected.kind] * len(values)
    else:
        return value
    kinds += found
    return text if found else value


def _redacted_field(name: str, fields: dict[str, Any], outer: Expected | None, kinds: list[str]) -> tuple[str, Any]:
    label, found = redact(name)
    kinds += found
    expected, words = expected_under([label]), _as_words(label).lower()
    if not expected and _HOLDS_THE_VALUE.fullmatch(words):
        siblings = (fields.get(each) for each in _NAMES_THE_VALUE)
        expected = outer or expected_under(each for each in siblings if isinstance(each, str))
    elif not expected and outer and not _DESCRIBES_THE_VALUE.search(words):
        expected = outer._replace(certain=False)
    return label, _redacted(fields[name], label[-_MAX_LABEL_LENGTH:], expected, kinds)


def _redacted_string(value: str, label: str, expected: Expected | None) -> tuple[str, list[str]]:
    text, kinds = redact(value)
    if label and not kinds and (kinds := redact(f'{label}: "{value}"')[1][:1]):
        return mark(kinds[0]), kinds
    if expected:
        text, values = redact_expected(text, expected)
        kinds += [expected.kind] * len(values)
    return text, kinds


def _as_words(label: str) -> str:
    return _WORD_BREAK.sub(" ", label[-_MAX_LABEL_LENGTH:]).strip()
