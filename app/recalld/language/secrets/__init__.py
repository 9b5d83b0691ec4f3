"""Takes secrets out of text. It cannot be undone, so each rule asks for a known form or a label beside the value."""

import re
from typing import Any

from recalld.language.secrets import cards, keys, passwords
from recalld.language.secrets.rule import Rule

_RULES = (*keys.RULES, *passwords.RULES, *cards.RULES)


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


def _apply(rule: Rule, text: str, kinds: list[str]) -> str:
    def replace(match: re.Match[str]) -> str:
        if not rule.accepts(match):
            return match[0]
        kinds.append(rule.kind)
        start, end = match.span("secret")
        return text[match.start() : start] + _mark(rule.kind) + text[end : match.end()]

    return rule.pattern.sub(replace, text)


def _mark(kind: str) -> str:
    return f"[redacted {kind.replace('_', ' ')}]"
