"""Whether a statement puts a new value in the place of another one's."""

from recalld.language.statements import GROUP, LISTENER, SPEAKER, Statement
from recalld.language.statements.frames import FRAMES
from recalld.language.statements.lexicon import NOUNS, RELATIONAL, VERBS
from recalld.language.statements.phrases import Phrase
from recalld.truth.outcomes import Outcome
from recalld.truth.rivals import Likeness, Similarity, closeness, likeness, overlaps

_CLOSE = 0.5
_NEAR = 0.35
_ONE_AT_A_TIME = frozenset({"read", "stay", "drive", "main", "carry", "wield", "command", "date", "pay", "bank"})
_USING = frozenset(
    {
        "use",
        "switch",
        "run",
        "build",
        "write",
        "be",
        "host",
        "have",
        "develop",
        "work",
        "do",
        "choose",
        "adopt",
        "take",
        "go",
    }
)


def new_value(old: Statement, new: Statement, similarity: Similarity) -> Outcome | None:
    if not old.phrases or not new.phrases:
        return None
    if _is_ruled_out(old, new):
        return Outcome.DENIED
    if old.topic == new.topic and old.verb == new.verb and new.single:
        return _single(old, new)
    if old.topic == new.topic and _verbs_agree(old, new) and (pair := _sole_difference(old, new)):
        return _same_frame(old, new, *pair, similarity)
    return _announced(old, new, similarity) if "change" in new.cues else _new_holder(old, new)


def _is_ruled_out(old: Statement, new: Statement) -> bool:
    """One attribute can settle another: who has an employer is not unemployed."""
    word = old.phrases[0].tokens[-1].word
    if old.attribute in ("partner", "wife", "husband") and old.subject in new.subject.split(" and "):
        return new.attribute == "marital status" and new.phrases[0].tokens[0].word in (
            "divorced",
            "separated",
            "single",
        )
    if old.subject == new.subject and word == "alone" and old.verb == "live":
        return new.attribute == "household"
    if old.subject != new.subject or not old.single:
        return False
    if word in ("vegan", "vegetarian"):
        return new.verb == "eat" and new.phrases[0].family == "meat"
    return (word, new.attribute) in (("unemployed", "employer"), ("single", "partner"))


def _verbs_agree(old: Statement, new: Statement) -> bool:
    verbs = {old.verb, new.verb}
    return len(verbs) == 1 or (
        bool(new.topic) and verbs <= VERBS["placing"] | {"be"} and (old.phrases[0].role == new.phrases[0].role != "")
    )


def _single(old: Statement, new: Statement) -> Outcome | None:
    one, other = old.phrases[0], new.phrases[0]
    announced = "change" in new.cues
    if one.terms == other.terms and (pair := _sole_difference(old, new)) and new.attribute not in FRAMES:
        return Outcome.NEW_VALUE if likeness(*pair) != "unlike" else None
    if new.attribute == "home":
        one, other = (
            next(
                (each for each in side.phrases if each.kind == "name" and each.role in ("", "in", "near")),
                side.phrases[0],
            )
            for side in (old, new)
        )
    if (
        not one.terms
        or not other.terms
        or (overlaps(one, other) and not (announced and one.terms != other.terms and new.attribute == "job"))
    ):
        return None
    if (
        _limits(old)
        and _limits(new)
        and _limits(old) != _limits(new)
        and new.attribute not in ("home", "job", "employer")
    ):
        return None
    sort = likeness(one, other)
    if sort != "opposed" and (
        "quality" in (one.kind, other.kind) or (not announced and _is_part_time(old) != _is_part_time(new))
    ):
        return None
    if new.attribute in ("diet", "household") and sort != "opposed" and not announced:
        return Outcome.UNSURE
    if other.role == "to" and not announced and not NOUNS["singling"] & new.topic:
        return None
    if new.attribute == "employer" and one.kind != other.kind and "thing" in (one.kind, other.kind) and not announced:
        return Outcome.UNSURE
    if new.attribute == "home" and sort != "kindred":
        families = {one.family, other.family}
        if "dwelling" in families and "name" in (one.kind, other.kind) and not (one.kind == other.kind):
            return Outcome.UNSURE if announced and one.family == "dwelling" else None
        if "region" in families and not announced:
            return Outcome.UNSURE if one.family != other.family else Outcome.NEW_VALUE
    is_framed = new.attribute in (
        "job",
        "employer",
        "school",
        "home",
        "car",
        "phone",
        "partner",
        "name",
        "diet",
        "household",
    )
    if (
        sort == "unlike"
        and not is_framed
        and not (
            announced
            or NOUNS["singling"] & new.topic
            or {one.kind, other.kind} == {"thing", "bare"}
            or (one.role == other.role and "name" in (one.kind, other.kind) and not one.family and not other.family)
        )
    ):
        return None
    if one.role != other.role and one.role and other.role and not announced:
        return None
    is_guess = (
        "implied" in new.cues
        or "implied" in old.cues
        and new.attribute == "employer"
        and not announced
        or (new.attribute == "job" and "student" in (one.head, other.head) and not announced)
    )
    return Outcome.UNSURE if is_guess and other.family not in ("company", "phone") else Outcome.NEW_VALUE


