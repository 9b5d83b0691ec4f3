"""Blanks out the markup that sets text apart from what a speaker says: code, tagged blocks, quotes and our context."""

import re

from recalld.text.fence import CLOSING, OPENING

_ENCLOSED = re.compile(
    rf"{OPENING}(?s:.*?)(?:{CLOSING}|\Z)"
    r"|```(?s:.*?)(?:```|\Z)"
    r'|"""(?s:.*?)(?:"""|\Z)'
    r"|<(?P<tag>document|context|quote|blockquote|file|source"
    r"|system[\w-]{0,20})\b[^<>\n]{0,200}>(?s:.*?)(?:</(?P=tag)>|\Z)"
    r"|(?m:^[ \t]{0,8}>.*)"
    r"|\[(?:image|photo|file|attachment)\b[^\[\]\n]{0,500}\]",
    re.IGNORECASE,
)
# A block of lines under any other tag. Programs put the user's own words in tags too, which are named for that.
_OWN = r"[\w-]{0,30}(?:user|query|message|prompt|input|request|task|text|body)"
_ENVELOPE = re.compile(rf"</?{_OWN}[\w-]{{0,30}}>", re.IGNORECASE)
_BLOCK = re.compile(
    rf"<(?!{_OWN})"
    r"(?P<tag>[a-z][\w-]{2,40})\b[^<>\n]{0,200}>[ \r]*\n(?s:.{0,20000}?)</(?P=tag)>",
    re.IGNORECASE,
)
_MOST_TAGS = 400


def without_markup(text: str) -> str:
    """Return the text at its own length, with line breaks in place of all that markup encloses."""
    text = _ENCLOSED.sub(_blank, text)
    rest = _BLOCK.sub(_blank, text) if "</" in text and text.count("<") <= _MOST_TAGS else text
    # A block that is all of the message is its envelope.
    return _ENVELOPE.sub(lambda tag: " " * len(tag[0]), rest if any(map(str.isalpha, rest)) else text)


def _blank(found: re.Match[str]) -> str:
    return "\n" * len(found[0])
