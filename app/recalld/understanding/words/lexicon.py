"""The word lists in `lists/`, as sets and tables. A phrase has spaces between its words."""

import tomllib
from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files
from typing import Any

from recalld.text.terms import terms


def load(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "lists" / f"{name}.toml").read_text(encoding="utf-8"))


def entries(text: str) -> list[str]:
    return [entry.replace("_", " ") for entry in text.split()]


def _inverted(table: dict[str, str]) -> dict[str, str]:
    return {entry: name for name, text in table.items() for entry in entries(text)}


def _regular_forms(verb: str) -> Iterator[tuple[str, str]]:
    """Both spellings where a consonant may double: the wrong one is no word, so it is never looked up."""
    soft_y = verb[-1] == "y" and verb[-2] not in "aeiou"
    hissing = verb.endswith(("s", "sh", "ch", "x", "z", "o"))
    yield (verb[:-1] + "ies" if soft_y else verb + "es" if hissing else verb + "s"), "s"
    for stem in (verb + verb[-1], verb.removesuffix("e")):
        yield (verb[:-1] + "ied" if soft_y else stem + "ed"), "past"
        yield (
            (
                verb[:-2] + "ying"
                if verb.endswith("ie")
                else verb + "ing"
                if verb.endswith(("ee", "ye"))
                else stem + "ing"
            ),
            "ing",
        )


def _verb_forms() -> dict[str, tuple[str, str]]:
    irregular = [entry.split("/") for entry in _verbs["irregular"].split()]
    regular = _verbs["regular"].split()
    forms = {word: (verb, form) for verb in regular for word, form in _regular_forms(verb)}
    for verb, *_ in irregular:
        forms |= {word: (verb, form) for word, form in _regular_forms(verb) if form != "past"}
    forms |= {verb: (verb, "base") for verb in regular}
    for verb, past, *participle in irregular:
        forms |= dict.fromkeys(participle, (verb, "participle")) | {past: (verb, "past")}
        forms[verb] = verb, "any" if verb in (past, *participle) else "base"
    return forms


_grammar, _verbs, _nouns, _measures, _families = map(load, ("grammar", "verbs", "nouns", "measures", "families"))

TAGS = _inverted(_grammar["tags"])
WORDS = {"particles": frozenset(entries(_grammar["particles"]))}
CONTRACTIONS: dict[str, str] = _grammar["contractions"]
SPELLINGS: dict[str, str] = _grammar["spellings"]

VERB_FORMS = _verb_forms()
"""The base and the form of each verb. The form is "any" where the base is also the past or the participle."""
NOT_PROGRESSIVE = frozenset(entries(_verbs["not_progressive"]))
SYNONYMS = _inverted(_nouns["synonyms"]) | _inverted(_nouns["compounds"])

TIMES = frozenset(entries(_measures["times"]))
NUMBERS = {word: number for number, word in enumerate(entries(_measures["numbers"]))}
NUMBERS |= {word: 20 + 10 * number for number, word in enumerate(entries(_measures["tens"]))}
ORDINALS = frozenset(entries(_measures["ordinals"]))

PHRASES = frozenset(entries(_families["phrases"]))
FAMILIES = _inverted(_families["kinds"]) | _inverted(_families["rivals"])
PRODUCT_FAMILIES = frozenset(_families["rivals"])


@lru_cache(maxsize=4096)
def term_of(word: str) -> str:
    """What a word is compared by: the same for its inflections and its synonyms."""
    word = SYNONYMS.get(word, word)
    return " ".join(terms(word)) or word if word.replace("-", "").isalpha() else word


NOUNS = {name: frozenset(map(term_of, entries(_nouns[name]))) for name in ("people", "animals")}
"""Classes of nouns, as terms."""
BEINGS = NOUNS["people"] | NOUNS["animals"]


_OVERLAPPING = [frozenset(map(term_of, entries(line))) for line in _nouns["overlapping"].strip().splitlines()]


def are_different_beings(one: str, other: str) -> bool:
    """Whether two terms for people or animals cannot name the same one."""
    return one != other and not any({one, other} <= group for group in _OVERLAPPING)


def _poles() -> dict[str, dict[int, int]]:
    poles: dict[str, dict[int, int]] = {}
    for scale, line in enumerate(_families["scales"].strip().splitlines()):
        for pole, group in enumerate(line.split()):
            for word in group.split("/"):
                poles.setdefault(term_of(word), {})[scale] = pole
    return poles


POLES = _poles()
"""For a term, its place on each scale that it belongs to."""
