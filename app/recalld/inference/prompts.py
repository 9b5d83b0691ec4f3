"""What we ask an LLM for, and the shape of each reply."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Literal, NamedTuple

from pydantic import BaseModel, Field

from recalld.domain.claims import EntityType, FactType
from recalld.domain.facts import EarlierTurn

if TYPE_CHECKING:
    from recalld.inference.llm import LLM

Verdict = Literal["replace", "add", "unsure"]

MOST_FACTS = 20
# Ollama often runs with a context of 4,096 tokens, and silently drops what does not fit.
MOST_MATERIAL_TOKENS = 2000

_EXTRACT = """\
You keep the long-term memory of a chatbot. List the facts in "message" that its speaker would want it to know weeks \
from now: who they are, preferences, relationships, goals, plans, decisions, conventions and standing instructions.
- One fact an item, as one sentence that is clear without the chat, in the first person and in the message's own \
language and words. Add nothing that was not said.
- "chat" is what was said before, and "known" is stored already. Take no fact from either. Use them to complete a \
short answer, and to put who or what is meant in place of "he", "it" or "there".
- "replaces" has the numbers of the known memories that the fact makes untrue. Mostly there is none.
- Skip small talk, questions, one-off requests, suppositions and quoted text. With nothing to keep, give an empty list.
- "type" is "safety" only for the speaker's allergies and medication, and "instruction" only for how the chatbot \
should always behave.
- "expires_at" is the last day (YYYY-MM-DD) on which a passing fact, such as a coming trip, holds. Otherwise it is null.
Example: "Hi! I'm vegan, so what can I cook?" gives \
{"facts": [{"type": "preference", "content": "I'm vegan.", "expires_at": null, "replaces": []}]}"""

_SETTLE = """\
Two statements are stored in one memory, "earlier" and "later". Answer "replace" if the later one makes the earlier \
untrue, "add" if both can be true at once, and "unsure" if you cannot tell. \
Dropping a true statement is the worst error."""

_SUMMARISE = """\
Summarise "memories" for a chatbot in at most "max_words" words, as whole sentences in the memories' own language and \
words. The most important come first. Keep names, numbers and dates as they are, and add nothing."""

_RELATE = """\
List the relations that the memory states between two entities.
Copy each entity's name exactly from the memory, and write "I" for the speaker.
Name each relation in a word or two, such as "employer", "sister" or "depends on".
State nothing that the memory does not."""


class Material(NamedTuple):
    """What an LLM is shown to extract facts from."""

    today: date
    chat: Sequence[EarlierTurn]
    known: Sequence[str]
    """Stored memories, which it sees numbered from 1."""
    message: str


class ExtractedFact(BaseModel):
    type: FactType
    content: str
    expires_at: str | None = None
    replaces: list[int] = []


class Related(BaseModel):
    subject: str
    subject_type: EntityType
    relation: str
    object: str
    object_type: EntityType


class _Relations(BaseModel):
    relations: list[Related]


class _Extraction(BaseModel):
    facts: list[ExtractedFact] = Field(max_length=MOST_FACTS)


class _DisputeAnswer(BaseModel):
    relation: Verdict


class _WrittenSummary(BaseModel):
    summary: str


def extract(llm: "LLM", material: Material) -> list[ExtractedFact]:
    shown = {
        "today": material.today.isoformat(),
        "known": dict(enumerate(material.known, 1)),
        "chat": [{"speaker" if turn.is_own else "other": turn.text} for turn in material.chat if turn.text],
        "message": material.message,
    }
    return llm.ask(_EXTRACT, shown, _Extraction).facts


def settle(llm: "LLM", earlier: str, later: str) -> Verdict:
    return llm.ask(_SETTLE, {"earlier": earlier, "later": later}, _DisputeAnswer).relation


def summarise(llm: "LLM", memories: list[str], max_tokens: int) -> str:
    material = {"max_words": max_tokens // 2, "memories": memories}
    return llm.ask(_SUMMARISE, material, _WrittenSummary, max_tokens=max_tokens + 512).summary.strip()


def relate(llm: "LLM", memory: str) -> list[Related]:
    return llm.ask(_RELATE, {"memory": memory}, _Relations).relations
