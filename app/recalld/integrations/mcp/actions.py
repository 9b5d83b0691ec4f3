"""What the tools do."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import ValidationError

from recalld.domain.records import OwnerName
from recalld.errors import Forbidden, Invalid
from recalld.integrations.headers import checked_name, read_header, read_spaces
from recalld.integrations.mcp import tools
from recalld.integrations.mcp.arguments import read_arguments
from recalld.schemas.context import ContextRequest
from recalld.schemas.feedback import Feedback
from recalld.schemas.memories import Memory, MemoryListing, NewMemory
from recalld.schemas.queries import Query, Result
from recalld.services.core.access import Caller
from recalld.services.core.runtime import Runtime
from recalld.services.feedback import service as feedback
from recalld.services.memories import decisions
from recalld.services.memories import service as memories
from recalld.services.search import context
from recalld.services.search import service as search
from recalld.services.search.recall import RELEVANCE_FLOOR

Reply = dict[str, Any]

_LONGEST_TEXT = 2000


class McpConnection(NamedTuple):
    """What a tool acts on."""

    runtime: Runtime
    caller: Caller
    """Bound to the connection's owners."""
    scope: str | None

    @property
    def reach(self) -> dict[str, Any]:
        """The fields of a search of all that the connection sees."""
        spaces = [*self.caller.space_ids, *self.caller.read_space_ids]
        return {"user_id": self.caller.user_id, "space_ids": spaces, "scopes": [self.scope] if self.scope else []}


def narrowed(caller: Caller, headers: Mapping[str, str]) -> Caller:
    """Return the caller bound to the connection's owners, so that no id from a model reaches another owner."""
    named = read_header(headers, "X-Recalld-User")
    user_id = caller.user_id or (named and checked_name("X-Recalld-User", named))
    spaces = [OwnerName("space", name) for name in read_spaces(headers, caller)]
    if not (user_id or spaces):
        raise Invalid(
            "This connection names no owner. In its settings, use a key that is bound to a user, or give the header "
            "X-Recalld-User or X-Recalld-Spaces (for `recalld mcp`: --user or --space)."
        )
    for owner in (*spaces, *([OwnerName("user", user_id)] if user_id else [])):
        caller.require(owner)
    writable = [space.name for space in spaces if caller.may(space, write=True)]
    readable = [space.name for space in spaces if space.name not in writable]
    return replace(caller, user_id=user_id, space_ids=writable, read_space_ids=readable)


def act(connection: McpConnection, name: str, arguments: Mapping[str, Any]) -> Reply:
    """Validate a tool's arguments, run it and return its reply."""
    try:
        return _ACTIONS[name](connection, read_arguments(tools.TOOLS[name], arguments))
    except ValidationError as error:
        faults = (f"{'.'.join(map(ascii, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise Invalid("; ".join(faults)) from None


def _remember(connection: McpConnection, request: tools.Remember) -> Reply:
    runtime, caller, scope = connection
    fields = {"text": request.text, "key": request.key, "scope": None if request.everywhere else scope}
    new = NewMemory.model_validate(fields | _owner_fields(caller, request.scope))
    [(memory, created)] = memories.store(runtime, caller, [new])
    outcome = {"repeat": not created, "replaced": memory.retired_ids, "redacted": memory.redacted}
    return _without_blanks(_memory(memory) | outcome)


def _owner_fields(caller: Caller, scope: str) -> dict[str, str]:
    if scope == "me" and caller.user_id:
        return {"user_id": caller.user_id}
    if scope == "team" and caller.space_ids:
        return {"space_id": caller.space_ids[0], "namespace": "project"}
    # Falling back on the other scope would publish what is private, or hide what is shared.
    missing = "no user" if scope == "me" else "no space that it may write to"
    raise Forbidden(f"This connection has {missing}, so nothing can be remembered with scope `{scope}`.")


def _recall(connection: McpConnection, request: tools.Recall) -> Reply:
    query = Query(**connection.reach, text=request.query, limit=request.limit)
    answer = search.answer(connection.runtime, connection.caller, query)
    # A model takes all that it is shown for an answer. A result that feedback has taught scores above any relevance.
    fitting = [each for each in answer.results if each.relevance >= RELEVANCE_FLOOR or each.score > 1]
    results = list(map(_result, fitting)) if answer.verdict != "none" else []
    doubt = {"ambiguity": answer.ambiguity.message} if answer.ambiguity else {}
    return {"verdict": answer.verdict, **doubt, "results": results, "query_id": answer.id}


def _get_context(connection: McpConnection, request: tools.GetContext) -> Reply:
    asked = ContextRequest(**connection.reach, text=request.text or "", max_tokens=request.max_tokens)
    return {"context": context.assemble(connection.runtime, connection.caller, asked).text}


def _list_memories(connection: McpConnection, request: tools.ListMemories) -> Reply:
    runtime, caller, scope = connection
    spaces = connection.reach["space_ids"]
    if not (caller.user_id if request.scope == "me" else spaces):
        raise Forbidden(f"This connection has no owner for scope `{request.scope}`.")
    owner = {"user_id": caller.user_id} if request.scope == "me" else {"space_id": spaces[0]}
    listing = MemoryListing(**owner, **request.model_dump(exclude={"scope"}), scope=scope, unscoped=True)
    page = memories.page(runtime, caller, listing)
    listed = [
        _without_blanks(_memory(memory) | {"date": memory.occurred_at.date().isoformat()}) for memory in page.items
    ]
    return {"memories": listed, **_without_blanks({"next_cursor": page.next_cursor})}


def _feedback(connection: McpConnection, request: tools.GiveFeedback) -> Reply:
    given = Feedback(**request.model_dump(exclude={"right"}), signal=float(request.right))
    rated = feedback.give(connection.runtime, connection.caller, given)
    return {"id": rated.id, **({"correction": _memory(rated.correction)} if rated.correction else {})}


def _forget(connection: McpConnection, request: tools.Forget) -> Reply:
    decide = decisions.undo if request.undo else decisions.forget
    return _without_blanks(_memory(decide(connection.runtime, connection.caller, request.id)))


def _memory(memory: Memory) -> Reply:
    return memory.model_dump(include={"id", "status", "pinned", "disputed_with"}) | _shown(memory)


def _result(result: Result) -> Reply:
    shown = {
        **result.model_dump(include={"id", "kind", "role", "outdated", "disputed_with"}),
        **_shown(result, result.span[0]),
        "date": result.occurred_at.date().isoformat(),
        "document": result.document and result.document.name,
    }
    return {**_without_blanks(shown), "relevance": round(result.relevance, 2)}


def _shown(record: Memory | Result, matched_at: int = 0) -> Reply:
    start = max(0, min(matched_at, len(record.text) - _LONGEST_TEXT))
    marks = {"shortened": len(record.text) > _LONGEST_TEXT, "only_in": record.scope}
    text = record.text[start : start + _LONGEST_TEXT]
    return {"text": text, "scope": "team" if record.space_id else "me", **_without_blanks(marks)}


def _without_blanks(reply: Reply) -> Reply:
    return {name: value for name, value in reply.items() if value}


_ACTIONS: dict[str, Callable[[McpConnection, Any], Reply]] = {
    "remember": _remember,
    "recall": _recall,
    "feedback": _feedback,
    "forget": _forget,
    "list_memories": _list_memories,
    "get_context": _get_context,
}
