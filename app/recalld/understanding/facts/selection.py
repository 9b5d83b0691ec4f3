"""How sure we are that a remark is worth keeping."""

import math
import re

from recalld.text.dates import has_time_expression
from recalld.text.terms import terms
from recalld.understanding.facts.documents_at_hand import WORK
from recalld.understanding.facts.fact import FIRST_PERSON, is_own, pattern
from recalld.understanding.facts.keep_score import worth
from recalld.understanding.facts.remarks import has_name_or_number
from recalld.understanding.facts.safety import guards_safety, is_figure_of_speech
from recalld.understanding.facts.wording import is_instruction
from recalld.understanding.statements import GROUP, LISTENER, SPEAKER, Statement, read_statements
from recalld.understanding.statements.tokens import tokenize

KEPT_FROM = 0.45
_ANSWER_KEPT_FROM = 0.2
_SURE = 0.9
_LEAST_ANSWER_TERMS = 3
_SUREST_ESTIMATE = 0.99
_PROFILE = frozenset(
    {"name", "age", "birthday", "birthplace", "home", "hometown", "job", "employer", "school", "diet", "condition"}
)
_WITHHELD = re.compile(r"█|\[redacted ")
_QUOTES_SOMEBODY = pattern(r"\b(?:said|says|wrote|writes|texted|asked|told \w+),? [\"“]")
_NO_PLAIN_STATEMENT = pattern(
    r"(?:as an?|as someone|being) [^,]*$|(?:is|are|does|did) |I(?: think| bet| guess|(?:'m| am) sure)\b|we (?:can"
    r"|could) "
)
_DODGES = pattern(
    r"\b(?:not sure|don't know|no idea|rather not|question|thanks?|interesting|I'll (?:try|keep))\b"
    r"|^(?:that|let's|let me)\b"
)
_DECIDED = pattern(
    r"\b(?:decided|agreed|chose|picked|settled|switched|moved|migrated|dropped|stopped|bought|adopted|got)\b"
)
_ADDRESSES_LISTENER = pattern(r"\byou(?:rs?)?\b")
_CHANGES_A_RECORD = pattern(
    r"(?:please |also |let's ){0,3}(?:add|remove|update|change|revert|include|(?:don't |do not )?use|go with)\b"
)
_MINDS_THE_MANNER = pattern(
    r"I(?:'d| would| really)? (?:hate|prefer|dislike|don't like) (?:it )?(?:when|that|if) you\b"
)
_ABOUT_WORK = pattern(
    rf"\b(?:{WORK}|budget|deadline|timeline|agenda|deliverables|stakeholders|attendees|recipients?|team|policy"
    r"|release)\b"
)


def confidence_in(text: str, *, ordered: bool = False, narrative: bool = False) -> float:
    """`ordered` is for what the speaker asked to have remembered."""
    if _WITHHELD.search(text) or not any(map(str.isalnum, text)):
        return 0.0
    if ordered:
        return 1.0
    statements = read_statements(text)
    if not statements or not _is_put_forward(text, statements[0]):
        return 0.0
    if is_instruction(text, statements) or any(guards_safety(each, text) for each in statements):
        return _SURE
    first = statements[0]
    sure = _is_profile(text, first) or _MINDS_THE_MANNER.match(text) or (narrative and _is_story_detail(first))
    return max(_estimate(text, first), _SURE if sure else 0.0)


def is_an_answer(text: str, *, specific: bool) -> bool:
    """Whether a reply to an open question says something, be it an opinion or an order.

    A `specific` question, on something with a name, is seldom small talk: its answer need not look like a fact.
    """
    if _WITHHELD.search(text) or _ADDRESSES_LISTENER.search(text) or _DODGES.search(text):
        return False
    doubtful = any("supposition" in each.cues and "hedge" not in each.cues for each in read_statements(text)[:1])
    return not doubtful and len(terms(text)) >= _LEAST_ANSWER_TERMS and (specific or worth(text) >= _ANSWER_KEPT_FROM)


def _is_put_forward(text: str, first: Statement) -> bool:
    doubtful = first.cues & {"supposition", "question", "reported"}
    return not (doubtful or _QUOTES_SOMEBODY.search(text) or _NO_PLAIN_STATEMENT.match(text))


def _estimate(text: str, first: Statement) -> float:
    if _ADDRESSES_LISTENER.search(text) or (first.subject == LISTENER and not _CHANGES_A_RECORD.match(text)):
        return 0.0
    if _lacks_a_verb(text, first) or _is_anecdote(text, first) or is_figure_of_speech(first, text):
        return 0.0
    estimate = min(worth(text), _SUREST_ESTIMATE)
    if _ABOUT_WORK.search(text) and not text.startswith("I"):
        return math.sqrt(estimate)
    # What is tied neither to the speaker nor to their work is mostly general knowledge, and needs better odds.
    return estimate if FIRST_PERSON.search(text) or first.single else estimate**2


def _lacks_a_verb(text: str, first: Statement) -> bool:
    return "fragment" in first.cues and not any(token.verb for token in tokenize(text, (0, len(text))))


def _is_anecdote(text: str, first: Statement) -> bool:
    """What "we" once did, with nothing to say who, where or when."""
    pinned_down = (
        has_name_or_number(text) or has_time_expression(text) or _DECIDED.search(text) or _ABOUT_WORK.search(text)
    )
    return text.lower().startswith("we ") and first.tense == "past" and not pinned_down


def _is_story_detail(statement: Statement) -> bool:
    return statement.asserted and bool(statement.value) and statement.subject not in (SPEAKER, GROUP, LISTENER)


def _is_profile(text: str, statement: Statement) -> bool:
    stated = statement.asserted and bool(statement.value) and "implied" not in statement.cues
    matters = statement.attribute in _PROFILE or ("replacement" in statement.cues and has_name_or_number(text))
    return stated and matters and is_own(statement) and bool(FIRST_PERSON.search(text))
