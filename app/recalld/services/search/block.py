"""Fills a context block line by line, within a budget, saying nothing twice."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from recalld.domain.records import to_datetime
from recalld.domain.results import Key, SearchResult, without_spans
from recalld.text import fence
from recalld.text.terms import terms
from recalld.text.tokens import count_tokens
from recalld.understanding import is_negated, says_something

_FENCE_TOKENS = count_tokens(fence.fenced([""]))
_MOST_LABEL_CHARACTERS = 80
# Under this, a line is labelled "low confidence". Set by hand: little better than even odds.
_LOW_CONFIDENCE_THRESHOLD = 0.6
_LEAST_SHARE = 120
"""The tokens that one record may take however small a third of the budget is."""
_DOUBT_NOTE = "{} notes, marked unsure, could each be the answer. Ask the user which one is meant."
_PIN_NOTE = "Pinned notes that did not fit: {}."
_POLICY_NOTE = "Where they disagree, a policy stands above what anyone said."


class BlockLine(NamedTuple):
    """One line of a context block, with the result that it quotes and its sort key."""

    result: SearchResult
    quote: str
    text: str
    rank: tuple[int, int, int]


class Block:
    """A context block that is being filled within a token budget."""

    def __init__(self, max_tokens: int, asked: Sequence[str], rivals: Sequence[SearchResult]) -> None:
        self._max_tokens, self._asked, self._rivals = max_tokens, asked, rivals
        self._left = max_tokens - _FENCE_TOKENS
        self._lines: dict[Key, BlockLine] = {}
        self._share = max(max_tokens // 3, _LEAST_SHARE)
        self._pins: set[Key] = set()
        self._pinned_texts: set[tuple[str | None, ...]] = set()
        self._has_room_for_pin_note = False
        self._notes: list[str] = []
        self._said: dict[tuple[object, ...], set[date | None]] = {}

    @property
    def omitted_pins(self) -> int:
        """How many pinned memories are missing, or cut short, for lack of room."""
        return sum(key not in self._lines or _is_cut(self._lines[key]) for key in self._pins)

    def pin(self, safety: Sequence[SearchResult], others: Sequence[SearchResult]) -> None:
        """Add the safety pins in all of the budget, then the others in what they leave of its first half."""
        reserved = max(self._left - self._max_tokens // 2, 0)
        # A long one goes last, so that it cannot crowd out several short ones.
        for result in sorted(safety, key=lambda result: count_tokens(result.record.text) > self._share):
            self._pin(result, self._left)
        kept = 1 if self.omitted_pins else max(len(self._lines), 1)
        self._left -= reserved
        for result in others:
            self._pin(result, self._share)
        self._left += reserved
        if self.omitted_pins:
            self._reserve_pin_note(kept)

    def add(self, result: SearchResult, beside: SearchResult | None = None) -> bool:
        """Add a line for the result unless it has ended, repeats another or does not fit.

        Return whether it was added.
        """
        if result.ended or result.key in self._lines or self._is_said(result):
            return False
        line = self._line(result, self._share, beside)
        return bool(line and (beside or not self._repeats(result, line.quote)) and self._put(line))

    def note_doubt(self) -> None:
        """Add the note that several memories could be the answer.

        Call it before adding the rivals, so that none is shown as the answer for lack of room.
        """
        if self._rivals:
            self._note(_DOUBT_NOTE.format(len(self._rivals)))

    def lines(self) -> list[BlockLine]:
        """Return the lines in the order in which they are shown."""
        return sorted(self._lines.values(), key=lambda line: line.rank)

    def text(self) -> str:
        """Return the fenced block with its notes."""
        lines = self.lines()
        if {line.result.record.namespace == "policy" for line in lines} == {True, False}:
            self._note(_POLICY_NOTE)
        shown = [*(line.text for line in lines), *self._notes] if lines else []
        if self._has_room_for_pin_note and self.omitted_pins:
            shown.append(_PIN_NOTE.format(self.omitted_pins))
        return fence.fenced(shown)

    def _pin(self, result: SearchResult, most_tokens: int) -> None:
        """Add a pinned memory, unless it has ended or is a repeat.

        Only the very same text makes a pin a repeat: "25 mg" and ".25 mg" have the same terms.
        """
        record = result.record
        said = record.name, record.key, record.text
        if result.ended or said in self._pinned_texts:
            return
        self._pinned_texts.add(said)
        self._pins.add(result.key)
        if (line := self._line(result, most_tokens)) and self._put(line):
            self._repeats(result, line.quote)  # Notes it as said, for the lines that follow.

    def _reserve_pin_note(self, kept: int) -> None:
        """Set room aside for the note on omitted pins, at the cost of the last lines beyond the first `kept`."""
        note = _PIN_NOTE.format(len(self._pins))
        while _cost(note) > self._left and len(self._lines) > kept:
            self._left += _cost(self._lines.popitem()[1].text)
        self._has_room_for_pin_note = self._spend(note)

    def _line(self, result: SearchResult, most_tokens: int, beside: SearchResult | None = None) -> BlockLine | None:
        labels = list(self._labels(result))
        room = min(self._left - _cost(fence.line(labels, "")), most_tokens)
        quote = self._quote(result, room) if room > 0 else ""
        return BlockLine(result, quote, fence.line(labels, quote), self._rank(result, beside)) if quote else None

    def _put(self, line: BlockLine) -> bool:
        if fits := self._spend(line.text):
            self._lines[line.result.key] = line
        return fits

    def _note(self, text: str) -> None:
        if self._spend(text):
            self._notes.append(text)

    def _spend(self, text: str) -> bool:
        cost = _cost(text)
        if cost > self._left:
            return False
        self._left -= cost
        return True

    def _is_said(self, result: SearchResult) -> bool:
        return any((result.record.owner, link.number) in self._lines for link in result.sources)

    def _repeats(self, result: SearchResult, quote: str) -> bool:
        """Record the quote, and return whether the block already has the same words from the same person.

        Events of different days are no repeats: the thing may have happened twice.
        """
        record, words = result.record, terms(quote) or [quote]
        day = record.local_time.date() if record.kind == "event" else None
        days = self._said.setdefault(
            (record.name, record.key, record.namespace == "policy", is_negated(quote), *words), set()
        )
        repeats = bool(days) and (day is None or not days.isdisjoint({day, None}))
        days.add(day)
        return repeats

    def _quote(self, result: SearchResult, room: int) -> str:
        """Return an excerpt without what is stale or in the block already, or "" if the rest states nothing."""
        said = [link for link in result.stated if (result.record.owner, link.number) in self._lines]
        text = fence.without_blocks(without_spans(result.record.text, [*result.stale, *said]))
        quote = fence.excerpt(text, result.span, self._asked, room)
        is_scrap = (result.stale or said) and not says_something(quote)
        return "" if is_scrap else quote

    def _rank(self, result: SearchResult, beside: SearchResult | None) -> tuple[int, int, int]:
        if beside:
            section, position, _ = self._lines[beside.key].rank
            earlier = (result.record.occurred_at, result.key) < (beside.record.occurred_at, beside.key)
            return section, position, -1 if earlier or result.record.scope != beside.record.scope else 1
        return 0 if result.record.pinned else 1 if result.record.namespace == "policy" else 2, len(self._lines), 0

    def _labels(self, result: SearchResult) -> Iterator[str]:
        record = result.record
        yield record.local_time.date().isoformat()
        yield _source_label(result)
        if result.held_then and record.superseded_at:
            yield f"held until {to_datetime(record.superseded_at).date()}"
        if result.owner.kind == "space":
            yield f"space {result.owner.name}"
        if record.scope:
            yield f"only in {record.scope[-_MOST_LABEL_CHARACTERS:]}"
        if about := [each for each in (record.key, *record.keywords) if each and each not in record.text]:
            yield f"about: {', '.join(about)}"[:_MOST_LABEL_CHARACTERS]
        if record.confidence < _LOW_CONFIDENCE_THRESHOLD:
            yield "low confidence"
        if any(rival.key == result.key for rival in self._rivals):
            yield "unsure"
        elif result.disputes and not result.taught:
            yield "disputed"


def _cost(text: str) -> int:
    """Count the tokens of a line with its line break."""
    return count_tokens(text) + 1


def _is_cut(line: BlockLine) -> bool:
    return fence.GAP in line.quote and count_tokens(line.quote) < count_tokens(line.result.record.text)


def _source_label(result: SearchResult) -> str:
    record = result.record
    if result.document:
        parts = (
            f"document {result.document[1]}",
            record.heading,
            record.page and f"page {record.page}",
            record.location,
        )
        return ", ".join(part[-_MOST_LABEL_CHARACTERS:] for part in parts if part)
    if record.kind == "event":
        speaker = record.name or record.author
        return f"{record.role} {speaker} said" if speaker else f"{record.role} said"
    if record.namespace == "policy":
        return "policy"
    if record.captured:
        return "user said once" if record.candidate else "user said"
    return f"noted by {record.author}" if record.author else "noted"
