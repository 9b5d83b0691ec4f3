"""The names that a text mentions."""

from collections.abc import Iterator
from itertools import groupby

from recalld.domain.claims import EntityType
from recalld.domain.graph import _TITLES, LONGEST_NAME, Mention
from recalld.text.sentences import sentence_spans
from recalld.understanding.words.lexicon import BEINGS, NOUNS, PRODUCT_FAMILIES, SYNONYMS, TIMES, WORDS, term_of
from recalld.understanding.words.tokens import AUXILIARY, Token, tokenize

_NOT_NAMES = frozenset({"language", "nationality", "religion", "quotation"})
_TYPE_OF_FAMILY: dict[str, EntityType] = {
    "city": "place",
    "region": "place",
    "dwelling": "place",
    "school": "organisation",
    "company": "organisation",
    "bank": "organisation",
}


def mentions_in(text: str) -> list[Mention]:
    found = (mention for span in sentence_spans(text) for mention in named(text, tokenize(text, span), opening=True))
    return list(dict.fromkeys(found))


def named(text: str, tokens: list[Token], opening: bool = False) -> Iterator[Mention]:
    """Each run of capitalised words. With `opening`, the tokens begin a sentence."""
    for is_name, group in groupby(range(len(tokens)), key=lambda at: _is_name(tokens, at) or _joins_names(tokens, at)):
        if is_name:
            places = list(group)
            run = tokens[places[0] : places[-1] + 1]
            name = text[run[0].start : run[-1].end]
            role = role_before(tokens, places[0])
            if 1 < len(name) <= LONGEST_NAME and run[-1].family not in _NOT_NAMES:
                yield Mention(name, _type(run, role), role, not opening or any(each.tag == "name" for each in run))


def role_before(tokens: list[Token], at: int) -> str:
    """ "my sister" for "my older sister, Maya"."""
    before = [token for token in tokens[max(at - 5, 0) : at] if token.word not in (",", "named", "called")]
    if len(before) < 2 or before[-1].term not in BEINGS or before[-1].form == "s":
        return ""
    return role_of("my", before[-1].word) if any(token.word in ("my", "our") for token in before[-3:]) else ""


def role_of(whose: str, noun: str) -> str:
    return f"{whose} {SYNONYMS.get(noun, noun)}"


def type_of_being(term: str) -> EntityType:
    return "thing" if term in NOUNS["animals"] else "person"


def _joins_names(tokens: list[Token], at: int) -> bool:
    """As the particles of "Ana de la Cruz" do."""
    if tokens[at].word not in WORDS["particles"]:
        return False
    sides = range(at - 1, max(at - 3, -1), -1), range(at + 1, min(at + 3, len(tokens)))
    nearest = (next((each for each in side if tokens[each].word not in WORDS["particles"]), None) for side in sides)
    return all(each is not None and tokens[each].capital for each in nearest)


def _is_name(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    if token.tag == "name":
        return token.family != "quotation"
    if token.tag != "word" or not token.capital or (at + 1 == len(tokens) and at):
        return False
    after = tokens[at + 1] if at + 1 < len(tokens) else None
    is_followed = (
        after is None or after.tag in ("name", "genitive", *AUXILIARY) or bool(after.verb) or after.word == "and"
    )
    is_common = (
        token.form == "ing"
        or token.term in BEINGS
        or token.word in TIMES
        or (bool(token.verb) and token.word != "project")
    )
    return is_followed and not is_common


def _type(run: list[Token], role: str) -> EntityType | None:
    if role:
        return type_of_being(term_of(role.rpartition(" ")[2]))
    if run[0].word in _TITLES and len(run) > 1:
        return "person"
    if "project" in (run[0].word, run[-1].word):
        return "project"
    family = run[-1].family if len(run[-1].word) > 1 else ""
    return _TYPE_OF_FAMILY.get(family) or ("thing" if family in PRODUCT_FAMILIES or family == "programming" else None)
