from typing import Literal

from recalld.schemas.common import Name, Names, Owned, Reply

Level = Literal["l0", "l1", "l2"]


class SummaryRequest(Owned):
    scopes: Names = []
    """The scopes to see, besides the records that have none."""
    namespace: Name | None = None
    """Only this namespace's memories."""
    session_id: Name | None = None
    """Only the memories that were stated in this session."""
    level: Level = "l1"
    """`l0` is about 50 tokens, `l1` about 500, and `l2` holds everything."""


class Summary(Reply):
    text: str = ""
    tokens: int = 0
    source_ids: list[str] = []
    """The memories that it was made from."""
    level: Level
    written_by: Literal["selection", "llm"] = "selection"
    """`selection` is whole memories, one to a line. It also stands in when the LLM fails."""
