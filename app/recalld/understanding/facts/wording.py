"""Gives a remark its final form: its type, its dates, when it lapses, and whose it is."""

import re
from collections.abc import Sequence
from datetime import datetime

from recalld.domain.facts import Fact, FactType, Turn
from recalld.domain.records import Span
from recalld.text.dates import find_periods, with_absolute_dates
from recalld.understanding.facts.casual import written_out
from recalld.understanding.facts.fact import is_happening, pattern
from recalld.understanding.facts.people import RELATIVES
from recalld.understanding.facts.safety import guards_safety
from recalld.understanding.statements import GROUP, LISTENER, SPEAKER, Statement, read_statements

_PLAIN_WORD = re.compile(r"[^\W\dA-Z_]+(?:['’][a-z]+)?[,:]?")
_POLITENESS = pattern(r"^(?:please|pls),? (?:also )?")
_STANDS = pattern(
    r"(?:^|please |you (?:should|must|to) |, )(?:always|never|(?:don't|do not) ever)\b"
    r"|\b(?:from (?:now|here) on|(?:going|moving) forward|in (?:the )?future(?=,| please| always)|henceforth|by default"
    r"|(?:whenever|when|every time|any ?time|each time) (?:I ask|you (?:write|answer|reply|give|suggest)))\b"
)
_ASKS_OF_LISTENER = pattern(r"I(?: want| need|'d like| would like) you to\b")
_SETS_STYLE = pattern(
    r"\b(?:(?:your|all|keep(?: the)?) (?:answers|replies|responses)|(?:calling|address|refer to) me|emojis"
    r"|(?:metric|imperial) (?:units|system)|(?:british|american) (?:english|spelling))\b"
    r"|^(?:please )?(?:only )?(?:answer|reply|respond|speak|talk)(?: to me| only)? in (?-i:[A-Z])\w+(?: please)?$"
)
_NO_INSTRUCTION = pattern(
    r"\b(?:(?:always|never) (?:give up|quit|stop|let|lose|forget|remember|believe|mind|know|say never|been|stay|fun"
    r"|good|great"
    r"|nice)"
    r"|yourself|dreams?|this time|this one)\b"
)
_DECISION = pattern(
    r"\b(?:decided|agreed|chose|settled on|(?:going|go|went) with)\b|^(?:let's|add|remove|update|change|revert)\b"
)
_GOAL = pattern(r"\b(?:goal|dream|aim(?:ing)?|wants? to|wanted to|hop(?:e|ing) to|trying to|saving for|training for)\b")
_PREFERENCE = pattern(
    r"\b(?:(?:I|to|really|n't|not|also|still) (?:like|love)|likes|loves|prefer\w*|enjoy\w*|hates?|dislikes?|adores?"
    r"|favou?rites?|fan of|can't stand|(?:'m|am|been|really) into|vegan|vegetarian)\b"
)
_RELATIONSHIP = pattern(rf"\b(?:my|our|have an?|have \w+) (?:\w+ )?{RELATIVES}s?\b|\b(?:married|engaged|divorced)\b")
_RULE = pattern(r"\b(?:must|always|never|requires?|convention|policy)\b")
_LOOKS_BACK = pattern(
    r"(?:'ve| have| has) (?:\w+ly |already |just )?(?:\w+(?:ed|en)|had|run|done|made|spent|read|lost)\b|\b(?:past|last"
    r"|so far)\b"
)
_LASTING = frozenset({"name", "age", "birthday", "allergy"})
_OUTLASTS_ITS_DATE = pattern(
    r"\b(?:birthday is|anniversary is|born|since|starting|start(?:s|ed)?|from now|as of|every|each|turn(?:s|ing)? \d)\b"
)


def make_fact(turn: Turn, text: str, span: Span, confidence: float, *, confirmed: bool = False, note: str = "") -> Fact:
    """The `note` says what the text is about, and goes after it in brackets."""
    text = written_out(text)
    statements = read_statements(text)
    lapses_at = _lapse_of(text, statements, turn)
    return Fact(
        text=_as_sentence(dated(text, turn), note, turn.speaker),
        span=span,
        type=_type_of(text, statements, lapses=lapses_at is not None),
        confidence=round(confidence, 2),
        lapses_at=lapses_at,
        confirmed=confirmed,
    )


def _type_of(text: str, statements: Sequence[Statement], *, lapses: bool) -> FactType:
    if is_instruction(text, statements):
        return "instruction"
    if any(guards_safety(each, text) for each in statements):
        return "safety"
    if lapses or any(each.tense == "future" for each in statements[:1]):
        return "plan"
    worded: list[tuple[re.Pattern[str], FactType]] = [
        (_DECISION, "decision"),
        (_GOAL, "goal"),
        (_PREFERENCE, "preference"),
    ]
    if found := next((name for form, name in worded if form.search(text)), None):
        return found
    return _type_by_subject(text, statements[0]) if statements else "fact"


def _lapse_of(text: str, statements: Sequence[Statement], turn: Turn) -> datetime | None:
    """The end of the last day that a passing fact names."""
    if turn.narrative or _OUTLASTS_ITS_DATE.search(text) or any(map(_stays_true, statements[:1])):
        return None
    periods = find_periods(text, turn.time)
    # "I've run twice this week" reaches into the days ahead, and still tells of the past.
    ahead = [each for each in periods if each.start > turn.time] if _LOOKS_BACK.search(text) else periods
    end = max((period.end for period in ahead), default=turn.time)
    return end if end > turn.time else None


def dated(text: str, turn: Turn) -> str:
    return text if turn.narrative else with_absolute_dates(text, turn.time)


def _as_sentence(text: str, note: str, speaker: str | None) -> str:
    text = _POLITENESS.sub("", text) + (f" ({note})" if note else "")
    first = text.partition(" ")[0]
    text = text[0].upper() + text[1:] if _PLAIN_WORD.fullmatch(first) else text
    text = text if text.rstrip("\"'”").endswith((".", "!", "?", "。")) else f"{text}."
    return f"{speaker}: {text}" if speaker else text


def is_instruction(text: str, statements: Sequence[Statement]) -> bool:
    """An order that outlasts the next reply. It is pinned into every context, so it must say so plainly."""
    orders = any(each.subject == LISTENER and each.cues & {"instruction", "request"} for each in statements[:2])
    orders = orders or _ASKS_OF_LISTENER.match(text) is not None
    return orders and bool(_STANDS.search(text) or _SETS_STYLE.search(text)) and not _NO_INSTRUCTION.search(text)


def _stays_true(statement: Statement) -> bool:
    if statement.attribute in _LASTING:
        return True
    return statement.tense == "past" or (
        bool(statement.cues & {"change", "ended"}) and "temporary" not in statement.cues
    )


def _type_by_subject(text: str, statement: Statement) -> FactType:
    if is_happening(statement):
        return "happening"
    if _RELATIONSHIP.search(text):
        return "relationship"
    shared = statement.tense == "present" and (statement.subject == GROUP or statement.subject.startswith("our "))
    return "convention" if shared or (statement.subject != SPEAKER and _RULE.search(text)) else "fact"
