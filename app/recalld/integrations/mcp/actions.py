"""What the tools do."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from recalld.domain.records import OwnerName
from recalld.errors import Forbidden, Invalid
from recalld.integrations.headers import checked_name, read_header, read_spaces
from recalld.integrations.mcp import tools
from recalld.integrations.mcp.arguments import read_arguments
from recalld.schemas.feedback import Feedback
from recalld.schemas.memories import Memory, NewMemory
from recalld.schemas.queries import Query, Result
from recalld.services.core.access import Caller
from recalld.services.core.runtime import Runtime
from recalld.services.feedback import service as feedback
from recalld.services.memories import decisions
from recalld.services.memories import service as memories
from recalld.services.search import service as search

Reply = dict[str, Any]

_LONGEST_TEXT = 2000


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


def act(runtime: Runtime, caller: Caller, name: str, arguments: Mapping[str, Any]) -> Reply:
    """Validate a tool's arguments, run it and return its reply."""
    if name not in tools.TOOLS:
        raise Invalid(f"There is no such tool. There are: {', '.join(tools.TOOLS)}.")
    try:
        return _ACTIONS[name](runtime, caller, read_arguments(tools.TOOLS[name], arguments))
    except ValidationError as error:
        faults = (f"{'.'.join(map(ascii, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise Invalid("; ".join(faults)) from None


def _remember(runtime: Runtime, caller: Caller, request: tools.Remember) -> Reply:
    new = NewMemory.model_validate({"text": request.text, "key": request.key, **_owner_fields(caller, request.scope)})
    [(memory, created)] = memories.store(runtime, caller, [new])
    return _without_blanks({**_memory(memory), "repeat": not created, "redacted": memory.redacted})


def _owner_fields(caller: Caller, scope: str) -> dict[str, str]:
    if scope == "me" and caller.user_id:
        return {"user_id": caller.user_id}
    if scope == "team" and caller.space_ids:
        return {"space_id": caller.space_ids[0], "namespace": "project"}
    # Falling back on the other scope would publish what is private, or hide what is shared.
    missing = "no user" if scope == "me" else "no space that it may write to"
    raise Forbidden(f"This connection has {missing}, so nothing can be remembered with scope `{scope}`.")


def _recall(runtime: Runtime, caller: Caller, request: tools.Recall) -> Reply:
    spaces = [*caller.space_ids, *caller.read_space_ids]
    query = Query(user_id=caller.user_id, space_ids=spaces, text=request.query, limit=request.limit)
    answer = search.answer(runtime, caller, query)
    doubt = {"ambiguity": answer.ambiguity.message} if answer.ambiguity else {}
    return {"verdict": answer.verdict, **doubt, "results": list(map(_result, answer.results)), "query_id": answer.id}


def _feedback(runtime: Runtime, caller: Caller, request: tools.GiveFeedback) -> Reply:
    given = Feedback(**request.model_dump(exclude={"right"}), signal=float(request.right))
    rated = feedback.give(runtime, caller, given)
    return {"id": rated.id, **({"correction": _memory(rated.correction)} if rated.correction else {})}


def _forget(runtime: Runtime, caller: Caller, request: tools.Forget) -> Reply:
    return _without_blanks(_memory((decisions.undo if request.undo else decisions.forget)(runtime, caller, request.id)))


def _memory(memory: Memory) -> Reply:
    return {**memory.model_dump(include={"id", "text", "status", "disputed_with"}), "scope": _scope(memory)}


def _result(result: Result) -> Reply:
    start = max(0, min(result.span[0], len(result.text) - _LONGEST_TEXT))
    shown = {
        **result.model_dump(include={"id", "kind", "role", "outdated", "disputed_with"}),
        "text": result.text[start : start + _LONGEST_TEXT],
        "shortened": len(result.text) > _LONGEST_TEXT,
        "scope": _scope(result),
        "date": result.occurred_at.date().isoformat(),
        "document": result.document and result.document.name,
    }
    return {**_without_blanks(shown), "relevance": round(result.relevance, 2)}


def _scope(record: Memory | Result) -> str:
    return "team" if record.space_id else "me"


def _without_blanks(reply: Reply) -> Reply:
    return {name: value for name, value in reply.items() if value}


_ACTIONS: dict[str, Callable[[Runtime, Caller, Any], Reply]] = {
    "remember": _remember,
    "recall": _recall,
    "feedback": _feedback,
    "forget": _forget,
}
