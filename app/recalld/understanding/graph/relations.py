"""The relations that a memory states."""

from collections.abc import Iterator
from itertools import dropwhile, groupby, pairwise, zip_longest

from recalld.domain.graph import LONGEST_NAME, Mention, Triple, me
from recalld.domain.records import EntityType
from recalld.understanding.graph.names import named, role_of, type_of_being
from recalld.understanding.statements import GROUP, LISTENER, SPEAKER, Statement, read_statements
from recalld.understanding.statements.frames import FRAMES
from recalld.understanding.statements.lexicon import BEINGS, VERBS, term_of
from recalld.understanding.statements.phrases import Phrase
from recalld.understanding.statements.statement import UNASSERTED
from recalld.understanding.statements.tokens import OPEN, Token, tokenize

_US = Mention("We", "organisation")
_OBJECT_TYPES: dict[str, EntityType] = {
    **dict.fromkeys(("home", "hometown", "birthplace"), "place"),
    **dict.fromkeys(("employer", "school", "bank"), "organisation"),
    **dict.fromkeys(("partner", "manager"), "person"),
}
_OF_PEOPLE = frozenset(
    {
        "job",
        "employer",
        "school",
        "partner",
        "manager",
        "allergy",
        "diet",
        "likes",
        "dislikes",
        "hometown",
        "birthplace",
        "home",
    }
)
_MOST_STATEMENTS = 32
_MOST_PHRASES = 4


def relations_in(text: str, speaker: str | None = None) -> list[Triple]:
    statements = read_statements(text, speaker)[:_MOST_STATEMENTS]
    return list(dict.fromkeys(relation for each in statements for relation in _relations(text, each, speaker)))


def _relations(text: str, statement: Statement, speaker: str | None) -> Iterator[Triple]:
    if not _is_meant(statement) or not (subject := _subject(text, statement, speaker)):
        return
    stated = [
        Triple(subject, _type(statement, phrase, position), each)
        for position, phrase in enumerate(statement.phrases[:_MOST_PHRASES])
        for each in _objects(text, statement, phrase, position)
    ]
    yield from stated
    if _is_pastime(statement):
        word = next(
            (each.word for each in tokenize(text, statement.span) if each.verb == statement.verb), statement.verb
        )
        yield Triple(subject, " ".join([*_mood(statement), "pastime"]), Mention(word, "thing"))
    ends = [each for each in (subject, *(relation.object for relation in stated)) if each.role.startswith("my ")]
    ends += [each for each in _relatives(text, statement) if all(each.role != end.role for end in ends)]
    for each in ends:
        if each.role != role_of("my", statement.attribute):
            yield Triple(me(speaker), each.role.removeprefix("my "), each)


def _is_meant(statement: Statement) -> bool:
    """A wish counts, however remote. A guess, a question and hearsay do not."""
    return statement.cues & UNASSERTED <= ({"wish", "supposition"} if "wish" in statement.cues else set())


def _is_pastime(statement: Statement) -> bool:
    """ "I knit", "we go fishing at the lake"."""
    has_object = any(each.terms and not each.role for each in statement.phrases)
    is_habit = statement.tense == "present" and not statement.modal and "temporary" not in statement.cues
    return statement.verb in VERBS["pastimes"] and statement.subject in (SPEAKER, GROUP) and is_habit and not has_object


def _relatives(text: str, statement: Statement) -> list[Mention]:
    """Who says "my wife" has one, wherever in the clause it stands. "My dog food" is no dog."""
    tokens = tokenize(text, statement.span)
    return [
        _relative(noun)
        for (whose, noun), after in zip_longest(pairwise(tokens), tokens[2:])
        if whose.word == "my" and noun.term in BEINGS and not (after and after.tag in OPEN and not after.verb)
    ]


def _relative(noun: Token) -> Mention:
    role = role_of("my", noun.word)
    return Mention(role, type_of_being(noun.term), role)


def _subject(text: str, statement: Statement, speaker: str | None) -> Mention | None:
    subject, holder = statement.subject, statement.holder
    if subject == SPEAKER or (speaker and subject == speaker.lower()):
        return me(speaker)
    if subject in (GROUP, LISTENER):
        return _US if subject == GROUP else None
    if holder is None or not holder.terms or len(subject) > LONGEST_NAME:
        return None
    kind: EntityType | None = (
        "person" if statement.attribute in _OF_PEOPLE or term_of(statement.attribute) in BEINGS else None
    )
    whose, _, noun = subject.rpartition(" ")
    if holder.head in BEINGS and whose and term_of(noun) == holder.head:
        role = role_of("my" if whose.split()[0] in ("my", "our") else whose, noun)
        return Mention(role, type_of_being(holder.head), role)
    start = text.lower().find(subject, holder.span[0], holder.span[1] + 1)
    names = [each for each in named(text, holder.tokens) if each.name.lower() in subject]
    if names and subject.endswith(names[-1].name.lower()):
        role = (
            role_of("my", subject.split()[1])
            if whose.startswith("my ") and term_of(subject.split()[1]) in BEINGS
            else ""
        )
        return names[-1]._replace(
            type=type_of_being(term_of(role.split()[1])) if role else names[-1].type or kind, role=role
        )
    return Mention(text[start : start + len(subject)] if start >= 0 else subject, kind)


def _objects(text: str, statement: Statement, phrase: Phrase, position: int) -> list[Mention]:
    if phrase.kind in ("clause", "pointer", "when", "measure"):
        return []
    kind = _OBJECT_TYPES.get(statement.attribute) if position == 0 else None
    names = list(named(text, phrase.tokens)) if phrase.kind == "name" else []
    noun = statement.attribute.rpartition(" ")[2]
    if position == 0 and term_of(noun) in BEINGS and statement.verb == "be":
        whose = "my" if statement.subject in (SPEAKER, GROUP) else f"{statement.subject}'s"
        names = names or [Mention(statement.value[:LONGEST_NAME])]
        return [each._replace(type=type_of_being(term_of(noun)), role=role_of(whose, noun)) for each in names]
    if names:
        return [each._replace(type=kind or each.type) for each in names]
    if phrase.head in BEINGS and phrase.determiner in ("my", "our") and not phrase.plural:
        return [_relative(phrase.tokens[-1])]
    return [Mention(item, kind or "thing") for item in _items(text, phrase) if len(item) <= LONGEST_NAME]


def _items(text: str, phrase: Phrase) -> Iterator[str]:
    """Each thing of a list, without its article."""
    for _, item in groupby(phrase.tokens, key=lambda token: token.word in (",", "and", "or")):
        words = [each for each in item if each.tag in (*OPEN, "number")]
        words = list(dropwhile(lambda token: token.tag == "number" or token.word in ("go", "named", "called"), words))
        if words := words[:-1] if words and words[-1].word in ("best", "most") else words:
            yield text[words[0].start : words[-1].end]


def _type(statement: Statement, phrase: Phrase, position: int) -> str:
    is_named = (
        position == 0 and (statement.attribute in FRAMES or statement.attribute != statement.verb) and not phrase.role
    )
    words = [statement.attribute if is_named or statement.verb == "be" else statement.verb, phrase.role]
    return " ".join(filter(None, _mood(statement) + words))[:LONGEST_NAME]


def _mood(statement: Statement) -> list[str]:
    has_ended = "ended" in statement.cues
    moods = {
        "wish:": "wish" in statement.cues,
        "no longer": has_ended,
        "not": statement.negated and not has_ended,
        "past": statement.tense == "past" and "happening" not in statement.cues and "moment" not in statement.measures,
        "future": statement.tense == "future",
    }
    return [word for word, holds in moods.items() if holds]
