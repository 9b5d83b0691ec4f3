"""Passwords have no form of their own, so the words around them decide."""

import re
from collections.abc import Callable

from recalld.language.secrets.rule import ASSIGNED, OF_WHAT, TIED, Rule, is_literal, is_random

_WORDS = (
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "pwd",
    "passwort",
    "contraseña",
    "mot de passe",
    "пароль",
    "密码",
)
_PASSWORD = rf"(?<!\b1)(?:{'|'.join(_WORDS)})"
_VALUE = r"""(?P<quote>["'`“‘])?(?P<secret>(?(quote)[^\n"'`”’]{1,200}(?=["'`”’])|[^\s，。]{0,200}[^\s.,;:"'`，。]))"""
_PLAIN_WORD = re.compile(r"(?:[^\W\d_][^\W\d_A-Z]*(?:[-'’/][^\W\d_]+)*|[A-Z]+)[!?)]*")
_CLAUSE_ENDS = re.compile(
    r"[.,;]?(?:\r?\n|$)|[.,;] |(?<=!)| (?:and (?:my|the|i)|but|please|so|btw|by the way|don['’]t|remember|can you)\b",
    re.IGNORECASE,
)
_DESCRIBES_A_PASSWORD = re.compile(
    r"[a-z-]+(?:ed|ing|ble|less|ful|ous|ive|[^i]ly)|(?:in|un)?(?:correct|valid|secure|safe|known)|wrong|right|weak|strong|long"
    r"|short|simple|easy|hard|complex|good|bad|fine|ok|okay|old|new|gone|lost|stolen|forgotten|broken|reset|set|empty"
    r"|blank|secret|private|unique|random|different|similar|same|here|there|below|above|what|not|mine|optional"
    r"|mandatory|necessary|important|terrible|better|stronger|longer|due|out|it|this|that|case-sensitive"
    r"|(?:sha|aes|md|argon|pbkdf|bcrypt|scrypt|base|utf)-?\d{0,3}(?:-[a-z]+)?",
    re.IGNORECASE,
)
_NOT_IN_A_PASSPHRASE = re.compile(
    r"\b(?:\w+(?:ed|ing|ly)|an?|the|my|your|our|their|his|her|i|you|we|it|is|not|no|too|very|so|to|on|in|at|of|for|as"
    r"|with|and|or|but|than|that|this|now|again|still|just|also|always|never|characters?|letters|digits|words|numbers)\b"
)


def _is_password(match: re.Match[str]) -> bool:
    """A plain word counts only where it ends the clause and does not describe a password, as "weak" does."""
    secret = match["secret"]
    if len(secret) < 4 or not is_literal(match):
        return False
    if match["quote"]:
        return True
    stands_out = _CLAUSE_ENDS.match(match.string, match.end()) and " - " not in match[0]
    if _PLAIN_WORD.fullmatch(secret) and not stands_out:
        return False
    return not _DESCRIBES_A_PASSWORD.fullmatch(secret.rstrip("!?)"))


def _is_unmistakable(match: re.Match[str]) -> bool:
    return len(match["secret"]) >= 6 and is_random(match) and _is_password(match)


def _is_passphrase(match: re.Match[str]) -> bool:
    words = match["secret"]
    return not (_NOT_IN_A_PASSPHRASE.search(words) or _DESCRIBES_A_PASSWORD.fullmatch(words.split()[-1]))


def _labelled(hints: tuple[str, ...], source: str, accepts: Callable[[re.Match[str]], bool]) -> Rule:
    return Rule("password", hints, re.compile(source, re.IGNORECASE), accepts)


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
        rf"(?:{_PASSWORD}{TIED}|\b(?:changed?|set|reset|updated?) (?:\w{{1,20}} ){{1,2}}{_PASSWORD} to ){_VALUE}",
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
        rf"\b(?:(?-i:PIN)|my pin|cvv|cvc)(?: code| number)?(?:{TIED}|(?<=cv[vc]) )(?P<secret>\d{{3,8}})\b",
        bool,
    ),
)
