"""Whether two statements are about different people or things."""

from recalld.understanding.statements import Statement
from recalld.understanding.statements.lexicon import BEINGS, NOUNS


def is_of_another_party(old: Statement, new: Statement) -> bool:
    """My giving up coffee says nothing about my wife's, nor hers about mine."""
    if old.subject == new.subject:
        return False
    brings_in = bool(new.holder and new.holder.terms - old.terms - NOUNS["amounts"] - NOUNS["properties"])
    return brings_in or (is_someone(old) and old.holder is not None and old.holder.head not in new.terms)


def is_someone(statement: Statement) -> bool:
    """Whether its subject is a being other than the speaker. A plural with a capital only opens the sentence."""
    holder = statement.holder
    if holder is None:
        return False
    is_named = holder.kind == "name" and not holder.determiner and holder.tokens[-1].form != "s" and not holder.family
    return is_named or bool(statement.topic & BEINGS) or "'s" in statement.subject
