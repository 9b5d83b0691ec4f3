"""Judges the lines of a context against the marks of a life, in the same way for every system."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from recalld.text.terms import terms
from training.marks import Life, Probe

# The share of a fact's terms that a line must have to state it: one from the fact's own message, and any other.
_OWN_OVERLAP, _OTHER_OVERLAP = 0.5, 0.75


class Line(NamedTuple):
    """A line of a context, with the positions of the messages that it came from."""

    text: str
    messages: frozenset[int]
    pinned: bool = False


class Judge:
    """What a life's facts say, and how they bear on each other."""

    def __init__(self, life: Life) -> None:
        self._life = life
        self.stated = cache(self._stated)
        self._terms = {n: _terms(life.messages[each.message].text[slice(*each.span)]) for n, each in life.facts.items()}
        self._same, self._later, self._related = defaultdict(set), defaultdict(set), defaultdict(set)
        for number, fact in life.facts.items():
            for earlier, relation in fact.relations.items():
                for links in (self._related, *([self._same] if relation == "same" else [])):
                    links[earlier].add(number)
                    links[number].add(earlier)
                self._later[earlier].add(number)

    def _stated(self, line: Line) -> set[int]:
        """Return the facts that a line states."""
        has, found = _terms(line.text), set()
        for number, wanted in self._terms.items():
            is_own, shared = self._life.facts[number].message in line.messages, len(wanted & has)
            if shared >= (_OWN_OVERLAP * len(wanted) if is_own else max(_OTHER_OVERLAP * len(wanted), 2)):
                found.add(number)
        return found

    def needed(self, probe: Probe) -> list[set[int]]:
        """Return, for each thing that a probe needs, the facts that say it."""
        return [_reached([number], self._same) for number in probe.need]

    def is_on_topic(self, probe: Probe, line: Line) -> bool:
        facts = self._life.facts
        if probe.sort == "last_chat" and any(self._chat(at) == self._chat(-1) for at in line.messages):
            return True
        plans = [number for number in facts if probe.sort == "upcoming" and facts[number].type == "plan"]
        on_topic = _reached([*probe.need, *probe.ok, *plans], self._related)
        return bool(self.stated(line) & (facts.keys() if probe.sort == "profile" else on_topic))

    def stale(self, lines: Sequence[Line]) -> set[int]:
        """Return the ended facts that the lines state without anything that changed them."""
        stated = set().union(*map(self.stated, lines))
        ended = (number for number in stated if self._life.facts[number].retired_by is not None)
        return {number for number in ended if stated.isdisjoint(self._changes(number))}

    def outcomes(self, probe: Probe, lines: Sequence[Line]) -> Iterator[tuple[str, bool]]:
        """Yield the name of a measure, and whether it applies."""
        stated, unpinned = set().union(*map(self.stated, lines)), [line for line in lines if not line.pinned]
        if probe.need:
            yield "has what it needs", all(stated & each for each in self.needed(probe))
        yield "an old fact without its correction", bool(self.stale(lines))
        for line in unpinned:
            yield "lines off topic", not self.is_on_topic(probe, line)
        if probe.sort == "general":
            yield "general: only pins", not unpinned

    def _changes(self, number: int) -> set[int]:
        """An exception that was told while the fact still held does not correct it."""
        facts, same = self._life.facts, _reached([number], self._same)
        later = (each for each in _reached(same, self._later) - same if facts[each].message >= facts[number].retired_by)
        return _reached(list(later), self._same)

    def _chat(self, position: int) -> int:
        return self._life.messages[position].chat


def _terms(text: str) -> set[str]:
    return set(terms(text)) or set(text.lower().strip(".").split())


def _reached(starts: Collection[int], links: dict[int, set[int]]) -> set[int]:
    reached, left = set(), list(starts)
    while left:
        if (number := left.pop()) not in reached:
            reached.add(number)
            left += links.get(number, ())
    return reached
