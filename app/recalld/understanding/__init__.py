"""All reading of language. The rest of the program imports these calls from here, and gets values of `domain`."""

from recalld.understanding.changes.compare import compare
from recalld.understanding.changes.echoes import stated_spans
from recalld.understanding.changes.probes import probe_terms
from recalld.understanding.facts import extract, is_command, to_forget
from recalld.understanding.facts.forgetting import is_meant, terms_to_forget
from recalld.understanding.facts.grounding import grounded_facts, is_grounded, words_for_llm
from recalld.understanding.facts.quoting import quoted_turns
from recalld.understanding.flags import asks, read_flags, unspoken_subject
from recalld.understanding.graph.hops import descriptions, hop
from recalld.understanding.graph.names import mentions_in
from recalld.understanding.graph.relations import relations_in
from recalld.understanding.memories import (
    ESSENTIAL_TERMS,
    are_rival_tastes,
    is_essential,
    is_own_against_anothers,
    is_safety,
    profile_entries,
    read_claims,
    topic_keywords,
)
from recalld.understanding.questions import read_question
from recalld.understanding.questions.answers import (
    give_different_answers,
    is_about_somebody_else,
    wants_the_other_answer,
)
from recalld.understanding.questions.asking import is_negated
from recalld.understanding.questions.paraphrases import may_ask_the_same, names_something_else
from recalld.understanding.restating import restatements, search_terms, where_named

__all__ = [
    "ESSENTIAL_TERMS",
    "are_rival_tastes",
    "asks",
    "compare",
    "descriptions",
    "extract",
    "give_different_answers",
    "grounded_facts",
    "hop",
    "is_about_somebody_else",
    "is_command",
    "is_essential",
    "is_grounded",
    "is_meant",
    "is_negated",
    "is_own_against_anothers",
    "is_safety",
    "may_ask_the_same",
    "mentions_in",
    "names_something_else",
    "probe_terms",
    "profile_entries",
    "quoted_turns",
    "read_claims",
    "read_flags",
    "read_question",
    "relations_in",
    "restatements",
    "search_terms",
    "stated_spans",
    "terms_to_forget",
    "to_forget",
    "topic_keywords",
    "unspoken_subject",
    "wants_the_other_answer",
    "where_named",
    "words_for_llm",
]