def _is_part_time(statement: Statement) -> bool:
    """Said only of some days or one purpose: "on weekends", "during the summer", "for work"."""
    has_purpose = any(each.role in ("for", "during") and each.kind != "measure" for each in statement.phrases[1:])
    return has_purpose or bool(statement.measures.keys() & {"weekday", "daypart"})


def _limits(statement: Statement) -> frozenset[str]:
    return frozenset().union(
        *(each.terms for each in statement.phrases[1:] if each.role in ("", "for", "in", "when", "on", "at"))
    )


def _sole_difference(old: Statement, new: Statement) -> tuple[Phrase, Phrase] | None:
    ours = [each for each in old.phrases if each.terms and not any(overlaps(each, other) for other in new.phrases)]
    theirs = [each for each in new.phrases if each.terms and not any(overlaps(each, other) for other in old.phrases)]
    announced = "change" in new.cues
    if len(theirs) != 1 or not ours or (len(ours) > 1 and not announced):
        return None
    if any(old.measures[name] != new.measures[name] for name in old.measures.keys() & new.measures.keys()):
        return None
    rival = next((each for each in ours if each.role == theirs[0].role), ours[0] if announced else None)
    return (rival, theirs[0]) if rival else None


def _same_frame(old: Statement, new: Statement, one: Phrase, other: Phrase, similarity: Similarity) -> Outcome | None:
    sort, verb = likeness(one, other), new.verb
    context = [each for each in new.phrases if each is not other and each.terms]
    if "clause" in (one.kind, other.kind) or (other.role in ("for", "as") and context and verb != "be"):
        return None
    if (
        other is new.phrases[0]
        and context
        and other.role == ""
        and context[0].role not in ("for", "as")
        and sort not in ("opposed", "rival")
        and not ("replacement" in new.cues or "change" in new.cues and verb not in VERBS["accumulating"])
    ):
        return None
    if "replacement" in new.cues:
        is_same_place = sort != "unlike" and (verb not in ("use", "switch") or context) or verb == "be"
        return Outcome.ANNOUNCED if is_same_place else _if_close(one, other, sort, similarity)
    if verb == "be":
        return _described(new, one, other, sort)
    if sort == "opposed" and (
        verb not in VERBS["accumulating"]
        or other.role
        or "change" in new.cues
        and verb not in ("like", "dislike", "have")
    ):
        return Outcome.NEW_VALUE
    if verb == "prefer":
        return (
            Outcome.NEW_VALUE
            if sort in ("rival", "kindred") or one.head == other.head
            else _if_close(one, other, sort, similarity, weak=True)
        )
    return _done_another_way(new, one, other, sort, bool(context), similarity)


def _described(new: Statement, one: Phrase, other: Phrase, sort: Likeness) -> Outcome | None:
    announced = "change" in new.cues
    if new.holder and new.holder.head in NOUNS["animals"] and one.kind == other.kind == "name" and not other.role:
        return Outcome.NEW_VALUE if announced else Outcome.UNSURE
    is_thing = (
        new.holder is not None
        and (new.holder.definite or bool(other.role))
        and not new.holder.plural
        or new.attribute != "is"
    )
    if (
        new.holder is not None
        and new.holder.head in NOUNS["several"] | NOUNS["relations"] | NOUNS["animals"]
        and other.kind == "name"
        and not other.role
        or new.attribute in ("allergy", "condition", "languages")
    ):
        return None
    if new.attribute == "medication" or (new.holder is None and new.attribute != "is"):
        return Outcome.NEW_VALUE if sort == "opposed" else None
    if sort in ("opposed", "rival") or (sort == "kindred" and (other.role or announced)):
        return Outcome.NEW_VALUE
    if one.head == other.head and (announced or other.role and other.definite):
        return Outcome.NEW_VALUE
    if sort == "unlike" and not (announced and is_thing and other.role):
        return None
    if is_thing and (other.kind == "name" or other.role or announced and other.kind == "thing"):
        return Outcome.NEW_VALUE if announced or one.kind == other.kind else None
    return Outcome.UNSURE if announced and other.kind == "thing" else None


