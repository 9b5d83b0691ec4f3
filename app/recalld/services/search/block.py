"""Fills a context block line by line, within a budget, saying nothing twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from recalld.domain.records import to_datetime
from recalld.domain.results import Key, SearchResult, without_spans
from recalld.schemas.context import Reason
from recalld.text import fence, table_lines
from recalld.text.terms import mentioned, terms
from recalld.text.tokens import count_tokens
from recalld.understanding import is_negated, says_something

_FENCE_TOKENS = count_tokens(fence.fenced([""]))
_MOST_LABEL_CHARACTERS = 80
_SHORTEST_LINE_TOKENS = 16
_OTHERS = 2
# Under this, a line is labelled "low confidence". Set by hand: little better than even odds.
_LOW_CONFIDENCE_THRESHOLD = 0.6
_LEAST_SHARE = 120
"""The tokens that one record may take however small a third of the budget is."""
_LONE_DOUBT_NOTE = "The note marked unsure may have changed since."
_DOUBT_NOTE = "{} notes, marked unsure, could each be the answer. Ask the user which one is meant."
_PIN_NOTE = "Pinned notes that did not fit: {}."
_POLICY_NOTE = "Where they disagree, a policy stands above what anyone said."
_CHANGE_NOTE = "Where notes disagree, the latest holds."
_EARLIER, _LATEST = "earlier", "latest"
_MARK_TOKENS = count_tokens(f"; {_EARLIER}")
_LEAST_SAID = 0.7
"""The share of a memory's terms that a line of its source must show to stand for it."""


@dataclass(frozen=True)
class BlockLine:
    """One line of a context block, with the result that it quotes."""

    result: SearchResult
    reason: Reason
    labels: list[str]
    quote: str

    def marked(self, *marks: str) -> str:
        return fence.line([*self.labels[:2], *marks, *self.labels[2:]], self.quote, keep_lines=True)

    @cached_property
    def text(self) -> str:
        return self.marked()

    @cached_property
    def cost(self) -> int:
        return _cost(self.text)

    @cached_property
    def said(self) -> tuple[tuple[object, ...], date | None]:
        """Who said which words, and for an event on which day."""
        record, words = self.result.record, terms(self.quote) or [self.quote]
        day = record.local_time.date() if record.kind == "event" else None
        return (record.name, record.key, record.namespace == "policy", is_negated(self.quote), *words), day


