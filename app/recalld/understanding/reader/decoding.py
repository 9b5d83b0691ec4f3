"""Turns the network's logits for one window into the facts and requests that it found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from recalld.domain.claims import Claim, Phrase, ProperName
from recalld.domain.records import Span
from recalld.text.terms import is_unspaced, terms
from recalld.understanding.questions.asking import is_negated
from recalld.understanding.reader import labels
from recalld.understanding.reader.inputs import MessageWindow
from recalld.understanding.reader.labels import COLUMNS
from recalld.understanding.reader.network import Logits, sigmoid, softmax

# Set on the development lives. A missed fact costs more than a needless one, and a missed allergy far more.
OUTSIDE_PENALTY = 1.0
CUT_PENALTY = 2.0
"""For ending a fact before a word, since half a fact can say the opposite of the whole."""
SAFETY_THRESHOLD, MEDICAL_SAFETY_THRESHOLD = 0.6, 0.4
_POINTED_THRESHOLD, _LEAST_POINTED = 0.4, 0.1
_ROLE_THRESHOLD, _NAMED_SUBJECT_THRESHOLD = 0.4, 0.02
_WIDEST_GAP = 2
_MOST_REFERENCES = 2
# Set by hand, high because the last word of a fact may be its negation.
_STRAY_THRESHOLD = 0.8
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")
_APOSTROPHES = "'’"


class Word(NamedTuple):
    """The unit that gets a tag, so that no span ends inside a word."""

    source: int
    start: int
    end: int
    tokens: list[int]


class Reference(NamedTuple):
    """Words that a fact points to."""

    source: int
    """`MESSAGE`, or the position of an earlier turn."""
    span: Span
    phrase: Phrase


class FoundFact(NamedTuple):
    span: Span
    chance: float
    claim: Claim
    flags: frozenset[str]
    until: str
    """The words that give its time limit."""
    references: list[Reference]


class FoundRequest(NamedTuple):
    """A request to forget."""

    span: Span
    chance: float
    targets: dict[str, float]
    """The chance of each of `labels.FORGET_TARGETS`."""


class Decoder:
    """`texts` are the earlier turns and then the message, which a token's `source` indexes.

    Only if the text `is_english` do we know which of its words are small ones. Otherwise the network alone decides.
    """

    def __init__(self, texts: Sequence[str], window: MessageWindow, logits: Logits, *, is_english: bool) -> None:
        self._texts, self._window, self._logits, self._is_english = texts, window, logits, is_english
        self._words = _words(texts, window)
        self._by_word = np.array([logits[word.tokens].mean(axis=0) for word in self._words])
        # A word begins a span if its first piece does.
        self._by_start = logits[[word.tokens[0] for word in self._words]]
        self._own = range(sum(word.tokens[0] < window.first for word in self._words), len(self._words))

    def found(self) -> Iterator[FoundFact | FoundRequest]:
        """Yield what the message states or asks to forget, in its order."""
        chances = softmax(self._by_start[:, COLUMNS["span"]])
        for tag, run in self._runs("span", self._own, OUTSIDE_PENALTY):
            # The penalty for a cut pulls the "and" between two facts into the first.
            while len(run) > 1 and self._is_stray(run[-1], chances[run[-1], 0]):
                run = run[:-1]
            chance = float(chances[run, tag : tag + 2].sum(axis=1).mean())
            if labels.SPAN_TAGS[tag] == "starts_forget":
                yield FoundRequest(self._span(run), chance, self._chances("forget", run))
            elif any(map(str.isalnum, self._text(run))):
                yield self._fact(run, chance)

    def whole(self) -> Iterator[FoundFact]:
        """Yield all of the message as one fact, whatever the network makes of it."""
        if self._own:
            yield self._fact(self._own, 1)

    def _is_stray(self, word: int, outside: float) -> bool:
        text = self._text(range(word, word + 1))
        if not self._is_english and text.isalnum():
            return outside > _STRAY_THRESHOLD
        return outside > 0.5 and not (terms(text) or is_negated(text) or text.lower() == "no")

    def _fact(self, run: range, chance: float) -> FoundFact:
        flags = dict(zip(labels.FLAGS, sigmoid(self._mean("flags", run)).tolist(), strict=True))
        types = self._chances("type", run)
        subject = self._subject(run)
        runs = [each for _, each in self._runs("value", run)]
        inner = {at for each in (subject or (), *runs) for at in each}
        values = tuple(
            replace(self._phrase(each, run), attribute=_likeliest(self._chances("attribute", each))) for each in runs
        )
        is_medical = any(each.attribute in ("allergy", "medication", "condition") for each in values)
        is_safety = types["safety"] >= (MEDICAL_SAFETY_THRESHOLD if is_medical else SAFETY_THRESHOLD)
        references = self._references(run) if flags["refers"] > 0.5 else []
        claim = Claim(
            text=self._text(run),
            type="safety" if is_safety else _likeliest(types),
            subject=self._phrase(subject, run) if subject else None,
            label=next((self._text(each) for each in self._marked("label", run) if inner.isdisjoint(each)), ""),
            values=values,
            names=self._phrase(run, run).names,
            is_past=flags["past"] > 0.5,
            is_conditional=flags["if"] > 0.5 and _likeliest(types) == "instruction" and not is_safety,
            changes=round(flags["changes"], 2),
        )
        until = " ".join(map(self._text, self._marked("until", run)))
        raised = frozenset(name for name, each in flags.items() if each > 0.5)
        return FoundFact(self._span(run), chance, claim, raised, until, references)

    def _subject(self, fact: range) -> range | None:
        """A fact has one subject, so a doubtful word or two within it do not split it."""
        found = None
        for each in self._marked("subject", fact):
            if found and each.start - found.stop > _WIDEST_GAP:
                break
            found = range(found.start if found else each.start, each.stop)
        # Taking "Maya lives in Oslo" for the speaker's home is the worse mistake.
        first = range(fact.start, fact.start + 1)
        if self._is_english:
            is_name = self._text(first).istitle() and bool(terms(self._text(first)))
        else:
            is_name = any(name.type == "person" for name in self._phrase(first, fact).names)
        return found or (first if is_name and self._marked("subject", first, _NAMED_SUBJECT_THRESHOLD) else None)

    def _phrase(self, run: range, fact: range) -> Phrase:
        """Names are decoded over the whole fact, so that a phrase cannot cut one in two."""
        names = (each for _, each in self._runs("entity", fact) if set(each) & set(run))
        return Phrase(
            self._text(run),
            tuple(map(self._text, self._marked("label", run))),
            tuple(ProperName(self._text(each), _likeliest(self._chances("entity_type", each))) for each in names),
        )

    def _references(self, fact: range) -> list[Reference]:
        scores = self._by_word[: fact.start, COLUMNS["pointed_at"]] @ self._mean("pointer", fact)
        chances = sigmoid(scores / labels.POINTER_WIDTH**0.5)
        if not fact.start or chances.max() < _LEAST_POINTED:
            return []
        is_pointed = chances >= min(_POINTED_THRESHOLD, chances.max() / 2)
        # One doubtful word within a question does not split it.
        is_pointed[1:-1] |= is_pointed[:-2] & is_pointed[2:]
        runs = sorted(self._stretches(range(fact.start), is_pointed), key=lambda each: -chances[each].sum())
        sure = [each for each in runs[1:_MOST_REFERENCES] if chances[each].mean() > 0.5]
        return [
            Reference(self._words[each.start].source, self._span(each), self._phrase(each, each))
            for each in sorted([self._to_end_of_question(runs[0], fact), *sure], key=lambda each: each.start)
            if any(map(str.isalnum, self._text(each)))
        ]

    def _to_end_of_question(self, run: range, fact: range) -> range:
        """A question without its last words, such as an unknown name, no longer says what was answered."""
        source = self._words[run.start].source
        words = {at: self._text(range(at, at + 1)) for at in range(fact.start) if self._words[at].source == source}
        opens_sentence = words.get(run.start - 1, ".") in _SENTENCE_ENDS
        end = next((at for at in words if at >= run.stop - 1 and words[at] in _SENTENCE_ENDS), None)
        is_cut = end is not None and words[end] in ("?", "？") and opens_sentence and len(run) > 2
        return range(run.start, end + 1) if end and is_cut else run

    def _runs(self, head: str, within: range, outside_penalty: float = 0) -> list[tuple[int, range]]:
        scores = self._by_start[within, COLUMNS[head]].copy()
        scores[:, 0] -= outside_penalty
        is_cut = [head == "span" and self._text(range(at, at + 1))[:1].isalnum() for at in within]
        runs = best_runs(scores, [CUT_PENALTY * each for each in is_cut])
        return [(tag, range(within.start + start, within.start + end)) for tag, start, end in runs]

    def _marked(self, role: str, within: range, threshold: float = _ROLE_THRESHOLD) -> list[range]:
        chances = sigmoid(self._by_word[:, COLUMNS["role"].start + labels.ROLES.index(role)])
        return self._stretches(within, chances > threshold)

    def _stretches(self, within: range, is_marked: Any) -> list[range]:
        groups = groupby(within, key=lambda at: (bool(is_marked[at]), self._words[at].source))
        return [range(run[0], run[-1] + 1) for (marked, _), group in groups if marked and (run := list(group))]

    def _mean(self, head: str, run: range) -> Logits:
        mean: Logits = self._logits[[at for word in run for at in self._words[word].tokens], COLUMNS[head]].mean(axis=0)
        return mean

    def _chances(self, head: str, run: range) -> dict[str, float]:
        return dict(zip(labels.HEADS[head], softmax(self._mean(head, run)).tolist(), strict=True))

    def _span(self, run: range) -> Span:
        return self._words[run[0]].start, self._words[run[-1]].end

    def _text(self, run: range) -> str:
        return " ".join(self._texts[self._words[run[0]].source][slice(*self._span(run))].split())


def best_runs(scores: Logits, cut_penalties: Sequence[float]) -> list[tuple[int, int, int]]:
    """Return the tag, start and end of each run on the best path (Viterbi).

    Tag 0 is outside, an odd tag starts a run, and the even tag after it can only go on with that run. Going from a
    run to outside costs that position's penalty.
    """
    if not scores.argmax(axis=1).any():
        return []
    best = [0.0] + [-np.inf] * (scores.shape[1] - 1)
    steps = []
    for row, penalty in zip(scores.tolist(), cut_penalties, strict=True):
        leading = max(range(len(best)), key=best.__getitem__)
        before = [leading if tag % 2 or not tag else tag - (best[tag - 1] > best[tag]) for tag in range(len(best))]
        before[0] = leading if best[leading] - penalty > best[0] else 0
        best = [best[previous] + score for previous, score in zip(before, row, strict=True)]
        best[0] -= penalty if before[0] else 0
        steps.append(before)
    runs, tag, end = [], int(np.argmax(best)), len(steps)
    for at in reversed(range(len(steps))):
        if tag % 2:
            runs.append((tag, at, end))
        if tag % 2 or not tag:
            end = at
        tag = steps[at][tag]
    return runs[::-1]


def _likeliest(chances: dict[str, float]) -> Any:
    return max(chances, key=chances.__getitem__)


def _words(texts: Sequence[str], window: MessageWindow) -> list[Word]:
    words: list[Word] = []
    for at, (_, source, start, end) in enumerate(window.tokens):
        if source is None:
            continue
        text = texts[source]
        start = end - len(text[start:end].lstrip(" ")) if text[start:end].strip(" ") else end
        last = words[-1] if words else None
        if last and last.tokens[-1] == at - 1 and (last.start == last.end or _joins(text, last.end, start)):
            words[-1] = Word(source, start if last.start == last.end else last.start, end, [*last.tokens, at])
        else:
            words.append(Word(source, start, end, [at]))
    return words


def _joins(text: str, end: int, start: int) -> bool:
    """Whether two pieces are parts of one word or number, such as "don't", "2.5" or "a@b.org"."""
    if start > end or start >= len(text):
        return False
    before, after = text[end - 1], text[start]
    if is_unspaced(before) or is_unspaced(after):
        return start < end
    if before.isalnum() and after.isalnum():
        return True
    # A possessive stands apart, because a name ends before it.
    if after in _APOSTROPHES and text[start + 1 : start + 3].rstrip().lower() == "s":
        return False
    inner, beyond = (after, text[start + 1 : start + 2]) if before.isalnum() else (before, text[end - 2 : end - 1])
    return inner in f".@_-:{_APOSTROPHES}" and beyond.isalnum() and (before.isalnum() or after.isalnum())
