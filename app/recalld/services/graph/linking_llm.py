"""The relations that an LLM adds to a memory's own, held to the names that stand in it."""

from functools import partial

from recalld.domain.claims import EntityType
from recalld.domain.graph import LONGEST_NAME, Mention, Triple, me
from recalld.domain.records import Record
from recalld.inference import prompts
from recalld.services.core.llm import consult
from recalld.services.core.mentions import GraphRows, read
from recalld.services.core.runtime import Runtime

_MOST_RELATIONS = 16


def read_with_llm(runtime: Runtime, memory: Record) -> GraphRows:
    """Return a memory's graph rows with the LLM's types and relations added.

    A relation is added only if both of its ends are in the text and are not joined yet.
    """
    reading = read(memory)
    known = {mention.key: mention for mention in reading.mentions}
    joined = {frozenset((each.subject.key, each.object.key)) for each in reading.relations}
    found = consult(runtime, memory.owner, partial(prompts.relate, memory=memory.text)) or []
    for each in found[:_MOST_RELATIONS]:
        subject = _grounded(memory, each.subject, each.subject_type)
        target = _grounded(memory, each.object, each.object_type)
        if subject and target and each.relation.strip() and each.relation.isprintable():
            subject, target = (end._replace(role=known.get(end.key, end).role) for end in (subject, target))
            reading.mentions.extend((subject, target))
            if frozenset((subject.key, target.key)) not in joined:
                reading.relations.append(Triple(subject, each.relation.lower()[:LONGEST_NAME], target))
    return reading


def _grounded(record: Record, name: str, kind: EntityType) -> Mention | None:
    if name == "I":
        return me(record.name or record.author)
    return Mention(name, kind) if name.strip() and len(name) <= LONGEST_NAME and name in record.text else None
