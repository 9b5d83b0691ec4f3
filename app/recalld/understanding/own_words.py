"""Blanks out pasted text, quotations and role-play before an LLM sees a message. Its facts are held to the rest."""

import re

from recalld.understanding.markup import without_markup


def _pattern(expression: str) -> re.Pattern[str]:
    return re.compile(expression.replace("'", "(?:\x27|’)"), re.IGNORECASE)


_TEXTS = (
    r"(?:text|e-?mail|letter|message|essay|paragraph|passage|sentence|article|story|poem|lyrics|review|post|tweet|bio"
    r"|draft|transcript|conversation|dialogue|script|speech|note|reply|response|comment|excerpt|quote|prompt|example)s?"
)
_WORK_ON_TEXT = (
    r"(?:translate|proof-?read|re-?write|re-?phrase|re-?word|paraphrase|summari[sz]e|shorten|polish|critique|classify"
    r"|spell-?check|analy[sz]e|transcribe)"
)
_MAYBE_ON_TEXT = (
    r"(?:correct|edit|fix|check|review|improve|continue|complete|read|rate|grade|explain|reply|respond|make)"
)
_WITHIN = r"[^\n.?!:]{0,100}"

_QUOTATION = re.compile(r'"[^"]{1,4000}"|“[^“”]{1,4000}”|«[^«»]{1,4000}»')
_SEVERAL_SENTENCES = re.compile(r"[a-z]{3}[.?!]\s+\w|\n")
_INTRODUCES_PASTE = _pattern(
    rf"\b{_WORK_ON_TEXT}\b{_WITHIN}(?::|\n|[.?](?=\s*\n))"
    rf"|\b{_WORK_ON_TEXT} (?:this|these|the following){_WITHIN}[.?]"
    rf"|\b{_MAYBE_ON_TEXT} (?:to )?(?:this|these|the following|my (?:grammar|spelling"
    rf"|english)){_WITHIN}[.?]?[ \t]?[:\n]"
    rf"|\b(?:here(?:'s| is| are)|this|these|following|below|my|an?) (?:[\w-]{{1,20}} ){{0,4}}{_TEXTS}\b"
    rf"(?: (?:from|by|that|which|I|we|below|for|to)\b{_WITHIN})?:"
    r"|\b(?:wrote|writes|said|says|reads|sent|posted|texted|replied|asked|asks)(?: (?:me|us|this|back)){0,2}:"
    r"|\bhow (?:do|would|can|to) (?:you |I )?say\b"
)
_STARTS_PASTE = _pattern(
    r"(?m:^[ \t]{0,8}(?:dear [\w. ]{1,40},\s*$|(?:from|subject): |-{2,20} ?(?:forwarded|original) message))"
    r"|(?:^|(?<=[.?!,\n]))\s?(?:(?:now|please|let's|I want you to|can you) ){0,2}"
    r"(?:pretend|role-?play|act as (?:if|though)|imagine (?:that )?(?:I|we|you)|suppose (?:that )?(?:I|we)"
    r"|(?:let's )say (?:that )?(?:I|we|my)|hypothetically|for the sake of argument|in this (?:story|game|scenario))\b"
)


def own_words(text: str) -> str:
    """The text at its own length, with line breaks in place of all that is not the speaker's own word."""
    text = without_markup(text)
    text = _QUOTATION.sub(_blank_if_long, text)
    introduction, start = _INTRODUCES_PASTE.search(text), _STARTS_PASTE.search(text)
    end = min(introduction.end() if introduction else len(text), start.start() if start else len(text))
    return text[:end].ljust(len(text), "\n")


def _blank(match: re.Match[str]) -> str:
    return "\n" * len(match[0])


def _blank_if_long(quotation: re.Match[str]) -> str:
    """A short quotation is mostly a title, and belongs to its sentence."""
    return _blank(quotation) if _SEVERAL_SENTENCES.search(quotation[0]) else quotation[0]
