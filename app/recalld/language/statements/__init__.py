"""Reads English text into statements: whose fact it is, which attribute, which value, and in what mood."""

from recalld.language.statements.reader import read_statements
from recalld.language.statements.statement import GROUP, LISTENER, SPEAKER, Cue, Statement, Tense

__all__ = ["GROUP", "LISTENER", "SPEAKER", "Cue", "Statement", "Tense", "read_statements"]
