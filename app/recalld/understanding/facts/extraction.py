"""The built-in way from a message to its facts."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice

from recalld.domain.facts import PINNED_TYPES, Fact, Turn
from recalld.domain.records import Span
from recalld.text.secrets import redact
from recalld.text.sentences import sentence_spans
from recalld.understanding.facts import answers, questions
from recalld.understanding.facts import coreference as things
from recalld.understanding.facts import documents_at_hand as works
from recalld.understanding.facts.casual import written_out
from recalld.understanding.facts.commands import is_reminder
from recalld.understanding.facts.embedded_facts import embedded_statements
from recalld.understanding.facts.fact import FIRST_PERSON, REACH
from recalld.understanding.facts.own_words import own_words
from recalld.understanding.facts.people import with_person_named
from recalld.understanding.facts.references import is_elliptic, names_what_is_meant, points_at_hand, stands_alone
from recalld.understanding.facts.remarks import Remark, has_name_or_number, remarks
from recalld.understanding.facts.selection import KEPT_FROM, confidence_in, is_an_answer
from recalld.understanding.facts.separating import separate
from recalld.understanding.facts.wording import make_fact

MOST_FACTS = 30
_MOST_REMARKS = 500
_NEAR_REMARKS = 3
_IMPLIED_CONFIDENCE = 0.8
_LEANING_CONFIDENCE = 0.5


def extract(turn: Turn) -> list[Fact]:
    unique: dict[str, Fact] = {}
    for fact in _MessageFacts(turn).facts():
        # Joining an answer to its question can put a label beside a secret that had none in the message.
        if not redact(fact.text)[1]:
            unique.setdefault(fact.text.casefold(), fact)
    return list(unique.values())


class _MessageFacts:
    def __init__(self, turn: Turn) -> None:
        self._turn, self._words = turn, own_words(turn.text)
        self._remarks = remarks(self._words)[:_MOST_REMARKS]
        self._question = questions.last_question(turn.previous)

    def facts(self) -> list[Fact]:
        stated = list(islice((fact for remark in self._remarks for fact in self._of_remark(remark)), MOST_FACTS))
        if answer := self._short_answer():
            return _with_answer(answer, stated)
        return stated or list(islice(chain(self._long_answers(), self._follow_ups()), 1))

    def _of_remark(self, remark: Remark) -> list[Fact]:
        """The whole remark, or else its first piece, or else what it mentions in passing."""
        spans = [] if remark.asks else dict.fromkeys([remark.span, remark.span if remark.turns else remark.head])
        # Among named people, "remember to rest" is advice to one of them.
        advises = self._turn.speaker is not None and is_reminder(self._words[slice(*remark.span)])
        for span in spans:
            if facts := self._stated(span, ordered=remark.ordered and not advises):
                return facts
        return [self._fact(*each, _IMPLIED_CONFIDENCE) for each in embedded_statements(self._words, remark.span)]

    def _stated(self, span: Span, *, ordered: bool) -> list[Fact]:
        said, text = self._words[slice(*span)], self._spelled_out(span)
        if not (text and ((stands_alone(text) and not is_elliptic(text)) or self._work_behind(text))):
            text = said if ordered else ""
        confidence = confidence_in(written_out(text), ordered=ordered, narrative=self._turn.narrative)
        if confidence < KEPT_FROM:
            return []
        return [
            self._fact(part, (span[0] + start, span[0] + end) if text == said else span, confidence, confirmed=ordered)
            for part, (start, end) in separate(text)
        ]

    def _short_answer(self) -> Fact | None:
        if not self._question or not (sentences := sentence_spans(self._words[:REACH])):
            return None
        start, reply = sentences[0][0], self._words[slice(*sentences[0])]
        confirmed = answers.confirmed_statement(self._question, reply)
        text, length = confirmed or answers.completed_statement(self._question, reply) or ("", 0)
        if confidence_in(written_out(text)) < KEPT_FROM or not stands_alone(text):
            return None
        return self._fact(text, (start, start + length), _IMPLIED_CONFIDENCE, confirmed=confirmed is not None)

    def _long_answers(self) -> Iterator[Fact]:
        """An answer that leans on its question is kept with it."""
        question = with_person_named(self._question, "", self._turn.previous[-REACH:], self._turn.own_last[-REACH:])
        if not question or not (questions.names_its_topic(question) or (self._is_asked and self._work)):
            return
        for remark in self._remarks[:_NEAR_REMARKS]:
            if not remark.asks and self._answers(text := written_out(self._words[slice(*remark.span)]), question):
                yield self._fact(text, remark.span, _LEANING_CONFIDENCE, quote=_quoted("asked", question))

    def _answers(self, text: str, question: str) -> bool:
        """With a fact that lacked only its topic or, to an open and detailed question, with anything of substance."""
        if points_at_hand(text):
            return False
        if confidence_in(text) >= KEPT_FROM:
            return True
        is_detailed = self._is_asked and (bool(self._work) or questions.is_detailed(question))
        return is_detailed and is_an_answer(text, specific=bool(self._work) or has_name_or_number(question))

    def _follow_ups(self) -> Iterator[Fact]:
        """A fact that points back into the message is kept with the remark that it points to."""
        said = [self._words[slice(*remark.span)] for remark in self._remarks]
        for at, remark in enumerate(self._remarks[1:], 1):
            text = "" if remark.asks else self._spelled_out(remark.span)
            leans_back = FIRST_PERSON.match(text) and not (stands_alone(text) or points_at_hand(text))
            if not leans_back or confidence_in(written_out(text)) < KEPT_FROM:
                continue
            for before in reversed(said[max(at - _NEAR_REMARKS, 0) : at]):
                if names_what_is_meant(before, text):
                    yield self._fact(text, remark.span, _LEANING_CONFIDENCE, quote=_quoted("after", before))

    def _spelled_out(self, span: Span) -> str:
        """With "she" and "it" replaced where the chat leaves no doubt; empty if a person stays unnamed."""
        before = self._words[max(span[0] - REACH, 0) : span[0]]
        previous, own_last = self._turn.previous[-REACH:], self._turn.own_last[-REACH:]
        text = with_person_named(self._words[slice(*span)], before, previous, own_last) or ""
        text = things.with_things_described(text, f"{own_last}\n{before}")
        return things.with_property_named(text, before, self._question, self._turn.earlier)

    def _fact(self, text: str, span: Span, confidence: float, *, confirmed: bool = False, quote: str = "") -> Fact:
        note = ", ".join(filter(None, [self._work if quote else self._work_behind(text), quote]))
        return make_fact(self._turn, text, span, confidence, confirmed=confirmed, note=note)

    def _work_behind(self, text: str) -> str:
        """The document or meeting of which the text gives a part without naming it."""
        answers_for_work = self._is_asked and not questions.is_personal(self._question) and not text.startswith("My ")
        is_part = answers_for_work or works.is_part_of_work(text)
        return self._work if is_part and not works.names_work(text, self._work) else ""

    @cached_property
    def _work(self) -> str:
        return works.work_at_hand((*self._turn.earlier, self._words[:REACH]))

    @cached_property
    def _is_asked(self) -> bool:
        return questions.is_open(self._question) and (questions.is_personal(self._question) or bool(self._work))


def _quoted(label: str, text: str) -> str:
    return '{} "{}"'.format(label, " ".join(text.replace('"', "'").split()))


def _with_answer(answer: Fact, stated: list[Fact]) -> list[Fact]:
    """The answer takes the place of what was read in it. "Yes, I have two cats" needs no "I have pets" beside it."""
    later = [fact for fact in stated if fact.span[1] > answer.span[1]]
    follows = any(fact.span[0] <= answer.span[1] + 1 for fact in later)
    return later if follows and answer.confirmed and answer.type not in PINNED_TYPES else [answer, *later]
