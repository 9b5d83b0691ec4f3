"""Whether several memories compete to be the one answer."""

from collections.abc import Sequence

from recalld.ranking.places import Place


def rivals(places: Sequence[Place], question: str, terms: Sequence[str]) -> list[Place]:
    """The first place and those that it does not clearly beat, or nothing if there are none."""
    first = places[0]
    disputed = {(first.record.owner, tie.number) for tie in first.disputes}
    found = [place for place in places[1:] if place.fits and place.key in disputed]
    return [first, *found] if found and not first.taught else []
