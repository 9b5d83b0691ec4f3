"""Fine-tunes the network. It saves a checkpoint after each epoch, and goes on from the last."""

import random
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from recalld.understanding.reader import labels
from recalld.understanding.reader.labels import COLUMNS
from training.marks import Life
from training.reader import examples
from training.reader.examples import IGNORED, Example
from training.reader.network import Network, from_base_model

ENCODER_RATE, HEAD_RATE = 1.3e-4, 8e-4
WARM_UP = 0.04
BATCH_TOKENS = 1000
# An example whose loss was under this in its last epoch is often skipped, which leaves the time to the hard ones.
EASY_LOSS = {"pair": 0.15, "message": 1.2}
LEAST_KEPT = 0.22
_WEIGHTS = {"span": 2.5, "value": 0.9, "entity": 0.6, "role": 3.0, "type": 0.8, "flags": 2.0, "forget": 0.7}
_WEIGHTS |= {"attribute": 0.6, "entity_type": 0.2}
_PAIR_WEIGHT = 1.5
_TYPE_WEIGHTS = torch.tensor([1.5 if name == "safety" else 1.0 for name in labels.HEADS["type"]])


def fit(load_lives: Callable[[], Sequence[Life]], folder: Path, epochs: int) -> tuple[Network, Tokenizer]:
    """Train until `folder` has a checkpoint of that many epochs. The lives are loaded anew for each."""
    network, tokenizer, saved = _start(load_lives, folder)
    heads = [*network.token_heads.parameters(), *network.relation_head[2].parameters()]
    encoder = [each for each in network.parameters() if each.requires_grad and all(each is not head for head in heads)]
    groups = [{"params": encoder, "peak": ENCODER_RATE}, {"params": heads, "peak": HEAD_RATE}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, weight_decay=0.01, fused=True)
    if "optimiser" in saved:
        optimiser.load_state_dict(saved["optimiser"])
    losses: dict[Hashable, float] = saved.get("losses", {})
    for epoch in range(saved.get("epoch", 0), epochs):
        rng, started = random.Random(epoch), time.monotonic()
        batches, recent = _batches(_chosen(tokenizer, load_lives(), losses, rng), rng), []
        print(f"Epoch {epoch + 1}: {sum(map(len, batches))} examples in {len(batches)} batches", flush=True)
        for step, batch in enumerate(batches):
            progress = (epoch + step / len(batches)) / epochs
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(progress / WARM_UP + 0.02, (1 - progress) / (1 - WARM_UP))
            each = _losses(network, batch)
            (each.mean() * (_PAIR_WEIGHT if batch[0].relations else 1)).backward()
            torch.nn.utils.clip_grad_norm_(encoder + heads, 2.0)
            optimiser.step()
            optimiser.zero_grad()
            losses |= {example.key: loss for example, loss in zip(batch, each.tolist(), strict=True)}
            recent.append((bool(batch[0].relations), each.mean().item()))
            if step % 50 == 49:
                means = [
                    np.mean([loss for is_pair, loss in recent[-100:] if is_pair == kind]) for kind in (False, True)
                ]
                print(
                    f"{step + 1} {time.monotonic() - started:.0f} s, messages {means[0]:.3f}, pairs {means[1]:.3f}",
                    flush=True,
                )
        state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "losses": losses}
        torch.save(state | {"epoch": epoch + 1}, folder / "checkpoint.tmp")
        (folder / "checkpoint.tmp").replace(folder / "checkpoint.pt")
    return network, tokenizer


def load(folder: Path) -> tuple[Network, Tokenizer, dict]:
    """Return the network and tokenizer of the folder's checkpoint, and all that it holds."""
    tokenizer, saved = (
        Tokenizer.from_file(str(folder / "tokenizer.json")),
        torch.load(folder / "checkpoint.pt", weights_only=False),
    )
    network = Network(tokenizer.get_vocab_size())
    network.load_state_dict(saved["network"])
    return network, tokenizer, saved


def _start(load_lives: Callable[[], Sequence[Life]], folder: Path) -> tuple[Network, Tokenizer, dict]:
    if (folder / "checkpoint.pt").exists():
        return load(folder)
    torch.manual_seed(0)
    folder.mkdir(parents=True, exist_ok=True)
    network, tokenizer = from_base_model(message.text for life in load_lives() for message in life.messages)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return network, tokenizer, {}


