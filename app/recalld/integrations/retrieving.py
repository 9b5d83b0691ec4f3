"""What the frameworks' retrievers share."""

from collections.abc import Mapping, Sequence
from typing import Any

from recalld import limits
from recalld.client import Client
from recalld.integrations.texts import storable
from recalld.schemas.queries import Result


def retrieve(
    client: Client, text: str, user_id: str | None, space_ids: Sequence[str], limit: int, search: Mapping[str, Any]
) -> list[tuple[Result, dict[str, Any]]]:
    """Run a query, and return each result with its metadata.

    A framework shows a model only the text, so what is outdated is left out.
    """
    if not (text := storable(text)).strip():
        return []
    fields = {"user_id": user_id, "space_ids": list(space_ids), "limit": min(2 * limit, limits.RESULTS), **search}
    answer = client.query(text=text, **fields)
    current = [result for result in answer.results if search.get("include_ended") or not result.outdated]
    return [(result, _metadata(result) | {"query_id": answer.id}) for result in current[:limit]]


def _metadata(result: Result) -> dict[str, Any]:
    ours = {"kind", "relevance", "score", "occurred_at", "user_id", "space_id", "namespace", "role", "session_id"}
    source = {"source": result.document.name, "page": result.document.page} if result.document else {}
    fields = {**result.model_dump(mode="json", include=ours), **source}
    return result.metadata | {name: value for name, value in fields.items() if value is not None}
