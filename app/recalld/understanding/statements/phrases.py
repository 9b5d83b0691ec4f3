"""Noun phrases, and the cutting of a predicate into them."""

from dataclasses import dataclass

from recalld.domain.records import Span
from recalld.understanding.statements.lexicon import NOT_PROGRESSIVE, NOUNS, TAGS, WORDS
from recalld.understanding.statements.measures import WHEN
from recalld.understanding.statements.tokens import AUXILIARY, OPEN, Token

_CONTENT = frozenset({*OPEN, "number", *AUXILIARY, "negation", "question"})
_ADJECTIVE_ENDINGS = ("ful", "ous", "sive", "ative", "ible", "iable", "rtable", "less", "ated")
_NEW_OBJECT = frozenset({"determiner", "possessive"})


@dataclass(slots=True)
class Phrase:
    role: str
    """The preposition or conjunction before it; empty for a subject or an object."""
    span: Span
    terms: frozenset[str]
    """Without the words of measures."""
    head: str
    """The term of its main noun."""
    kind: str
    """name, thing (with an article, or plural), bare, quality, measure, when, pointer ("it"), or clause."""
    family: str
    """What sort of thing it is, from `words/families.toml`."""
    determiner: str
    plural: bool
    listed: bool
    """Several things, joined by commas or "and"."""
    tokens: list[Token]
    preposition: str
    """As written. It stays when the phrase becomes the value of an attribute, which empties its role."""

    @property
    def definite(self) -> bool:
        return self.determiner == "the" or TAGS.get(self.determiner) == "possessive"


def phrase_of(tokens: list[Token], role: str = "") -> Phrase:
    content = [token for token in tokens if _is_content(token)]
    core = _core(content, tokens)
    head = next((token for token in reversed(core) if token.tag != "number"), core[-1] if core else None)
    determiner = tokens[0].word if tokens[0].tag in _NEW_OBJECT else ""
    plural = head is not None and head.form == "s" and not head.capital
    family = head.family if head and not (head.family == "occupation" and role not in ("", "as", "to")) else ""
    family = (
        family
        or next(
            (
                token.family
                for token in core
                if token.family
                and token.family != "occupation"
                and (token.capital or token.family in ("diet", "medicine"))
            ),
            "",
        )
        if head
        else ""
    )
    terms = frozenset([token.term for token in content] + [role] * (role in WORDS["weighty"]))
    listed = len(content) > 1 and any(token.word in ("and", "or", ",", "&") for token in tokens)
    kind = _kind(tokens, head, role, bool(determiner) or plural)
    return Phrase(
        role,
        (tokens[0].start, tokens[-1].end),
        terms,
        head.term if head else "",
        kind,
        family,
        determiner,
        plural,
        listed,
        tokens,
        role,
    )


def _is_content(token: Token) -> bool:
    if token.tag in _CONTENT:
        return not token.dimension and (token.word not in WORDS["empty"] or token.tag == "name")
    return token.word in WORDS["narrowing"] or token.word in WORDS["weighty"]


def _core(content: list[Token], tokens: list[Token]) -> list[Token]:
    """The words up to the main noun: what follows "of" or a comma only describes it."""
    for token in tokens:
        if (
            token.tag in ("preposition", "punctuation", "question", "pronoun")
            and content
            and token.start > content[0].start
        ):
            return [each for each in content if each.start < token.start]
    return content


def _kind(tokens: list[Token], head: Token | None, role: str, counted: bool) -> str:
    if TAGS.get(role) == "subordinator" or role == "that":
        return "clause"
    if head is None:
        dimensions = {token.dimension for token in tokens if token.dimension}
        return "pointer" if not dimensions else "when" if dimensions <= WHEN else "measure"
    if (
        head.tag == "name"
        or head.capital
        or (len(tokens) > 2 and tokens[-2].tag == "genitive" and tokens[0].capital)
        or not head.word.replace("-", "").replace(" ", "").isalpha()
    ):
        return "name"
    if counted:
        return "thing"
    is_quality = (
        head.term in NOUNS["qualities"] or head.word.endswith(_ADJECTIVE_ENDINGS) or head.word in NOT_PROGRESSIVE
    )
    return "quality" if is_quality and not role and not head.family and len(tokens) < 3 else "bare"


def split_phrases(tokens: list[Token]) -> list[Phrase]:
    """The objects and prepositional phrases of a predicate. A subordinate clause is one phrase."""
    runs: list[tuple[str, list[Token]]] = [("", [])]
    for at, token in enumerate(tokens):
        run = runs[-1][1]
        if _opens_clause(tokens, at):
            runs.append(
                (token.word if token.tag == "subordinator" else "that", tokens[at + (token.tag == "subordinator") :])
            )
            break
        if token.tag == "preposition" and not token.dimension and (token.word != "of" or not run):
            runs.append((token.word, []))
        elif token.word == "not" and run and run[-1].word in (",", "and", "but"):
            runs.append(("instead of", []))
        elif run and _opens_phrase(run[-1], token):
            runs.append(("", [token]))
        elif token.tag not in ("adverb", "filler") or token.word in WORDS["narrowing"]:
            run.append(token)
    return [phrase_of(trimmed, role) for role, run in runs if (trimmed := _trimmed(run))]


def _opens_clause(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    if token.word == "that":
        return 0 < at < len(tokens) - 1 and tokens[at - 1].tag in OPEN and not tokens[at + 1].dimension
    return token.tag in ("subordinator", "question") or (token.tag == "pronoun" and token.word not in ("it", "you"))


def _opens_phrase(before: Token, token: Token) -> bool:
    if before.tag == "object" or before.word in ("it", "you"):
        return token.tag != "coordinator"
    if before.tag not in OPEN and before.tag != "number":
        return False
    if token.dimension and token.dimension not in ("label", "ordinal") and before.word not in ("last", "next"):
        return not before.dimension or (token.dimension == "rate") != (before.dimension == "rate")
    return token.tag in _NEW_OBJECT or token.word in ("named", "called")


def _trimmed(run: list[Token]) -> list[Token]:
    words = [at for at, token in enumerate(run) if token.tag not in ("punctuation", "coordinator")]
    return run[words[0] : words[-1] + 1] if words else []
