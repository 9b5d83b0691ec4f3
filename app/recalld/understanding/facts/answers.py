"""Turns a short answer and the question before it into a statement: "Are you vegan?", "Yes" gives "I am vegan"."""

import re

from recalld.understanding.facts.fact import pattern
from recalld.understanding.facts.references import stands_alone

_YES = pattern(
    r"(?:oh,? )?(?:yes|yeah|yep|yup|correct|exactly|that's (?:right|correct)|I am|I do|I have)"
    r"(?:,? I (?:am|do|have))?(?:,? (?P<duration>(?:since|for (?=.{0,20}(?:year|month|week)))[^,.!?]{1,60}))?(?:[,.!]"
    r"|$)"
)
_NO = pattern(r"(?:no|nope|nah)(?:,? I(?:'m not| don't| haven't))?(?:[,.!]|$)")
_TAKEN_BACK = pattern(r"\b(?:but|not|never|used to|kidding|joking)\b|n't\b")
_NO_ANSWER = pattern(
    r"\b(?:I|you|your|we|it|that|this|they|he|she|yes|yeah|no|not|none|nothing|nope|dunno|idk|maybe|guess|why|what"
    r"|thanks"
    r"|thank|ok|okay|sure|hi|hello|hey|skip|pass|never|sorry|please|hmm+|lol|good|fine|great|bye|stop|help|is|are|was"
    r"|tell"
    r"|show|them|same)\b|[?:]"
)
# An offer or a check on the talk itself, to which a yes says nothing about the speaker.
_ABOUT_THE_TALK = pattern(
    r"\b(?:I|me|my|or|it|that|this|these|those|them|else|want|need|like to|ready|sure|mean|think|know|understand|agree"
    r"|questions?|looking for|interested|thought|heard|tried|considered|help|mind)\b"
)
_AFFIRMED = {"are": "I am", "do": "I", "have": "I have", "were": "I was", "can": "I can"}
_DENIED = {"are": "I am not", "do": "I don't", "have": "I haven't", "were": "I wasn't", "can": "I can't"}
_YES_OR_NO = pattern(r"(?P<verb>are|do|have|were|can) you (?P<rest>[^,]{3,80})\?")
_IS_YOUR = pattern(r"is your (?P<noun>(?:favou?rite )?\w+) (?P<rest>[^,]{2,60})\?")
_CHECK = pattern(r"(?P<rest>your?\b[^,]{3,80})(?:, (?:right|correct|is that (?:right|correct)|\w+n't you))?\?")
_WHICH = r"(?:what|which|who)(?: \w+){0,3}"
_VERB = r"(?:(?:usually|normally|mostly|currently) )?(?!do\b|think|mean|want|need|feel)\w+"
_PREPOSITION = r"(?:to|for|with|in|into|at|on)"
_OPEN = [
    (pattern(question + r"\?"), statement)
    for question, statement in [
        (r"(?:what|who|when)(?:'s| is) your (?P<noun>(?:[\w-]+(?:'s)? ){0,3}[\w-]+)", "My {noun} is {answer}"),
        (r"(?:what|who) are your (?P<noun>(?:\w+ ){0,2}\w+)", "My {noun} are {answer}"),
        (r"(?:what|who|when)(?:'s| is| about) the (?P<noun>(?:\w+ ){0,3}\w+)", "The {noun} is {answer}"),
        (r"(?:what|which) (?P<noun>(?:\w+ ){0,2}\w+) is (?:this|it)(?: \w+)?(?: for)?", "The {noun} is {answer}"),
        (r"what (?:should|can|shall) I call you", "My name is {answer}"),
        (
            r"(?:where|(?:what|which) (?:city|town|country)) (?:do you live|are you based)(?: in| now)?",
            "I live in {answer}",
        ),
        (r"where do you (?P<verb>work|study)(?: now)?", "I {verb} at {answer}"),
        (r"where are you from", "I am from {answer}"),
        (r"how old are you", "My age is {answer}"),
        (r"what do you do(?: for (?:a living|work))?", "I work as {answer}"),
        (r"how many (?P<noun>\w+) do you have", "I have {answer} {noun}"),
        (r"where (?:should|shall|do) (?:I|we) (?:ship|deliver)(?: \w+){1,3}", "The delivery address is {answer}"),
        (r"(?:what|which) (?P<noun>\w+ of (?:the|your) \w+)(?: are you on| do you have)?", "The {noun} is {answer}"),
        (rf"{_WHICH} do you (?P<verb>{_VERB}(?: [\w ]{{1,30}})? {_PREPOSITION})", "I {verb} {answer}"),
        (rf"{_WHICH} do you (?P<verb>{_VERB})(?P<rest> [\w ]{{1,40}})?", "I {verb} {answer} {rest}"),
        (rf"{_WHICH} are you (?P<verb>(?:\w+ )?{_PREPOSITION}|(?!doing)\w+ing)", "I am {verb} {answer}"),
        (rf"(?:where|when|how|how often) do you (?P<verb>{_VERB}(?: [\w ]{{1,40}})?)", "I {verb} {place}{answer}"),
    ]
]
_SHORT_ANSWER = pattern(
    r"(?:(?:it's|its|(?:it|this) (?:is|will be)|probably|mostly|mainly|usually|definitely|just|oh|um+|hmm+),? ){0,2}"
    r"(?P<place>(?:in|at) )?(?P<answer>.{1,80}?)(?=[.! ]*$|, (?:it|but|and I|I|thanks|please)\b)"
)
_OPENS_PHRASE = re.compile(r"^(?:An? |(?:The|By|With|My|Some|About) (?=[a-z0-9]))")
_LONGEST_ANSWER = 6
_ASKS_WHICH = pattern(r"\bany(?:thing)?\b")
_BEFORE_WHICH = pattern(r"^(?:(?:\w+ly|just|to|a few|some|several|lots|many|of course)\b[,: ]*){1,3}")
_PERSONS = {
    "you're": "I'm",
    "you are": "I am",
    "you've": "I've",
    "you were": "I was",
    "your": "my",
    "yourself": "myself",
}
_SECOND_PERSON = pattern(r"\b(?:you're|you are|you've|you were|yourself|your|you)\b")


