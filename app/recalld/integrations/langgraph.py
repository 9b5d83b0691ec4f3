"""A LangGraph store whose items are memories. It needs the `langchain` extra."""

import asyncio
import json
import logging
import operator
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from hashlib import sha256
from itertools import islice
from typing import Any, Literal

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)
from langgraph.store.base.embed import get_text_at_path

from recalld import limits
from recalld.client import Client
from recalld.errors import Invalid
from recalld.schemas.memories import Memory

Namespace = tuple[str, ...]

_FIELD = "langgraph"
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}

_log = logging.getLogger(__name__)


class RecalldStore(BaseStore):
    """A LangGraph store that keeps each item as a memory.

    `user_label` says what names the user who owns an item, and whose erasure takes it: the label at that position in
    the namespace, the first by default, or with "key" the item's key. Stores of different `scope` share no items.
    """

    def __init__(
        self, client: Client | None = None, *, user_label: int | Literal["key"] | None = None, scope: str | None = None
    ) -> None:
        self._scope = scope
        self._client, self._user_label = client or Client(), user_label or 0
        self._is_owner_guessed = user_label is None

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _run(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if isinstance(op, PutOp):
            self._delete(op) if op.value is None else self._put(op, op.value)
            return None
        return self._search(op) if isinstance(op, SearchOp) else self._namespaces(op)

    def _get(self, op: GetOp | PutOp) -> SearchItem | None:
        versions = self._memories(**self._slot(op))
        return next((_item(each.metadata, each.created_at) for each in versions if _holds(each)), None)

    def _warn_of_guess(self) -> None:
        if self._is_owner_guessed:
            self._is_owner_guessed = False
            _log.warning(
                "RecalldStore takes a namespace's first label for the user, whose export and erasure cover the item. "
                'Say where the user is named: user_label=0, user_label=1 for ("memories", user), or user_label="key".'
            )

    def _put(self, op: PutOp, value: Mapping[str, Any]) -> None:
        self._warn_of_guess()
        now, earlier = datetime.now(UTC), self._get(op)
        times = {"created_at": earlier.created_at if earlier else now, "updated_at": now}
        item = {"namespace": op.namespace, "key": op.key, "value": dict(value), **times}
        # A query filters by equal values, so each prefix of the namespace gets a field of its own.
        prefixes = {_name(op.namespace[:end]): op.index is not False for end in range(len(op.namespace) + 1)}
        text = _text(value, op.index) or _fitting(op.key)
        self._client.store(**self._slot(op), scope=self._scope, text=text, metadata={_FIELD: item, **prefixes})

    def _delete(self, op: PutOp) -> None:
        # Oldest first, as erasing a memory brings back the one that it replaced.
        for memory in reversed(list(self._memories(**self._slot(op)))):
            self._client.erase_memory(memory.id, keep_sources=True)

    def _memories(self, **filters: Any) -> Iterator[Memory]:
        return self._client.list_memories(**filters, status="all", scope=self._scope, unscoped=not self._scope)

    def _slot(self, op: GetOp | PutOp) -> dict[str, Any]:
        if (user_id := op.key if self._user_label == "key" else self._user_in(op.namespace)) is None:
            raise InvalidNamespaceError(f"The namespace has no label {self._user_label}, which names the user.")
        return {"user_id": user_id, "namespace": _name(op.namespace), "key": _fitting(op.key)}

    def _user_in(self, namespace: Namespace) -> str | None:
        label = self._user_label
        return namespace[label] if isinstance(label, int) and label < len(namespace) else None

    def _search(self, op: SearchOp) -> list[SearchItem]:
        end, found = op.offset + op.limit, list[SearchItem]()
        for user_id in self._users(op.namespace_prefix):
            items = self._ranked(user_id, op) if op.query else self._listed(user_id, op.namespace_prefix)
            found += islice((item for item in items if _matches(item.value, op.filter or {})), end)
        return sorted(found, key=lambda item: (item.score or 0, item.updated_at), reverse=True)[op.offset : end]

    def _ranked(self, user_id: str, op: SearchOp) -> Iterator[SearchItem]:
        seen: list[str] = []
        size = limits.RESULTS if op.filter else max(1, min(op.offset + op.limit, limits.RESULTS))
        where: dict[str, Any] = {
            "user_id": user_id,
            "kinds": ["memory"],
            "scopes": [self._scope] if self._scope else [],
            "metadata": {_name(op.namespace_prefix): True},
        }
        while len(seen) <= limits.BATCH:
            results = self._client.query(**where, text=op.query or "", limit=size, exclude_ids=seen).results
            yield from (
                _item(each.metadata, each.occurred_at, each.score) for each in results if each.scope == self._scope
            )
            if len(results) < size:
                return
            seen += [each.id for each in results]

    def _listed(self, user_id: str, prefix: Namespace) -> Iterator[SearchItem]:
        for memory in self._memories(user_id=user_id, limit=limits.PAGE):
            if _holds(memory) and _name(prefix) in memory.metadata:
                yield _item(memory.metadata, memory.created_at)

    def _users(self, prefix: Namespace) -> list[str]:
        if user_id := self._user_in(prefix):
            return [user_id]
        return [owner.user_id for owner in self._client.list_owners(kind="user", limit=limits.PAGE) if owner.user_id]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((each.path for each in conditions if each.match_type == "prefix" and "*" not in each.path), ())
        every = {item.namespace for user_id in self._users(prefix) for item in self._listed(user_id, prefix)}
        found = {each[: op.max_depth] for each in every if all(_fits(each, condition) for condition in conditions)}
        return sorted(found)[op.offset : op.offset + op.limit]


def _name(namespace: Namespace) -> str:
    """Return the recalld namespace for a LangGraph one, with full stops between the labels.

    LangGraph's `put` refuses a label that is empty or holds a full stop, but `batch` does not.
    """
    is_plain = all(label and "." not in label for label in namespace)
    return _fitting(f"{_FIELD}:{'.'.join(namespace)}" if is_plain else f"{_FIELD}{json.dumps(namespace)}")


def _fitting(name: str) -> str:
    """Return a name that is too long or empty as its digest. The item's metadata keeps the name itself."""
    return name if 0 < len(name) <= limits.NAME_CHARACTERS else f"sha256:{sha256(name.encode()).hexdigest()}"


def _holds(memory: Memory) -> bool:
    return memory.status != "superseded"


def _item(metadata: dict[str, Any], created_at: datetime, score: float | None = None) -> SearchItem:
    return SearchItem(**{"created_at": created_at, **metadata[_FIELD]}, score=score)


def _text(value: Mapping[str, Any], index: list[str] | bool | None) -> str:
    if index is False:
        return ""
    texts = [text for path in index for text in get_text_at_path(value, path)] if isinstance(index, list) else None
    return "\n".join(_strings(value) if texts is None else texts).strip()


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(item)
    elif value is not None:
        yield str(value)


def _fits(namespace: Namespace, condition: MatchCondition) -> bool:
    size = len(condition.path)
    part = namespace[:size] if condition.match_type == "prefix" else namespace[max(len(namespace) - size, 0) :]
    return len(part) == size and all(wanted in ("*", label) for wanted, label in zip(condition.path, part, strict=True))


def _matches(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, dict):
        return bool(value == (list(wanted) if isinstance(wanted, tuple) else wanted))
    return all(_passes(value, name, operand) for name, operand in wanted.items())


def _passes(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return (value == operand) is (name == "$eq")
    if name in _ORDERS:
        try:
            return bool(_ORDERS[name](float(value), float(operand)))
        except (TypeError, ValueError):
            return isinstance(value, str) and isinstance(operand, str) and bool(_ORDERS[name](value, operand))
    if name.startswith("$"):
        raise Invalid(f"filter: {name} is not one of $eq, $ne, {', '.join(_ORDERS)}.")
    return isinstance(value, dict) and _matches(value.get(name), operand)
