"""Decides what a later memory means for an earlier one: first by what is exact, and then by the network."""

import re
from collections.abc import Sequence

from recalld.domain.claims import Claim, topics_of
from recalld.domain.facts import Comparison, Fact, ForgetRequest
from recalld.domain.records import Record
from recalld.text.dates import find_periods, with_absolute_dates
from recalld.text.sentences import sentence_spans
from recalld.text.terms import is_identical, mentioned, terms
from recalld.understanding import repeats
from recalld.understanding.commands import is_yes
from recalld.understanding.markup import without_markup
from recalld.understanding.memories import LONGEST_READ, read_memory, speaker_of
from recalld.understanding.questions.asking import is_negated
from recalld.understanding.readable import can_read
from recalld.understanding.reader import load_reader, relate
from recalld.understanding.reader.wording import as_memory, parts_of

# The network's chances of a change from which a memory is replaced, disputed or followed. It is too sure of itself: on
# the development lives, each one crowded store, these mean a true chance of about 0.6, 0.45 and 0.2.
REPLACE_THRESHOLD, DISPUTE_THRESHOLD, FOLLOW_THRESHOLD = 0.92, 0.35, 0.03
# Set by hand: an allergy that is wrongly retired can do harm, and one in dispute is still pinned.
_REPLACE_SAFETY_THRESHOLD = 0.95
# Set by hand: "My X is A" and then "My X is B" is a change far more often than a pair from a crowded store.
_RESTATED_THRESHOLD = 0.6
# Set by hand: the network is less sure of "I live in Paris" and then "I live in Berlin" than it should be.
_SAME_FRAME_THRESHOLD = 0.55
# Set on the development lives: the chance from which a safety fact is followed by what seems to be on another matter.
_FOLLOW_SAFETY_THRESHOLD = 0.25
# Set there too: the cosine from which a turn is read beside a pin, and the chance from which it follows the pin.
_TURN_COSINE_THRESHOLD, _TURN_THRESHOLD = 0.45, 0.85
_HEALTH = ("type safety", "allergy", "medication", "condition", "diet")
_SAME_THRESHOLD = 0.5
_FORGET_THRESHOLD = 0.5
# The network sees 64 tokens of each side, and cannot tell that the rest of a longer note has ended too.
_LONGEST_REPLACED = 320
_NAME_OR_NUMBER = re.compile(r"(?<=[\w,] )[A-Z]\w+|\d+")
_NUMBER = re.compile(r"\d+")
# "Order 17 shipped", but not "Takes 25 mg".
_NUMBERED = re.compile(r"(?:[Tt]he )?([A-Za-z]+)(?<!s)(?<!ed) #?([\w-]*\d[\w-]*) [a-z]{2}")
_LEADING_NAME = re.compile(r"([A-Z][a-z]+)(['’]s| \w+)")
_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|me|my)\b", re.IGNORECASE)


def compare(old: Record, new: Record, *, is_rival: bool = True) -> Comparison:
    """Return what the new memory means for the old. Unless it `is_rival`, only a key or a repeat is found."""
    if old.namespace != new.namespace or (old.key and new.key and old.key != new.key):
        return Comparison.BOTH_HOLD
    if new.key is not None and old.key == new.key:
        return Comparison.SAME if _is_repeat(old, new) else Comparison.SAME_KEY
    if any(old.metadata[name] != new.metadata[name] for name in old.metadata.keys() & new.metadata.keys()):
        return Comparison.BOTH_HOLD
    if _is_repeat(old, new):
        return Comparison.BOTH_HOLD if _is_another_happening(old, new) else Comparison.SAME
    if not (is_rival and _is_readable(old) and _is_readable(new)) or _are_about_different_things(old, new):
        return Comparison.BOTH_HOLD
    return _outcome(old, new, relate(*as_compared(old, new)))


def is_meant(request: ForgetRequest, memory: str) -> bool:
    """Whether a request to forget means this memory. If it has names or numbers, the memory must have one."""
    # A capital marks a name in English, but any noun in German.
    named = terms(" ".join((_NUMBER if load_reader().multilingual else _NAME_OR_NUMBER).findall(request.text)))
    if named and not request.text.isupper() and not mentioned(named, memory):
        return False
    if not (can_read(memory) and can_read(request.text)):
        # The network would only guess, so the request must have the memory's words.
        asked = set(terms(request.text))
        return 2 * len(asked.intersection(terms(memory))) >= max(len(asked), 1)
    return 1 - relate(memory, request.text)["adds"] >= _FORGET_THRESHOLD


