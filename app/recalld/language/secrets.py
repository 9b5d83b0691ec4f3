"""Takes secrets out of text. It cannot be undone, so each rule asks for a known form or a label beside the value."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_MARK = "[redacted {}]"
_ISSUED_KEYS = (
    r"sk-(?=[\w-]{0,200}[A-Z0-9])[\w-]{0,40}[A-Za-z0-9]{16}[\w-]*",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"(?:whsec|gh[pousr]|hf|gsk|npm|r8|shpat|dop_v1)_[A-Za-z0-9]{30,}",
    r"(?:github_pat_|glpat-|pypi-AgE|xai-|pplx-|GOCSPX-|ya29\.)(?=[\w-]{0,60}\d)[\w-]{20,}",
    r"(?:xox[abeprs]|xapp)-\d[\w-]{10,}",
    r"A[KS]IA[A-Z0-9]{16}\b",
    r"AIza[\w-]{35,}",
    r"SG\.[\w-]{22}\.[\w-]{43,}",
)
_ISSUED_HINTS = (
    *("sk-", "k_live_", "k_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "hf_", "gsk_", "npm_", "r8_"),
    *("shpat_", "dop_v1_", "github_pat_", "glpat-", "pypi-", "xai-", "pplx-", "gocspx-", "ya29.", "xox", "xapp-"),
    *("akia", "asia", "aiza", "sg."),
)
_PASSWORD_WORDS = ("password", "passwd", "passphrase", "passcode", "passwort", "contraseña", "mot de passe", "pwd")
_PASSWORD = f"(?:{'|'.join(_PASSWORD_WORDS)})"
_OF_WHAT = r"(?: (?:for|to|on|of|at)(?: [\w.@'’-]{1,40}){1,4}?)?"
_SAID_TO_BE = r"(?:(?: (?:is|was|ist|es|est)(?: now| still)?|['’]s):? {1,3})"
_ASSIGNED = r"""(?:["'*]{0,2} {0,3}(?::=|=>|[:=])\*{0,2}[ \t]{0,8})"""
_VALUE = r"""(?P<quote>["'`“‘])?(?P<secret>(?(quote)[^\n"'`”’]{1,200}(?=["'`”’])|\S{0,200}[^\s.,;:)"'`]))"""
_REFERENCE = re.compile(
    r"\[redacted|[$%][{(]?[A-Za-z_]+[})%]?$|[<{]|!(?:Ref|Sub)$|[*x•.]+$"
    r"|(?:your|my|the|new|example)[_ -]?(?:\w{1,12}[_ -])?(?:pass|api|key|token|secret)"
    r"|[a-z_][\w.]*[(\[]|[a-z_]+(?:\.[a-z_]+)+$|https?://|\d{1,2}(?:\+|-\d\d?|-[a-z]+)?$|(?:pass(?:word)?|none|null|str)$",
    re.IGNORECASE,
)
_PLAIN_WORD = re.compile(r"[^\W\d_][^\W\d_A-Z]*(?:[-'’/][^\W\d_]+)*[!?]*|[A-Z]+")
_DESCRIBES_A_PASSWORD = re.compile(
    r"\w+(?:ed|ing|ble|less|ful|ous|ive)|(?:in|un)?(?:correct|valid|secure|safe|known)|wrong|right|weak|strong|long"
    r"|short|simple|easy|hard|complex|good|bad|fine|ok|okay|old|new|gone|lost|stolen|forgotten|broken|reset|set|empty"
    r"|blank|secret|private|unique|random|different|similar|same|here|there|below|above|what|not|mine|optional"
    r"|mandatory|necessary|important|terrible|better|stronger|longer|due|out|it|this|that|case-sensitive",
    re.IGNORECASE,
)
_CARD_PREFIX = re.compile(r"4|5[1-5]|2[2-7]|3[04-8]|6[025]")
_CARD_WORD = re.compile(r"\b(?:card|visa|mastercard|amex|credit|debit|cc|cvv|cvc|exp|expires|karte|carte|tarjeta)\b")
_OTHER_NUMBER = re.compile(
    r"(?:\b(?:order|tracking|invoice|serial|imei|ticket|reference|ref|id|isbn|booking|parcel|transaction)\b[^\d.,]{0,20}|#)$"
)


@dataclass(frozen=True, slots=True)
class _Rule:
    kind: str
    hints: tuple[str, ...]
    """The pattern is tried only on a text that holds one of these, in lower case."""
    pattern: re.Pattern[str]
    accepts: Callable[[re.Match[str]], bool] = bool

    def replace(self, match: re.Match[str], kinds: list[str]) -> str:
        if not self.accepts(match):
            return match[0]
        kinds.append(self.kind)
        start, end = match.span("secret")
        return match.string[match.start() : start] + _mark(self.kind) + match.string[end : match.end()]


def redact(text: str) -> tuple[str, list[str]]:
    """The text with a mark in place of each secret, and the kind of each."""
    kinds: list[str] = []
    lowered = text.lower()
    for rule in _RULES:
        if any(hint in lowered for hint in rule.hints):
            text = _apply(rule, text, kinds)
    return text, kinds


def redact_json(value: Any, label: str = "") -> tuple[Any, list[str]]:
    """Like `redact` for every string in a JSON value. A field's name labels its value: {"password": "..."}."""
    if isinstance(value, dict):
        pairs = [(redact(name), redact_json(item, name)) for name, item in value.items()]
        return {name[0]: item[0] for name, item in pairs}, [kind for name, item in pairs for kind in name[1] + item[1]]
    if isinstance(value, list):
        items = [redact_json(item, label) for item in value]
        return [item for item, _ in items], [kind for _, kinds in items for kind in kinds]
    if not isinstance(value, str):
        return value, []
    text, kinds = redact(value)
    if label and not kinds and (kinds := redact(f'{redact(label)[0]}: "{value}"')[1][:1]):
        return _mark(kinds[0]), kinds
    return text, kinds


def _apply(rule: _Rule, text: str, kinds: list[str]) -> str:
    return rule.pattern.sub(lambda match: rule.replace(match, kinds), text)


def _mark(kind: str) -> str:
    return _MARK.format(kind.replace("_", " "))


def _is_literal(match: re.Match[str]) -> bool:
    """Not a placeholder, a variable or a call that stands for the secret."""
    return not _REFERENCE.match(match["secret"])


def _is_random(match: re.Match[str]) -> bool:
    secret = match["secret"]
    return _is_literal(match) and any(map(str.isdigit, secret)) and any(map(str.isalpha, secret))


def _is_password(match: re.Match[str]) -> bool:
    secret = match["secret"]
    if len(secret) < 4 or not _is_literal(match):
        return False
    if match["quote"] or not _PLAIN_WORD.fullmatch(secret):
        return True
    ends_the_clause = re.match(r"[.,;]?(?:\r?\n|$)|[.,;] |(?<=!)", match.string[match.end() : match.end() + 3])
    return bool(ends_the_clause) and not _DESCRIBES_A_PASSWORD.fullmatch(secret.rstrip("!?"))


def _is_card(match: re.Match[str]) -> bool:
    """One number in ten passes the checksum, so it must also be grouped like a card or be called one."""
    digits = re.sub(r"\D", "", match["secret"])
    before = match.string[max(match.start() - 60, 0) : match.start()].lower()
    if not (_CARD_PREFIX.match(digits) and _passes_luhn(digits)) or _OTHER_NUMBER.search(before):
        return False
    nearby = before.replace("_", " ") + " " + match.string[match.end() : match.end() + 30].lower()
    return digits != match["secret"] or bool(_CARD_WORD.search(nearby))


def _passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits[::-1])) % 10 == 0


