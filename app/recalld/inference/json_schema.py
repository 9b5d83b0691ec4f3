"""JSON schemas in the form that every LLM server accepts."""

from functools import cache
from typing import Any

from pydantic import BaseModel

_DROPPED = frozenset({"$defs", "title", "default"})


@cache
def flat_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Return a model's schema without `$ref`, and with closed objects whose fields are all required."""
    # llama.cpp mishandles `$ref`, and OpenAI's strict mode wants the rest.
    schema = model.model_json_schema()
    return _inline(schema, schema.get("$defs", {}))


def _inline(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in node:
        return _inline(definitions[node["$ref"].rpartition("/")[2]], definitions)
    flat = {key: value for key, value in node.items() if key not in _DROPPED}
    if "items" in flat:
        flat["items"] = _inline(flat["items"], definitions)
    if "anyOf" in flat:
        flat["anyOf"] = [_inline(option, definitions) for option in flat["anyOf"]]
    if "properties" in flat:
        flat["properties"] = {name: _inline(field, definitions) for name, field in flat["properties"].items()}
        flat |= {"required": list(flat["properties"]), "additionalProperties": False}
    return flat
