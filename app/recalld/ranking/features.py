"""What the ranker knows of each candidate. A name is `signal.feature`, and `explain` adds them up by signal.

A feature that does not apply to a question is left out, which is the same as zero.
"""

import numpy as np

from recalld.ranking.candidates import REACH, Candidates
from recalld.ranking.entries import POSITION_BITS, Floats
from recalld.records import DAY

Features = dict[str, Floats]

# Word matches are cosines between word vectors. Beyond these a closer match says little more.
_RELATED, _CLOSE = 0.35, 0.5


def quick_features(found: Candidates) -> Features:
    """All that needs no word vectors."""
    return _meaning(found) | _terms(found) | _speaker(found) | _time(found) | _record(found)


def word_features(found: Candidates, matches: Floats) -> Features:
    """`matches` holds each record's best match for each term."""
    weights, around = found.term_weights, matches.take(found.around, axis=1)
    return {
        "words.own": weights @ matches,
        "words.related": weights @ np.minimum(matches, _RELATED),
        "neighbours.words_before": weights @ np.minimum(around[:, : REACH + 1].max(axis=1), _CLOSE),
        "neighbours.words": weights @ around.max(axis=1),
        "session.words": weights @ found.best_in_session(matches),
    }


def _meaning(found: Candidates) -> Features:
    around, before = found.cosines[found.around], found.around[REACH - 1]
    after_question = found.traits["question"][before] * (before != found.around[REACH])
    return {
        "meaning.own": found.cosines,
        "meaning.of_assistant": found.cosines * found.traits["assistant"],
        "neighbours.question": around[REACH - 1] * after_question,
        "neighbours.meaning_before": around[: REACH + 1].max(axis=0),
        "neighbours.meaning": around.max(axis=0),
        "session.meaning": found.best_in_session(found.cosines),
    }


def _terms(found: Candidates) -> Features:
    weights, present = found.term_weights, found.present
    bm25 = weights @ found.saturated
    foreign = float(weights @ np.array([not term.isascii() for term in found.question.terms], np.float32))
    coverage = weights @ present
    exact = weights * np.array([not term.isalpha() for term in found.question.terms]) * ~np.array(found.question.in_date, bool)
    return {
        "terms.bm25": bm25 / (bm25.max() + 0.1),
        "terms.all": coverage**4,
        "terms.of_assistant": coverage * found.traits["assistant"],
        "terms.identifier": (exact @ present) / (exact.sum() + 1e-9),
        "terms.in_passage": bm25 * found.traits["passage"],
        "terms.other_script": bm25 * foreign,
        "neighbours.terms_before": weights @ present.take(found.around[: REACH + 1], axis=1).any(axis=1),
        "session.terms": weights @ found.best_in_session(present),
    }


def _speaker(found: Candidates) -> Features:
    features = {"speaker.assistant": found.traits["assistant"] + found.traits["machine"]}
    if "assistant" in found.question.cues:
        features["speaker.assistant_asked_for"] = found.traits["assistant"]
    if found.is_name.any():
        # A record without a speaker, such as a memory, is about whoever it names.
        named = (found.spoken_by | found.present & (found.headers["speaker"] == 0))[found.is_name]
        features["speaker.named_first"] = named[0]
        features["speaker.about_self"] = named.any(axis=0) & (found.traits["first_person"] + found.traits["memory"] > 0)
    return features


def _time(found: Candidates) -> Features:
    question, features = found.question, {}
    if "when" in question.cues:
        features["time.says_when"] = found.traits["timed"]
    if question.periods:
        features["time.mentioned"] = np.max([_mentions(found, *period) for period in question.periods], axis=0)
    if question.past_periods:
        time = found.headers["occurred_at"]
        days = np.min([np.maximum(start - time, time - end) for start, end in question.past_periods], axis=0) / DAY
        # When a document was posted says nothing of what it is about.
        days = np.maximum(days, 0) + 1000 * found.traits["passage"]
        features |= {"time.within_days": 1 / (1 + np.square(days / 2)), "time.within_weeks": 1 / (1 + np.square(days / 14))}
    return features


def _mentions(found: Candidates, start: float, end: float) -> Floats:
    """Whether a record speaks of the period. "Last year" says little of one day in it."""
    first, last = found.headers["mentioned"].T
    return np.where((first < end) & (last > start), np.minimum(7 * (end - start) / np.maximum(last - first, DAY), 1), 0)


def _record(found: Candidates) -> Features:
    traits, lengths = found.traits, found.lengths
    position = np.minimum(found.headers["place"] & (1 << POSITION_BITS) - 1, 30).astype(np.float32)
    return {
        "record.opens_session": position == 0,
        "record.position": np.log1p(position),
        "record.substance": np.log1p(np.minimum(lengths, 30)),
        "record.long": np.log1p(lengths / 40),
        "record.novelty": found.headers["novelty"] / np.float32(255),
        "record.second_person": traits["second_person"] / (lengths + 5),
        "record.numeric": traits["numeric"],
        "record.dated": found.headers["mentioned"][:, 0] < np.inf,
    }
