"""Reads English text into statements: whose fact it is, which attribute, which value, and in what mood."""

from recalld.domain.facts import SPEAKER
from recalld.understanding.statements.reader import read_statements
from recalld.understanding.statements.statement import GROUP, LISTENER, Cue, Statement, Tense

__all__ = ["GROUP", "LISTENER", "SPEAKER", "Cue", "Statement", "Tense", "read_statements"]
