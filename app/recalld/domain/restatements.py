"""Where a message states or repeats a fact."""

from typing import Literal, NamedTuple

from recalld.domain.records import Span

Sense = Literal["states", "repeats", "asks", "names", "other"]
"""How a sentence bears on the fact.

- `states`: this clause says it.
- `repeats`: it quotes the fact, or takes it for granted ("given your nut allergy").
- `asks`: it names the fact's value in a question, or with "I" or "you".
- `names`: it only names the value, so the chat around it decides.
- `other`: it gives the same value to somebody else.
"""


class Restatement(NamedTuple):
    """A span of a message, and how it bears on a fact."""

    span: Span
    sense: Sense
