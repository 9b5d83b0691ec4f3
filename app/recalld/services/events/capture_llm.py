"""Extraction by an LLM, held to what the message says, with the built-in way behind it."""

from recalld.domain.facts import PINNED_TYPES, Fact, Turn
from recalld.inference import prompts
from recalld.inference.llm_errors import LLMError
from recalld.services.core.llm import consult, report
from recalld.services.core.runtime import Runtime
from recalld.text.tokens import count_tokens
from recalld.understanding import grounded_facts, is_command, is_grounded, words_for_llm


def extract_with_llm(runtime: Runtime, owner: int, turn: Turn, built_in: list[Fact]) -> list[Fact]:
    """Extract a turn's facts with the LLM, falling back on the built-in reader."""
    message, previous = words_for_llm(turn)
    # A command has been carried out already, and the LLM's wording would store it a second time.
    if not message or is_command(turn.text) or count_tokens(message) > prompts.MOST_MATERIAL_TOKENS:
        return built_in
    proposed = consult(runtime, owner, lambda llm: prompts.extract(llm, message, previous, turn.time.date()))
    if proposed is None:
        return built_in
    facts = grounded_facts(proposed, turn)
    if doubted := len(facts) < len(proposed):
        report(runtime, owner, LLMError("ungrounded", "The LLM gave a fact that the message does not state."))
    needed = [fact for fact in built_in if doubted or fact.confirmed or fact.type in PINNED_TYPES]
    return needed + [fact for fact in facts if not any(is_grounded(fact.text, other.text) for other in needed)]
