"""Where the sentences of a text begin and end."""

import sentencex

from recalld.records import Span


def sentence_spans(text: str) -> list[Span]:
    """The sentences in order, without the white space around them. A line break ends a sentence."""
    # The English rules also know the full stops of other scripts.
    found = sentencex.get_sentence_boundaries("en", text)
    spans = (trimmed(text, (sentence["start_index"], sentence["end_index"])) for sentence in found)
    return [(start, end) for start, end in spans if start < end]


def trimmed(text: str, span: Span) -> Span:
    part = text[span[0] : span[1]].lstrip()
    start = span[1] - len(part)
    return start, start + len(part.rstrip())
