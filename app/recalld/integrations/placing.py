"""Where memory goes in a prompt: the pins in the system message, the rest before the user's last message.

Model servers cache a prompt by its prefix, so a block that changes with each question must come late.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from recalld.text.tokens import count_tokens

# Ollama's context on most machines. It drops the oldest messages beyond it, and tells nobody.
_SMALLEST_WINDOW = 4096
_TOKENS_PER_MESSAGE = 5


def appended(content: Any, block: str, part_type: str = "text") -> Any:
    """Return a message's content, a string or a list of parts, with the block after it."""
    if isinstance(content, list):
        return [*content, {"type": part_type, "text": block}]
    return f"{content}\n\n{block}" if content else block


def prepended(content: Any, block: str, part_type: str = "text") -> Any:
    """Return a message's content, a string or a list of parts, with the block before it."""
    if isinstance(content, list):
        return [{"type": part_type, "text": f"{block}\n\n"}, *content]
    return f"{block}\n\n{content}" if content else block


def surely_read(messages: Sequence[str], always_sent: Iterable[str], context_tokens: int) -> int:
    """Count the last messages that even a small context window holds, beside the system prompt, tools and memory."""
    room = _SMALLEST_WINDOW - context_tokens - sum(map(_cost, always_sent))
    for count, text in enumerate(reversed(messages)):
        if (room := room - _cost(text)) < 0:
            return count
    return len(messages)


def _cost(text: str) -> int:
    # What lies beyond this length need not be counted to know that it does not fit.
    return count_tokens(text[: 16 * _SMALLEST_WINDOW]) + _TOKENS_PER_MESSAGE
