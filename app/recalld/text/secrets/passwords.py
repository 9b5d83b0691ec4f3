"""Passwords have no form of their own, so the words around them decide."""

import re
from collections.abc import Callable

from recalld.text.secrets.languages import ENGLISH
from recalld.text.secrets.rule import ASSIGNED, LINKED, OF_WHAT, SecretRule, is_literal, is_random
from recalld.text.secrets.words import DESCRIBES_A_PASSWORD, NOT_IN_A_PASSPHRASE, PLAIN_WORD

_WORDS = ENGLISH.password_names
_CODES = tuple(name for name in ENGLISH.code_names if not name.startswith("pin"))
_PASSWORD = rf"(?<!\b1)(?:{'|'.join(_WORDS)})"
_VALUE = r"""(?P<quote>["'`“‘])?(?P<secret>(?(quote)[^\n"'`”’]{1,200}(?=["'`”’])|[^\s，。]{0,200}[^\s.,;:"'`，。]))"""
_CLAUSE_ENDS = re.compile(
    r"[.,;]?(?:\r?\n|$)|[.,;] |(?<=!)| (?:and (?:my|the|i)|but|please|so|btw|by the way|don['’]t|remember|can you)\b",
    re.IGNORECASE,
)


def _is_password(match: re.Match[str]) -> bool:
    """Whether the matched value is a password.

    A plain word counts only where it ends the clause and does not describe a password, as "weak" does.
    """
    secret = match["secret"]
    if len(secret) < 4 or not is_literal(match):
        return False
    if match["quote"]:
        return True
    stands_out = _CLAUSE_ENDS.match(match.string, match.end()) and " - " not in match[0]
    if PLAIN_WORD.fullmatch(secret) and not stands_out:
        return False
    return not DESCRIBES_A_PASSWORD.fullmatch(secret.rstrip("!?)"))


def _is_unmistakable(match: re.Match[str]) -> bool:
    return len(match["secret"]) >= 6 and is_random(match) and _is_password(match)


def _is_passphrase(match: re.Match[str]) -> bool:
    words = match["secret"]
    return not (NOT_IN_A_PASSPHRASE.search(words) or DESCRIBES_A_PASSWORD.fullmatch(words.split()[-1]))


def _labelled(hints: tuple[str, ...], source: str, accepts: Callable[[re.Match[str]], bool]) -> SecretRule:
    return SecretRule("password", hints, re.compile(source, re.IGNORECASE), accepts)


RULES = (
    _labelled(("://",), r"://[^\s:/@]{0,100}:(?P<secret>[^\s/]{1,200})@", is_literal),
    _labelled(
        _WORDS,
        rf"\bmy (?:\w{{1,20}} )?{_PASSWORD}{OF_WHAT} is:? "
        r"(?P<secret>[a-z]{2,20}(?: [a-z]{2,20}){2,7})(?=[.,;\n]|$)",
        _is_passphrase,
    ),
    _labelled(
        _WORDS,
        rf"(?:{_PASSWORD}{LINKED}|\b(?:changed?|set|reset|updated?) (?:\w{{1,20}} ){{1,2}}{_PASSWORD} to ){_VALUE}",
        _is_password,
    ),
    _labelled(
        _WORDS,
        rf"(?:(?:\b(?:with|and|use|using)(?: the)? |--){_PASSWORD} |{_PASSWORD}:\r?\n){_VALUE}",
        _is_unmistakable,
    ),
    _labelled(
        ("is my",), rf"(?<!\S){_VALUE}\S? is my (?:\w{{1,20}} )?{_PASSWORD}(?=[.,;!\n]|$| for )", _is_unmistakable
    ),
    _labelled(
        ("pass", "pw"),
        rf"(?:_pass|(?<![a-z])pw|\b(?:user|login)[^\n]{{1,60}}?\spass){ASSIGNED}{_VALUE}",
        _is_unmistakable,
    ),
    _labelled(
        ("pin", "cvv", "cvc"),
        rf"\b(?:(?-i:PIN)|my pin|cvv|cvc)(?: code| number)?(?:{LINKED}|(?<=cv[vc]) )(?P<secret>\d{{3,8}})\b",
        bool,
    ),
    _labelled(
        _CODES,
        rf"{ENGLISH.pattern_of(_CODES)}{LINKED}(?P<secret>\d{{3}}[ -]\d{{3}}|\d{{3,8}})\b(?![.,:/-]\d| digits)",
        bool,
    ),
    _labelled(('pin"',), r'["_]pin": ?"?(?P<secret>\d{4,8})\b', bool),
)
