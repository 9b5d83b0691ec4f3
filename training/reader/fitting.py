"""Fine-tunes the network. It saves a checkpoint after each epoch, and goes on from the last."""

import random
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from recalld.understanding.reader import labels
from recalld.understanding.reader.labels import COLUMNS
from training.reader.examples import IGNORED, Example
from training.reader.multilingual import UpperHalf
from training.reader.network import Network

ENCODER_RATES, HEAD_RATE = {Network: 1.3e-4, UpperHalf: 2.2e-4}, 8e-4
WARM_UP = 0.04
BATCH_TOKENS = 800
# An example whose loss was under this in its last epoch is often skipped, which leaves the time to the hard ones.
EASY_LOSS = {"pair": 0.15, "message": 1.2}
LEAST_KEPT = 0.22
_WEIGHTS = {"span": 2.5, "value": 0.9, "entity": 0.6, "role": 3.0, "type": 0.8, "flags": 2.0, "forget": 0.7}
_WEIGHTS |= {"attribute": 0.6, "entity_type": 0.2}
_PAIR_WEIGHT = 1.5
_TEACHER_SHARE, _TEMPERATURE = 0.3, 2
_TYPE_WEIGHTS = torch.tensor([1.5 if name == "safety" else 1.0 for name in labels.HEADS["type"]])


def fit(
    network: Network | UpperHalf, make_examples: Callable[[random.Random], Sequence[Example]], folder: Path, epochs: int
) -> None:
    """Train until `folder` has a checkpoint of that many epochs. The examples are made anew for each."""
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint, heads = folder / "checkpoint.pt", network.new_parameters()
    saved = torch.load(checkpoint, weights_only=False) if checkpoint.exists() else {}
    encoder = [each for each in network.parameters() if each.requires_grad and all(each is not head for head in heads)]
    groups = [{"params": encoder, "peak": ENCODER_RATES[type(network)]}, {"params": heads, "peak": HEAD_RATE}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, weight_decay=0.01, fused=True)
    if saved:
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
    losses: dict[Hashable, float] = saved.get("losses", {})
    for epoch in range(saved.get("epoch", 0), epochs):
        rng, started = random.Random(epoch), time.monotonic()
        batches, recent = _batches(_chosen(make_examples(rng), losses, rng), rng), []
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
        (folder / "checkpoint.tmp").replace(checkpoint)


def _chosen(made: Sequence[Example], losses: dict[Hashable, float], rng: random.Random) -> list[Example]:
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


def _losses(network: Network | UpperHalf, batch: list[Example]) -> Tensor:
    # bfloat16 is three times as fast where the processor has it, and far slower where it has not.
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        outputs = network(_padded([np.array(each.ids) for each in batch], 0))
    tokens, relations = (each.float() for each in outputs)
    if batch[0].relations:
        right = torch.tensor([[name in each.relations for name in labels.RELATIONS] for each in batch])
        losses = -relations.log_softmax(-1).masked_fill(~right, -1e4).logsumexp(-1)
        return torch.stack([_with_teacher(*each) for each in zip(losses, relations, batch, strict=True)])
    return sum(_tag_losses(tokens, batch)) + sum(_pooled_losses(tokens, batch)) + _pointer_losses(tokens, batch)


def _with_teacher(loss: Tensor, logits: Tensor, example: Example) -> Tensor:
    """Distillation (Hinton et al. 2015): the teacher also says which wrong answers are nearly right."""
    if not example.teacher:
        return loss
    ours, theirs = ((each / _TEMPERATURE).log_softmax(0) for each in (logits, torch.from_numpy(example.teacher())))
    return torch.lerp(loss, _TEMPERATURE**2 * theirs.exp() @ (theirs - ours), _TEACHER_SHARE)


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
