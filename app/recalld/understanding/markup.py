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


def without_markup(text: str) -> str:
    """Return the text at its own length, with line breaks in place of all that markup encloses."""
    return _ENCLOSED.sub(lambda found: "\n" * len(found[0]), text)