def _done_another_way(
    new: Statement, one: Phrase, other: Phrase, sort: Likeness, has_context: bool, similarity: Similarity
) -> Outcome | None:
    announced, verb = "change" in new.cues, new.verb
    is_placed = (
        (verb in VERBS["placing"] or bool(new.topic) and verb not in VERBS["accumulating"])
        and bool(other.role)
        and (has_context or bool(new.topic) or new.subject != SPEAKER or announced)
    )
    is_placed = is_placed and (
        new.subject != SPEAKER or has_context or verb not in ("go", "write", "run", "meet", "send")
    )
    if (
        is_placed
        and (sort != "unlike" or announced and one.role == other.role)
        and (
            announced
            or (sort in ("rival", "kindred") or other.kind == "name" or other.definite or one.head == other.head)
            and verb in VERBS["placing"]
        )
    ):
        return (
            Outcome.NEW_VALUE
            if announced or verb not in ("go", "send", "run", "meet") or new.topic or new.subject == GROUP
            else None
        )
    if announced and (
        sort == "rival"
        and verb not in ("like", "dislike", "support", "know", "learn", "accept", "offer")
        or (verb in _ONE_AT_A_TIME or one.head == other.head and verb != "like")
        and sort != "unlike"
    ):
        return Outcome.ANNOUNCED
    if verb in VERBS["accumulating"] and not (verb == "need" and sort == "rival"):
        return (
            Outcome.ANNOUNCED
            if announced
            and other.role
            and other.role not in ("to", "in", "about")
            and sort != "unlike"
            and verb not in ("like", "dislike")
            else None
        )
    if has_context and sort != "unlike" and (announced or sort in ("rival", "kindred") or other.kind == "name"):
        return Outcome.UNSURE if new.subject == SPEAKER and not announced and sort != "rival" else Outcome.NEW_VALUE
    if announced:
        return _if_close(one, other, sort, similarity, weak=True)
    if sort == "rival" or (sort == "kindred" and new.subject == LISTENER):
        return Outcome.NEW_VALUE if new.topic or new.subject != SPEAKER else Outcome.UNSURE
    return None


def _if_close(one: Phrase, other: Phrase, sort: Likeness, similarity: Similarity, weak: bool = False) -> Outcome | None:
    if sort in ("opposed", "rival", "kindred"):
        return Outcome.ANNOUNCED
    if sort == "unlike" and (one.family and other.family or one.kind not in ("name", "thing", "bare")):
        return None
    cosine = closeness(one, other, similarity)
    if cosine >= _CLOSE:
        return Outcome.UNSURE if weak and cosine < _CLOSE + 0.1 else Outcome.ANNOUNCED
    return Outcome.UNSURE if cosine >= _NEAR or (one.kind == other.kind == "name" and not weak) else None


def _announced(old: Statement, new: Statement, similarity: Similarity) -> Outcome | None:
    """A change told in other words than the old statement's: "CI is on X now", "we switched to X"."""
    value = next((each for each in new.phrases if each.terms), None)
    if (
        value is None
        or value.terms <= old.terms
        or old.attribute in ("likes", "dislikes", "allergy", "languages", "condition")
    ):
        return _new_holder(old, new)
    named = new.topic | frozenset().union(
        *(each.terms for each in new.phrases if each is not value and each.role in ("for", "as", "to"))
    )
    is_ours = (
        not old.topic
        or (
            old.holder is not None
            and old.holder.kind != "name"
            and old.holder.head not in NOUNS["relations"] | NOUNS["sole_relations"]
        )
        or old.holder is None
        and old.subject in (SPEAKER, GROUP)
    )
    is_named = (
        bool(named)
        and named <= old.terms
        and (old.holder is None or not old.topic or old.holder.head in named or is_ours and not named & old.topic)
    )
    if not is_named and (new.topic or not is_ours or (old.subject == LISTENER) != (new.subject == LISTENER)):
        return _new_holder(old, new)
    for phrase in old.phrases:
        if not phrase.terms or phrase.terms <= named:
            continue
        sort = likeness(phrase, value)
        if (
            is_named
            and new.verb in ("be", "switch")
            and (
                sort in ("opposed", "rival", "kindred")
                or "replacement" in new.cues
                and sort == "alike"
                and (old.verb not in VERBS["accumulating"] or old.verb == "keep")
            )
        ):
            return Outcome.ANNOUNCED
        if (
            (
                sort == "rival"
                or sort == "opposed"
                and (old.verb == new.verb or new.verb == "switch" or new.subject == LISTENER)
            )
            and (new.verb in _USING or new.subject == LISTENER)
            and (is_named or not named)
        ):
            return Outcome.ANNOUNCED if old.verb not in ("support", "know", "learn", "accept", "offer") else None
        if (
            new.verb == "switch"
            and new.former is None
            and not named
            and old.verb in _USING | {"drink", "eat", "reply", "play"}
            and not old.topic
        ):
            return _if_close(phrase, value, sort, similarity)
    return None


def _new_holder(old: Statement, new: Statement) -> Outcome | None:
    """ "Kofi runs the meeting", then "Mei runs the meeting"."""
    if (
        not {old.verb, new.verb} <= VERBS["heading"]
        or (old.verb != new.verb and new.verb != "take over")
        or old.topic == new.topic
    ):
        return None
    if (
        any(each.holder is None or each.holder.kind != "name" or each.holder.determiner for each in (old, new))
        or new.topic & old.topic
    ):
        return None
    one, other = old.phrases[0], new.phrases[0]
    is_one_thing = one.terms == other.terms and (
        other.determiner == "the" or (other.kind == "name" and not other.family and not other.determiner)
    )
    return (
        Outcome.NEW_HOLDER if is_one_thing and one.role == other.role != "in" and old.measures == new.measures else None
    )
