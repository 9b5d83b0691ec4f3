"""Facts that a question or a request mentions in passing: "as a nurse, ...", "for my son, who is six"."""

import re
from collections.abc import Iterator

from recalld.domain.records import Span
from recalld.understanding.facts.coreference import STREET
from recalld.understanding.facts.fact import pattern
from recalld.understanding.facts.people import RELATIVES

_NAME = r"(?-i:[A-Z][^\W\dA-Z_]+)"
_REST = r"(?P<rest>[^,.?!;()]{3,80})(?=[,.?!;)]|$)"
_PAID_FOR = r"(?P<rest>(?:on|for) (?:an? |the |my )?\w+(?: this \w+| today| yesterday)?)"
_FORMS = [
    (pattern(form), statement)
    for form, statement in [
        (
            r"^as (?!a (?:result|rule|matter|reminder|follow|side|bonus|next|first step|last|test"
            r"|start))(?P<rest>an? [\w -]{3,40})(?:,|$)",
            "I'm {rest}",
        ),
        (r"^as someone who(?:'s| is) (?P<rest>[\w -]{3,50})(?:,|$)", "I'm {rest}"),
        (r"^as someone with (?P<rest>[\w -]{3,50})(?:,|$)", "I have {rest}"),
        (
            rf"\bmy (?P<who>(?:\w+ )?{RELATIVES})(?:,? {_NAME})?,? \(?who(?:'s(?! been| got)| is) {_REST}",
            "My {who} is {rest}",
        ),
        (
            rf"\bmy (?P<who>(?:\w+ )?{RELATIVES})(?:,? {_NAME})?,? \(?who (?=has |\w+s |can't |doesn't )(?!is ){_REST}",
            "My {who} {rest}",
        ),
        (rf"\bmy (?P<age>\d{{1,2}})[- ]year[- ]old (?P<who>{RELATIVES})\b", "My {who} is {age} years old"),
        (
            rf"\b(?:my|our) (?P<who>{RELATIVES}),? (?P<name>{_NAME})\b(?![ -]{_NAME}| and I\b)",
            "I have a {who} named {name}",
        ),
        (r"\bmy (?P<what>(?!own |seasonal )[a-z]{3,20}) allergy\b", "I have a {what} allergy"),
        (
            r"\bmy (?P<what>(?:[a-z]+ ){0,2}[a-z]+), (?P<rest>an? (?=[^,.?!]{0,30}(?-i:[A-Z\d]))[\w/' -]{3,50})"
            r"(?=$|[.?!]|, (?:which|that|but|so)\b)",
            "My {what} is {rest}",
        ),
        (
            rf"\b(?:ship|send|deliver|mail|post)\w* (?:\w+ ){{0,3}}to (?P<place>{STREET}(?:,? (?:apt|flat|unit) \w+)?"
            rf"(?:, {_NAME}(?: {_NAME})?)?)",
            "The delivery address is {place}",
        ),
        (rf"\bthe (?P<sum>[$€£][\d.,]+) I (?:just )?(?P<verb>spent|paid) {_PAID_FOR}", "I {verb} {sum} {rest}"),
    ]
]


def embedded_statements(text: str, span: Span) -> Iterator[tuple[str, Span]]:
    """Each as a statement of its own, with the place where it is mentioned."""
    part = text[span[0] : span[1]]
    for form, statement in _FORMS:
        for match in form.finditer(part):
            worded = re.sub(r"^I have a (?=[aeio])", "I have an ", statement.format(**match.groupdict()))
            yield worded, (span[0] + match.start(), span[0] + match.start() + len(match[0].rstrip(",")))
