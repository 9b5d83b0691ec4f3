"""How many tokens a chat model will make of a text, without its tokenizer."""

import re

# About one token each: a short run of letters, capitals or digits, or any other visible character.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|[0-9]{1,2}|[а-я]{1,2}|\n|[ \t]{2,8}|\S")
# Characters of three or four bytes (Chinese, Thai, emoji) are often split in two or more.
_WIDE = re.compile(r"[\u0800-\U0010ffff]")
_ASTRAL = re.compile(r"[\U00010000-\U0010ffff]")


def count_tokens(text: str) -> int:
    """Estimate the number of tokens, erring high, in any script."""
    pieces = len(_PIECE.findall(text))
    if text.isascii():
        return pieces
    return pieces + (len(_WIDE.findall(text)) + 1) // 2 + 2 * len(_ASTRAL.findall(text))
