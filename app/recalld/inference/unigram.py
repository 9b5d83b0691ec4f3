"""Loads a unigram tokenizer into less than half of the memory that the library's own takes.

The library keeps a trie with a hash map in each node, which is 40 MB for 48,000 pieces. Here it keeps only a table of
the pieces, and we choose where to cut. Normalising, ids and offsets remain the library's.
"""

import json
from array import array
from math import inf
from pathlib import Path

from tokenizers import NormalizedString, PreTokenizedString, Tokenizer, models, pre_tokenizers

_UNKNOWN_PENALTY = 10  # As in SentencePiece.


def load_unigram(path: Path) -> Tokenizer:
    """Return a tokenizer that encodes as the one in this file does."""
    config = json.loads(path.read_bytes())
    pieces, unknown = config["model"]["vocab"], config["model"]["unk_id"]
    ids = {piece: id for id, (piece, _) in enumerate(pieces)}
    table = {"type": "WordLevel", "vocab": ids, "unk_token": pieces[unknown][0]}
    tokenizer = Tokenizer.from_str(json.dumps(config | {"model": table}))
    cutter = pre_tokenizers.PreTokenizer.custom(_Cutter(tokenizer.model, pieces))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([tokenizer.pre_tokenizer, cutter])
    return tokenizer


class _Cutter:
    """Cuts each word into the pieces with the highest total score."""

    def __init__(self, table: models.Model, pieces: list[tuple[str, float]]) -> None:
        self._id_of = table.token_to_id
        self._scores = array("d", (score for _, score in pieces))
        self._longest = max(len(piece) for piece, _ in pieces)
        self._unknown_score = min(self._scores) - _UNKNOWN_PENALTY

    def pre_tokenize(self, text: PreTokenizedString) -> None:
        text.split(self._pieces)

    def _pieces(self, _position: int, word: NormalizedString) -> list[NormalizedString]:
        last_pieces = self._last_pieces(word.normalized)
        spans, end, precedes_unknown = list[tuple[int, int]](), len(last_pieces) - 1, False
        while end:
            start, is_unknown = last_pieces[end]
            # A run of unknown characters is one piece.
            spans.append((start, spans.pop()[1] if is_unknown and precedes_unknown else end))
            end, precedes_unknown = start, is_unknown
        return [piece for start, end in reversed(spans) if (piece := word[start:end])]

    def _last_pieces(self, word: str) -> list[tuple[int, bool]]:
        """Return for each prefix of a word where its best cutting has its last piece, and whether that is unknown."""
        best, last_pieces = [0.0] + [-inf] * len(word), [(0, False)] * (len(word) + 1)
        for start in range(len(word)):
            for end in range(start + 1, min(start + self._longest, len(word)) + 1):
                if (id := self._id_of(word[start:end])) is not None or end == start + 1:
                    score = best[start] + (self._unknown_score if id is None else self._scores[id])
                    if score > best[end]:
                        best[end], last_pieces[end] = score, (start, id is None)
        return last_pieces
