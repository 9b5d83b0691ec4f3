"""Work out what the index keeps of records. This runs the models, so never call it inside a write transaction."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recalld.domain.index import KEYWORDS_PART, IndexEntry, Part, packed_signs, term_keys
from recalld.domain.records import Record
from recalld.inference.embedding import Embedder, Window, unit
from recalld.ranking.words import word_vectors
from recalld.text.dates import find_periods
from recalld.text.terms import located_terms, terms
from recalld.understanding import read_flags, read_memory, unspoken_subject

__all__ = ["IndexEntry", "prepare", "undated"]


def prepare(embedder: Embedder, records: Sequence[Record], narrative: bool = False) -> list[IndexEntry]:
    """Embed the records and build their index entries, without storing anything."""
    records = [replace(each, claims=read_memory(each)) if each.kind == "memory" else each for each in records]
    bodies = _parts(embedder, [_heading(record) + record.text for record in records])
    keywords = list(map(_keywords, records))
    keyword_parts = iter(_parts(embedder, [text for text in keywords if text]))
    entries = [
        _entry(record, body, next(keyword_parts) if text else [])
        for record, body, text in zip(records, bodies, keywords, strict=True)
    ]
    return list(map(undated, entries)) if narrative else entries


def undated(entry: IndexEntry) -> IndexEntry:
    """In a narrative, "yesterday" is the story's, so it is not resolved."""
    return replace(entry, mentioned=None)


def _heading(record: Record) -> str:
    return f"{record.heading}\n" if record.heading and not record.text.startswith(record.heading) else ""


def _keywords(record: Record) -> str:
    return ", ".join(filter(None, [*record.keywords, record.key, unspoken_subject(record)]))


def _parts(embedder: Embedder, texts: list[str]) -> list[list[Part]]:
    parts: list[list[Part]] = [[] for _ in texts]
    for window in embedder.windows(texts):
        parts[window.source].append(_part(window, texts[window.source]))
    return [sorted(found, key=lambda part: part.span) for found in parts]


def _part(window: Window, text: str) -> Part:
    located = list(located_terms(text[slice(*window.span)]))
    words = packed_signs(word_vectors(located, window.tokens, window.offsets)).tobytes()
    return Part(0, window.span, window.vector, term_keys(term for term, _, _ in located), words)


def _entry(record: Record, body: list[Part], keywords: list[Part]) -> IndexEntry:
    shift = len(_heading(record))
    parts = [replace(part, index=KEYWORDS_PART - index, span=(0, 0)) for index, part in enumerate(keywords)][::-1]
    for index, part in enumerate(body):
        parts.append(replace(part, index=index, span=(max(part.span[0] - shift, 0), max(part.span[1] - shift, 0))))
    lengths = np.array([max(part.span[1] - part.span[0], 1) for part in body], np.float32)
    vector = unit(lengths @ np.array([part.vector for part in body]))
    return IndexEntry(vector, parts, speaker_key(record), read_flags(record), mentioned_period(record), record.claims)


def speaker_key(record: Record) -> int:
    """Return the key of the first term of the speaker's name, or 0."""
    return int(term_keys(terms(record.name or "")[:1]).sum())


def mentioned_period(record: Record) -> tuple[float, float] | None:
    """Return the first period that the text names, counted from the record's own time and offset."""
    periods = find_periods(record.text, record.local_time)
    return (periods[0].start.timestamp(), periods[0].end.timestamp()) if periods else None
