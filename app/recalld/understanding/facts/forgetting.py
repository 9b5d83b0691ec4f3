"""Which memories a request to forget means. In doubt, none."""

from recalld.text.terms import terms
from recalld.understanding.facts.fact import pattern
from recalld.understanding.statements import SPEAKER, Statement, read_statements

_NAMES_ATTRIBUTE = [
    (pattern(phrase), attributes, terms(words))
    for phrase, attributes, words in [
        (
            r"my (?:home )?(?:address|location|city|home)|where I live",
            {"home", "address"},
            "live moved based address home",
        ),
        (r"my (?:job|work|employer)|where I work|what I do", {"job", "employer"}, "work job employer"),
        (r"my name|who I am", {"name"}, "name call"),
        (r"my age|how old I am", {"age"}, "age old years"),
        (r"my allerg(?:y|ies)", {"allergy"}, "allergy allergic"),
        (r"my (?:medications?|medicines?|meds)", {"medication"}, "medication take"),
    ]
]
_SAYS_WHOSE = pattern(r"(?:I|we|my|our)\b")
_FILLERS = frozenset(terms("really ever actually"))


def terms_to_forget(target: str) -> list[str]:
    """Index terms under which the memories that it may mean are found."""
    return [
        *terms(target),
        *(term for phrase, _, found in _NAMES_ATTRIBUTE if phrase.fullmatch(target) for term in found),
    ]


def is_meant(target: str, memory: str) -> bool:
    """`target` is a statement ("I live in Oslo"), an attribute ("my address") or a subject ("the Lisbon trip")."""
    held = read_statements(memory)
    for phrase, attributes, _ in _NAMES_ATTRIBUTE:
        if phrase.fullmatch(target):
            return any(each.subject == SPEAKER and each.attribute in attributes for each in held)
    wanted = _content(target)
    asked = read_statements(target) if _SAYS_WHOSE.match(target) else []
    if asked and (target.lower().startswith(("i ", "i'", "i’", "we ")) or asked[0].value):
        return any(_says_the_same(asked[0], each, wanted <= _content(memory)) for each in held)
    return bool(wanted) and wanted <= _content(memory)


def _says_the_same(asked: Statement, held: Statement, has_its_words: bool) -> bool:
    value = _content(asked.value)
    same_value = asked.attribute == held.attribute and bool(value) and value <= _content(held.value)
    return (asked.subject, asked.negated) == (held.subject, held.negated) and (
        same_value or (has_its_words and bool(value))
    )


def _content(text: str) -> set[str]:
    return set(terms(text)) - _FILLERS
