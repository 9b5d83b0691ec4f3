"""The part of the multilingual reader that is trained. `understanding.reader.multilingual` runs it without torch."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from recalld.inference.multilingual import EPSILON, HALF, HEADS, INNER, WIDTH, layer_weights, quantised
from recalld.understanding.reader import inputs, labels
from recalld.understanding.reader.multilingual import MARKS, LowerHalf
from training.reader.network import DROPOUT

_CACHED_PARTS = 60_000


class Layer(nn.Module):
    """A layer of BERT."""

    def __init__(self) -> None:
        super().__init__()
        self.attention, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, INNER), nn.Linear(INNER, WIDTH)
        self.mix_norm, self.down_norm = nn.LayerNorm(WIDTH, EPSILON), nn.LayerNorm(WIDTH, EPSILON)

    def forward(self, states: Tensor, is_token: Tensor) -> Tensor:
        query, key, value = self.attention(states).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, is_token[:, None, None, :])
        states = self.mix_norm(states + self.mix(attended.transpose(1, 2).flatten(2)))
        added = self.down(functional.gelu(self.up(states)))
        return self.down_norm(states + functional.dropout(added, DROPOUT, self.training))


class UpperHalf(nn.Module):
    """Gives the logits of each token, and those of the relation between two facts."""

    def __init__(self) -> None:
        super().__init__()
        self.lower = LowerHalf(_CACHED_PARTS)
        self.marks = nn.Linear(len(MARKS), WIDTH)
        nn.init.normal_(self.marks.weight, std=0.08)
        nn.init.zeros_(self.marks.bias)
        self.layers = nn.ModuleList(Layer() for _ in range(HALF))
        self.layers.load_state_dict({name: torch.from_numpy(each) for name, each in layer_weights(HALF).items()})
        self.token_heads = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, labels.WIDTH))
        self.relation_head = nn.Sequential(
            nn.Linear(4 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, len(labels.RELATIONS))
        )

    def new_parameters(self) -> list[nn.Parameter]:
        """Return those that the base model does not have."""
        return [each for name, each in self.named_parameters() if not name.startswith("layers.")]

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        is_token = ids != inputs.PADDING
        read = (self.lower.run(row[kept].tolist()) for row, kept in zip(ids, is_token, strict=True))
        states, marks = (pad_sequence([*map(torch.from_numpy, each)], True) for each in zip(*read, strict=True))
        states = functional.dropout(states, DROPOUT, self.training) + self.marks(marks)
        for layer in self.layers:
            states = layer(states, is_token)
        sides = torch.stack([is_token.float() - marks[..., 0], marks[..., 0]], 1)
        one, other = (sides / sides.sum(2, keepdim=True) @ states).unbind(1)
        return self.token_heads(states), self.relation_head(
            torch.cat([one, other, (one - other).abs(), one * other], 1)
        )

    def export(self, folder: Path) -> None:
        """Write the layers in int8, and the rest in float16."""
        folder.mkdir(exist_ok=True)
        layers = {name: each.numpy() for name, each in self.layers.state_dict().items()}
        rest = {name: each.half().numpy() for name, each in self.state_dict().items() if not name.startswith("layers.")}
        np.savez(folder / "layers.npz", **quantised(layers))
        np.savez(folder / "heads.npz", **rest)
