"""Applies the rules that need nothing but the text itself."""

import re

from recalld.text.secrets import cards
from recalld.text.secrets import keys
from recalld.text.secrets import passwords
from recalld.text.secrets import wordings
from recalld.text.secrets.rule import Rule
from recalld.text.secrets.rule import mark

_RULES = (*keys.RULES, *passwords.RULES, *wordings.RULES, *cards.RULES)


def redact(text: str) -> tuple[str, list[str]]:
    """Return the text with a mark in place of each secret, and the kind of each."""
    kinds: list[str] = []
    lowered = text.lower()
    for rule in _RULES:
        if any(hint in lowered for hint in rule.hints):
            text = _apply(rule, text, kinds)
    return text, kinds


def _apply(rule: Rule, text: str, kinds: list[str]) -> str:
    def replace(match: re.Match[str]) -> str:
        if not rule.accepts(match):
            return match[0]
        kinds.append(rule.kind)
        start, end = match.span("secret")
        return text[match.start() : start] + mark(rule.kind) + text[end : match.end()]

    return rule.pattern.sub(replace, text)
