"""Finds "remember that ..." and "forget that ..." at the start of a sentence."""

from recalld.text.sentences import sentence_spans
from recalld.understanding.facts.fact import pattern
from recalld.understanding.facts.own_words import own_words

_OPENING = (
    r"(?:(?:oh|and|also|ok|okay|so|actually|hey|hi|now|just|please|pls|btw|by the way|wait|no|sorry)[, ]{1,3}){0,4}"
)
_ASKING = (
    r"(?P<asking>(?:can|could|would|will) you |I(?: want| need|'d like| would like) you to |you can )?(?:please )?"
)
_REMEMBER = pattern(
    rf"{_OPENING}{_ASKING}(?:always )?"
    r"(?P<verb>remember|memori[sz]e|(?:keep|bear) in mind|(?:don't|do not|never) forget|make a note"
    r"|for future reference)"
    r"(?:,? that (?!(?:time|day|night|one|thing)\b)|(?: this| that)? ?[:–—-] ?|,? (?=(?:I|my|we|our)\b)"
    r"|(?P<reminder>(?= to (?!.{0,200}\byou)\w)))"
)
_FORGET = pattern(
    rf"{_OPENING}{_ASKING}(?:forget|stop remembering) "
    r"(?:(?:what|everything|anything|all)(?: that)?(?: (?:I|you)(?:'ve)? (?:said|told you|know))? about |about "
    r"|(?:that )?I (?:ever )?(?:said|told you|mentioned) (?:that )?|that |(?=(?:I|my|we|our|where|what|who)\b))"
)
_MOST_TARGETS = 20
_TRIGGER = pattern(r"remember|forget|in mind|memori[sz]e|a note|future reference")


def is_command(text: str) -> bool:
    """Whether the message asks for something to be remembered or forgotten."""
    if not _TRIGGER.search(text):
        return False
    return any(remembered_from(sentence) is not None or _forgotten(sentence) for sentence in _sentences(text))


def remembered_from(sentence: str) -> int | None:
    """Where the thing to remember starts, if the sentence asks for that."""
    match = _REMEMBER.match(sentence)
    if match is None or (sentence.endswith("?") and not match["asking"]):
        return None
    # "Remember to call Ana" needs its verb to stand alone.
    return match.end() if match["reminder"] is None else match.start("verb")


def is_reminder(sentence: str) -> bool:
    match = _REMEMBER.match(sentence)
    return match is not None and match["reminder"] is not None


def to_forget(text: str) -> list[str]:
    """What the message asks to have forgotten: a statement ("I live in Oslo") or a subject ("my address")."""
    if not _TRIGGER.search(text):
        return []
    return list(dict.fromkeys(filter(None, map(_forgotten, _sentences(text)))))[:_MOST_TARGETS]


def asks_to_forget(sentence: str) -> bool:
    return _FORGET.match(sentence) is not None


def _forgotten(sentence: str) -> str:
    match = _FORGET.match(sentence)
    if match is None or (sentence.endswith("?") and not match["asking"]):
        return ""
    return sentence[match.end() :].partition(",")[0].rstrip(".!? ").removesuffix(" please")


def _sentences(text: str) -> list[str]:
    words = own_words(text)
    return [words[start:end] for start, end in sentence_spans(words)]
