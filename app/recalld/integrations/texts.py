"""Text on its way to a model, as the service takes it."""

from recalld import limits


def storable(text: str) -> str:
    """Cut the text to the size limit, drop NULs and replace lone surrogates.

    A pasted NUL, half an emoji or a very long message must not cost the user a reply.
    """
    return text[: limits.TEXT_CHARACTERS].encode(errors="replace").decode().replace("\x00", "")