def _chosen(
    tokenizer: Tokenizer, lives: Sequence[Life], losses: dict[Hashable, float], rng: random.Random
) -> list[Example]:
    made = [*examples.message_examples(tokenizer, lives, rng), *examples.pair_examples(tokenizer, lives, rng)]
    easy = (EASY_LOSS["pair" if each.relations else "message"] for each in made)
    return [
        each
        for each, limit in zip(made, easy, strict=True)
        if rng.random() < max(losses.get(each.key, limit) / limit, LEAST_KEPT)
    ]


def _batches(chosen: list[Example], rng: random.Random) -> list[list[Example]]:
    """Each batch is of one task, and of about one length."""
    batches: list[list[Example]] = [[]]
    for example in sorted(chosen, key=lambda each: (bool(each.relations), len(each.ids) + 2 * rng.random())):
        last = batches[-1]
        if last and (
            (len(last) + 1) * len(example.ids) > BATCH_TOKENS or bool(last[0].relations) != bool(example.relations)
        ):
            batches.append([])
        batches[-1].append(example)
    rng.shuffle(batches)
    return batches


def _losses(network: Network, batch: list[Example]) -> Tensor:
    # bfloat16 is three times as fast where the processor has it, and far slower where it has not.
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        outputs = network(_padded([np.array(each.ids) for each in batch], 0))
    tokens, relations = (each.float() for each in outputs)
    if batch[0].relations:
        right = torch.tensor([[name in each.relations for name in labels.RELATIONS] for each in batch])
        return -relations.log_softmax(-1).masked_fill(~right, -1e4).logsumexp(-1)
    return sum(_tag_losses(tokens, batch)) + sum(_pooled_losses(tokens, batch)) + _pointer_losses(tokens, batch)


def _tag_losses(tokens: Tensor, batch: list[Example]) -> Iterator[Tensor]:
    for head in ("span", "value", "entity", "role"):
        logits, targets = tokens[..., COLUMNS[head]], _padded([each.tags[head] for each in batch], IGNORED)
        known = (targets != IGNORED).flatten(1)
        if head == "role":
            loss = (
                functional.binary_cross_entropy_with_logits(logits, targets.clamp(0).float(), reduction="none").flatten(
                    1
                )
                * known
            )
        else:
            loss = functional.cross_entropy(logits.transpose(1, 2), targets, reduction="none")
        # A long message counts for more than a short one, but not in proportion.
        yield _WEIGHTS[head] * loss.sum(1) / (10 * known.sum(1).clamp(1)).sqrt()


def _pooled_losses(tokens: Tensor, batch: list[Example]) -> Iterator[Tensor]:
    for head in ("type", "flags", "forget", "attribute", "entity_type"):
        if not (
            found := [(row, each) for row, example in enumerate(batch) for each in example.pooled if each.head == head]
        ):
            continue
        rows = torch.tensor([row for row, _ in found])
        logits = _means(tokens[..., COLUMNS[head]], rows, [each.tokens for _, each in found])
        targets = torch.tensor([each.target for _, each in found])
        if head == "flags":
            loss = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").mean(1)
        else:
            loss = functional.cross_entropy(
                logits, targets, _TYPE_WEIGHTS if head == "type" else None, reduction="none"
            )
        yield _WEIGHTS[head] * torch.zeros(len(batch)).index_add(0, rows, loss)


def _pointer_losses(tokens: Tensor, batch: list[Example]) -> Tensor:
    losses = [torch.zeros(()) for _ in batch]
    for row, example in enumerate(batch):
        for fact, pointed in example.pointers:
            scores = tokens[row, : len(pointed), COLUMNS["pointed_at"]] @ tokens[row, fact, COLUMNS["pointer"]].mean(0)
            loss = functional.binary_cross_entropy_with_logits(
                scores / labels.POINTER_WIDTH**0.5, torch.from_numpy(pointed), reduction="sum"
            )
            losses[row] = losses[row] + loss / 8
    return torch.stack(losses)


def _means(logits: Tensor, rows: Tensor, spans: list[list[int]]) -> Tensor:
    weights = torch.zeros(len(spans), logits.shape[1])
    for position, span in enumerate(spans):
        weights[position, span] = 1 / len(span)
    return (weights[:, None, :] @ logits[rows])[:, 0]


def _padded(arrays: list[np.ndarray], fill: int) -> Tensor:
    return torch.nn.utils.rnn.pad_sequence(
        [torch.from_numpy(each) for each in arrays], batch_first=True, padding_value=fill
    )
