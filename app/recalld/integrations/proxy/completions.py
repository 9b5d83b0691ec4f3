"""OpenAI's chat completions, as an `Api`."""

from recalld.errors import Invalid
from recalld.integrations.placing import appended
from recalld.integrations.proxy.messages import SYSTEM_ROLES, Body, object_at, objects_in, text_of
from recalld.integrations.proxy.reading import before_question
from recalld.services.events.proxied import ModelReply

PATH = "chat/completions"


def messages(body: Body) -> list[Body]:
    if objects_in(found := body.get("messages")) != found:
        raise Invalid("messages: must be a list of messages.")
    return objects_in(found)


def with_context(body: Body, stable: str, recalled: str) -> Body:
    sent, for_system = before_question(body["messages"], stable, recalled, "text")
    if for_system:
        # Many chat templates take no second system message.
        first = sent.pop(0) if sent and sent[0].get("role") in SYSTEM_ROLES else {"role": "system"}
        sent.insert(0, {**first, "content": appended(first.get("content"), for_system)})
    return {**body, "messages": sent}


def reply_in(body: Body) -> ModelReply:
    return ModelReply(text_of(object_at(_first_choice(body), "message")))


def is_last(data: bytes) -> bool:
    return data == b"[DONE]"


def streamed_reply(events: list[Body], ended: bool) -> ModelReply:
    choices = [_first_choice(event) for event in events]
    failed = any(event.get("error") for event in events)
    finished = ended or any(choice.get("finish_reason") for choice in choices)
    text = "".join(text_of(object_at(choice, "delta")) for choice in choices)
    return ModelReply(text if finished and not failed else "")


def _first_choice(completion: Body) -> Body:
    return next((choice for choice in objects_in(completion.get("choices")) if not choice.get("index")), {})
