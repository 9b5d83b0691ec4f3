"""Cuts a sentence into the pieces that could each stand alone, without the chatter that leads into them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from recalld.domain.records import Span
from recalld.understanding.facts.fact import pattern

_INTERJECTION = (
    r"oh|ah|well|so|okay|ok|yes|yeah|yep|yup|no|nope|nah|hi|hey|hello|wow|haha|lol|hmm+|um+|ugh|sure|right|great|cool"
    r"|nice|thanks|thank you|sorry|absolutely|definitely|exactly|totally|indeed|of course|for sure|you know|I mean"
    r"|look|wait|first|second|finally|lastly|however|(?:al)?though|again|overall|basically|personally|unfortunately"
    r"|luckily|sadly|besides|in fact|for (?:example|instance|context|reference)|to be (?:honest|clear|fair)"
    r"|(?:good|big|bad|great|crazy|exciting) news|update|additionally|specifically|alright|like|meanwhile|as for me"
    r"|on (?:another|a different|a side) note|guess what|fun fact|correction|note|ps|p\.s\.|heads up|one more thing"
    r"|like I said|as I (?:said|mentioned)(?: \w+)?"
    r"|(?:hi|hey|hello|thanks|yeah|wow|woah|good (?:morning|evening|afternoon)),? (?!im?\b|my\b|we\b)\w+"
)
_LEAD_IN = pattern(
    rf"(?:{_INTERJECTION})(?:[,:!]| [-–—]) *"
    r"|(?:oh|yes|yeah|well|hi|hey|ok|okay|lol|so|ugh|omg|yo|nah|no) (?=(?:I|im|my|we|our)\b)"
    r"|(?:and|but|also|plus|actually|honestly|anyways?|by the way|btw|fyi|just so you know|for the record)\b"
    r"[,:]? +(?:- )?"
    r"|speaking of [^,;]{1,80}[,;] +(?:like [^,]{1,40}, +)?"
    r"|(?:that|this|it|which) (?:\w+ )?reminds me(?:,| that| -) +"
    r"|[^,;]{0,60}(?:(?:makes|made|got|reminds) me (?:think(?:ing)? )?(?:of|about)|thinking about|like) (?:how|why) "
    r"(?=(?:I|my)\b)"
    r"|[^,;]{0,50}\b(?:think(?:ing)? (?:about|of)|remember(?:ed)?|reali[sz]ed?|reminds me(?: of)?)\b[^;]{0,50}?"
    r"\bhow much (?=I (?:\w+ly )?(?:like|love|enjoy|dislike|hate)\b)"
    r"|(?:that|it)'s why (?=I\b)"
    r"|I(?:'ve| have)? (?:\w+ly |just |also )?"
    r"(?:reali[sz]ed|(?:should|forgot to|wanted to) (?:mention|add|say)|(?:have to|must) (?:say|admit))"
    r"(?:,| that| (?=I\b|my\b)) *"
    r"|(?:did I mention|I (?:already |just )?(?:told you|said)|you should know|just (?:wanted )?to let you know|note)"
    r"(?:,| that| (?=I\b|my\b)) *"
    r"|(?:[-*•–—]|\d{1,2}[.)]) +|[,;:]+ *"
)
_SUBJECT = (
    r"(?:(?:I|im|ive|we|hes?|shes?|they|you)\b|(?:its|thats) (?:so|an?|really|super|pretty|not|the|just)\b"
    r"|(?:it|that|there)(?:'s|'ll| is| was| has| \w+ed| got| really| reminds| just| will| would| makes?| made)\b"
    r"|(?:my|our|his|her|their) (?:[\w'-]{1,25} ){0,3}?[\w-]{1,25}"
    r"(?:'s (?:a|an|been|\w+ing)| (?:is|are|was|were|has|have|will|lives|works|loves|likes))\b"
    r"|(?<=but )(?:tryna|wanna|trying to|hoping to)\b)"
)
_ASKING = (
    r"(?:(?:can|could|would|will|do|did|have|are|should) (?:you|I|we)\b|(?:is|are) there\b"
    r"|(?:what|how|which|where)(?:'s| (?:\w+ ){0,2}(?:is|are|do|does|should|can|would|could))\b"
    r"|any (?:\w+ )?(?:tips|ideas|advice|suggestions|recommendations)|(?:give|tell|show|help|find|remind|send) me\b"
    r"|(?:please|suggest|recommend|keep that|remember that|was wondering|wondering)\b)"
)
_ASIDE = r"(?:(?:also|now|then|honestly|actually|lately|currently|by the way),? )?"
_SEAM = pattern(
    r"(?P<mark>[,;:]| [-–—]{1,2}(?= )|[–—]|\.{3}|…)? ?"
    r"(?P<joint>\b(?:and|but|so|since|because|as|given that|considering(?: that)?|though|although|plus)\b,? )?"
    rf"(?<![\w'-])(?=(?P<next>{_ASIDE}(?:{_SUBJECT}|(?P<asking>{_ASKING})))|(?P<comment>which|by the way|speaking of"
    r"|hopefully)\b)"
)
_REACH = 60
_OPENS_CLAUSE = re.compile(
    r"(?:^|, |\b(?:that|when|because|since) )(?i:my)(?: [\w-]+){1,2}$"
    r"|(?:^|\b(?:that|when|because|since) )[A-Z][\w-]+(?: [A-Z][\w-]+)?$"
)
_PLURAL_AFTER_I = pattern(r"I (?:are|both|(?:have|had|were) both)\b")
_QUOTED = re.compile(r"\"[^\"]{1,300}\"|“[^“”]{1,300}”|(?<!\w)'[^']{1,300}'(?!\w)|\([^()]{1,300}\)")
_HAS_CLAUSE = pattern(
    r"\b(?:I|im|ive|we|he|she|they|it|you|is|are|was|were|has|have|had|sounds?|seems?|looks?|thanks?|makes?|please"
    r"|me)\b"
    r"|\w's\b|^(?:my|our) \w+ \w+ \w"
)
_REASON = pattern(
    r"(?:since|because|as(?! I(?:'ve| was| \w+ed))|given that|now that|seeing as|even though) (?=(?:I|we|my|our)\b)"
)
_LEANS_FORWARD = pattern(
    r"(?:and |but )?(?:if|unless|when|whenever|while|after|before|once|until|every time|ever since|last time)\b"
)
_ASKS = pattern(_ASKING)
GIVES_REASON = frozenset({"since", "because", "as", "given that", "considering", "considering that"})
_LONGEST_SENTENCE = 1000


@dataclass(frozen=True, slots=True)
class Piece:
    span: Span
    joint: str
    """The word that joins it to the piece before, if any."""


def pieces(text: str, sentence: Span) -> list[Piece]:
    """Nothing for a run of text too long to be a sentence."""
    start, end = _after_lead_ins(text, *sentence), sentence[1]
    if end - start > _LONGEST_SENTENCE:
        return []
    cuts = [(start, start, ""), *_cuts(text, start, end), (end, end, "")]
    found = [Piece(_tidied(text, first, last), joint) for (_, first, joint), (last, _, _) in pairwise(cuts)]
    return [piece for piece in found if piece.span[0] < piece.span[1]]


def _cuts(text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    """Where one piece ends, where the next starts, and the word between them."""
    quoted = [match.span() for match in _QUOTED.finditer(text, start, end)]
    for seam in _SEAM.finditer(text, start, end):
        if (seam["mark"] or seam["joint"]) and not any(first < seam.end() < last for first, last in quoted):
            left = text[_after_lead_ins(text, start, seam.start()) : seam.start()]
            if _parts(left, seam):
                yield seam.start(), seam.end(), (seam["joint"] or "").strip(", ").lower()
                start = seam.end()


def _parts(left: str, seam: re.Match[str]) -> bool:
    """Whether the text on each side is a clause that does not need the other."""
    if seam["asking"]:
        return bool(left)
    if not (_HAS_CLAUSE.search(left) or _ASKS.match(left) or seam["joint"] == "but ") or _LEANS_FORWARD.match(
        left.rpartition(", ")[2]
    ):
        return False
    joint = (seam["joint"] or "").strip(", ").lower()
    if seam["comment"]:
        return seam["mark"] is not None
    if joint == "as" and seam["mark"] is None:
        return False
    if joint in GIVES_REASON:
        return bool(_ASKS.search(left)) or (seam["mark"] is not None and joint != "because")
    return (
        seam["mark"] is not None
        or joint != "and"
        or not _is_one_subject(left, seam.string[seam.end() : seam.end() + _REACH])
    )


def _is_one_subject(left: str, right: str) -> bool:
    """As in "Tom and I are"."""
    return bool(_OPENS_CLAUSE.search(left[-_REACH:]) or _PLURAL_AFTER_I.match(right))


def _after_lead_ins(text: str, start: int, end: int) -> int:
    while lead_in := _LEAD_IN.match(text, start, end):
        start = lead_in.end()
    return start


def _tidied(text: str, start: int, end: int) -> Span:
    start = _after_lead_ins(text, start, end)
    if reason := _REASON.match(text, start, end):
        start = reason.end()
    return start, start + len(text[start:end].rstrip(" ,;:.!…-–—"))
