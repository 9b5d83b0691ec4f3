"""Two memories as they are compared."""

from typing import NamedTuple

from recalld.domain.facts import Comparison
from recalld.domain.records import Record
from recalld.understanding.changes.conflicts import relate
from recalld.understanding.statements import Statement, read_statements

_MOST_STATEMENTS = 32
_LONGEST = 1000


class ComparedMemory(NamedTuple):
    record: Record

    @property
    def speaker(self) -> str | None:
        return self.record.name or self.record.author

    @property
    def text(self) -> str:
        """Without the label of "Maya: I like figs"."""
        return self.record.text.removeprefix(f"{self.speaker}: ") if self.speaker else self.record.text

    def read(self, *, named: bool = False) -> list[Statement]:
        """With `named`, the speaker's name stands for "I". A note, which no single fact retires, is not read."""
        statements = read_statements(self.text, self.speaker if named else None) if len(self.text) <= _LONGEST else []
        return statements if len(statements) <= _MOST_STATEMENTS else []


class StatementPair(NamedTuple):
    old: Statement
    new: Statement
    outcome: Comparison


class Pair(NamedTuple):
    earlier: ComparedMemory
    later: ComparedMemory
    olds: list[Statement]
    news: list[Statement]
    findings: list[StatementPair]
    """What the rules make of each two statements."""
    cosine: float | None
    """Where it is known, and by the default embedding model, on which the model of changes was fitted."""

    @classmethod
    def of(cls, earlier: ComparedMemory, later: ComparedMemory, cosine: float | None = None) -> "Pair":
        named = _needs_names(earlier, later)
        olds, news = earlier.read(named=named), later.read(named=named)
        findings = [StatementPair(old, new, outcome) for old in olds for new in news if (outcome := relate(old, new))]
        return cls(earlier, later, olds, news, findings, cosine)

    @property
    def conflicts(self) -> list[StatementPair]:
        """Without those of a statement that the later memory also repeats."""
        kept = {id(each.old) for each in self.findings if each.outcome is Comparison.SAME}
        return [each for each in self.findings if id(each.old) not in kept]

    @property
    def closest(self) -> tuple[Statement, Statement]:
        """The two statements that most likely conflict."""
        if conflicts := self.conflicts:
            return max(conflicts, key=lambda each: each.outcome.relation == "replace")[:2]
        crossed = ((old, new) for old in self.olds for new in self.news)
        return max(crossed, key=lambda both: _affinity(*both))


def _needs_names(earlier: ComparedMemory, later: ComparedMemory) -> bool:
    """One speaker's facts are compared just as those of a user without a name, unless they use the name."""
    name = earlier.speaker
    return name != later.speaker or (name is not None and name.lower() in f"{earlier.text} {later.text}".lower())


def _affinity(old: Statement, new: Statement) -> tuple[int, bool]:
    return len(old.terms & new.terms) + (old.attribute == new.attribute), new.asserted
