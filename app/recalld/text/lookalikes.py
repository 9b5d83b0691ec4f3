"""Matches a text by how it looks, whichever characters spell it."""

import re
import unicodedata
from functools import lru_cache

# Those that Unicode's compatibility forms do not lead back to ASCII.
_LOOKALIKES = {
    "<": "˂ᐸ〈⟨❮❬❰⧼≺⋖ᚲ",
    "[": "⁅⟦【〔〖〘〚❲⦋⦍⦏⎡⎣",
    "]": "⁆⟧】〕〗〙〛❳⦌⦎⦐⎤⎦",
    "|": "¦ǀ│┃∣❘⏐⎮׀丨",
    ";": "؛⁏",
    "-": "−⁃˗─ー",
}
_PLAIN = {each: plain for plain, lookalikes in _LOOKALIKES.items() for each in lookalikes}
_INVISIBLE_CATEGORIES = ("Cf", "Cc", "Cn", "Mn", "Me")
_BLANK_GLYPHS = "\u115f\u1160\u2800"


def replace_lookalikes(text: str, pattern: re.Pattern[str], replacements: dict[str, str]) -> str:
    """Replace each character at which the pattern matches the text as it looks.

    The pattern matches one character, which `replacements` has as a key. It sees no invisible characters or accents,
    and it sees ASCII in place of wide, styled and similar forms.
    """
    if text.isascii():
        return pattern.sub(lambda match: replacements[match[0]], text)
    looks = list(map(_look_of, text))
    origins = [at for at, look in enumerate(looks) for _ in look]
    characters = list(text)
    for match in pattern.finditer("".join(looks)):
        characters[origins[match.start()]] = replacements[match[0]]
    return "".join(characters)


@lru_cache(maxsize=4096)
def _look_of(character: str) -> str:
    return "".join(
        "-" if unicodedata.category(part) == "Pd" else _PLAIN.get(part, part)
        for part in unicodedata.normalize("NFKD", character)
        if unicodedata.category(part) not in _INVISIBLE_CATEGORIES and part not in _BLANK_GLYPHS
    )
