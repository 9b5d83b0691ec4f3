"""Which texts the reader can read. On any other it only guesses."""

from recalld.text.language import ENGLISH, language_of
from recalld.understanding.reader import load_reader


def can_read(text: str) -> bool:
    """Whether the reader knows the text's language."""
    return load_reader().multilingual or language_of(text) == ENGLISH
