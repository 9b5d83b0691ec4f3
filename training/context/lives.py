"""Which lives the fits of an embedding model use."""

from typing import NamedTuple

from recalld.inference.embedding import MULTILINGUAL_MODEL
from training.marks import Life
from training.reader import data


class Split(NamedTuple):
    """The heads are too sure of the probes that they were fitted on, so the later fits get heads that saw `others`."""

    stored: list[Life]
    """These are sent to the service, which takes some seconds for each."""
    others: list[Life]


def split_for(model: str) -> Split:
    """The multilingual model gets the lives in other languages, and a third of the English ones."""
    english = _with_probes(english=True)
    if model != MULTILINGUAL_MODEL:
        return _split(english, 5)
    languages, some_english = _split(_with_probes(english=False), 4), _split(english[::3], 14)
    return Split(languages.stored + some_english.stored, languages.others + some_english.others)


def _with_probes(*, english: bool) -> list[Life]:
    return [life for life in data.load_lives(None, english=english).training if life.probes]


def _split(lives: list[Life], stored_every: int) -> Split:
    return Split(lives[::stored_every], [life for at, life in enumerate(lives) if at % stored_every])
