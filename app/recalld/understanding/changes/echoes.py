"""Where a message states the fact of a memory."""

from recalld.domain.records import Span
from recalld.understanding.changes.withdrawals import stance
from recalld.understanding.statements import LISTENER, Statement, read_statements
from recalld.understanding.statements.lexicon import term_of
from recalld.understanding.statements.statement import UNASSERTED

_MOST_FACTS = 32
_PERSONS = dict.fromkeys(("I", "we", "my", "our"), "first") | dict.fromkeys(("you", "your"), "second")
_DATES = ("date", "year", "weekday", "moment")
_DATE_WORDS = frozenset(map(term_of, ("week", "around")))


def stated_spans(event_text: str, memory_text: str, speaker: str | None = None, role: str = "user") -> list[Span]:
    """The clauses that state it. An assistant states a user's fact with "you"."""
    is_reply = role == "assistant"
    is_labelled = bool(speaker) and memory_text.casefold().startswith(str(speaker).casefold())
    named = speaker if is_labelled and not is_reply else None
    facts = [each for each in read_statements(memory_text, named)[:_MOST_FACTS] if each.terms or each.measures]
    said = read_statements(event_text, named)
    matching = [each for each in said if any(_states(each, fact, is_reply) for fact in facts)]
    # "A pilot at Kestrel" shares the job with "a pilot at Lantern", but is another fact.
    attributes = {fact.attribute for fact in facts if fact.single}
    differing = {each.span for each in said if each.single and each.attribute in attributes and each not in matching}
    return list(dict.fromkeys(each.span for each in matching if each.span not in differing))


def _states(said: Statement, fact: Statement, is_reply: bool) -> bool:
    if "fragment" in fact.cues:
        return said.value.casefold() == fact.value.casefold()
    if said.cues & (UNASSERTED - {"request"}) - fact.cues or not _is_of_the_same_party(said, fact, is_reply):
        return False
    is_same_sense = stance(said)[1] == stance(fact)[1] and (said.tense == "past") == (fact.tense == "past")
    is_same_verb = stance(said)[0] == stance(fact)[0] or bool(fact.topic)
    return is_same_sense and is_same_verb and _has_value(said, fact)


def _is_of_the_same_party(said: Statement, fact: Statement, is_reply: bool) -> bool:
    person, wanted = (_PERSONS.get(each.subject.partition(" ")[0]) for each in (said, fact))
    if is_reply:
        person = {"first": "second", "second": "first"}.get(person or "")
    is_same_person = person == wanted or (None in (person, wanted) and "second" not in (person, wanted))
    return is_same_person and said.topic - {LISTENER} == fact.topic - {LISTENER}


def _has_value(said: Statement, fact: Statement) -> bool:
    # Capture writes "tomorrow" as a date, so the dates of a memory need not be in its message.
    is_redated = "moment" in said.measures or ("weekday" in said.measures and "date" in fact.measures)
    amounts = {name: values for name, values in fact.measures.items() if not (is_redated and name in _DATES)}
    wanted = fact.terms - _DATE_WORDS if is_redated else fact.terms
    return amounts.items() <= said.measures.items() and wanted <= said.terms
