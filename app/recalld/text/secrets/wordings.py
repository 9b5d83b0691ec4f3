"""Passwords and codes that are stated in a language other than English."""

import re
from collections.abc import Iterator
from functools import partial

from recalld.text.secrets.languages import OTHERS, Language
from recalld.text.secrets.rule import ASSIGNED, SecretRule, is_literal
from recalld.text.secrets.words import DESCRIBES_A_PASSWORD, PLAIN_WORD, is_ordinary

_QUOTED = r"""(?P<quote>["'`“‘„«「『] ?)?(?P<secret>(?(quote)[^\n"'`“”’»」』]{1,200}?(?= ?["'`“”’»」』])|"""
_SPACED_VALUE = rf"""{_QUOTED}(?>[^\s，。،।]{{0,200}}[^\s.,;:"'`，。،।])))"""
_JOINED_VALUE = rf"""{_QUOTED}(?>[!-~]{{0,200}}(?![.,;:"'`])[!-~])))"""
_DIGITS = r"""["'“„«「]?(?P<secret>\d{3}[ -]\d{3}|\d{3,8})(?![\dA-Za-z]|[.,:/-]\d)"""
_CLAUSE_ENDS = re.compile(r"[.,;]?(?:\r?\n|$)|[.,;] |[，。،।]|です|だよ|입니다|이에요|예요|이?야| है")
# After a number, these make it a length, a date or a count.
_UNIT = re.compile(
    r" ?(?:[年位个個桁文回次字자년번]|(?:caract|zeichen|tekens|znak|karakter|символ|знак|раз|год|bits?\b|yılı))",
    re.IGNORECASE,
)
_RANGE_OR_DATE = re.compile(r"\d{1,4}(?:[./~-]\d{1,4}){1,2}")


def _is_password(language: Language, match: re.Match[str]) -> bool:
    """Whether the value is a password. A plain word needs a copula or colon before it, and must end the clause."""
    secret = match["secret"]
    if len(secret) < 4 or not is_literal(match) or not _is_linked(language, match):
        return False
    if match["quote"]:
        return bool(match["said"] or match["assigned"]) or any(map(str.isdigit, secret))
    if DESCRIBES_A_PASSWORD.fullmatch(secret.rstrip("!?)")) or _RANGE_OR_DATE.fullmatch(secret):
        return False
    if any(map(str.isdigit, secret)):
        return not _is_measure(match)
    # A word with an accent or in another script is seldom a password, as login forms refuse many of them.
    is_marked = (match["said"] and secret.isascii()) or (match["assigned"] and " - " not in match["assigned"])
    if not is_marked or secret.endswith("?"):
        return False
    if not PLAIN_WORD.fullmatch(secret) and secret.isascii() and not secret.isalpha():
        return True
    return bool(_CLAUSE_ENDS.match(match.string, match.end())) and not is_ordinary(secret.rstrip("!)"))


def _is_code(language: Language, match: re.Match[str]) -> bool:
    # "Pin" is also an English word, and "is" and "to" are English too.
    if match["name"].lower() == "pin" and not match["to"]:
        said = (match["said"] or "").strip(" :").lower()
        if not said or (match["name"] != "PIN" and said in ("is", "was", "to")):
            return False
    return _is_linked(language, match) and not _is_measure(match)


def _is_measure(match: re.Match[str]) -> bool:
    return match["secret"].isdigit() and bool(_UNIT.match(match.string, match.end()))


def _is_linked(language: Language, match: re.Match[str]) -> bool:
    """Whether the name is linked to the value. A preposition links them only near a verb of changing."""
    nearby = match.string[max(match.start() - 40, 0) : match.end() + 20]
    return not match["to"] or bool(re.search(language.changed, nearby, re.IGNORECASE))


def _statement(language: Language, names: tuple[str, ...], value: str) -> re.Pattern[str]:
    space = " ?" if language.joins_words else " "
    links = [
        rf"(?P<said>(?:,| [—–-])?{space}(?:{language.copula})(?: ?[:：])?{space} {{0,2}})",
        rf"(?P<assigned>{ASSIGNED}| [—–] )",
        rf"(?P<to> (?:{language.to}) )",
        # With nothing between them, only a digit tells the value from the sentence's next word.
        *([rf"{space}(?=[^\s\d]{{0,40}}\d)"] if language.omits_copula else []),
    ]
    # Arabic joins its preposition to the noun.
    of_what = rf"(?: (?:{language.of})(?: |(?<=[\u0600-\u06ff]))[\w.@'’-]{{1,40}}+(?: [\w.@'’-]{{1,40}}+){{0,3}}?)??"
    return re.compile(rf"(?P<name>{language.pattern_of(names)}){of_what}(?:{'|'.join(links)}){value}", re.IGNORECASE)


def _rules(language: Language) -> Iterator[SecretRule]:
    passwords, codes = language.password_names, language.code_names
    value = _JOINED_VALUE if language.joins_words else _SPACED_VALUE
    yield SecretRule("password", passwords, _statement(language, passwords, value), partial(_is_password, language))
    yield SecretRule("password", codes, _statement(language, codes, _DIGITS), partial(_is_code, language))


RULES = tuple(rule for language in OTHERS for rule in _rules(language))
