"""The labelled sets in a real database, stored by the product's own code."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from tqdm import tqdm

from bench.datasets.common import Half, Question
from recalld.domain import question as reading
from recalld.domain.records import Filters, Owner, OwnerName, Record
from recalld.ranking.candidates import Candidates
from recalld.ranking.tuning import Tuning
from recalld.services.core.indexing import prepare
from recalld.services.core.keys import ADMIN_CALLER
from recalld.services.core.runtime import Runtime, open_runtime
from recalld.services.search.candidates import gather
from recalld.services.search.recall import ask
from recalld.settings import Settings
from recalld.store import owners, records, search
from recalld.store.database import Connection
from recalld.store.index import writing as index_writing
from training.marks import Life
from training.ranker import chats, facts, lookups, sets
from training.ranker.cache import CachedEmbedder

CASES = {
    "locomo": sets.locomo_cases,
    "locomo-unnamed": sets.unnamed_locomo_cases,
    "messenger": sets.messenger_cases,
    "longmemeval": sets.longmemeval_cases,
    "scifact": sets.scifact_cases,
    "lookups": lookups.lookup_cases,
    "names": lookups.name_cases,
    "dates": lookups.date_cases,
    "xquad": sets.xquad_cases,
    "memora": sets.memora_cases,
    "facts": facts.fact_cases,
    "requests": facts.request_cases,
}
"""Their records are stored as they are."""
CHATS = {"locomo-captured": chats.locomo_chats, "beam": chats.beam_chats}
"""These and the lives go through capture."""
SETS = (*CASES, *CHATS, "lives")
OFF_TOPIC_PER_SET = 200
_TENANT = ADMIN_CALLER.tenant


@dataclass(frozen=True, slots=True)
class Task:
    """A question to one owner."""

    owner: Owner
    question: reading.Question
    now: datetime
    category: str
    worths: dict[int, float]
    """By the numbers of the records that have any, from 0 to 1."""

    @property
    def evidence(self) -> frozenset[int]:
        return frozenset(number for number, worth in self.worths.items() if worth == 1)

    @property
    def filters(self) -> Filters:
        return Filters(ends_after=self.now.timestamp())

    def candidates(self, conn: Connection) -> Candidates:
        return gather(conn, [self.owner], self.question, self.filters, exact=True)


@dataclass(frozen=True)
class Stores:
    """The sets of one half. Each is stored when it is first asked for."""

    runtime: Runtime
    data: Path
    half: Half
    lives: Sequence[Life]

    def tuned(self, **changes: object) -> "Stores":
        """Return the same stores, searched with other fitted parts."""
        return replace(self, runtime=replace(self.runtime, tuning=self.runtime.tuning._replace(**changes)))

    def tasks(self, name: str, every: int = 1) -> list[Task]:
        """Return the set's questions, and some that nothing in it fits. The lives have their own of those."""
        if name == "lives":
            some, tasks_of = list(chats.life_chats(self.lives)), self._of_chat
        elif name in CHATS:
            some, tasks_of = list(CHATS[name](self.data, self.half)), self._of_chat
        else:
            some, tasks_of = list(CASES[name](self.data, self.half)), self._of_case
        chance, off_topic = random.Random(0), facts.off_topic(self.half)
        count = 0 if name == "lives" else min(OFF_TOPIC_PER_SET // len(some) + 1, len(off_topic))
        asked = []
        for each in tqdm(some, desc=name, disable=None):
            owner, questions = tasks_of(name, each)
            questions += [(question, {}) for question in chance.sample(off_topic, min(count, len(questions) // 2 + 1))]
            asked += [(owner, *pair) for pair in questions]
        return [self._task(*each) for each in asked[::every]]

    def _task(self, owner: Owner, question: Question, worths: dict[int, float]) -> Task:
        now = question.now or sets.NOW
        read = ask(self.runtime.embedder, self.runtime.tuning.heads, question.text, now)
        return Task(owner, read, now, question.category, worths)

    def _of_case(self, name: str, case: sets.Case) -> tuple[Owner, list[tuple[Question, dict[int, float]]]]:
        digest = hashlib.sha1("\n".join(record.text for record in case.records).encode()).hexdigest()
        owner_name = OwnerName("user", f"{name} {case.id} {digest}")
        owner = self._owner(owner_name) or self._add(owner_name, case.records)
        numbers = {record.id: number for number, record in enumerate(case.records, 1)}
        return owner, [(each, {numbers[record_id]: 1.0 for record_id in each.evidence}) for each in case.questions]

    def _of_chat(
        self, _name: str, labelled: chats.LabelledChat
    ) -> tuple[Owner, list[tuple[Question, dict[int, float]]]]:
        name, done = OwnerName("user", labelled.chat.id), self.runtime.settings.data_dir / "sent" / labelled.chat.id
        if not done.exists():
            chats.send(self.runtime, labelled.chat)
            done.mkdir(parents=True)
        stored = self._with_turns(owner := self._owner(name))
        return owner, [
            (question, {each.number: value for each, turns in stored if (value := worth(each, turns))})
            for question, worth in labelled.questions
        ]

    def _owner(self, name: OwnerName) -> Owner | None:
        with self.runtime.database.read() as conn:
            return owners.named(conn, _TENANT, name)

    def _add(self, name: OwnerName, new: list[Record]) -> Owner:
        entries = prepare(self.runtime.embedder, new)
        with self.runtime.database.write() as conn:
            owner = owners.lock_or_create(conn, _TENANT, name)
            numbered = [
                replace(record, id=f"{owner.number}-{number}", owner=owner.number, number=number, claims=entry.claims)
                for number, (record, entry) in enumerate(zip(new, entries, strict=True), 1)
            ]
            # Only the index needs to know which passages belong together.
            records.add(conn, _TENANT, [replace(each, document=None) for each in numbered])
            index_writing.add(conn, numbered, entries)
        return owner

    def _with_turns(self, owner: Owner) -> list[tuple[Record, frozenset[str]]]:
        """Return the owner's records, each with the ids of the turns that it came from."""
        with self.runtime.database.read() as conn:
            stored = records.load(conn, records.OWNED, {"owner": owner.number})
            links = search.links(conn, owner.number, [each.number for each in stored if each.kind == "memory"])
        turns = defaultdict(set)
        for link in (each for each in links if each.kind == "source"):
            turns[link.record].add(link.external_id)
        for each in stored:
            turns[each.number] |= {each.external_id, *(key.removeprefix("turn ") for key in each.metadata)}
        return [(each, frozenset(filter(None, turns[each.number]))) for each in stored]


@contextmanager
def open_stores(
    data: Path, cache: Path, model: str, half: Half, lives: Sequence[Life], tuning: Tuning | None = None
) -> Iterator[Stores]:
    """Open the stores in the cache folder. Delete its `stores` when the index's format or capture changes."""
    folder = cache / "stores" / f"{Path(model).name}-{half}"
    with open_runtime(Settings(data_dir=folder, database_url=None, embedding_model=model), tuning) as runtime:
        yield Stores(replace(runtime, embedder=CachedEmbedder(runtime.embedder, cache)), data, half, lives)