def may_end(memory: Record, turn: str, facts: Sequence[Fact], cosine: float) -> bool:
    """Whether a turn may change or end a memory, in one of its sentences that state none of its `facts`."""
    words = without_markup(turn)
    unread = (
        words[start:end]
        for start, end in sentence_spans(words)
        if not any(start < fact.span[1] and fact.span[0] < end for fact in facts)
    )
    rest = " ".join(unread)
    is_close = (cosine >= _TURN_COSINE_THRESHOLD and not facts) or mentioned(terms(_words(memory)), rest)
    if not (is_close and rest and _is_readable(memory) and can_read(rest)):
        return False
    chances = relate(_words(memory), rest)
    return chances["replaces"] + chances["ends"] + chances["updates"] >= _TURN_THRESHOLD


def as_compared(old: Record, new: Record) -> tuple[str, str]:
    """Return the two texts, with their speakers' names only if those tell something."""
    name, both = speaker_of(old), f"{_words(old)} {_words(new)}".lower()
    if name == speaker_of(new) and not (name and name.lower() in both):
        return _words(old), _words(new)
    return _with_speaker(old), _with_speaker(new)


def _with_speaker(memory: Record) -> str:
    name, words = speaker_of(memory), _words(memory)
    return f"{name}: {words}" if name and not words.startswith(name) else words


def _outcome(old: Record, new: Record, chances: dict[str, float]) -> Comparison:
    change = chances["replaces"] + chances["ends"]
    is_guarded = old.type == "safety" or any(claim.type == "safety" for claim in _claims(old))
    sure = _RESTATED_THRESHOLD if _has_the_same_opening(old, new) else REPLACE_THRESHOLD
    sure = _SAME_FRAME_THRESHOLD if _differ_in_their_one_value(old, new) else sure
    if is_guarded and chances["replaces"] > chances["ends"] and not _may_be_on_its_matter(old, new):
        return Comparison.FOLLOWS if change + chances["updates"] >= _FOLLOW_SAFETY_THRESHOLD else Comparison.BOTH_HOLD
    if change >= (_REPLACE_SAFETY_THRESHOLD if is_guarded else sure):
        if len(old.text) > _LONGEST_REPLACED or _keeps_a_claim(old, new):
            return Comparison.PARTLY_CHANGED
        return Comparison.ENDED if chances["ends"] > chances["replaces"] else Comparison.CHANGED
    if change >= DISPUTE_THRESHOLD:
        return Comparison.UNSURE
    if chances["same"] >= _SAME_THRESHOLD and repeats.differ_in_figures(_words(old), _words(new)):
        return Comparison.UNSURE
    return Comparison.FOLLOWS if change + chances["updates"] >= FOLLOW_THRESHOLD else Comparison.BOTH_HOLD


def _may_be_on_its_matter(safety: Record, new: Record) -> bool:
    """Only another fact on health, or one with its words, can take the place of a safety fact and inherit its pin."""
    topics = topics_of(_claims(new))
    return not topics.isdisjoint(_HEALTH) or not set(terms(_words(safety))).isdisjoint(terms(new.text))


def _differ_in_their_one_value(old: Record, new: Record) -> bool:
    """Whether two sentences are the same but for a value of which people have one at a time, such as a home."""
    return (frame := _frame(old)) is not None and frame == _frame(new)


def _frame(memory: Record) -> str | None:
    claims = _claims(memory)
    if len(claims) != 1 or len(claims[0].values) != 1 or claims[0].is_past:
        return None
    [value] = claims[0].values
    frame = _words(memory).replace(value.text, value.attribute).casefold().rstrip(".。")
    return frame if value.attribute in ("home", "address", "employer") else None


def _has_the_same_opening(old: Record, new: Record) -> bool:
    earlier, later = (_words(each).casefold().partition(" is ") for each in (old, new))
    return bool(earlier[1]) and earlier[:2] == later[:2] and len(terms(earlier[0])) > 1


def _is_readable(memory: Record) -> bool:
    """The network would only guess at a long note, or at a language that it does not know."""
    return len(memory.text) <= LONGEST_READ and can_read(_words(memory))


