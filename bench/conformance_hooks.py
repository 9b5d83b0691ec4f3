"""Loaded by Schemathesis. Most random requests name no owner or record, so three in four are given one."""

from itertools import count

import schemathesis

# One JSON value is a JSON Lines file of one line.
schemathesis.serializer.alias("application/x-ndjson", "application/json")

OWNED_BODIES = {
    "/v1/memories",
    "/v1/events",
    "/v1/documents",
    "/v1/consolidations",
    "/v1/owners",
    "/v1/queries",
    "/v1/context",
}
_calls = count()
_latest = {"id": "none yet"}


@schemathesis.hook
def before_call(context, case, kwargs):
    if next(_calls) % 4 == 0:
        return
    if case.path == "/v1/owners" and case.method.upper() == "DELETE":
        case.query = _owned(case.query or {}, "leaver")
    elif any(parameter.name == "space_id" for parameter in case.operation.query):
        case.query = _owned(case.query or {})
    elif isinstance(case.body, dict) and case.path in OWNED_BODIES:
        case.body = _owned(case.body)
    elif isinstance(case.body, dict) and case.path == "/v1/feedback":
        case.body = case.body | {"id": _latest["id"], "query_id": None}


@schemathesis.hook
def after_call(context, case, response):
    if case.path == "/v1/memories" and response.status_code == 201:
        _latest["id"] = response.json()["id"]


def _owned(fields, user_id="u1"):
    return {name: value for name, value in fields.items() if name != "space_id"} | {"user_id": user_id}
