"""The part of a long message that is searched with."""

_END_CHARACTERS = 1000


def ends(text: str) -> str:
    """Return the text, or only its start and its end if it is long."""
    # People ask before or after what they paste, and embedding all of it would delay the first token.
    return text if len(text) <= 2 * _END_CHARACTERS else f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
