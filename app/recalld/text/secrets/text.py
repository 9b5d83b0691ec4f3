"""Applies the rules that need nothing but the text itself."""

import re

from recalld.text.secrets import cards, keys, passwords, wordings
from recalld.text.secrets.rule import SecretRule, mark

_RULES = (*keys.RULES, *passwords.RULES, *wordings.RULES, *cards.RULES)


class _Redacted(str):
    """A text that has been through the rules, and need not go through them again."""

    __slots__ = ()


def redact(text: str) -> tuple[str, list[str]]:
    """Return the text with a mark in place of each secret, and the kind of each."""
    if isinstance(text, _Redacted):
        return text, []
    kinds: list[str] = []
    lowered = text.lower()
    for rule in _RULES:
        if any(hint in lowered for hint in rule.hints):
            text = _apply(rule, text, kinds)
    return _Redacted(text), kinds


def _apply(rule: SecretRule, text: str, kinds: list[str]) -> str:
    def replace(match: re.Match[str]) -> str:
        if not rule.accepts(match):
            return match[0]
        kinds.append(rule.kind)
        start, end = match.span("secret")
        return text[match.start() : start] + mark(rule.kind) + text[end : match.end()]

    return rule.pattern.sub(replace, text)
