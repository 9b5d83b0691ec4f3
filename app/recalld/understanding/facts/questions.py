"""The question that a turn answers."""

from recalld.text.sentences import sentence_spans
from recalld.text.terms import terms
from recalld.understanding.facts.fact import REACH, pattern
from recalld.understanding.facts.own_words import own_words
from recalld.understanding.facts.references import stands_alone
from recalld.understanding.facts.remarks import has_name_or_number

_LEAD_IN = pattern(
    r"(?:(?:and|so|but|also|ok|okay|now|first|finally|next|great|by the way|just to (?:confirm|check|be sure))"
    r"[,: ]{1,3}){0,3}"
)
_OPEN = pattern(r"(?:(?:can|could) you (?:\w+ ){1,6}?)?(?P<word>what|which|who|where|when|why|how)\b")
_YES_OR_NO = pattern(r"(?:do|did|are|were|have) you\b")
_OF_THE_LISTENER = pattern(r"\byour?\b")
_ABOUT_THE_TALK = pattern(
    r"\b(?:I|me|my|else|help|assist|think|thoughts|imagine|would|like to|curious|today|up to|how's|how are you"
    r"|how have you|how about|what about you|on your mind)\b"
)
_ASKS_A_SECRET = pattern(r"\b(?:pass(?:word|phrase|code)|pin|secret)\b")
_LONGEST = 200
_LEAST_TERMS = 3


def last_question(previous: str) -> str:
    """Empty unless the turn holds only one, since a short answer to two could mean either."""
    ending = own_words(previous[-10 * REACH :])[-REACH:] if "?" in previous else ""
    questions = [ending[start:end] for start, end in sentence_spans(ending) if ending[end - 1] == "?"]
    if len(questions) != 1 or len(questions[0]) > _LONGEST or _ASKS_A_SECRET.search(questions[0]):
        return ""
    return _LEAD_IN.sub("", questions[0], count=1)


def is_open(question: str) -> bool:
    """Whether it asks for a fact, and not for a yes, an opinion or the next task."""
    opening = _OPEN.match(question)
    return bool(opening and not _ABOUT_THE_TALK.search(question, opening.start("word")))


def is_personal(question: str) -> bool:
    opening = _OPEN.match(question)
    return bool(opening and _OF_THE_LISTENER.search(question, opening.end()))


def names_its_topic(question: str) -> bool:
    is_plain = is_open(question) or (_YES_OR_NO.match(question) and not _ABOUT_THE_TALK.search(question))
    return bool(is_plain and terms(question)) and stands_alone(question.partition(" ")[2])


def is_detailed(question: str) -> bool:
    return has_name_or_number(question) or len(terms(question)) >= _LEAST_TERMS
