"""How records that state the same fact share the results: one place for each fact, and the current one first."""

from collections.abc import Mapping, Sequence

from recalld.domain.results import Key
from recalld.domain.results import Place
from recalld.domain.results import Tie
from recalld.domain.results import mentioned
from recalld.domain.results import without
from recalld.ranking.weights import log_odds

_FEW_CHARACTERS = 24
# In cosine.
_AS_CLOSE, _AS_CLOSE_WITH_WORDS = 0.04, 0.15
_SHARE_OF_COSINE = 0.5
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
            if not event.refuted:
                best.stand_in_for(event, "folded")
            folded.add(event)
    return [place for place in places.values() if place not in folded]


def keep_successors_waiting(places: Mapping[Key, Place]) -> None:
    """A memory that is dated ahead stays below the one that it will replace."""
    for place in places.values():
        if not (place.ended or place.held_then) and (
            successor := places.get((place.record.owner, place.record.superseded_by or 0))
        ):
            place.stand_in_for(successor, "current")
            successor.go_below(place, "current")


def most_folded(places: Mapping[Key, Place]) -> int:
    """How many places folding can free at most."""
    return sum((place.record.owner, tie.number) in places for place in places.values() for tie in place.stated)


def stale_that_matched(event: Place, terms: Sequence[str], cosines: Mapping[Key, float]) -> list[Tie]:
    """Those of an event's stale facts that the question is about. `cosines` cover the event and each of its facts."""
    text, facts = event.record.text, [*event.stale, *event.stated]
    rest = without(text, facts)
    shared = [len(mentioned(terms, text[tie.start : tie.end])) for tie in facts]
    most = max(shared)
    if len(mentioned(terms, rest)) > most:
        return []
    close = {
        tie.number: cosines[event.record.owner, tie.number] for tie, n in zip(facts, shared, strict=True) if n == most
    }
    least = max(close.values()) - (_AS_CLOSE_WITH_WORDS if most else _AS_CLOSE)
    if not most and not _is_slight(rest):
        least = max(least, cosines[event.key])
    return [tie for tie in event.stale if close.get(tie.number, -2) >= least]


def still_answers(stale_cosine: float, current_cosine: float) -> bool:
    """ "I live in Leeds with Tom" says who Tom is, and "We moved to Bristol", which replaced it, does not."""
    return current_cosine >= _SHARE_OF_COSINE * stale_cosine


def hand_over(outdated: Place, current: Sequence[Place], floor: float) -> None:
    """The stale words are what matched, so the current fact is the answer, whatever its own words are."""
    for fact in current:
        fact.stand_in_for(outdated, "current")
    # An ended memory is here only because the caller asked for such.
    if outdated.record.kind != "memory":
        outdated.refute(outdated.score if current else outdated.score * floor, "outdated")


def _keeps_its_place(event: Place, best: Place, memories: Sequence[Place], terms: Sequence[str]) -> bool:
    if event.refuted or any(memory.taught for memory in memories):
        return False
    if event.taught:
        return True
    numbers = {memory.record.number for memory in memories}
    rest = without(event.record.text, (tie for tie in event.stated if tie.number in numbers))
    if mentioned(terms, rest) - mentioned(terms, " ".join(memory.record.text for memory in memories)):
        return event.score > best.score
    return not _is_slight(rest) and log_odds(event.relevance) - log_odds(best.relevance) > _CLEARLY_BETTER


def _is_slight(text: str) -> bool:
    return len(text) - text.count("\n") < _FEW_CHARACTERS
