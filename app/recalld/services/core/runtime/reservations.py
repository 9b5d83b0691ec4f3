"""Lets one write at a time change an owner's memories, so that the others wait outside the database's write lock.

It holds within a process. Between processes, the owner's version shows that a write has come in between.
"""

import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from weakref import WeakValueDictionary

from recalld.domain.records import Owner

_Key = tuple[str, str, str]


class Reservations:
    """Locks that let one thread of this process at a time reserve an owner."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[_Key, threading.Lock] = WeakValueDictionary()

    @contextmanager
    def hold(self, owners: Collection[Owner]) -> Iterator[None]:
        """Wait for each of these owners, and keep them reserved."""
        with ExitStack() as stack:
            for key in sorted(set(map(_key, owners))):
                with self._guard:
                    lock = self._locks.setdefault(key, threading.Lock())
                stack.enter_context(lock)
            yield

    def is_reserved(self, owner: Owner) -> bool:
        return _key(owner) in self._locks


def _key(owner: Owner) -> _Key:
    # A new owner has no number until its first write commits.
    return owner.tenant, owner.kind, owner.name
