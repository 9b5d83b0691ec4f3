"""Parts facts that share a subject, since either can change without the other: "I live in Ghent and work at a zoo"."""

import re
from itertools import pairwise

from recalld.domain.records import Span
from recalld.understanding.facts.casual import written_out
from recalld.understanding.facts.fact import pattern
from recalld.understanding.statements import SPEAKER, Statement, read_statements
from recalld.understanding.statements.lexicon import BEINGS

Part = tuple[str, Span]

_BE = pattern(r"(?:I'm|im|I am|we're|we are) ")
_TRAIT = pattern(
    r"(?:also |now |still )?(?:an? |from |\d|allergic|based|married|single|divorced|retired|pregnant|vegan|vegetarian"
    r"|diabetic|\w+[- ](?:intolerant|handed|free)|(?:living|working|studying) )"
)
_OFTEN_LISTED = frozenset({"likes", "dislikes", "allergy", "medication", "diet", "languages"})
_NO_PLAIN_VERB = pattern(r"\w{2,}(?:ing|ed|en)\b|(?<=, )like\b")
_LIST_BREAK = re.compile(r",? and |, ")
# After any of these, a later verb may hang on it and not on the subject: "I try to relax and get enough sleep".
_GOVERNS_VERBS = pattern(
    r"\b(?:to (?=[a-z])(?!an? |the |my )(?-i:[a-z])|will|can|would|that|which|who|when|help|not)|'ll|n't"
)


def separate(text: str) -> list[Part]:
    """Each part worded in full, with its place in the text."""
    parts = _traits(text) or _predicates(text) or [(text, (0, len(text)))]
    return [each for part in parts for each in _home_and_household(*part) or [part]]


def _home_and_household(text: str, place: Span) -> list[Part]:
    """As in "I live in Ghent with my wife", where a move changes only the first."""
    statements = read_statements(text)
    if [each.attribute for each in statements] != ["home", "household"]:
        return []
    household = statements[1]
    company = f" with {household.value}"
    if not (household.asserted and household.terms & BEINGS and text.endswith(company)) or household.negated:
        return []
    head, found, _ = text.removesuffix(company).partition(" in ")
    cut = max(place[1] - len(company), place[0])
    return [(text.removesuffix(company), (place[0], cut)), (head + company, (cut + 1, place[1]))] if found else []


def _traits(text: str) -> list[Part]:
    """As in "I'm 34, married and from Leeds"."""
    if not (be := _BE.match(text)):
        return []
    breaks = [(0, be.end()), *(match.span() for match in _LIST_BREAK.finditer(text)), (len(text), 0)]
    spans = [(before[1], after[0]) for before, after in pairwise(breaks)]
    is_one_word = len(written_out(text[slice(*spans[0])]).split()) == 1
    if len(spans) < 2 or not all(_TRAIT.match(text, start) for start, _ in spans[is_one_word:]):
        return []
    return [(be[0] + text[start:end], (start if start > be.end() else 0, end)) for start, end in spans]


def _predicates(text: str) -> list[Part]:
    statements = list({each.span: each for each in read_statements(text)}.values())
    if len(statements) < 2 or not _are_separable(text, statements) or not (subject := _subject(text, statements[0])):
        return []
    first = text[: statements[0].span[1]]
    later = [(f"{subject} {text[slice(*each.span)]}", each.span) for each in statements[1:]]
    return [*(_traits(first) or [(first, (0, len(first)))]), *later]


def _subject(text: str, first: Statement) -> str:
    """As it can be put before another verb; empty where it is not plainly the opening words."""
    written = text[slice(*first.subject_span)] if first.subject_span else ""
    if first.subject == SPEAKER and written.lower() in ("", "i", "im", "ive") and text.startswith(written):
        return SPEAKER
    return written if text.startswith(written) and first.subject.lower() == written.lower() else ""


def _are_separable(text: str, statements: list[Statement]) -> bool:
    joints = {text[one.span[1] : other.span[0]].strip(", ") for one, other in pairwise(statements)}
    shared = all(each.subject_span is None and each.subject == statements[0].subject for each in statements[1:])
    plain = all(each.asserted and each.value and "happening" not in each.cues for each in statements)
    participle = any(_NO_PLAIN_VERB.match(text, each.span[0]) for each in statements[1:])
    governed = _GOVERNS_VERBS.search(text, 0, statements[-1].span[0])
    changeable = any(each.single or each.attribute in _OFTEN_LISTED for each in statements)
    return shared and plain and changeable and joints <= {"", "and", "&"} and not participle and not governed