def _keeps_a_claim(old: Record, new: Record) -> bool:
    """Whether a memory of several claims has one that the new memory leaves true, which must not be lost."""
    claims = _claims(old)
    return len(claims) > 1 and any(relate(as_memory(each.text), _words(new))["adds"] > 0.5 for each in claims)


def _is_repeat(old: Record, new: Record) -> bool:
    earlier, later = _words(old), _words(new)
    if _confirms(old, new):
        return True
    if _are_two_speakers_own(old, new) or not repeats.may_repeat(earlier, later):
        return False
    if is_identical(earlier.casefold(), later.casefold()):
        return True
    claims = (*_claims(old), *_claims(new))
    return repeats.have_same_values(earlier, later, claims) and relate(earlier, later)["same"] >= _SAME_THRESHOLD


def _confirms(old: Record, new: Record) -> bool:
    """Whether the new memory is a bare yes to a question that says the old one and no more."""
    words, question = parts_of(new.text, speaker_of(new))
    if not (is_yes(words) and speaker_of(old) == speaker_of(new)) or is_negated(question) != is_negated(old.text):
        return False
    return {term for term in terms(question) if not is_yes(term)} == set(terms(_words(old)))


def _is_another_happening(old: Record, new: Record) -> bool:
    """The same words tell of another happening when said on another day, unless they give its date."""
    if old.local_time.date() == new.local_time.date():
        return False
    if with_absolute_dates(new.text, old.local_time) != with_absolute_dates(new.text, new.local_time):
        return True
    return any(claim.type == "happening" and not find_periods(claim.text, new.local_time) for claim in _claims(new))


def _are_about_different_things(old: Record, new: Record) -> bool:
    """Whether two speakers each tell of themselves, or the subjects have different names or identifiers."""
    earlier, later = map(_identifiers, (old, new))
    return (
        _are_two_speakers_own(old, new)
        or _are_two_peoples(old, new)
        or bool(earlier and later and earlier.isdisjoint(later))
    )


def _are_two_peoples(old: Record, new: Record) -> bool:
    """As in "Ana lives in Oslo" and "Bo moved to Rome". Where Bo takes Ana's place, they share a name or number."""
    one, other = (_LEADING_NAME.match(_words(each)) for each in (old, new))
    if not (one and other and terms(one[1]) and terms(other[1])):
        return False
    are_people = all(_is_a_persons(each, found[1]) for each, found in ((old, one), (new, other)))
    # "Vivo en" and "Trabajo en" open alike too, with verbs.
    open_alike = one[2] == other[2] and not load_reader().multilingual
    if not (are_people or open_alike) or one[1] in new.text or other[1] in old.text:
        return False
    named = terms(" ".join(_NAME_OR_NUMBER.findall(_words(old))))
    return bool(named) and not mentioned(named, new.text)


def _is_a_persons(memory: Record, word: str) -> bool:
    return any(
        (claim.subject and claim.subject.text.startswith(word) and claim.attributes - {"other", "when", "uses"})
        or any(name.text.startswith(word) and name.type == "person" for name in claim.names)
        for claim in _claims(memory)
    )


def _are_two_speakers_own(old: Record, new: Record) -> bool:
    return speaker_of(old) != speaker_of(new) and _is_speakers_own(old) and _is_speakers_own(new)


def _is_speakers_own(memory: Record) -> bool:
    if load_reader().multilingual:
        return any(not (claim.subject and claim.subject.names) for claim in _claims(memory))
    return bool(_FIRST_PERSON.search(memory.text))


def _identifiers(memory: Record) -> set[str]:
    subjects = " ".join(claim.subject.text for claim in _claims(memory) if claim.subject)
    measured = [value.text for claim in _claims(memory) for value in claim.values if value.attribute != "other"]
    # In "Pago 800 euros" the first word is a verb.
    opening = None if load_reader().multilingual else _NUMBERED.match(_words(memory))
    if opening and terms(opening[1]) and opening[2] not in " ".join(measured):
        subjects += f" {opening[2]}"
    return {term for term in terms(subjects) if any(map(str.isdigit, term))}


def _words(memory: Record) -> str:
    return memory.text.removeprefix(f"{speaker_of(memory)}: ")


def _claims(memory: Record) -> tuple[Claim, ...]:
    return read_memory(memory) if memory.claims is None else memory.claims
