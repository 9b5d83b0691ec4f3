"""Raises the row of a table that a question picks out by its values, such as a name or a number.

The ranker puts that row first, but doubts that it answers: a row has few of a question's words and reads like no prose.
"""

import re

from recalld.domain.question import Question
from recalld.domain.results import Results
from recalld.ranking import weights
from recalld.services.search.recall import RELEVANCE_FLOOR
from recalld.services.search.searcher import Searcher
from recalld.text.table_lines import cells_of, is_table
from recalld.text.terms import terms

# Set by hand: well over the floor, and under a record that more likely answers than not.
_RELEVANCE = 0.3
_MOST_NAMED = 3  # A value that more rows have picks out none.
_SMALL_NUMBER_OR_YEAR = re.compile(r"\d{1,3}|(?:19|20)\d\d|\w")


def raise_named(search: Searcher, question: Question, found: Results) -> Results:
    """Raise the rows that have the most of their cells spelled out in the question."""
    if search.request.method not in ("ranker", "exact"):
        return found
    asked = set(question.terms)
    tables = {key: each for key, each in found.items() if each.document and is_table(each.record.text)}
    named = {key: _evidence(each.record.text, asked) for key, each in tables.items()}
    most = max(named.values(), default=0)
    best = [tables[key] for key, evidence in named.items() if evidence == most]
    if most < 2 or len(best) > _MOST_NAMED:
        return found
    return {**found, **{each.key: weights.raised(each, _RELEVANCE, RELEVANCE_FLOOR, "row") for each in best}}


def _evidence(table: str, asked: set[str]) -> int:
    """Count what speaks for the table's best row: two for an id, one for a word, and one for naming a column too."""
    header, *rows = table.split("\n")
    best = 0
    for row in rows:
        values = (set(terms(cell)) for cell in cells_of(row))
        named = {term for value in values if value <= asked for term in value}
        words = [term for term in named if not _SMALL_NUMBER_OR_YEAR.fullmatch(term)]
        best = max(best, sum(2 if any(map(str.isdigit, term)) else 1 for term in words))
    return best and best + (not asked.isdisjoint(terms(header)))
