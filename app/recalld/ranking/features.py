"""What the ranker knows of each candidate. A name is `signal.feature`, and `explain` adds them up by signal.

A feature that does not apply to a question is left out, which is the same as zero. Where a record has no neighbours
to lend it a match, its own match stands in, which keeps the kinds of record comparable.
"""

import numpy as np

from recalld.domain.index import Floats
from recalld.domain.records import DAY
from recalld.ranking.candidates import Candidates
from recalld.ranking.threads import REACH

Features = dict[str, Floats]

# Matches are cosines between word vectors. Beyond these, a closer match says little more.
_RELATED_CAP, _CLOSE_CAP = 0.35, 0.5


def quick_features(found: Candidates) -> Features:
    """Return the features that need no word vectors."""
    return _meaning(found) | _wanted(found) | _terms(found) | _speaker(found) | _time(found) | _record(found)


def word_features(found: Candidates, matches: Floats) -> Features:
    """Return the features from word vectors. `matches` holds each record's best match for each term."""
    weights, close = found.term_weights, np.minimum(matches, _CLOSE_CAP)
    around = found.threads.nearby(close)
    own, before, near = weights @ close, weights @ around[:, : REACH + 1].max(axis=1), weights @ around.max(axis=1)
    return {
        "words.related": weights @ np.minimum(matches, _RELATED_CAP),
        "neighbours.words_before": np.where(found.in_dialogue, before, own),
        "neighbours.words": np.where(found.in_dialogue, near, own),
        "neighbours.words_among_people": np.where(found.among_people, near, own),
        "session.words": np.where(found.in_dialogue, found.threads.sessions.best(near), own),
    }


def _meaning(found: Candidates) -> Features:
    own, before = found.cosines, found.threads.around[REACH - 1]
    around = found.threads.nearby(own)
    after_question = found.flags["question"][before] * (before != found.threads.around[REACH])
    readable = 1 - found.term_weights @ found.question.is_unreadable
    return {
        "meaning.own": own,
        "meaning.in_passage": own * found.flags["passage"] * readable,
        "neighbours.question": around[REACH - 1] * after_question,
        "neighbours.meaning": np.where(found.in_dialogue, around.max(axis=0), own),
    }


def _wanted(found: Candidates) -> Features:
    if not (wanted := found.question.wanted):
        return {}
    personal = found.wanted * (1 - wanted.chance_of("general")) * (1 - found.flags["passage"])
    return {
        "meaning.wanted": personal,
        "meaning.wanted_of_fact": personal * ~found.in_dialogue,
        "meaning.wanted_for_task": personal * wanted.chance_of("task"),
    }


def _terms(found: Candidates) -> Features:
    weights, present, question = found.term_weights, found.present, found.question
    bm25, passages = found.bm25(weights), found.flags["passage"]
    held = weights @ present
    return {
        # To the model, two unknown names are alike. Only the terms tell them apart.
        "terms.all_and_rare": (held > 0.999) * (weights @ (1 / np.maximum(found.statistics.frequencies, 1))),
        "terms.bm25": bm25 / (bm25.max() + 0.1),
        "terms.of_assistant": held * found.flags["assistant"],
        # A word that only the assistant has used outweighs the leaning towards the user's own turns.
        "terms.only_assistant": (weights * (present @ (1 - found.flags["assistant"]) == 0)) @ present,
        "terms.identifier": (weights * question.is_identifier) @ present,
        # Sharing a word does not put a document ahead of what the asker has said about themselves.
        "terms.in_passage": bm25 * passages * (passages.all() or "personal" not in question.intent.cues),
        "terms.unreadable": bm25 * (weights @ question.is_unreadable),
        "neighbours.terms_before": weights @ found.threads.nearby(present)[:, : REACH + 1].max(axis=1),
        "session.terms": weights @ found.threads.sessions.best(present),
    }


def _speaker(found: Candidates) -> Features:
    cues, flags = found.question.intent.cues, found.flags
    assistant = (flags["assistant"] + flags["machine"]) * ~found.spoken_by.any(axis=0)
    features = {"speaker.assistant": assistant}
    if "assistant" in cues:
        features["speaker.assistant_asked_for"] = assistant
    elif "personal" in cues:
        features["speaker.assistant_not_asked_for"] = assistant
    # An assistant's long reply has a window that matches almost anything on its topic.
    features["speaker.assistant_at_length"] = assistant * np.log1p(np.minimum(found.lengths, 600) / 60)
    if found.is_name.any():
        # A record without a speaker, such as a memory, is about whoever it names.
        named = (found.spoken_by | (found.present > 0) & (found.headers["speaker"] == 0))[found.is_name]
        features["speaker.named_first"] = named[0]
        features["speaker.about_self"] = named.any(axis=0) & (flags["first_person"] + flags["memory"] > 0)
    return features


def _time(found: Candidates) -> Features:
    question, features = found.question, {}
    if "when" in question.intent.cues:
        features["time.says_when"] = found.flags["timed"]
    if question.periods:
        features["time.mentioned"] = np.max([_mentions(found, *period) for period in question.periods], axis=0)
    if question.past_periods:
        days = np.min([_days_outside(found, *period) for period in question.past_periods], axis=0)
        features["time.within_days"] = 1 / (1 + np.square(days / 2))
        features["time.within_weeks"] = 1 / (1 + np.square(days / 14))
    return features


def _mentions(found: Candidates, start: float, end: float) -> Floats:
    """Return how exactly each record speaks of the period. "Last year" says little of one day in it."""
    first, last = found.headers["mentioned"].T
    # Days in different time zones overlap by a few hours.
    overlaps = np.minimum(last, end) - np.maximum(first, start) > DAY / 2 - 600
    return np.where(overlaps, np.minimum(7 * (end - start) / np.maximum(last - first, DAY), 1), 0)


def _days_outside(found: Candidates, start: float, end: float) -> Floats:
    """Return how many days each record lies outside the period.

    Passages are infinitely far: when a document was posted says nothing of what it is about.
    """
    time = found.headers["occurred_at"]
    return np.where(found.flags["passage"], np.inf, np.maximum(np.maximum(start - time, time - end), 0) / DAY)


def _record(found: Candidates) -> Features:
    """Return the features that make a turn likelier than the small talk around it.

    A record that stands alone needs none of those, since somebody chose to store it.
    """
    flags, lengths = found.flags, found.lengths
    position = np.minimum(found.threads.positions, 30).astype(np.float32)
    of_turn = {
        "record.in_dialogue": np.ones(len(found), np.float32),
        "record.opens_session": position == 0,
        "record.position": np.log1p(position),
        "record.position_among_people": np.log1p(position) * found.among_people,
        "record.novelty": found.headers["novelty"] / np.float32(255),
        "record.second_person": flags["second_person"] / (lengths + 5),
        "record.numeric": flags["numeric"],
        "record.dated": found.headers["mentioned"][:, 0] < np.inf,
    }
    features = dict(zip(of_turn, np.array(list(of_turn.values()), np.float32) * found.in_dialogue, strict=True))
    personal = "record.passage_to_personal" if "personal" in found.question.intent.cues else "record.passage"
    return features | {
        "record.long": np.log1p(np.minimum(lengths, 120) / 40),
        "record.among_people": found.among_people,
        "record.fact_of_speaker": flags["memory"] * (found.headers["speaker"] > 0),
        personal: flags["passage"],
    }
