"""The labelled sets in a real database, indexed by the product's own code."""

import hashlib
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from bench.datasets.common import Half, Question
from recalld.domain import question as reading
from recalld.domain.records import Owner, OwnerName
from recalld.inference.embedding import load_embedder
from recalld.services.core.indexing import prepare
from recalld.services.search.recall import ask
from recalld.settings import Settings
from recalld.store import owners, records
from recalld.store.database import open_database
from recalld.store.index import writing as index_writing
from recalld.store.migrate import migrate
from training.ranker import captured, facts, lookups, sets
from training.ranker.cache import CachedEmbedder

SETS = {
    "locomo": sets.locomo_cases,
    "locomo-unnamed": sets.unnamed_locomo_cases,
    "longmemeval": sets.longmemeval_cases,
    "locomo-captured": captured.locomo_captured,
    "longmemeval-captured": captured.longmemeval_captured,
    "scifact": sets.scifact_cases,
    "lookups": lookups.lookup_cases,
    "names": lookups.name_cases,
    "xquad": sets.xquad_cases,
    "memora": sets.memora_cases,
    "facts": facts.fact_cases,
    "requests": facts.request_cases,
}
OFF_TOPIC_PER_SET = 300


@dataclass(frozen=True, slots=True)
class Task:
    """A question to one owner."""

    owner: Owner
    question: reading.Question
    category: str
    evidence: frozenset[int]
    sessions: dict[int, str | None]
    evidence_sessions: frozenset[str]


class Stores:
    """Kept in the cache folder. Delete its `stores` when the index's format changes."""

    def __init__(self, data: Path, cache: Path, model: str, half: Half) -> None:
        self._data, self._half = data, half
        self.embedder = CachedEmbedder(load_embedder(model), cache)
        folder = cache / "stores" / f"{Path(model).name}-{half}"
        folder.mkdir(parents=True, exist_ok=True)
        self.database = open_database(Settings(data_dir=folder, database_url=None))
        migrate(self.database)

    def tasks(self, name: str) -> list[Task]:
        """The set's questions, and some that nothing in it fits."""
        cases = list(SETS[name](self._data, self._half))
        chance, off_topic = random.Random(0), facts.off_topic(self._half)
        each = min(OFF_TOPIC_PER_SET // len(cases) + 1, len(off_topic))
        return [
            task
            for case in tqdm(cases, desc=name, disable=None)
            for task in self._tasks(name, case, case.questions + chance.sample(off_topic, each))
        ]

    def _tasks(self, tenant: str, case: sets.Case, questions: list[Question]) -> Iterator[Task]:
        owner = self._stored(tenant, case)
        numbers = {record.id: number for number, record in enumerate(case.records, 1)}
        sessions = {numbers[record.id]: record.session_id for record in case.records}
        for question in questions:
            asked = ask(self.embedder, question.text, question.now or sets.NOW)
            evidence = frozenset(numbers[record_id] for record_id in question.evidence)
            yield Task(owner, asked, question.category, evidence, sessions, question.evidence_sessions)

    def _stored(self, tenant: str, case: sets.Case) -> Owner:
        name = OwnerName("user", f"{case.id} {_digest(case)}")
        with self.database.read() as conn:
            if owner := owners.named(conn, tenant, name):
                return owner
        entries = prepare(self.embedder, case.records)
        with self.database.write() as conn:
            owner = owners.lock_or_create(conn, tenant, name)
            numbered = [
                replace(record, id=f"{owner.number}-{number}", owner=owner.number, number=number)
                for number, record in enumerate(case.records, 1)
            ]
            records.add(conn, tenant, numbered)
            index_writing.add(conn, numbered, entries)
        return owner


def _digest(case: sets.Case) -> str:
    """A case whose records have changed, as they do with capture, is stored anew."""
    return hashlib.sha1("\n".join(record.text for record in case.records).encode()).hexdigest()
