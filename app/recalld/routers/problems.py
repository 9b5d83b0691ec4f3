"""Every failure as an RFC 9457 problem document."""

import json
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from recalld.errors import RecalldError
from recalld.schemas.common import FieldFault, Problem
from recalld.schemas.proxy import ProxyError

MEDIA_TYPE = "application/problem+json"
HANDLED = (RecalldError, RequestValidationError, HTTPException)

_MOST_FAULTS = 20
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "1"}}
_DETAILS = {
    400: "The body cannot be read. Send JSON in UTF-8, nested no deeper than the limit.",
    404: "No route has this path. /docs lists them.",
    405: "This route does not take that method. /docs lists them.",
}

Form = Callable[[Problem], tuple[Any, str]]
"""Gives a problem's body and media type. A route that speaks another protocol sets `scope["problem_form"]`."""


async def respond(request: Request, error: Exception) -> Response:
    """Return the HTTP response for an error, in the form that the route uses."""
    problem = describe(error)
    is_unrouted = isinstance(error, HTTPException) and error.status_code == HTTPStatus.NOT_FOUND
    form: Form = request.scope.get("problem_form", _in_both_forms if is_unrouted else _as_problem_document)
    body, media_type = form(problem)
    headers = {**_HEADERS.get(problem.status, {}), **(getattr(error, "headers", None) or {})}
    # Escaped to ASCII, as a field's name may hold a lone surrogate.
    return Response(json.dumps(body), problem.status, headers, media_type)


def describe(error: Exception) -> Problem:
    """Convert an exception to a problem document."""
    if isinstance(error, RecalldError):
        return _problem(error.status, str(error))
    if isinstance(error, RequestValidationError):
        return invalid(error.errors())
    if isinstance(error, HTTPException):
        return _problem(error.status_code, _DETAILS.get(error.status_code, error.detail))
    return _problem(500, "The service failed. Its log has the cause, under this request's X-Request-Id.")


def invalid(errors: Sequence[Mapping[str, Any]]) -> Problem:
    """Convert validation errors to a 422 problem document."""
    faults = [_fault(error) for error in errors[:_MOST_FAULTS]]
    return _problem(422, "; ".join(f"{fault.field}: {fault.message}" for fault in faults), faults)


def _as_problem_document(problem: Problem) -> tuple[Any, str]:
    return problem.model_dump(), MEDIA_TYPE


def _in_both_forms(problem: Problem) -> tuple[Any, str]:
    """Add OpenAI's error to the document, as the caller of an unknown path may be one of its clients."""
    served = "chat/completions, responses, embeddings and models"
    message = f"recalld has no route with this path. Of OpenAI's API it serves {served}, under /v1."
    return problem.model_dump() | ProxyError.of(problem.status, message).model_dump(), MEDIA_TYPE


def _problem(status: int, detail: str, faults: Sequence[FieldFault] = ()) -> Problem:
    return Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=list(faults))


def _fault(error: Mapping[str, Any]) -> FieldFault:
    location, *path = error["loc"] or ["body"]
    if error["type"] == "json_invalid":
        return FieldFault(field="body", message=f"not valid JSON at character {path[0]}: {error['ctx']['error']}")
    if isinstance(error.get("input"), bytes):
        return FieldFault(field="body", message="send JSON, with the header `Content-Type: application/json`")
    message = "unknown field" if error["type"] == "extra_forbidden" else error["msg"].removeprefix("Value error, ")
    # Pydantic puts the name of each alternative of a union into the path.
    parts = [str(part)[:100] for part in path if part != "str" and "[" not in str(part)]
    return FieldFault(field=".".join(parts) or location, message=message)