def is_yes_or_no(reply: str) -> bool:
    return bool(_YES.match(reply) or _NO.match(reply))


def confirmed_statement(question: str, reply: str) -> tuple[str, int] | None:
    """What a yes or a no at the start of `reply` says about the speaker, and where that yes or no ends."""
    yes = _YES.match(reply)
    if not (answer := yes or _NO.match(reply)) or (yes and _TAKEN_BACK.search(reply)):
        return None
    statement = _as_statement(question, affirmed=bool(yes))
    if statement and yes and (named := _named_after_yes(question, statement, reply[yes.end() :])):
        return named, len(reply)
    duration = f" {yes['duration']}" if yes and yes["duration"] else ""
    return (statement + duration, answer.end()) if statement else None


def completed_statement(question: str, reply: str) -> tuple[str, int] | None:
    """The whole of an answer that is only a name or a short phrase, and where that ends in `reply`."""
    said = _SHORT_ANSWER.match(reply)
    if said is None or len(said["answer"].split()) > _LONGEST_ANSWER or _NO_ANSWER.search(said["answer"]):
        return None
    answer = _OPENS_PHRASE.sub(lambda word: word[0].lower(), said["answer"])
    for form, statement in _OPEN:
        if (match := form.fullmatch(question)) and all(map(stands_alone, filter(None, match.groups()))):
            asked = {name: _first_person(words or "", starts_clause=False) for name, words in match.groupdict().items()}
            place = (said["place"] or "").lower()
            return " ".join(statement.format(answer=answer, place=place, **asked).split()), said.end()
    return None


def _named_after_yes(question: str, statement: str, rest: str) -> str | None:
    """A question about "any allergies" asks which, and "Yes, shellfish" says so."""
    which = _BEFORE_WHICH.sub("", rest.strip(".! "))
    if not (which and _ASKS_WHICH.search(question)) or len(which.split()) > _LONGEST_ANSWER or _NO_ANSWER.search(which):
        return None
    return f"I am allergic to {which}" if "allerg" in question.lower() else f"{statement}: {which}"


def _as_statement(question: str, *, affirmed: bool) -> str | None:
    match = _YES_OR_NO.fullmatch(question) or _IS_YOUR.fullmatch(question) or _CHECK.fullmatch(question)
    if match is None or _ABOUT_THE_TALK.search(match["rest"]):
        return None
    rest = _first_person(match["rest"], starts_clause=match.re is _CHECK)
    if match.re is _YES_OR_NO:
        opening = (_AFFIRMED if affirmed else _DENIED)[match["verb"].lower()]
        return f"{opening} {_affirmed(rest) if affirmed else rest}"
    if not affirmed:
        return None
    return f"My {match['noun']} is {rest}" if match.re is _IS_YOUR else rest


def _affirmed(asked: str) -> str:
    """A question's "any" and "ever" have no place in its answer."""
    return re.sub(r"\bany(?=thing|one|body|where)", "some", re.sub(r"\b(?:any|ever) ", "", asked))


def _first_person(text: str, *, starts_clause: bool) -> str:
    def swap(match: re.Match[str]) -> str:
        bare = "I" if starts_clause and match.start() == 0 else "me"
        return _PERSONS.get(match[0].lower().replace("’", "'"), bare)

    return _SECOND_PERSON.sub(swap, text)
