"""Fills a context block line by line, within a budget, saying nothing twice."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from recalld.language import block as wording
from recalld.language.tokens import count_tokens
from recalld.ranking.places import Key, Place, without

_FENCE_TOKENS = count_tokens(wording.fenced([""]))
_LOW_CONFIDENCE = 0.6
_LEAST_SHARE = 120
"""The tokens that one record may take however small a third of the budget is."""
_POLICY_NOTE = "Where they disagree, a policy stands above what anyone said."


class Line(NamedTuple):
    place: Place
    quote: str
    text: str
    rank: tuple[int, int, int]


class Block:
    def __init__(self, max_tokens: int, terms: Sequence[str]) -> None:
        self._max_tokens, self._terms = max_tokens, terms
        self._left = max_tokens - _FENCE_TOKENS
        self._lines: dict[Key, Line] = {}
        self._notes: list[str] = []
        self.document_names: dict[Key, str] = {}

    def pin(self, places: Sequence[Place]) -> None:
        """In at most half the budget."""
        reserved = max(self._left - self._max_tokens // 2, 0)
        self._left -= reserved
        for place in places:
            self.add(place)
        self._left += reserved

    def add(self, place: Place, beside: Place | None = None) -> bool:
        if place.ended or place.key in self._lines or self._is_said(place):
            return False
        labels = list(self._labels(place))
        room = min(self._left - count_tokens(wording.line(labels, "")) - 1, max(self._max_tokens // 3, _LEAST_SHARE))
        quote = self._quote(place, room) if room > 0 else ""
        text = wording.line(labels, quote)
        if not quote or self._repeats(place, quote) or not self._spend(text):
            return False
        self._lines[place.key] = Line(place, quote, text, self._rank(place, beside))
        return True

    def doubt(self, rivals: Sequence[Place]) -> None:
        if rivals:
            self._note(f"Unsure: {len(rivals)} notes could each be what is meant. Ask which before you rely on one.")

    def lines(self) -> list[Line]:
        return sorted(self._lines.values(), key=lambda line: line.rank)

    def written(self) -> dict[str, Any]:
        lines = self.lines()
        if {line.place.record.namespace == "policy" for line in lines} == {True, False}:
            self._note(_POLICY_NOTE)
        text = wording.fenced([*(line.text for line in lines), *self._notes] if lines else [])
        return {"text": text, "tokens": count_tokens(text)}

    def _note(self, text: str) -> None:
        if self._spend(text):
            self._notes.append(text)

    def _spend(self, text: str) -> bool:
        cost = count_tokens(text) + 1
        if cost > self._left:
            return False
        self._left -= cost
        return True

    def _is_said(self, place: Place) -> bool:
        return any((place.record.owner, tie.number) in self._lines for tie in place.sources)

    def _repeats(self, place: Place, quote: str) -> bool:
        said = place.record.name, quote.casefold().rstrip(".!")
        return any(
            (line.place.record.name, line.quote.casefold().rstrip(".!")) == said for line in self._lines.values()
        )

    def _quote(self, place: Place, room: int) -> str:
        said = [tie for tie in place.stated if (place.record.owner, tie.number) in self._lines]
        text = wording.without_blocks(without(place.record.text, [*place.stale, *said]))
        return wording.excerpt(text, place.span, self._terms, room)

    def _rank(self, place: Place, beside: Place | None) -> tuple[int, int, int]:
        if beside:
            section, position, _ = self._lines[beside.key].rank
            earlier = (place.record.occurred_at, place.key) < (beside.record.occurred_at, beside.key)
            return section, position, -1 if earlier else 1
        return 0 if place.record.pinned else 1 if place.record.namespace == "policy" else 2, len(self._lines), 0

    def _labels(self, place: Place) -> Iterator[str]:
        record = place.record
        yield record.local_time.date().isoformat()
        if record.kind == "passage":
            yield "document"
        elif record.kind == "event":
            yield f"{record.name} ({record.role}) said" if record.name else f"{record.role} said"
        else:
            yield "policy" if record.namespace == "policy" else "user said" if record.captured else "noted"
        if place.owner.kind == "space":
            yield f"in {place.owner.name}"
        if record.confidence < _LOW_CONFIDENCE:
            yield "low confidence"
        if place.disputes:
            yield "disputed"
