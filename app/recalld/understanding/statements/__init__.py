"""Reads English text into statements: whose fact it is, which attribute, which value, and in what mood."""

from recalld.understanding.statements.reader import read_statements
from recalld.understanding.statements.statement import GROUP
from recalld.understanding.statements.statement import LISTENER
from recalld.understanding.statements.statement import SPEAKER
from recalld.understanding.statements.statement import Cue
from recalld.understanding.statements.statement import Statement
from recalld.understanding.statements.statement import Tense

__all__ = ["GROUP", "LISTENER", "SPEAKER", "Cue", "Statement", "Tense", "read_statements"]
