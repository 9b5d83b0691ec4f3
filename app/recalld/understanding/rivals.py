"""Picks the few memories that are worth a run of the network beside a new one. It is a small logistic model."""

import json
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from recalld.domain.claims import TOPICS, Claim, topics_of
from recalld.domain.facts import ForgetRequest, Probe
from recalld.domain.records import Record
from recalld.inference.manifests import FITTED_FOLDER, FittedFile
from recalld.inference.pinned import EMBEDDER, MULTILINGUAL
from recalld.text.terms import terms
from recalld.understanding.reader import load_reader
from recalld.understanding.reader.wording import parts_of

_SHARED = ("attribute", "name", "subject", "label", "value", "about", "term")
_LIKENESS = ("cosine", *(f"shared {each}" for each in _SHARED), "same session")
FEATURES = (*_LIKENESS, *(f"changes and {each}" for each in _LIKENESS), "changes", "overlap", "other subject")
RIVALS_FILE = FittedFile(FITTED_FOLDER / "rivals.json", "python -m training.reader", EMBEDDER, FEATURES)
MULTILINGUAL_RIVALS_FILE = FittedFile(
    FITTED_FOLDER / "rivals_multilingual.json", "python -m training.reader --model multilingual", MULTILINGUAL, FEATURES
)

# Set on the development lives. Each run of the network costs twice as much as embedding a memory.
LEAST_CHANCE, _LEAST_CHANCE_FOR_A_CHANGE = 0.01, 0.002
_MAY_CHANGE_THRESHOLD, _CHANGES_THRESHOLD, _WITHDRAWN_THRESHOLD = 0.2, 0.8, 0.15
_MOST_PINS = 2
_FEWEST_RUNS, _MORE_FOR_A_CHANGE = 2, 5
_RELATED_WEIGHT = 0.6
_TOO_COMMON = {"other", "type fact"}
_MOST_PROBED_TERMS = 32


class _Traits(NamedTuple):
    topics: set[str]
    changes: float
    sets: dict[str, set[str]]
    """By the names in `_SHARED`."""


class PickedRivals(NamedTuple):
    """The numbers of the memories that the network should read beside a new one."""

    likely: set[int]
    long_shots: set[int]
    """Only a clear change counts here, not a faint one."""


def shortlist(
    memory: Record, candidates: Sequence[tuple[Record, float]], *, is_calibrated: bool = True
) -> PickedRivals:
    """Return the candidates, each given with its cosine, that most likely bear on the memory.

    The chances are calibrated for the built-in embedding models' cosines. With another, only their order counts.
    """
    chances = {}
    for other, cosine in candidates:
        is_earlier = other.occurred_at <= memory.occurred_at
        old, new = (other, memory) if is_earlier else (memory, other)
        if not _are_about_others(_traits(old), _traits(new)):
            chances[other.number] = chance_of(old, new, cosine)
    changes = max(_traits(each).changes for each in (memory, *(c for c, _ in candidates if _is_later(c, memory))))
    may_change = changes >= _MAY_CHANGE_THRESHOLD
    least = _LEAST_CHANCE_FOR_A_CHANGE if may_change else LEAST_CHANCE
    likely = sorted(
        (each for each in chances if chances[each] >= least or not is_calibrated),
        key=lambda each: -chances[each],
    )
    # Many memories that share only a name with a change must not hide the one with its attribute.
    attributes = _traits(memory).sets["attribute"]
    alike = {other.number for other, _ in candidates if _traits(other).sets["attribute"] & attributes}
    with_attribute = [each for each in likely if each in alike][: round(changes)]
    # A pin is in every context, so its ending must least of all be missed.
    pinned = {other.number for other, _ in candidates if other.pinned and may_change}
    pins = [each for each in likely if each in pinned][:_MOST_PINS]
    chosen = {*likely[: _FEWEST_RUNS + round(_MORE_FOR_A_CHANGE * changes**2)], *with_attribute, *pins}
    long_shots = {each for each in chosen if is_calibrated and chances[each] < LEAST_CHANCE}
    return PickedRivals(chosen - long_shots, long_shots)


def may_withdraw(old: Record, new: Record, cosine: float) -> bool:
    """Whether a change is so like a pinned instruction that it should follow it, whatever the network finds."""
    is_open = old.pinned and old.captured and old.type == "instruction" and new.captured and old.name == new.name
    return (
        is_open and _traits(new).changes >= _CHANGES_THRESHOLD and chance_of(old, new, cosine) >= _WITHDRAWN_THRESHOLD
    )


