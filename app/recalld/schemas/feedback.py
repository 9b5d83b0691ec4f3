"""Feedback on a record."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from recalld.schemas.common import Name, Reply, Request, Share, Text, examples
from recalld.schemas.documents import Passage
from recalld.schemas.events import Event
from recalld.schemas.memories import Memory


class Feedback(Request):
    model_config = examples({"id": "5f0c1b7e9a2d4c6e8f1a3b5d", "signal": 1})

    id: Name
    """A memory, an event or a passage."""
    signal: Share = 0
    """From 0 (wrong) to 1 (right). It may be left out beside a `correction`."""
    query_id: str | None = Field(default=None, min_length=1, max_length=8192)
    """The `id` of a query or the `query_id` of a context. The feedback then also teaches that question."""
    correction: Text | None = None
    """The right text. It becomes a memory, which supersedes or outdates the record."""
    author: Name | None = None
    """The user behind feedback in a space."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if "signal" not in self.model_fields_set and self.correction is None:
            raise ValueError("give a signal, a correction or both")
        return self


class _Corrected(Reply):
    correction: Memory | None = None
    """The memory that the correction became."""


class RatedMemory(_Corrected, Memory):
    pass


class RatedEvent(_Corrected, Event):
    pass


class RatedPassage(_Corrected, Passage):
    pass


Rated = Annotated[RatedMemory | RatedEvent | RatedPassage, Field(discriminator="kind")]
