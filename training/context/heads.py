"""Fits the heads that read a message's vector, on the lives' probes and the model-labelled lists."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

from bench import cases
from bench.datasets import locomo
from recalld.domain.claims import TOPICS
from recalld.domain.question import PURPOSES
from recalld.ranking.requests import RequestHeads
from training.marks import Fact, Life
from training.ranker import facts
from training.ranker.chats import ON_TOPIC
from training.reader import data

_INVERSE_PENALTY = 12
_DIRECTION_RIDGE, _TOPIC_RIDGE = 3e-4, 1e-4
_STEPS = 40

Embed = Callable[[Sequence[str]], np.ndarray]
Purposes = list[tuple[str, str]]
"""Messages, each with its purpose."""


class Crowd(NamedTuple):
    """Messages, and the facts among which each has some that it needs."""

    messages: list[str]
    facts: list[str]
    topics: list[set[str]]
    targets: np.ndarray


def written_purposes(public: Path) -> Purposes:
    """Return the messages that come from no life, but for those of `calibrating_purposes`."""
    lists = [line.split(": ", 1) for line in facts.read_lines("purposes.txt", __file__)]
    lists += [("general", line) for line in facts.read_lines("general.txt", __file__)]
    lists += [("task", requests) for requests, _ in _situations()]
    found = [(text, purpose) for purpose, line in lists for text in line.split(" | ")]
    return found + [(each.text, "fact") for chat in locomo.load(public, "fit") for each in chat.questions[::3]]


def calibrating_purposes() -> Purposes:
    """Return the messages on which the later fits learn how far to trust the heads."""
    found = [(each.text, "general") for each in facts.off_topic("fit")]
    return found + [
        (each["request"], "task" if each["evidence"] else "general") for each in cases.load("context", "fit")
    ]


def fit(embed: Embed, lives: Sequence[Life], written: Purposes) -> RequestHeads:
    probes = [(each.text, each.sort.replace("unknown", "fact")) for life in lives for each in life.probes]
    crowds = [*map(_of_life, lives), *_of_situations()]
    return RequestHeads(_purposes(embed, [*written, *probes]), *_needs(embed, crowds))


def _purposes(embed: Embed, examples: Purposes) -> np.ndarray:
    labels = [PURPOSES.index(purpose) for _, purpose in examples]
    balance = dict(enumerate((len(labels) / np.bincount(labels) / len(PURPOSES)) ** 0.5))
    model = LogisticRegression(C=_INVERSE_PENALTY, class_weight=balance, max_iter=300)
    model.fit(embed([text for text, _ in examples]), labels)
    return np.vstack([model.coef_.T, model.intercept_]).astype(np.float32)


def _needs(embed: Embed, crowds: list[Crowd]) -> tuple[np.ndarray, np.ndarray]:
    """A softmax over each message's facts. It starts from the cosine, and the penalty pulls it back there."""
    asked = torch.from_numpy(embed([text for each in crowds for text in each.messages]))
    messages, size = functional.pad(asked, (0, 1), value=1), asked.shape[1]
    pad = torch.nn.utils.rnn.pad_sequence
    marks = [torch.tensor([[name in own for name in TOPICS] for own in each.topics]) for each in crowds]
    told = pad([torch.hstack([torch.from_numpy(embed(c.facts)), m]) for c, m in zip(crowds, marks, strict=True)], True)
    # Each crowd's messages, as rows of `messages`. The rows that fill it up have no targets.
    rows = pad(list(torch.arange(len(messages)).split([len(each.messages) for each in crowds])), batch_first=True)
    targets = torch.zeros(*rows.shape, told.shape[1])
    for row, each in enumerate(crowds):
        targets[row, : len(each.messages), : len(each.facts)] = torch.from_numpy(each.targets)
    targets /= targets.sum(2, keepdim=True).clamp(min=1)
    absent = -1e4 * (told.abs().sum(2) == 0)[:, None, :]
    cosines = asked[rows] @ told[:, :, :size].mT

    weights, sharpness = (
        torch.zeros(size + 1, size + len(TOPICS), requires_grad=True),
        torch.ones((), requires_grad=True),
    )
    ridges = torch.tensor([_DIRECTION_RIDGE] * size + [_TOPIC_RIDGE] * len(TOPICS))
    optimiser = torch.optim.LBFGS([weights, sharpness], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = 10 * sharpness * cosines + (messages @ weights)[rows] @ told.mT + absent
        total = -(targets * scores.log_softmax(2)).sum() / targets.sum() + weights.square().sum(0) @ ridges
        total.backward()
        return total

    optimiser.step(loss)
    # In the unit of a cosine, under any model.
    direction, topics = np.hsplit((weights / (10 * sharpness)).detach().numpy(), [size])
    return direction, topics


def _of_life(life: Life) -> Crowd:
    held = [each for each in life.facts.values() if each.retired_by is None]
    probes = [each for each in life.probes if each.sort in ("fact", "task", "profile", "upcoming")]
    targets = [[(fact.number in each.need) or ON_TOPIC * (fact.number in each.ok) for fact in held] for each in probes]
    texts = [data.memory_text(life, each) for each in held]
    return Crowd([each.text for each in probes], texts, list(map(_topics, held)), np.array(targets, np.float32))


def _topics(fact: Fact) -> set[str]:
    return {f"type {fact.type}", *(attribute for attribute, _ in fact.values)}


def _situations() -> list[list[str]]:
    return [line.partition(": ")[2].split(" > ") for line in facts.read_lines("situations.txt", __file__)]


def _of_situations(at_once: int = 5) -> Iterator[Crowd]:
    """Their facts have no marks, so they teach the direction alone."""
    lines = _situations()
    # Neighbours in the list are alike, and would be each other's wrong answers.
    step = len(lines) // at_once
    for some in (lines[start::step] for start in range(step)):
        asked, told = (
            [(at, text) for at, line in enumerate(some) for text in line[side].split(" | ")] for side in (0, 1)
        )
        targets = np.array([[at == of for of, _ in told] for at, _ in asked], np.float32)
        for start in range(0, len(asked), 12):
            texts = [text for _, text in asked[start : start + 12]]
            yield Crowd(texts, [text for _, text in told], [set()] * len(told), targets[start : start + 12])
