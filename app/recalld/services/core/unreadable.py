"""Counts the texts that arrive in a language which the reader does not know, and says what to do about them."""

import logging
from collections.abc import Mapping, Sequence

from recalld.domain.records import Record
from recalld.schemas.stats import Unreadable
from recalld.services.core.runtime import Runtime
from recalld.store import counters
from recalld.store.database import Connection
from recalld.understanding import can_read, load_reader

_COUNTER = "unreadable"
_ADVICE = (
    "Text is arriving in a language other than English, which the default model cannot read. It is found only by its"
    " words, and its facts are not kept up to date. Set RECALLD_EMBEDDING_MODEL=multilingual and run `recalld reindex`."
)
# In UTF-8. A name or a "merci" in an English chat is no reason to change the model.
_LEAST_BYTES = 15

_log = logging.getLogger(__name__)


def count(runtime: Runtime, conn: Connection, new: Sequence[Record]) -> None:
    """Count those of a locked owner's new records that cannot be read, and log the first that this process sees."""
    sent = (each.text for each in new if each.role in (None, "user") and not (each.kind == "memory" and each.captured))
    if amount := sum(not can_read(text) and len(text.encode()) >= _LEAST_BYTES for text in sent):
        counters.add(conn, new[0].owner, {_COUNTER: amount})
        if runtime.unreadable_logged.acquire(blocking=False):
            _log.warning(_ADVICE)


def report(counts: Mapping[str, int]) -> Unreadable:
    """Return this part of the stats. What was counted under an English model no longer matters under another."""
    texts = 0 if load_reader().multilingual else counts.get(_COUNTER, 0)
    return Unreadable(texts=texts, advice=_ADVICE if texts else None)