def probe(memory: Record) -> Probe:
    """Return what finds the memories that this one may change although their vectors are far apart."""
    traits, weights = _traits(memory), fitted_rivals()
    topics = {
        old for old in TOPICS for new in traits.topics if weights.get(f"{old} > {new}", 0) >= _RELATED_WEIGHT
    } - _TOO_COMMON
    named = sorted(set().union(*(traits.sets[each] for each in ("name", "subject", "about"))))
    return Probe(topics | traits.sets["attribute"], named[:_MOST_PROBED_TERMS])


def probe_to_forget(request: ForgetRequest) -> Probe:
    """Return what finds the memories that a request to forget may name."""
    asked = terms(request.text)
    topics = {topic for topic in TOPICS if set(terms(topic.removeprefix("type ").replace("_", " "))) & set(asked)}
    return Probe(topics, asked[:_MOST_PROBED_TERMS])


def chance_of(old: Record, new: Record, cosine: float) -> float:
    """Return the chance that the new memory is more than an addition to the old."""
    weights = fitted_rivals()
    score = weights["bias"] + sum(weights.get(name, 0) * value for name, value in features(old, new, cosine).items())
    return 1 / (1 + math.exp(-score))


def features(old: Record, new: Record, cosine: float) -> dict[str, float]:
    """Return `FEATURES`, and a one for each pair of their topics."""
    earlier, later = _traits(old), _traits(new)
    shared = {name: earlier.sets[name] & later.sets[name] for name in _SHARED}
    # What a memory is about may stand anywhere in the other.
    shared |= {name: later.sets[name] & earlier.sets["term"] for name in ("name", "about")}
    values = (
        cosine,
        *(bool(shared[name]) for name in _SHARED),
        bool(old.session_id) and old.session_id == new.session_id,
    )
    likeness = dict(zip(_LIKENESS, map(float, values), strict=True))
    return {
        **likeness,
        **{f"changes and {name}": later.changes * value for name, value in likeness.items()},
        "changes": later.changes,
        "overlap": len(shared["term"]) / (len(earlier.sets["term"] | later.sets["term"]) or 1),
        "other subject": bool(earlier.sets["subject"] or later.sets["subject"]) and not shared["subject"],
        **{f"{one} > {other}": 1 for one in earlier.topics for other in later.topics},
    }


def rivals_file() -> FittedFile:
    """Return the file of the weights that go with the reader."""
    return MULTILINGUAL_RIVALS_FILE if load_reader().multilingual else RIVALS_FILE


def fitted_rivals() -> dict[str, float]:
    """Return the model's weights. Raise `StartupError` if they are not the code's."""
    return _weights(rivals_file().path.name)


@cache
def _weights(_name: str) -> dict[str, float]:
    weights: dict[str, float] = json.loads(rivals_file().verify().read_bytes())
    return weights


def _are_about_others(earlier: _Traits, later: _Traits) -> bool:
    """Whether two plain statements have different subjects and share no value, as most of a directory's do."""
    subjects = earlier.sets["subject"], later.sets["subject"]
    shares = subjects[0] & later.sets["term"] or subjects[1] & earlier.sets["term"]
    is_named = all(each.sets["name"] & each.sets["subject"] for each in (earlier, later))
    return is_named and later.changes <= 0.5 and not (shares or earlier.sets["value"] & later.sets["term"])


def _is_later(one: Record, other: Record) -> bool:
    return one.occurred_at > other.occurred_at


def _traits(memory: Record) -> _Traits:
    return _traits_of(memory.text, memory.name, memory.claims or ())


@lru_cache(maxsize=256)
def _traits_of(text: str, speaker: str | None, claims: tuple[Claim, ...]) -> _Traits:
    words, about = parts_of(text, speaker)
    texts = {
        "name": [name.text for claim in claims for name in claim.names],
        "subject": [claim.subject.text for claim in claims if claim.subject],
        "label": [claim.label for claim in claims],
        "value": [value.text for claim in claims for value in claim.values],
        "about": [about],
        "term": [words, about],
    }
    sets = {name: set(terms(" ".join(each))) for name, each in texts.items()}
    sets["attribute"] = {each for claim in claims for each in claim.attributes if each != "other"}
    return _Traits(topics_of(claims), max((claim.changes for claim in claims), default=0), sets)
