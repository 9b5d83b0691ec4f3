"""The trained reader: one network that finds the facts in a text, reads them and compares them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache

from recalld.domain.facts import EarlierTurn
from recalld.inference.embedding import MULTILINGUAL_MODEL
from recalld.understanding.reader import inputs
from recalld.understanding.reader.decoding import Decoder
from recalld.understanding.reader.english import EnglishNetwork
from recalld.understanding.reader.multilingual import MultilingualNetwork
from recalld.understanding.reader.network import Network

# A process serves one store, so its reader is not passed through every call.
_chosen: dict[object, type[Network]] = {None: EnglishNetwork}


@contextmanager
def chosen_for(embedding_model: str) -> Iterator[None]:
    """Read with the network that goes with an embedding model, in all threads."""
    choice = object()
    _chosen[choice] = MultilingualNetwork if embedding_model == MULTILINGUAL_MODEL else EnglishNetwork
    try:
        yield
    finally:
        del _chosen[choice]


def load_reader() -> Network:
    """Return the chosen network, loading it at the first call. Raise `StartupError` if its files are not the code's."""
    return _loaded([*_chosen.values()][-1])


def decoders(text: str, earlier: Sequence[EarlierTurn] = ()) -> Iterator[Decoder]:
    """Run the network on each window of a text."""
    network, texts = load_reader(), [*(turn.text for turn in earlier), text]
    for window in inputs.message_windows(network.tokenize, text, earlier):
        yield Decoder(texts, window, network.tag(window), is_english=not network.multilingual)


def relate(earlier: str, later: str) -> dict[str, float]:
    """Return the chance of each way in which a later fact, or a request to forget, can bear on an earlier fact."""
    return _related(load_reader(), earlier, later)


@cache
def _loaded(kind: type[Network]) -> Network:
    return kind()


_related = lru_cache(maxsize=256)(Network.relate)
