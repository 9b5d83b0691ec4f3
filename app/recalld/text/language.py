"""Which language a text is in: by its script, and among those in Latin letters by a small linear model of words.

`python -m training.language` writes the weights.
"""

import re
import unicodedata
import zlib
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from recalld.inference.manifests import FITTED_FOLDER, FittedFile

ENGLISH, UNKNOWN = "en", "und"
LATIN_LANGUAGES = (
    *(ENGLISH, "ca", "cs", "da", "de", "es", "fi", "fil", "fr", "hu", "id", "it"),
    *("lt", "lv", "nb", "nl", "pl", "pt", "ro", "sh", "sk", "sl", "sv", "tr", "vi"),
)
LANGUAGE_FILE = FittedFile(FITTED_FOLDER / "language.npy", "python -m training.language", None, LATIN_LANGUAGES)
BUCKETS = 1 << 15
WEIGHT_STEP = 1 / 16

# Set on the development lives: the lead in log-odds that another language needs over English.
FOREIGN_THRESHOLD = 2.0
# The chance that a word says nothing of its text's language, as a loan word or a name. It caps what one word can do.
_STRAY_WORD, _STRAY_FIRST_WORD, _STRAY_NAME = 0.05, 0.3, 0.97
_READ_CHARACTERS = 400

_LATIN = "a-zA-ZÀ-ÖØ-öø-ɏḀ-ỿ"
# Not a part of a path, an address, a call or an identifier.
_LATIN_WORD = re.compile(rf"(?<![{_LATIN}0-9_./\\@#<=$-])[{_LATIN}]{{1,24}}(?![{_LATIN}0-9_/\\@(=]|\.[a-z])")
_KANA, _HAN, _CYRILLIC = "ぁ-ヿ", "㐀-鿿", "Ѐ-ӿ"
_OTHER_WORD = re.compile(rf"[{_KANA}{_HAN}ก-໿]{{1,2}}|[^\W\d_{_LATIN}]{{2,}}")
_SCRIPTS = {"ja": re.compile(f"[{_KANA}]"), "zh": re.compile(f"[{_HAN}]"), "ru": re.compile(f"[{_CYRILLIC}]")}


def language_of(text: str) -> str:
    """Return the code of the language in which a text begins. In doubt it is English, as are names and code.

    All of Cyrillic counts as `ru`, and a script other than that, Latin, Chinese and Japanese as `und`.
    """
    return _language_of(text[:_READ_CHARACTERS])


@lru_cache(maxsize=64)  # One write or query asks several times.
def _language_of(start: str) -> str:
    start = unicodedata.normalize("NFC", start)
    words = _LATIN_WORD.findall(start.lower() if start.isupper() else start)
    if not start.isascii() and len(_OTHER_WORD.findall(start)) >= max(len(words), 1):
        return next((language for language, letter in _SCRIPTS.items() if letter.search(start)), UNKNOWN)
    if not words:
        return ENGLISH
    odds = _log_odds(words)
    best = int(odds.argmax())
    return LATIN_LANGUAGES[best] if odds[best] - odds[0] > FOREIGN_THRESHOLD else ENGLISH


def buckets(word: str) -> list[int]:
    """Return the rows of the weights for a word in lower case: its own, and those of its runs of 2 to 4 letters."""
    marked = f" {word} "
    runs = (marked[at : at + size] for size in (2, 3, 4) for at in range(len(marked) - size + 1))
    return [zlib.crc32(each.encode()) % BUCKETS for each in (f"={word}", *runs)]


@cache
def fitted_languages() -> NDArray[np.int8]:
    """Load the weights, once they are checked against their manifest."""
    weights: NDArray[np.int8] = np.load(LANGUAGE_FILE.verify())
    return weights


def _log_odds(words: list[str]) -> NDArray[np.float32]:
    first, *others = words
    evidence = [
        _evidence(first, _STRAY_FIRST_WORD),
        *(_evidence(word, _STRAY_WORD if word.islower() else _STRAY_NAME) for word in others),
    ]
    odds: NDArray[np.float32] = np.frombuffer(b"".join(evidence), np.float16).reshape(len(words), -1).sum(0, np.float32)
    return odds


@lru_cache(maxsize=2048)
def _evidence(word: str, stray: float) -> bytes:
    """Return a word's log-chance for each language, as bytes because those take little room in the cache."""
    logits = fitted_languages()[buckets(word.lower())].sum(axis=0) * WEIGHT_STEP
    powers = np.exp(logits - logits.max())
    evidence: bytes = np.log(powers * ((1 - stray) / powers.sum()) + stray / len(powers)).astype(np.float16).tobytes()
    return evidence
