"""What the readers of other services' exports share."""

import json
import uuid
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from recalld.errors import Invalid
from recalld.formats.markup import decoded

Line = dict[str, Any]
Shape = TypeVar("Shape", bound=BaseModel)


def parse_json(content: bytes, name: str) -> Any:
    try:
        return json.loads(decoded(content))
    except (json.JSONDecodeError, RecursionError) as error:
        raise Invalid(f"{name} is not JSON: {error}.") from None


def shaped(shape: type[Shape], value: Any, where: str) -> Shape:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        raise Invalid(f"{where}: {'.'.join(map(str, fault['loc'])) or 'entry'}: {fault['msg']}.") from None


def stable_id(*parts: str) -> str:
    """The same entry always gets the same id, so importing it again changes nothing."""
    return uuid.uuid5(uuid.NAMESPACE_OID, json.dumps(parts)).hex