_RULES = (
    _Rule(
        "private_key",
        ("private key",),
        re.compile(
            r"(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
            r"(?:(?:(?!-----).)*+-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n)++[\w+/=]{16,}+)++))",
            re.DOTALL,
        ),
    ),
    _Rule("api_key", _ISSUED_HINTS, re.compile(rf"(?<![\w-])(?P<secret>{'|'.join(_ISSUED_KEYS)})", re.ASCII)),
    _Rule("token", ("eyj",), re.compile(r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*)", re.ASCII)),
    _Rule(
        "token",
        ("hooks.slack.com", "/api/webhooks/"),
        re.compile(r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{30,})"),
    ),
    _Rule(
        "token",
        ("bearer ", "basic "),
        re.compile(r"""(?i)(?:\bbearer|authorization["']?: ?["']?basic) (?P<secret>[\w.~+/-]{15,}[\w=]=?)"""),
        _is_random,
    ),
    _Rule("password", ("://",), re.compile(r"://[^\s:/@]{0,100}:(?P<secret>[^\s/]{1,200})@"), _is_literal),
    _Rule(
        "api_key",
        ("key", "secret"),
        re.compile(
            rf"(?i)(?:(?:api|access|secret|private|account|admin|license|\bmy)[ _-]?key|secret){_OF_WHAT}"
            rf"""(?:{_SAID_TO_BE}|{_ASSIGNED})["'`]?(?P<secret>[\w+/~-][\w+/.~-]{{14,}}[\w+/=-]=?)"""
        ),
        _is_random,
    ),
    _Rule(
        "token",
        ("token",),
        re.compile(
            rf"""(?i)token{_OF_WHAT}(?:{_SAID_TO_BE}|{_ASSIGNED})["'`]?(?P<secret>[\w+/~-][\w+/.~:-]{{14,}}[\w+/=-]=?)"""
        ),
        _is_random,
    ),
    _Rule(
        "password",
        _PASSWORD_WORDS,
        re.compile(
            rf"(?i)(?:(?<!\b1){_PASSWORD}{_OF_WHAT}(?:{_SAID_TO_BE}|{_ASSIGNED})"
            rf"|\b(?:changed?|set|reset|updated?) (?:\w{{1,20}} ){{1,2}}{_PASSWORD} to ){_VALUE}"
        ),
        _is_password,
    ),
    _Rule(
        "password",
        _PASSWORD_WORDS,
        re.compile(rf"(?i)(?:\b(?:with|and|use|using)(?: the)? |--){_PASSWORD} {_VALUE}"),
        lambda match: len(match["secret"]) >= 6 and _is_random(match),
    ),
    _Rule(
        "password",
        ("pin", "cvv", "cvc"),
        re.compile(
            rf"(?i)\b(?:(?-i:PIN)|my pin|cvv|cvc)(?: code| number)?{_OF_WHAT}(?:{_SAID_TO_BE}|{_ASSIGNED}|(?<=cv[vc]) )"
            r"(?P<secret>\d{3,8})\b"
        ),
    ),
    _Rule(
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
