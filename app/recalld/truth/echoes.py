"""Where a message states the fact of a memory."""

from recalld.language.statements import LISTENER, Statement, read_statements
from recalld.language.statements.lexicon import term_of
from recalld.records import Span
from recalld.truth.withdrawals import stance

_MOST_FACTS = 32


def stated_spans(event_text: str, memory_text: str, speaker: str | None = None, role: str = "user") -> list[Span]:
    """The clauses that state it. An assistant states a user's fact with "you"."""
    is_reply = role == "assistant"
    is_labelled = bool(speaker) and memory_text.casefold().startswith(str(speaker).casefold())
    named = speaker if is_labelled and not is_reply else None
    facts = [each for each in read_statements(memory_text, named)[:_MOST_FACTS] if each.terms or each.measures]
    said = read_statements(event_text, named)
    spans = (each.span for each in said if any(_states(each, fact, is_reply) for fact in facts))
    return list(dict.fromkeys(spans))


def _states(said: Statement, fact: Statement, is_reply: bool) -> bool:
    if "fragment" in fact.cues:
        return said.value.casefold() == fact.value.casefold()
    if "fragment" in said.cues or said.cues & {"question", "supposition", "wish", "reported"} - fact.cues:
        return False
    if stance(said)[1] != stance(fact)[1] or (said.tense == "past") != (fact.tense == "past"):
        return False
    about_listener = said.subject == LISTENER or said.subject.startswith("your ")
    if is_reply and not about_listener and said.subject in ("I", "we") or is_reply and said.subject.startswith("my "):
        return fact.subject == LISTENER and fact.terms <= said.terms
    if not is_reply and about_listener and fact.subject != LISTENER and not fact.subject.startswith("your "):
        return False
    return said.topic - {LISTENER} == fact.topic - {LISTENER} and _has_value(said, fact)


def _has_value(said: Statement, fact: Statement) -> bool:
    # Capture writes "tomorrow" as a date, so the dates of a memory need not be in its message.
    dated = (
        ("date", "year", "weekday", "moment")
        if "moment" in said.measures or "weekday" in said.measures and "date" in fact.measures
        else ()
    )
    amounts_agree = all(
        said.measures.get(name) == values for name, values in fact.measures.items() if name not in dated
    )
    wanted = fact.terms - {term_of(word) for word in ("week", "around")} if dated else fact.terms
    return amounts_agree and wanted <= said.terms and (stance(said)[0] == stance(fact)[0] or bool(fact.topic))
