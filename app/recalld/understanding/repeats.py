"""The exact checks that a repeat must pass. The network passes over degrees, symbols, order and case."""

import re
from collections.abc import Sequence

from recalld.domain.claims import Claim
from recalld.text.terms import terms, word_count
from recalld.understanding.questions.asking import is_negated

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
"""Words that may come and go between two ways of saying one thing, once the network finds them the same."""
_NUMBERS = {word: str(n) for n, word in enumerate("zero one two three four five six seven eight nine ten".split())}  # noqa: SIM905


def may_repeat(earlier: str, later: str) -> bool:
    """Whether two texts have the same words but for endings and small words, and the same figures, case and sign."""
    if {*map(_stem, _tokens(earlier))} != {*map(_stem, _tokens(later))} or is_negated(earlier) != is_negated(later):
        return False
    return not differ_in_figures(earlier, later)


def have_same_values(earlier: str, later: str, claims: Sequence[Claim]) -> bool:
    """Whether the words of subjects and values are the very same and in one order. Elsewhere "lives" is "live"."""
    phrases = [phrase.text for claim in claims for phrase in (claim.subject, *claim.values) if phrase]
    exact = set(_tokens(" ".join(phrases)))
    ours, theirs = ([token for token in _tokens(text) if token in exact] for text in (earlier, later))
    return ours == theirs


def differ_in_figures(earlier: str, later: str) -> bool:
    """Whether both have numbers or symbols, but not the same in the same order, or case tells two words apart."""
    ours, theirs = ([token for token in _tokens(text) if not token.isalpha()] for text in (earlier, later))
    return bool(ours and theirs and ours != theirs) or _differs_in_case(earlier, later)


def _stem(token: str) -> str:
    return ("".join(terms(token))[:6] or token) if token.isalpha() and word_count(token) < 2 else token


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
