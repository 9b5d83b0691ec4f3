"""Private keys, API keys and tokens: by the form that their issuer gives them, or by a label."""

import re

from recalld.text.secrets.rule import ASSIGNED, LINKED, SecretRule, is_random

_ISSUED_KEYS = (
    r"sk-(?=[\w-]{0,200}[A-Z0-9])[\w-]{0,40}[A-Za-z0-9]{16}[\w-]*",
    r"sk-[a-z]{32,}",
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
_VALUE = r"""["'`]?(?P<secret>[\w+/~-][\w+/.~:-]{14,}[\w+/=-]=?)"""
_KEY = r"(?:(?:api|access|secret|private|account|admin|license|recalld|\bmy)[ _-]?key|secret)"
_TOKEN = r"(?<!page.)(?<!page)(?<!next.)(?<!next)token"
_NO_SECRET = re.compile(r"PUBLIC|PRIMARY|FOREIGN|CACHE|SORT|PARTITION|IDEMPOTENCY|OBJECT")


def _is_mixed(match: re.Match[str]) -> bool:
    """Whether the value mixes both cases with digits, as hashes, UUIDs and names in code do not. For weak labels."""
    secret = match["secret"]
    return is_random(match) and secret not in (secret.lower(), secret.upper()) and sum(map(str.isdigit, secret)) > 1


RULES = (
    SecretRule(
        "private_key",
        ("private key",),
        re.compile(
            r"(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
            r"(?:(?>(?:(?!-----).)*)-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
            r"|(?>(?:(?>(?:\s|\\n)+)[\w+/=]{16,}+)+)))",
            re.DOTALL,
        ),
    ),
    SecretRule("api_key", ("rk_",), re.compile(r"(?P<secret>(?<![a-z])rk_[0-9a-f]{32,})", re.IGNORECASE)),
    SecretRule("api_key", _ISSUED_HINTS, re.compile(rf"(?<![\w-])(?P<secret>{'|'.join(_ISSUED_KEYS)})", re.ASCII)),
    SecretRule("token", ("eyj",), re.compile(r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*)", re.ASCII)),
    SecretRule(
        "token",
        ("hooks.slack.com", "/api/webhooks/"),
        re.compile(r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{30,})"),
    ),
    SecretRule(
        "token",
        ("bearer ", "basic "),
        re.compile(r"""(?i)(?:\bbearer|authorization["']?: ?["']?basic) (?P<secret>[\w.~+/-]{15,}[\w=]=?)"""),
        is_random,
    ),
    SecretRule("api_key", ("key", "secret"), re.compile(rf"(?ia){_KEY}{LINKED}{_VALUE}"), is_random),
    SecretRule("api_key", ("key",), re.compile(rf"(?ia)api[ _-]?key {_VALUE}"), _is_mixed),
    SecretRule(
        "api_key",
        ("_key",),
        re.compile(rf"(?a)\b(?P<name>[A-Z][A-Z\d_]{{0,40}})_KEY{ASSIGNED}{_VALUE}"),
        lambda match: is_random(match) and not _NO_SECRET.search(match["name"]),
    ),
    SecretRule("token", ("token",), re.compile(rf"(?ia){_TOKEN}{LINKED}{_VALUE}"), is_random),
    SecretRule("token", ("token",), re.compile(rf"(?ia){_TOKEN} {_VALUE}"), _is_mixed),
)
