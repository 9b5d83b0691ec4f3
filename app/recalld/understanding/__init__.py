"""All reading of language. The rest of the program imports these calls from here, and gets values of `domain`."""

from collections.abc import Iterator
from contextlib import contextmanager

from recalld.text.language import fitted_languages
from recalld.understanding.capture import is_command, read_message
from recalld.understanding.comparing import compare, is_meant, may_end
from recalld.understanding.echoes import stated_spans
from recalld.understanding.flags import asks, read_flags, says_something, unspoken_subject
from recalld.understanding.graph.hops import descriptions, hop
from recalld.understanding.graph.names import mentions_in
from recalld.understanding.graph.relations import names_in, relations_in
from recalld.understanding.grounding import grounded_fact, is_grounded, shown_to_llm
from recalld.understanding.memories import (
    ESSENTIAL_TOPICS,
    are_rival_tastes,
    has_one_value,
    is_essential,
    is_lasting,
    is_own_against_anothers,
    is_safety,
    profile_entries,
    read_memory,
    topic_keywords,
    without_hazards,
)
from recalld.understanding.questions import read_question
from recalld.understanding.questions.answers import (
    give_different_answers,
    is_about_somebody_else,
    says_it_of_another,
    wants_the_other_answer,
)
from recalld.understanding.questions.asking import is_negated
from recalld.understanding.questions.identifiers import about_another
from recalld.understanding.questions.paraphrases import may_ask_the_same, names_something_else
from recalld.understanding.quoting import borrowed_spans, quoted_turns
from recalld.understanding.readable import can_read
from recalld.understanding.reader import chosen_for, load_reader
from recalld.understanding.restating import restatements, search_terms, where_named
from recalld.understanding.rivals import fitted_rivals, may_withdraw, probe, probe_to_forget, shortlist

__all__ = [
    "ESSENTIAL_TOPICS",
    "about_another",
    "are_rival_tastes",
    "asks",
    "borrowed_spans",
    "can_read",
    "compare",
    "descriptions",
    "give_different_answers",
    "grounded_fact",
    "has_one_value",
    "hop",
    "is_about_somebody_else",
    "is_command",
    "is_essential",
    "is_grounded",
    "is_lasting",
    "is_meant",
    "is_negated",
    "is_own_against_anothers",
    "is_safety",
    "load_reader",
    "may_ask_the_same",
    "may_end",
    "may_withdraw",
    "mentions_in",
    "names_in",
    "names_something_else",
    "probe",
    "probe_to_forget",
    "profile_entries",
    "quoted_turns",
    "read_flags",
    "read_memory",
    "read_message",
    "read_question",
    "reading_for",
    "relations_in",
    "restatements",
    "says_it_of_another",
    "says_something",
    "search_terms",
    "shortlist",
    "shown_to_llm",
    "stated_spans",
    "topic_keywords",
    "unspoken_subject",
    "wants_the_other_answer",
    "where_named",
    "without_hazards",
]


@contextmanager
def reading_for(embedding_model: str) -> Iterator[None]:
    """Read with the reader that goes with an embedding model.

    Its files are loaded now, so that a faulty install fails at the start and no request waits for them.
    """
    with chosen_for(embedding_model):
        load_reader()
        fitted_rivals()
        fitted_languages()
        yield
