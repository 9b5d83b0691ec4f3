"""Where the sentences of a text begin and end."""

import re
from collections.abc import Iterator

import sentencex

from recalld.domain.records import Span

# Set by hand, to bound sentencex's quadratic time.
_MAX_SLICE_LENGTH = 8000
# sentencex lists these as abbreviations. In chat they are words, but for "No. 5" and "Art. 12".
_WORD_AND_STOP = re.compile(r"\b(me|no|ok|btw|plz|art|may|miss|fed)\.(?=\s+[^\d\s])", re.IGNORECASE)
# Nor does it end a sentence at "!!" before a small letter.
_MARK_BEFORE_LAST = re.compile(r"[!?](?=[!?]{1,9}\s)")


def sentence_spans(text: str) -> list[Span]:
    """Return the sentences in order, without the white space around them. A line break ends a sentence."""
    spans = (trimmed(text, span) for span in _untrimmed(text))
    return [(start, end) for start, end in spans if start < end]


def _untrimmed(text: str) -> Iterator[Span]:
    """Yield sentence spans a slice at a time, as sentencex takes quadratic time over quotes that never close."""
    done = 0
    while done < len(text):
        # The English rules also know the full stops of other scripts.
        found = sentencex.get_sentence_boundaries("en", _with_plain_endings(text[done : done + _MAX_SLICE_LENGTH]))
        spans = [(done + sentence["start_index"], done + sentence["end_index"]) for sentence in found]
        done, start = done + _MAX_SLICE_LENGTH, done
        if done < len(text) and spans and spans[-1][0] > start + _MAX_SLICE_LENGTH // 4:
            done = spans.pop()[0]  # The slice may have cut its last sentence.
        yield from spans


def _with_plain_endings(text: str) -> str:
    return _MARK_BEFORE_LAST.sub("_", _WORD_AND_STOP.sub(r"\1!", text))


def trimmed(text: str, span: Span) -> Span:
    """Return the span without the white space at its ends."""
    part = text[span[0] : span[1]].lstrip()
    start = span[1] - len(part)
    return start, start + len(part.rstrip())
