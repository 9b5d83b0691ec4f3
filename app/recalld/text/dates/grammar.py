"""The words of dates, and what a rule sees of the sentence around its match."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

from recalld.text.dates.days import Days

MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
MONTHS = {form.lower(): number for number, name in enumerate(MONTH_NAMES, 1) for form in (name, name[:3])} | {"sept": 9}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
DIGITS = frozenset("0123456789")

_REACH = 100
_SENTENCE_END = re.compile(r"[.!?;\n]")


def pattern(source: str) -> re.Pattern[str]:
    """Compile a pattern that ignores case, and in which a space stands for a short run of any spaces."""
    return re.compile(source.replace(" ", r"(?:[\s\xa0\u202f]{1,3})"), re.IGNORECASE | re.ASCII)


def one_of(words: Iterable[str]) -> str:
    """Return a regular expression for any of the words, longest first."""
    return "|".join(sorted(words, key=lambda word: (-len(word), word)))


_FUTURE = pattern(r"\b(?:will|won['’]t|shall|gonna|going to|plan(?:s|ning)?|upcoming|due|scheduled|booked)\b|['’]ll\b")
_PAST = pattern(
    r"\b(?:did|didn['’]t|was|were|had|went|got|saw|met|took|made|came|bought|said|told|ran|won|lost|left|began"
    r"|ate|gave|found|wrote|spent|sent|paid|flew|drove|broke|felt|read|built|since|back in|[a-z]{1,20}[a-df-z]ed)\b"
)


@dataclass(frozen=True, slots=True)
class DateMatch:
    """A rule's match, with the day from which it is resolved."""

    match: re.Match[str]
    today: date

    def __getitem__(self, group: str) -> str:
        """Return the group in lower case with single spaces; empty if it took no part."""
        return " ".join((self.match.groupdict().get(group) or "").lower().split())

    @property
    def before(self) -> str:
        return self.match.string[max(self.match.start() - _REACH, 0) : self.match.start()]

    @property
    def after(self) -> str:
        return self.match.string[self.match.end() : self.match.end() + _REACH]

    @property
    def sentence(self) -> str:
        """What stands around the match."""
        return f"{_SENTENCE_END.split(self.before)[-1]} {_SENTENCE_END.split(self.after)[0]}"

    @property
    def tense(self) -> int:
        """1 if the sentence looks ahead, -1 if it looks back, else 0."""
        sentence = self.sentence
        return 1 if _FUTURE.search(sentence) else -bool(_PAST.search(sentence))

    def nearest(self, candidates: Iterable[Days], direction: int) -> list[Days]:
        """Return the closest candidate that is under way or lies in that direction; 0 allows both."""
        allowed = [days for days in candidates if days.distance(self.today) * direction >= 0]
        return sorted(allowed, key=lambda days: abs(days.distance(self.today)))[:1]


Reader = Callable[[DateMatch], list[Days]]


@dataclass(frozen=True, slots=True)
class Rule:
    """A date pattern, and the function that resolves its matches."""

    triggers: frozenset[str]
    """The pattern is tried only on a text that holds one of these words or digits."""
    pattern: re.Pattern[str]
    read: Reader
    relative: bool


class Rules(list[Rule]):
    """A list of date rules, filled by decorating functions with `add`."""

    def __init__(self, *, relative: bool) -> None:
        self._relative = relative

    def add(self, triggers: Iterable[str], source: str) -> Callable[[Reader], Reader]:
        def register(read: Reader) -> Reader:
            self.append(Rule(frozenset(triggers), pattern(source), read, self._relative))
            return read

        return register
