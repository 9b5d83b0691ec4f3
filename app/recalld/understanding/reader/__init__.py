"""The trained reader: one network that finds the facts in a text, reads them and compares them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from recalld.domain.facts import EarlierTurn
from recalld.understanding.reader import inputs
from recalld.understanding.reader.decoding import Decoder
from recalld.understanding.reader.network import load_reader


def decoders(text: str, earlier: Sequence[EarlierTurn] = ()) -> Iterator[Decoder]:
    """Run the network on each window of a text."""
    network, texts = load_reader(), [*(turn.text for turn in earlier), text]
    for window in inputs.message_windows(network.tokenizer, text, earlier):
        yield Decoder(texts, window, network.tag(window))


@lru_cache(maxsize=256)
def relate(earlier: str, later: str) -> dict[str, float]:
    """Return the chance of each way in which a later fact, or a request to forget, can bear on an earlier fact."""
    return load_reader().relate(earlier, later)
