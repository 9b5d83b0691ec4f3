"""Turns text into statements."""

import re

from recalld.language.statements.statement import SPEAKER, Statement

_CLAUSE = re.compile(r"\b(I)(?:'m| am|'ve| have)? (\w+)(?: (?:in|to|at))? ([^.,;!?\n]+)")
_SINGLE = {"live": "home", "moved": "home", "work": "employer"}


def read_statements(text: str, speaker: str | None = None) -> list[Statement]:
    return [
        Statement(
            span=match.span(),
            subject=speaker.lower() if speaker else SPEAKER,
            subject_span=match.span(1),
            attribute=_SINGLE.get(match[2], match[2]),
            value=match[3],
            single=match[2] in _SINGLE,
        )
        for match in _CLAUSE.finditer(text)
    ]
