"""Summaries that the LLM writes, held to the memories that it was shown."""

from functools import lru_cache, partial
from itertools import accumulate
from typing import TYPE_CHECKING

from recalld.domain.records import Record
from recalld.inference import prompts
from recalld.inference.llm_errors import LLMError
from recalld.services.core.llm import consult
from recalld.services.core.runtime import Runtime
from recalld.services.profile.lines import as_line
from recalld.text.sentences import sentence_spans
from recalld.text.tokens import count_tokens
from recalld.understanding import is_grounded

if TYPE_CHECKING:
    from recalld.inference.llm import LLM


def written_summary(runtime: Runtime, memories: list[Record], budget: int, now: float) -> tuple[str, list[Record]]:
    """Return the LLM's summary, which is empty if it failed, and the memories that it was written from."""
    lines = [as_line(memory, now) for memory in memories]
    fitting = sum(total <= prompts.MOST_MATERIAL_TOKENS for total in accumulate(map(count_tokens, lines)))
    ask = partial(_write, texts=tuple(lines[:fitting]), budget=budget)
    return (consult(runtime, memories[0].owner, ask) if fitting else None) or "", memories[:fitting]


# The key is the material itself, so a change to any memory that a summary rests on is a miss.
@lru_cache(maxsize=256)
def _write(llm: "LLM", texts: tuple[str, ...], budget: int) -> str:
    text, source = prompts.summarise(llm, list(texts), budget), "\n".join(texts)
    fitting = [(start, end) for start, end in sentence_spans(text) if count_tokens(text[:end]) <= budget]
    if not fitting or not all(is_grounded(text[start:end], source) for start, end in fitting):
        raise LLMError("ungrounded", "The LLM's summary is too long, or says what the memories do not.")
    return text[: fitting[-1][1]]
