"""How records that state the same fact share the results: one place for each fact, and the current one first."""

from collections.abc import Mapping, Sequence

from recalld.ranking.places import Key, Place, mentioned, without
from recalld.ranking.weights import log_odds

_FEW_CHARACTERS = 24
_CLEARLY_BETTER = 1.5
"""In log-odds."""


def fold(places: Mapping[Key, Place], terms: Sequence[str]) -> list[Place]:
    """A memory takes the place of an event that states it, unless it is the rest of the event that matched."""
    folded: set[Place] = set()
    for event in [place for place in places.values() if place.stated]:
        keys = {(event.record.owner, tie.number) for tie in event.stated}
        memories = [places[key] for key in keys if key in places and not places[key].ended]
        if not memories:
            continue
        best = max(memories, key=lambda memory: memory.score)
        if _keeps_its_place(event, best, memories, terms):
            event.stand_in_for(best, "folded")
            folded.update(memories)
        else:
            if not event.ended and event.taught != "wrong":
                best.stand_in_for(event, "folded")
            folded.add(event)
    return [place for place in places.values() if place not in folded]


def most_folded(places: Mapping[Key, Place]) -> int:
    """How many places folding can free at most."""
    return sum((place.record.owner, tie.number) in places for place in places.values() for tie in place.stated)


def is_about_the_stale_part(place: Place, terms: Sequence[str]) -> bool:
    if place.ended:
        return True
    text = place.record.text
    rest = without(text, place.stale)
    in_stale = mentioned(terms, " ".join(text[tie.start : tie.end] for tie in place.stale))
    return _is_slight(rest) or (bool(in_stale) and len(in_stale) >= len(mentioned(terms, rest)))


def hand_over(outdated: Place, current: Sequence[Place], floor: float, *, stale_matched: bool) -> list[Place]:
    """Returns the current facts that an outdated place has to stay below.

    Where the stale words are what matched, the current fact is the answer, whatever its own words are.
    """
    if not stale_matched:
        return [fact for fact in current if fact.fits]
    for fact in current:
        fact.stand_in_for(outdated, "current")
    # An ended memory is here only because the caller asked for such.
    if outdated.record.kind != "memory":
        outdated.fits = False
        outdated.rescore(outdated.score if current else min(outdated.score, outdated.relevance * floor), "outdated")
    return list(current)


def _keeps_its_place(event: Place, best: Place, memories: Sequence[Place], terms: Sequence[str]) -> bool:
    if event.ended or event.taught == "wrong" or any(memory.taught for memory in memories):
        return False
    if event.taught:
        return True
    numbers = {memory.record.number for memory in memories}
    rest = without(event.record.text, [*event.stale, *(tie for tie in event.stated if tie.number in numbers)])
    if mentioned(terms, rest) - mentioned(terms, " ".join(memory.record.text for memory in memories)):
        return event.score > best.score
    return not _is_slight(rest) and log_odds(event.relevance) - log_odds(best.relevance) > _CLEARLY_BETTER


def _is_slight(text: str) -> bool:
    return len(text) - text.count("\n") < _FEW_CHARACTERS
