"""What the fitted model is told about two memories. Changing anything here needs `python -m bench.fit_changes`."""

from collections.abc import Sequence
from itertools import takewhile

from recalld.understanding.changes.pairs import Pair
from recalld.understanding.changes.parties import is_someone
from recalld.understanding.changes.rivals import are_opposed, likeness
from recalld.understanding.changes.word_classes import Wording, wording_of
from recalld.understanding.statements import GROUP, SPEAKER, Statement
from recalld.understanding.statements.lexicon import BEINGS, POLES, VERBS
from recalld.understanding.statements.measures import WHEN, Measures

Features = dict[str, float]
"""One that is left out is zero."""

_CONTRASTED = ("name", "number", "being", "time", "negation")


def features_of(pair: Pair) -> Features:
    before, after = wording_of(pair.earlier.text), wording_of(pair.later.text)
    old, new = pair.closest
    return {
        **_closeness(pair.cosine),
        **_overlap(before, after),
        **_other_words(before, after),
        **_grammar(old, new),
        **_subjects(old, new, before.content | old.terms, after.content | new.terms),
        **_values(old, new, before.content, after.content),
        **_measures(_all_measures(pair.olds), _all_measures(pair.news)),
        **{f"later cue {cue}": 1 for each in pair.news for cue in each.cues},
        **{f"found {each.outcome.name.lower()}": 1 for each in pair.findings},
        "found a replacement": any(each.outcome.relation == "replace" for each in pair.findings),
        "later has several statements": len(pair.news) > 1,
    }


def _closeness(cosine: float | None) -> Features:
    return {"no cosine": 1} if cosine is None else {"cosine": 4 * (cosine - 0.5)}


def _overlap(before: Wording, after: Wording) -> Features:
    shared, length = len(before.content & after.content), max(len(before.terms), 1)
    return {
        "shared terms": min(shared, 3) / 2,
        "no shared term": not shared,
        "share of earlier": shared / max(len(before.content), 1),
        "share of later": shared / max(len(after.content), 1),
        "all of earlier": shared == len(before.content),
        "all of later": shared == len(after.content),
        "only in earlier": min(len(before.content) - shared, 4) / 2,
        "only in later": min(len(after.content) - shared, 4) / 2,
        "same beginning": 2 * _common_run(before.terms, after.terms) / length,
        "same ending": 2 * _common_run(before.terms[::-1], after.terms[::-1]) / length,
    }


def _common_run(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _other_words(before: Wording, after: Wording) -> Features:
    """The classes of the words that only one of them has."""
    lost, gained = before.classes_beyond(after), after.classes_beyond(before)
    exchanged = lost & gained
    ones, others = (frozenset(filter(POLES.__contains__, each)) for each in (before.content, after.content))
    return {
        **{f"lost {name}": 1 for name in lost - gained if name in _CONTRASTED},
        **{f"gained {name}": 1 for name in gained - lost if ":" not in name},
        **{f"exchanged {name.partition(':')[0]}": 1 for name in exchanged},
        "opposed words": are_opposed(ones - others, others - ones),
    }


def _grammar(old: Statement, new: Statement) -> Features:
    return {
        **{f"earlier {flag}": 1 for flag in _traits(old)},
        **{f"later {flag}": 1 for flag in _traits(new)},
        "same attribute": old.attribute == new.attribute,
        "same verb": old.verb == new.verb,
        "other polarity": old.negated != new.negated,
    }


def _traits(statement: Statement) -> list[str]:
    value = statement.phrases[0] if statement.phrases else None
    flags = {
        statement.tense: statement.tense != "present",
        "single": statement.single,
        "negated": statement.negated,
        "unasserted": not statement.asserted,
        "copula": statement.verb == "be",
        "accumulates": statement.verb in VERBS["accumulating"],
        "welcomes": statement.verb in VERBS["welcoming"],
        "places": statement.verb in VERBS["placing"],
        "heads": statement.verb in VERBS["heading"],
        "first person": statement.subject in (SPEAKER, GROUP),
        "measured": statement.measures,
        "has topic": statement.topic,
        "indefinite": value and value.determiner in ("a", "an"),
        "describes": value and value.kind in ("quality", "bare") and not value.role,
        "names": value and value.kind == "name",
    }
    return [name for name, holds in flags.items() if holds]


def _subjects(old: Statement, new: Statement, before: frozenset[str], after: frozenset[str]) -> Features:
    is_dropped, is_fresh = not old.topic <= after, not new.topic <= before
    return {
        "same subject": old.subject == new.subject,
        "same topic": old.topic == new.topic,
        "earlier topic kept": bool(old.topic) and not is_dropped,
        "earlier topic dropped": is_dropped,
        "later topic known": bool(new.topic) and not is_fresh,
        "later topic fresh": is_fresh,
        "topics apart": is_dropped and is_fresh,
        "about the earlier value": bool(new.topic and old.phrases) and new.topic <= old.phrases[0].terms,
        "about someone else": bool((new.topic - before | old.topic - after) & BEINGS),
        "about one name": old.subject == new.subject and is_someone(old),
        "about another name": is_fresh and new.holder is not None and new.holder.kind == "name",
        "same single attribute": old.single and new.single and old.topic == new.topic,
        "only the subject is shared": bool(before & after)
        and before & after <= _subject_terms(old) | _subject_terms(new),
        "same frame": old.topic == new.topic and old.verb == new.verb,
        "sibling topics": is_fresh and bool(old.topic & new.topic),
    }


def _subject_terms(statement: Statement) -> frozenset[str]:
    return statement.holder.terms if statement.holder else frozenset()


def _values(old: Statement, new: Statement, before: frozenset[str], after: frozenset[str]) -> Features:
    if not old.phrases or not new.phrases:
        return {"earlier value named": bool(old.phrases and old.phrases[0].terms & after), "no value": 1}
    one, other = old.phrases[0], new.phrases[0]
    return {
        f"values {likeness(one, other)}": 1,
        "earlier value named": bool(one.terms & after),
        "earlier value named whole": bool(one.terms) and one.terms <= after,
        "later value known": bool(other.terms) and other.terms <= before,
        "same kind": one.kind == other.kind,
        "same role": one.role == other.role,
        "same preposition": one.role == other.role != "",
        "same noun": one.head == other.head != "",
    }


def _all_measures(statements: list[Statement]) -> Measures:
    return {name: values for each in statements for name, values in each.measures.items()}


def _measures(old: Measures, new: Measures) -> Features:
    if not old or not new:
        return {"one is measured": bool(old or new)}
    shared = old.keys() & new.keys()
    differing = {name for name in shared if old[name] != new[name]}
    return {
        "another amount": bool(differing - WHEN),
        "another time": bool(differing & WHEN),
        "several measures differ": len(differing) > 1,
        "a measure stays": differing != shared,
        "same dimensions": old.keys() == new.keys(),
        "other dimensions": not shared,
    }
