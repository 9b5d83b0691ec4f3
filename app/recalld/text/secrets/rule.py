"""What a rule is, and the ways in which a label is linked to its value."""

import re
from collections.abc import Callable
from dataclasses import dataclass

OF_WHAT = r"(?: (?:for|to|on|of|at)(?: [\w.@'’-]{1,40}){1,4}?)?"
_SAID_TO_BE = (
    r"(?:(?:,[^,.\n]{1,40},)? (?:is|was|will be|ist|lautet|es|est)(?: now| still)?|['’]s):? {1,3}| ?[是为][:： ]?"
)
ASSIGNED = r"""["'*]{0,2} {0,3}(?::=|=>|[:=：]| - )\*{0,2}[ \t]{0,8}"""
LINKED = rf"{OF_WHAT}(?:(?P<said>{_SAID_TO_BE})|{ASSIGNED})"

_PLACEHOLDER = re.compile(
    r"\[redacted|[$%][{(]?[A-Za-z_]+[})%]?$|[<{]|[*x•.]+$|https?://|\d{1,2}(?:\+|-\d\d?|-[a-z]+)?$"
    r"|(?:your|example)[_ -]?(?:\w{1,12}[_ -])?(?:pass|api|key|token|secret)",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"[a-z_][\w.]*[(\[]|[a-z_]+(?:\.[a-z_]+)+$|/\w+/|(?:my|the|new)[_ -]?(?:\w{1,12}[_ -])?(?:pass(?:word)?|key|token)$"
    r"|(?:pass(?:word)?|none|null|true|false|!ref|!sub)$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class SecretRule:
    """A pattern that finds one kind of secret, and a check on each match."""

    kind: str
    hints: tuple[str, ...]
    """The pattern is tried only on a text that holds one of these, in lower case."""
    pattern: re.Pattern[str]
    """Its group `secret` is what goes."""
    accepts: Callable[[re.Match[str]], bool] = bool


def mark(kind: str) -> str:
    """Return the text that stands in place of a secret of this kind."""
    return f"[redacted {kind.replace('_', ' ')}]"


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.match(value))


def is_literal(match: re.Match[str]) -> bool:
    """Whether the value is no placeholder nor, outside speech, a variable or a call that stands for the secret."""
    is_code = not match.groupdict().get("said") and _CODE.match(match["secret"])
    return not (is_code or is_placeholder(match["secret"]))


def is_random(match: re.Match[str]) -> bool:
    """Whether the value is a literal with both letters and digits."""
    secret = match["secret"]
    return is_literal(match) and any(map(str.isdigit, secret)) and any(map(str.isalpha, secret))
