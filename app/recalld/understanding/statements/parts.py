"""A clause between its grammar and its meaning."""

from dataclasses import dataclass

from recalld.understanding.statements.phrases import Phrase
from recalld.understanding.statements.predicates import Predicate
from recalld.understanding.statements.subjects import Subject, read_subject


@dataclass(slots=True)
class ClauseParts:
    subject: Subject
    predicate: Predicate
    phrases: list[Phrase]
    speaker: str | None
    former: Phrase | None = None

    def take(self, *roles: str) -> Phrase | None:
        found = self.find(*roles)
        self.phrases = [phrase for phrase in self.phrases if phrase is not found]
        return found

    def find(self, *roles: str) -> Phrase | None:
        return next((each for each in self.phrases if each.role in roles and (each.role or each.kind != "when")), None)

    def speak_of(self, phrase: Phrase) -> None:
        for token in phrase.tokens:
            token.dimension = ""
        self.subject = read_subject(phrase.tokens, self.speaker, self.subject)

    def become(self, verb: str, *cues: str) -> None:
        """The clause tells what holds since something took place."""
        predicate = self.predicate
        if cues and predicate.negated:
            predicate.cues.add("supposition")
        predicate.cues.update(cues)
        if predicate.tense == "past" and cues:
            predicate.tense = "present"
        predicate.verb, predicate.perfect, predicate.passive = verb, False, False
