"""The OpenAPI document, with what the guard adds to every route: the key, retries and errors."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from recalld.routers.problems import MEDIA_TYPE
from recalld.schemas.common import Problem

_ERRORS = {
    "400": "The body cannot be read",
    "401": "The key is missing, unknown or revoked",
    "403": "The key may not do this",
    "404": "Nothing that the key reaches has this id",
    "409": "It does not fit the record's present state",
    "413": "The body is past the limit",
    "422": "A field is wrong; `errors` names it",
    "429": "The key is past its rate",
    "503": "Overloaded or stopping; see `Retry-After`",
    "507": "The disk is full",
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Any text that is unique to this write. For a day, a retry with it stores nothing twice.",
    "schema": {"type": "string"},
}


def document(app: FastAPI) -> dict[str, Any]:
    """Build the app's OpenAPI document."""
    spec = get_openapi(title=app.title, version=app.version, summary=app.summary, routes=app.routes)
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}", mode="serialization")
    problem["examples"] = [Problem(title="Not Found", status=404, detail="No memory has this id.").model_dump()]
    components = spec["components"]
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    components["schemas"] |= {**problem.pop("$defs"), "Problem": problem}
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    components["responses"] = {status: {"description": text, "content": content} for status, text in _ERRORS.items()}
    spec["security"] = [{"key": []}]
    for operations in spec["paths"].values():
        for method, operation in operations.items():
            _complete(method, operation)
    return spec


def _complete(method: str, operation: dict[str, Any]) -> None:
    responses = operation["responses"]
    if "default" in responses:
        return  # It speaks another protocol's error form.
    statuses = ["503"] if operation.get("security") == [] else _ERRORS
    responses |= {status: {"$ref": f"#/components/responses/{status}"} for status in statuses}
    if method == "post" and "201" in responses:
        operation.setdefault("parameters", []).append(_IDEMPOTENCY_KEY)
