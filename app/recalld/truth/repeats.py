"""Whether a later memory only says an earlier one again."""

import re

from recalld.truth.outcomes import Outcome
from recalld.truth.pairs import Pair

_SYMBOLS = re.compile("[\u2100-\u2bff\U0001f000-\U0001faff]")
_CODES = re.compile(r"\b(?=\w{0,64}[a-z])(?=\w{1,64}[A-Z])\w+")


def as_repeat(pair: Pair) -> Outcome | None:
    """None where they differ in more than wording."""
    if _plain(pair.earlier.record.text) == _plain(pair.later.record.text):
        return _by_marks(pair) if _has_same_subjects(pair) else Outcome.BOTH_HOLD
    return _by_marks(pair) if pair.findings and _says_the_same(pair) else None


def is_another_happening(pair: Pair) -> bool:
    """The same words tell of another happening when said on another day, unless they give its date."""
    if pair.earlier.record.local_time.date() == pair.later.record.local_time.date():
        return False
    return any(
        "moment" in each.measures or ("happening" in each.cues and not each.measures.keys() & {"date", "year"})
        for each in pair.news
    )


def _says_the_same(pair: Pair) -> bool:
    same = [each for each in pair.findings if each.outcome is Outcome.SAME]
    olds, news = {id(each.old) for each in same}, {id(each.new) for each in same}
    return len(olds) == len(pair.olds) and len(news) == len(pair.news)


def _has_same_subjects(pair: Pair) -> bool:
    """The same words are another fact when another speaker says them with "I"."""
    return all(old.subject == new.subject for old, new in zip(pair.olds, pair.news, strict=False))


def _by_marks(pair: Pair) -> Outcome:
    """A repeat is not stored, so what the reader passes over must agree too: symbols, and the case of codes."""
    marks = [(_SYMBOLS.findall(each.text), _CODES.findall(each.text)) for each in (pair.earlier, pair.later)]
    differ = any(ours and theirs and sorted(ours) != sorted(theirs) for ours, theirs in zip(*marks, strict=True))
    return Outcome.UNSURE if differ else Outcome.SAME


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split()).rstrip(".!。")