class Block:
    """A context block that is being filled within a token budget.

    Lines on one matter form a group, which is shown together and in the order of time.
    """

    def __init__(self, max_tokens: int, asked: Sequence[str], rivals: Sequence[SearchResult]) -> None:
        self._max_tokens, self._asked, self._rivals = max_tokens, asked, rivals
        self._left = max_tokens - _FENCE_TOKENS
        self._lines: dict[Key, BlockLine] = {}
        self._groups: dict[Key, list[Key]] = {}
        self._marks: dict[Key, str] = {}
        self.share = max(max_tokens // 3, _LEAST_SHARE)
        """The most tokens that one record may take."""
        self._pins: set[Key] = set()
        self._pinned_texts: set[tuple[str | None, ...]] = set()
        self._has_room_for_pin_note = False
        self._notes: list[str] = []
        self._said: dict[tuple[object, ...], set[date | None]] = {}

    @property
    def omitted_pins(self) -> int:
        """How many pinned memories are missing, or cut short, for lack of room."""
        return sum(key not in self._lines or _is_cut(self._lines[key]) for key in self._pins)

    @property
    def is_full(self) -> bool:
        return self._left < _SHORTEST_LINE_TOKENS

    def pin(self, safety: Sequence[SearchResult], others: Sequence[SearchResult]) -> None:
        """Add the safety pins in all of the budget, then the others in what they leave of its first half."""
        reserved = max(self._left - self._max_tokens // 2, 0)
        # A long one goes last, so that it cannot crowd out several short ones.
        for result in sorted(safety, key=lambda result: count_tokens(result.record.text) > self.share):
            self._pin(result, self._left)
        kept = 1 if self.omitted_pins else max(len(self._lines), 1)
        self._left -= reserved
        for result in others:
            self._pin(result, self.share)
        self._left += reserved
        if self.omitted_pins:
            self._reserve_pin_note(kept)

    def add(
        self, result: SearchResult, reason: Reason, most_tokens: int, later: Sequence[SearchResult] = ()
    ) -> BlockLine | None:
        """Add a line for the result, with lines for the `later` statements on its matter, oldest first.

        Return the line, or None if the result has ended, is said already, or does not fit with what came later.
        """
        if result.ended or self._saying(result) or not (line := self._line(result, reason, most_tokens)):
            return None
        if self._repeated(line):
            return None
        new = self._lines_of(later, most_tokens)
        if line.cost + self._cost_of(new, len(later)) > self._left:
            return None
        self._put(line)
        self._follow(result, later, new)
        return line

    def add_later(self, result: SearchResult, later: Sequence[SearchResult]) -> None:
        """Add the later statements on the matter of a line that is in the block whatever they say, such as a pin's."""
        if self._cost_of(new := self._lines_of(later, self.share), len(later)) <= self._left:
            self._follow(result, later, new)

    def join(self, one: SearchResult, other: SearchResult) -> None:
        """Show two lines together."""
        group = list(dict.fromkeys([*self._groups[one.key], *self._groups[other.key]]))
        self._groups |= dict.fromkeys(group, group)

    def note_doubt(self) -> None:
        """Add the note that several memories could be the answer.

        Call it before adding the rivals, so that none is shown as the answer for lack of room.
        """
        if self._rivals:
            self._note(_DOUBT_NOTE.format(len(self._rivals)) if len(self._rivals) > 1 else _LONE_DOUBT_NOTE)

    def lines(self, *, by_time: bool = False) -> list[BlockLine]:
        """Return the pins, the policies and the others: each group where its first line was added, or `by_time`."""
        added = {key: (_section(line.result), at) for at, (key, line) in enumerate(self._lines.items())}

        def position(key: Key) -> tuple[object, ...]:
            section, at = min(added[each] for each in self._groups[key])
            record = self._lines[key].result.record
            place = () if by_time and section == _OTHERS else (at, not record.scope)
            return section, place, record.occurred_at, key

        return [self._lines[key] for key in sorted(self._lines, key=position)]

    def text(self, lines: Sequence[BlockLine]) -> str:
        """Return the fenced block of these lines of it, with its notes."""
        if {line.result.record.namespace == "policy" for line in lines} == {True, False}:
            self._note(_POLICY_NOTE)
        if self._marks and not self._rivals:
            self._note(_CHANGE_NOTE)
        shown = [line.marked(mark) if (mark := self._marks.get(line.result.key)) else line.text for line in lines]
        shown += self._notes if lines else []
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
        if (line := self._line(result, "pinned", most_tokens)) and line.cost <= self._left:
            self._put(line)

    def _reserve_pin_note(self, kept: int) -> None:
        """Set room aside for the note on omitted pins, at the cost of the last lines beyond the first `kept`."""
        note = _PIN_NOTE.format(len(self._pins))
        while _cost(note) > self._left and len(self._lines) > kept:
            self._left += self._lines.popitem()[1].cost
        self._has_room_for_pin_note = self._spend(note)

    def _line(self, result: SearchResult, reason: Reason, most_tokens: int, least: int = 0) -> BlockLine | None:
        labels = list(self._labels(result))
        room = max(min(self._left - _cost(f"- [{'; '.join(labels)}] "), most_tokens), least)
        quote = self._quote(result, room) if room > 0 else ""
        return BlockLine(result, reason, labels, quote) if quote else None

    def _lines_of(self, later: Sequence[SearchResult], most_tokens: int) -> list[BlockLine]:
        """Return the lines that these need, though there may be no room for them."""
        lines = (self._line(each, "later", most_tokens, most_tokens) for each in later if not self._saying(each))
        return [line for line in lines if line and not self._repeated(line)]

    def _cost_of(self, new: Sequence[BlockLine], later: int) -> int:
        return sum(line.cost for line in new) + (_MARK_TOKENS * (later + 1) if later else 0)

    def _follow(self, earlier: SearchResult, later: Sequence[SearchResult], new: Sequence[BlockLine]) -> None:
        for line in new:
            self._put(line)
        shown = [each.result for each in map(self._saying, later) if each and each.result.key != earlier.key]
        for each in shown:
            self.join(earlier, each)
        # Between scopes it is not time that decides.
        shown = [each for each in shown if each.record.scope == earlier.record.scope]
        for each in shown:
            self._mark(earlier.key, _EARLIER)
            self._mark(each.key, self._marks.get(each.key, _LATEST) if each is shown[-1] else _EARLIER)

    def _mark(self, key: Key, mark: str) -> None:
        self._left -= 0 if key in self._marks else _MARK_TOKENS
        self._marks[key] = mark

    def _put(self, line: BlockLine) -> None:
        key, (words, day) = line.result.key, line.said
        self._left -= line.cost
        self._lines[key], self._groups[key] = line, [key]
        self._said.setdefault(words, set()).add(day)

    def _note(self, text: str) -> None:
        if self._spend(text):
            self._notes.append(text)

    def _spend(self, text: str) -> bool:
        cost = _cost(text)
        if cost > self._left:
            return False
        self._left -= cost
        return True

    def _saying(self, result: SearchResult) -> BlockLine | None:
        """Return the line of this result, or of a turn whose quote states it."""
        if own := self._lines.get(result.key):
            return own
        sources = [
            self._lines[key] for key in result.keys_of(each.number for each in result.sources) if key in self._lines
        ]
        wanted = set(terms(" ".join(claim.text for claim in result.record.claims or ()))) if sources else set()
        for line in sources:
            if not _is_cut(line) or len(mentioned(wanted, line.quote)) >= _LEAST_SAID * len(wanted):
                return line
        return None

    def _repeated(self, line: BlockLine) -> bool:
        """Whether the block already has the same words from the same person.

        Events of different days are no repeats: the thing may have happened twice.
        """
        words, day = line.said
        days = self._said.get(words, set())
        return bool(days) and (day is None or day in days or None in days)

    def _quote(self, result: SearchResult, room: int) -> str:
        """Return an excerpt without what is stale or in the block already, or "" if the rest states nothing."""
        if result.document and table_lines.is_table(result.record.text):
            return table_lines.excerpt(result.record.text, self._asked, room)
        said = [link for link in result.stated if (result.record.owner, link.number) in self._lines]
        text = fence.without_blocks(without_spans(result.record.text, [*result.stale, *said]))
        quote = fence.excerpt(text, result.span, self._asked, room)
        is_scrap = (result.stale or said) and not says_something(quote)
        return "" if is_scrap else quote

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


def _section(result: SearchResult) -> int:
    return 0 if result.record.pinned else 1 if result.record.namespace == "policy" else _OTHERS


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
