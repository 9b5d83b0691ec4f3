"""The reasoning that a model server without a reasoning parser leaves in front of a reply."""

import re

_OPENED = re.compile(r"\s*<(think|thinking)>.*?</\1>", re.DOTALL)
# Some chat templates put the opening tag in the prompt. A reply that speaks of the tag has it after a blank or a quote.
_CLOSING = re.compile(r"(?<![ `'\"])</think>")


def without_thinking(reply: str) -> str:
    """Return what follows the reasoning."""
    if opened := _OPENED.match(reply):
        return reply[opened.end() :]
    closing = _CLOSING.search(reply)
    return reply[closing.end() :] if closing and "<think>" not in reply[: closing.start()] else reply
