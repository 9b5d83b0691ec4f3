"""The reader's network: DeBERTa-v3-xsmall with a smaller vocabulary, and the heads of `understanding.reader.labels`.

The encoder is written out here. It sees distances of up to 64 tokens and not 256, which trains a third quicker, and it
exports to a graph without masks or shape arithmetic.
"""

import json
import math
from collections.abc import Iterable
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import AddedToken, Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from recalld.inference.pinned import READER_BASE
from recalld.understanding.reader import inputs, labels

WIDTH, HEADS, LAYERS, INNER = 384, 6, 12, 1536
REACH = 64
FROZEN_LAYERS = 2
DROPOUT = 0.08
# The base model numbers its pieces by frequency. All 128,000 would take 49 MB, and its tokenizer 100 MB of memory.
COMMON_PIECES = 40_000
_EPSILON = 1e-7
_BASE_NAMES = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}
# The base model's classes are contradiction, entailment and neutral.
_NEAREST_BASE_CLASS = {"adds": 2, "same": 1, "replaces": 0, "ends": 0, "updates": 2}
_SPECIAL_STARTS_AS = ("[PAD]", "[CLS]", "[SEP]", "[UNK]", "▁Me", "▁Assistant", "▁Earlier")


class Layer(nn.Module):
    """Attention over content and relative position (He et al. 2021), and a feed-forward block."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.up, self.down = nn.Linear(WIDTH, INNER), nn.Linear(INNER, WIDTH)
        self.mix_norm, self.down_norm = nn.LayerNorm(WIDTH, _EPSILON), nn.LayerNorm(WIDTH, _EPSILON)

    def position_terms(self, positions: Tensor) -> tuple[Tensor, Tensor]:
        """Return the keys and queries of each distance, which do not depend on the text."""
        return tuple(_split(each(positions)[None]).transpose(2, 3) for each in (self.key, self.query))

    def forward(self, states: Tensor, terms: tuple[Tensor, Tensor], distances: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = (_split(each(states)) for each in (self.query, self.key, self.value))
        to_position = (query @ terms[0]).gather(3, distances[0])
        from_position = (key @ terms[1]).gather(3, distances[1]).transpose(2, 3)
        scores = (query @ key.transpose(2, 3) + to_position + from_position) / math.sqrt(3 * WIDTH // HEADS)
        weights = (scores if mask is None else scores + mask).softmax(-1)
        states = self.mix_norm(states + self.mix((weights @ value).transpose(1, 2).flatten(2)))
        added = self.down(functional.gelu(self.up(states)))
        return self.down_norm(states + functional.dropout(added, DROPOUT, self.training))


class Network(nn.Module):
    """Gives the logits of each token, and those of the relation between two facts."""

    def __init__(self, pieces: int) -> None:
        super().__init__()
        # A layer norm follows, so each row may have a scale of its own, and none is stored.
        self.register_buffer("embeddings", torch.zeros(pieces, WIDTH, dtype=torch.int8))
        self.register_buffer("positions", torch.zeros(2 * REACH, WIDTH))
        self.embedding_norm = nn.LayerNorm(WIDTH, _EPSILON)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.token_heads = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, labels.WIDTH))
        self.relation_head = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, len(labels.RELATIONS)))
        for frozen in (self.embedding_norm, *self.layers[:FROZEN_LAYERS]):
            frozen.requires_grad_(False)

    def new_parameters(self) -> list[nn.Parameter]:
        """Return those that the base model does not have."""
        return [*self.token_heads.parameters(), *self.relation_head[2].parameters()]

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        reach = min(ids.shape[1], REACH)
        positions = self.positions[REACH - reach : REACH + reach]
        mask = torch.where(ids == inputs.PADDING, -1e4, 0.0)[:, None, None, :]
        return self.run(ids, [layer.position_terms(positions) for layer in self.layers], reach, mask)

    def run(self, ids: Tensor, terms: list, reach: int, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        steps = torch.arange(ids.shape[1])
        distance = (steps[:, None] - steps[None, :] + reach).clamp(0, 2 * reach - 1)
        distances = [each.expand(ids.shape[0], HEADS, -1, -1) for each in (distance, distance.T)]
        states = functional.dropout(self.embedding_norm(self.embeddings[ids].float()), DROPOUT, self.training)
        for layer, own in zip(self.layers, terms, strict=True):
            states = layer(states, own, distances, mask)
        return self.token_heads(states), self.relation_head(states[:, 0])


def from_base_model(texts: Iterable[str]) -> tuple[Network, Tokenizer]:
    """Return the untrained network and its tokenizer, which has the common pieces and those that recur in `texts`."""
    weights = load_file(_base_file("model.safetensors"))
    tokenizer, rows = _smaller_tokenizer(json.loads(_base_file("tokenizer.json").read_text(encoding="utf-8")), texts)
    network = Network(len(rows))
    table = weights["deberta.embeddings.word_embeddings.weight"][rows]
    norm = (weights[f"deberta.encoder.LayerNorm.{part}"] for part in ("weight", "bias"))
    positions = functional.layer_norm(weights["deberta.encoder.rel_embeddings.weight"], (WIDTH,), *norm, _EPSILON)
    state = network.state_dict() | {
        "embeddings": (table * 127 / table.abs().amax(1, keepdim=True)).round().to(torch.int8),
        "positions": positions[len(positions) // 2 - REACH : len(positions) // 2 + REACH],
    }
    for part in ("weight", "bias"):
        state[f"embedding_norm.{part}"] = weights[f"deberta.embeddings.LayerNorm.{part}"]
        state[f"relation_head.0.{part}"] = weights[f"pooler.dense.{part}"]
        state[f"relation_head.2.{part}"] = (
            weights[f"classifier.{part}"][[*map(_NEAREST_BASE_CLASS.get, labels.RELATIONS)]] / 2
        )
        for layer in range(LAYERS):
            for ours, theirs in _BASE_NAMES.items():
                state[f"layers.{layer}.{ours}.{part}"] = weights[f"deberta.encoder.layer.{layer}.{theirs}.{part}"]
    network.load_state_dict(state)
    return network, tokenizer


def _smaller_tokenizer(base: dict, texts: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """Also returns, for each of its pieces, the base model's row from which it starts."""
    vocabulary, whole = base["model"]["vocab"], Tokenizer.from_str(json.dumps(base))
    used = torch.tensor([id for each in whole.encode_batch(list(texts)) for id in set(each.ids)]).bincount(
        minlength=len(vocabulary)
    )
    kept = [
        id
        for id, (piece, score) in enumerate(vocabulary)
        if score < 0 and (id < COMMON_PIECES or used[id] > 1 or len(piece.lstrip("▁")) == 1)
    ]
    # A name with a space cannot match any text, so a user cannot type a special token.
    base["model"] |= {
        "vocab": [[f"< {name} >", 0.0] for name in inputs.SPECIAL_TOKENS] + [vocabulary[id] for id in kept]
    }
    tokenizer = Tokenizer.from_str(json.dumps(base | {"added_tokens": [], "post_processor": None}))
    tokenizer.add_tokens([AddedToken("\n", normalized=False)])
    return tokenizer, [*map(whole.token_to_id, _SPECIAL_STARTS_AS), *kept, whole.token_to_id("▁|")]


def _split(states: Tensor) -> Tensor:
    return states.reshape(states.shape[0], -1, HEADS, WIDTH // HEADS).transpose(1, 2)


def _base_file(name: str) -> Path:
    return Path(hf_hub_download(READER_BASE.repository, name, revision=READER_BASE.revision))
