"""What extraction takes and gives, and what all its steps share."""

import re

from recalld.understanding.statements import GROUP, SPEAKER, Statement

REACH = 400
"""How many characters of an earlier text are searched for what a remark refers to."""


def pattern(expression: str) -> re.Pattern[str]:
    """Ignores case, and takes a typographic apostrophe for a plain one."""
    return re.compile(expression.replace("'", "(?:\x27|’)"), re.IGNORECASE)


FIRST_PERSON = pattern(r"\b(?:I|im|ive|me|my|we|us|our)\b")


def is_own(statement: Statement) -> bool:
    """About the speaker, or somebody or something of theirs."""
    return statement.subject in (SPEAKER, GROUP) or statement.subject.startswith(("my ", "our "))


def is_happening(statement: Statement) -> bool:
    """Done at one time, and changing nothing that lasts."""
    dated = (
        statement.tense == "past" and not statement.single and any(each.kind == "when" for each in statement.phrases)
    )
    return ("happening" in statement.cues or dated) and "change" not in statement.cues
