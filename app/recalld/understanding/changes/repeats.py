"""Whether a later memory only says an earlier one again."""

import re

from recalld.domain.facts import Comparison
from recalld.text.terms import is_identical, terms
from recalld.understanding.changes.pairs import Pair

# A number with its sign and point, a word with what is attached to it, or a symbol.
_TOKEN = re.compile(
    r"(?<!\w)[-+.]?\d\w*(?:[.,:/]\d+)*|(?<!\w)-{0,2}\w+(?:['’]\w+)?(?:[-+#](?!\w))*"
    r"|[^\w\s.,;:!?'’\"“”()。-]"
)
_WORDING_TEXT = """
a an the i i'm im am is are it it's its i've ive have has got do does don't dont doesn't not we we're we've my our that
can can't cannot won't will isn't aren't to of at in on for as and so well oh ok yes yeah btw by way please still also
just really actually now currently too user
"""
_WORDING = frozenset(_WORDING_TEXT.split())
"""Words that may come and go between two ways of saying one thing, once the statements agree."""
_NUMBERS = {word: str(n) for n, word in enumerate("zero one two three four five six seven eight nine ten".split())}  # noqa: SIM905


def as_repeat(pair: Pair) -> Comparison | None:
    """Return None where they differ in more than wording."""
    earlier, later = pair.earlier.text, pair.later.text
    if is_identical(_folded(earlier), _folded(later)):
        if not _has_same_subjects(pair):
            return Comparison.BOTH_HOLD
    elif not (pair.findings and _says_the_same(pair)):
        return None
    return _by_tokens(pair)


def is_another_happening(pair: Pair) -> bool:
    """The same words tell of another happening when said on another day, unless they give its date."""
    if pair.earlier.record.local_time.date() == pair.later.record.local_time.date():
        return False
    return any(
        "moment" in each.measures or ("happening" in each.cues and not each.measures.keys() & {"date", "year"})
        for each in pair.news
    )


def _says_the_same(pair: Pair) -> bool:
    same = [each for each in pair.findings if each.outcome is Comparison.SAME]
    olds, news = {id(each.old) for each in same}, {id(each.new) for each in same}
    return len(olds) == len(pair.olds) and len(news) == len(pair.news)


def _has_same_subjects(pair: Pair) -> bool:
    """The same words are another fact when another speaker says them with "I"."""
    return all(old.subject == new.subject for old, new in zip(pair.olds, pair.news, strict=False))


def _by_tokens(pair: Pair) -> Comparison:
    """The reader passes over endings, degrees, symbols, order and case, and any of them may be the point."""
    earlier, later = pair.earlier.text, pair.later.text
    exact = {token for each in (*pair.olds, *pair.news) for token in _tokens(f"{each.subject} {each.value}")}
    # Outside subjects and values, "lives" is "live" and "allergic" is "allergy".
    ours, theirs = (
        [
            token if token in exact or not token.isalpha() else "".join(terms(token))[:6] or token
            for token in _tokens(text)
        ]
        for text in (earlier, later)
    )
    if set(ours) != set(theirs):
        return Comparison.UNSURE if set(ours) - set(theirs) else Comparison.BOTH_HOLD
    figures = [[token for token in each if not token.isalpha()] for each in (ours, theirs)]
    in_values = [(_tokens(old.value), _tokens(new.value)) for old, new, _ in pair.findings]
    is_reordered = figures[0] != figures[1] or any(old != new and sorted(old) == sorted(new) for old, new in in_values)
    return Comparison.UNSURE if is_reordered or _differs_in_case(earlier, later) else Comparison.SAME


def _differs_in_case(earlier: str, later: str) -> bool:
    """Whether case tells two words apart, as in "MB" and "Mb" or "-v" and "-V", but not in "Oslo" and "oslo"."""
    spelled = {token.casefold(): token for token in _TOKEN.findall(earlier)}
    is_uniform = any(text.islower() or text.isupper() for text in (earlier, later))
    after_figure = False
    for token in _TOKEN.findall(later):
        other = spelled.get(token.casefold(), token)
        is_plain_word = _folded(token).replace("'", "").isalpha() and not (after_figure and len(token) < 4)
        if other != token and not (is_plain_word and (is_uniform or other[1:] == token[1:])):
            return True
        after_figure = token[-1].isdigit()
    return False


def _tokens(text: str) -> list[str]:
    return [_NUMBERS.get(token, token) for token in _TOKEN.findall(_folded(text)) if token not in _WORDING]


def _folded(text: str) -> str:
    return text.casefold().replace("’", "'")
