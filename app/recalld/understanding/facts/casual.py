"""Writes casual typing out in full."""

import re

from recalld.understanding.facts.fact import pattern
from recalld.understanding.statements import SPEAKER, read_statements
from recalld.understanding.statements.tokens import MODIFIER, tokenize

_FILLER = pattern(
    r"(?<=\w) (?:actually|honestly|definitely)\b(?= \w)"
    r"|,? (?:by the way|btw|you know|lol|lmao|haha+|thanks|tho|though|tbh|[:;]-?[()DP])(?=$|,)"
)
_SHORTHAND = {"i": "I", "im": "I'm", "ive": "I've", "cant": "can't", "dont": "don't", "w": "with", "w/": "with"}
_SHORTHAND |= {"gf": "girlfriend", "bf": "boyfriend", "shes": "she's", "hes": "he's", "tryna": "trying to"}
_IN_SHORTHAND = re.compile(rf"(?<!\S)(?:{'|'.join(_SHORTHAND)}|Im|Ive)(?=['’ ])")
_LACKS_HAVE = pattern(r"(?:just |never |always )?been (?:to|\w+ing)\b")


def written_out(text: str) -> str:
    """Without fillers and shorthand, and with the "I" that it leaves out."""
    text = _IN_SHORTHAND.sub(lambda word: _SHORTHAND[word[0].lower()], _FILLER.sub("", " ".join(text.split())))
    if not _leaves_out_speaker(text):
        return text
    return ("I've " if _LACKS_HAVE.match(text) else "I ") + text[0].lower() + text[1:]


def _leaves_out_speaker(text: str) -> bool:
    """As "moved to Ghent" and "live in Ghent" do. "Have fun" has the same form, and does not."""
    first = next(iter(read_statements(text)), None)
    if first is None or first.subject != SPEAKER or first.subject_span or not first.asserted:
        return False
    verb = next((token for token in tokenize(text, (0, len(text))) if token.tag not in MODIFIER), None)
    if verb is None or verb.tag == "be" or first.tense == "future":
        return bool(_LACKS_HAVE.match(text))
    if text[verb.end :].startswith(","):  # "Agreed, Mel"
        return False
    return bool(verb.verb) and (verb.form == "past" or (verb.form == "base" and (first.single or first.negated)))
