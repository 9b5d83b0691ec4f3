"""OpenAI's Responses API, as an `Api`."""

from recalld.errors import Invalid
from recalld.integrations.placing import appended
from recalld.integrations.proxy.messages import SYSTEM_ROLES, Body, json_object, object_at, objects_in, text_at, text_of
from recalld.integrations.proxy.reading import before_question
from recalld.services.events.proxied import ModelReply

PATH = "responses"

_ANSWERED = ("response.completed", "response.incomplete")
_ENDINGS = (*_ANSWERED, "response.failed")
# Only the upstream has the words of an item that is sent by its id. It still shows that a message was answered.
_REFERRED_REPLY = "(stored by the upstream)"


def messages(body: Body) -> list[Body]:
    instructions = [{"role": "system", "content": text}] if (text := text_at(body, "instructions")) else []
    items = _items(body)
    return instructions + [_as_message(item, is_last=item is items[-1]) for item in items]


def with_context(body: Body, stable: str, recalled: str) -> Body:
    items = _items(body)
    if body.get("previous_response_id") and not any(item.get("role") == "user" for item in items):
        recalled = ""  # A tool's result follows a question that has had its block.
    items, for_system = before_question(items, stable, recalled, "input_text")
    if for_system and not body.get("instructions") and items and items[0].get("role") in SYSTEM_ROLES:
        items[0] = {**items[0], "content": appended(items[0].get("content"), for_system, "input_text")}
    elif for_system:
        # Unlike input, instructions are not carried over to the next response, so the pins never pile up.
        body = {**body, "instructions": appended(body.get("instructions"), for_system)}
    return {**body, "input": items[0]["content"] if isinstance(body.get("input"), str) else items} if items else body


def reply_in(body: Body) -> ModelReply:
    texts = [text_of(item) for item in objects_in(body.get("output")) if item.get("type") == "message"]
    text = "" if body.get("error") else "\n\n".join(filter(None, texts))
    return ModelReply(text, text_at(body, "id") or None, is_stored=body.get("store") is not False)


def is_last(data: bytes) -> bool:
    return any(ending.encode() in data for ending in _ENDINGS) and json_object(data).get("type") in _ENDINGS


def streamed_reply(events: list[Body], ended: bool) -> ModelReply:
    last = next((event for event in reversed(events) if "response" in event), {})
    reply = reply_in(object_at(last, "response"))
    if last.get("type") not in _ANSWERED:
        return reply._replace(text="")
    # Some servers leave the output out of their last event.
    deltas = (text_at(event, "delta") for event in events if event.get("type") == "response.output_text.delta")
    return reply._replace(text=reply.text or "".join(deltas))


def _items(body: Body) -> list[Body]:
    given = body.get("input")
    if isinstance(given, str):
        return [{"role": "user", "content": given}]
    if given is not None and objects_in(given) != given:
        raise Invalid("input: must be text, or a list of items.")
    return objects_in(given)


def _as_message(item: Body, is_last: bool) -> Body:
    if "role" in item:
        return item
    if item.get("type") in ("item_reference", None) and not is_last:
        return {"role": "assistant", "content": _REFERRED_REPLY}
    if item.get("type") == "function_call":
        return {"role": "assistant", "tool_calls": [{"function": item}]}
    return {"role": "tool", "content": item.get("output")}
