"""The labelled sets as owners with records and questions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bench.datasets import locomo, longmemeval, memora, scifact, xquad
from bench.datasets.common import Chat, Collection, Half, Question, Turn
from recalld.domain.records import Record
from recalld.text.sentences import sentence_spans
from recalld.text.terms import terms

NOW = datetime(2025, 6, 4, 15, tzinfo=UTC)
LONGMEMEVAL_OWNERS = 4
XQUAD_PARAGRAPHS = 60


@dataclass(frozen=True, slots=True)
class Case:
    """One owner. A question without evidence is one that nothing fits."""

    id: str
    records: list[Record]
    questions: list[Question]


def record(record_id: str, kind: str, text: str, time: datetime | None = None, **fields: Any) -> Record:
    at = (time or NOW).timestamp()
    return Record(id=record_id, kind=kind, text=text, occurred_at=at, created_at=at, last_accessed_at=at, **fields)


def locomo_cases(data: Path, half: Half) -> Iterator[Case]:
    return map(_of_chat, locomo.load(data, half))


def unnamed_locomo_cases(data: Path, half: Half) -> Iterator[Case]:
    """The same chats as a caller posts them who gives no names, and makes one of the two the assistant."""
    for case in locomo_cases(data, half):
        roles = {case.records[0].name: "user"}
        records = [replace(event, name=None, role=roles.get(event.name, "assistant")) for event in case.records]
        yield Case(case.id, records, case.questions)


def messenger_cases(data: Path, half: Half) -> Iterator[Case]:
    """The same chats as people send them from a phone, a sentence to a message.

    Of an evidence turn, the sentence that shares most terms with the question and its answer is the evidence.
    """
    for chat in locomo.load(data, half):
        pieces = {
            turn.id: [
                replace(turn, id=f"{turn.id}/{at}", text=turn.text[slice(*span)])
                for at, span in enumerate(sentence_spans(turn.text))
            ]
            for turn in chat.turns
        }
        questions = [
            replace(each, evidence=frozenset(_best_piece(pieces[turn], each).id for turn in each.evidence))
            for each in chat.questions
        ]
        yield _of_chat(Chat(chat.id, [piece for some in pieces.values() for piece in some], questions))


def _best_piece(pieces: list[Turn], question: Question) -> Turn:
    asked, answer = set(terms(question.text)), set(terms(question.answer or ""))
    return max(
        pieces, key=lambda each: (len(answer.intersection(own := terms(each.text))), len(asked.intersection(own)))
    )


def longmemeval_cases(data: Path, half: Half) -> Iterator[Case]:
    """An owner has the evidence sessions of several questions, which are far less to embed than their histories."""
    chats = [chat for chat in longmemeval.load(data, half) if chat.questions]
    for start in range(LONGMEMEVAL_OWNERS):
        parts = list(map(_evidence_sessions, chats[start::LONGMEMEVAL_OWNERS]))
        turns = sorted((turn for part in parts for turn in part.turns), key=lambda turn: turn.occurred_at)
        yield _of_chat(Chat(str(start), turns, [part.questions[0] for part in parts]))


def _evidence_sessions(chat: Chat) -> Chat:
    [question] = chat.questions
    turns = [
        replace(turn, id=f"{chat.id} {turn.id}", session_id=f"{chat.id} {turn.session_id}")
        for turn in chat.turns
        if turn.session_id in question.evidence_sessions
    ]
    return Chat(
        chat.id, turns, [replace(question, evidence=frozenset(f"{chat.id} {each}" for each in question.evidence))]
    )


def scifact_cases(data: Path, half: Half) -> Iterator[Case]:
    yield _of_collection(scifact.load(data, half), titled=True)


def xquad_cases(data: Path, half: Half) -> Iterator[Case]:
    for language in xquad.LANGUAGES:
        whole = xquad.load(data, half, language)
        asked_about = frozenset().union(*(each.evidence for each in whole.questions))
        documents = [each for each in whole.documents if each.id in asked_about][:XQUAD_PARAGRAPHS]
        questions = [each for each in whole.questions if each.evidence <= {document.id for document in documents}]
        yield _of_collection(Collection(whole.id, documents, questions[::4]), titled=False)


def memora_cases(data: Path, half: Half) -> Iterator[Case]:
    """Each persona as a chat, and as the short facts that its marked turns state."""
    for persona in memora.load(data, half):
        turns = [turn for session in persona.sessions for turn in session.turns if turn.text.strip()]
        facts = [turn for turn in turns if turn.states_fact and turn.role == "user"]
        entries = [entry for task in persona.questions.values() for entry in task]
        questions = [question for entry in entries if (question := _memora_question(entry, facts)).evidence]
        yield Case(f"{persona.id} chat", list(map(_event, turns)), questions)
        yield Case(f"{persona.id} facts", [record(t.id, "memory", t.text, t.occurred_at) for t in facts], questions)


def _memora_question(entry: dict[str, Any], facts: list[Turn]) -> Question:
    # Whether a fact still holds is not the ranker's business, so those that were later withdrawn count too.
    sessions = set(_session_ids([entry.get("memory_evidence"), entry.get("forgetting_evidence")]))
    evidence = frozenset(turn.id for turn in facts if turn.session_id in sessions)
    return Question(entry["question"], evidence, now=datetime.fromisoformat(entry["question_date"]).replace(tzinfo=UTC))


def _session_ids(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if "session_id" in value:
            yield str(value["session_id"])
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _session_ids(item)


def _of_chat(chat: Chat) -> Case:
    return Case(chat.id, list(map(_event, chat.turns)), chat.questions)


def _event(turn: Turn) -> Record:
    fields = {"role": turn.role, "name": turn.name, "session_id": turn.session_id}
    return record(turn.id, "event", turn.text, turn.occurred_at, **fields)


def _of_collection(collection: Collection, titled: bool) -> Case:
    records = [
        record(document.id, "passage", document.text, document=number, heading=document.title if titled else None)
        for number, document in enumerate(collection.documents)
    ]
    return Case(collection.id, records, collection.questions)
