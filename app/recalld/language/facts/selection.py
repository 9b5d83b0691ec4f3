"""Which remarks are kept, and where one holds several facts."""

from recalld.language.facts.worth import worth
from recalld.records import Span

KEPT_FROM = 0.5


def confidence_in(text: str, *, ordered: bool = False) -> float:
    return 1.0 if ordered else worth(text)


def separate(text: str) -> list[tuple[str, Span]]:
    return [(text, (0, len(text)))]
