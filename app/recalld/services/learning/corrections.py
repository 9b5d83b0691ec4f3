"""A correction becomes a memory, which overrules the record that was wrong."""

from recalld.language.statements import read_statements
from recalld.language.terms import terms
from recalld.limits import NAME_CHARACTERS
from recalld.records import Record
from recalld.services.facts import judging
from recalld.services.facts.decisions import decide
from recalld.services.facts.remembering import Draft, remember
from recalld.services.writing.ledger import Ledger
from recalld.store import assertions, connections
from recalld.truth.timeline import Ruling

_REASON = "A person corrected it."


def correct(ledger: Ledger, wrong: Record, text: str, author: str | None, now: float) -> int:
    """Returns the number of the memory that holds the right text."""
    at = max(now, wrong.occurred_at)
    [outcome] = remember(ledger, [Draft(_memory(wrong, text, author, at))])
    if outcome.number == wrong.number:
        _reword(ledger, wrong, text, author)
    else:
        overruled = {wrong.number, *_disputed_facts(ledger, wrong, outcome.number)}
        decide(
            ledger, wrong.owner, [Ruling(each, outcome.number, "overrule", _REASON, "person", at) for each in overruled]
        )
    return outcome.number


def _memory(wrong: Record, text: str, author: str | None, at: float) -> Record:
    """It stands where the wrong record stood, so that the same filters find it."""
    return Record(
        owner=wrong.owner,
        kind="memory",
        text=text,
        namespace=wrong.namespace or "profile",
        session_id=wrong.session_id,
        author=author,
        name=wrong.name if wrong.role in (None, "user") else None,
        metadata=wrong.metadata,
        type=wrong.type,
        key=wrong.key,
        keywords=[*wrong.keywords, *_topic(wrong, text)],
        expires_at=wrong.expires_at if wrong.expires_at and wrong.expires_at > at else None,
        occurred_at=at,
        created_at=at,
        last_accessed_at=at,
    )


def _topic(wrong: Record, text: str) -> list[str]:
    """What "No, it's the 4th" is about: the wrong record's words without its value."""
    topic = wrong.heading or ""
    if len(wrong.text) <= NAME_CHARACTERS and (values := [s.value for s in read_statements(wrong.text) if s.value]):
        topic = wrong.text.partition(values[-1])[0].strip() if values[-1] in wrong.text else topic
    wanted = set(terms(topic))
    return [topic[:NAME_CHARACTERS]] if 2 * len(wanted & set(terms(text))) < len(wanted) else []


def _reword(ledger: Ledger, memory: Record, text: str, author: str | None) -> None:
    """The correction states the same fact, as when it mends a spelling."""
    if previous := ledger.change(memory, text=text):
        ledger.log(memory, "edited", _REASON, author=author, previous=previous)
        judging.revise(ledger, memory)


def _disputed_facts(ledger: Ledger, wrong: Record, right: int) -> set[int]:
    """Of the facts that were captured from a wrong event, those that the correction may conflict with."""
    disputed = {each.number for each in connections.of(ledger.conn, wrong.owner, [right]) if each.sort == "dispute"}
    return assertions.memories_from(ledger.conn, wrong.owner, [wrong.number]) & disputed
