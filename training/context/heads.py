"""Fits the heads that read a message's vector, on the lives' probes and the model-labelled lists."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

from bench import cases
from bench.datasets import locomo, longmemeval
from recalld.domain.claims import TOPICS
from recalld.ranking.requests import PURPOSES, RequestHeads
from training.marks import Fact, Life
from training.ranker import facts
from training.reader import data
from training.reader.examples import vector_of

_INVERSE_PENALTY = 12
_DIRECTION_RIDGE, _TOPIC_RIDGE = 3e-4, 1e-4
_STEPS = 60
ON_TOPIC = 0.4
"""What a fact that is on topic counts for, where one that is needed counts 1."""


class Crowd(NamedTuple):
    """Messages, and the facts among which each has some that it needs."""

    messages: list[str]
    facts: list[str]
    topics: list[set[str]]
    targets: np.ndarray


def written_purposes(public: Path) -> list[tuple[str, str]]:
    """Return the messages, each with its purpose, that come from no life."""
    lines = Path(__file__).with_name("purposes.txt").read_text(encoding="utf-8").splitlines()[1:]
    lists = [line.split(": ", 1) for line in lines]
    lists += [("general", line) for line in facts.read_lines("general.txt")]
    lists += [("task", line.partition(": ")[2].split(" > ")[0]) for line in facts.read_lines("situations.txt")]
    found = [(text, purpose) for purpose, line in lists for text in line.split(" | ")]
    found += [(each.text, "general") for each in facts.off_topic("fit")]
    found += [(each["request"], "task" if each["evidence"] else "general") for each in cases.load("context", "fit")]
    chats = (*locomo.load(public, "fit"), *longmemeval.load(public, "fit"))
    return found + [(each.text, "fact") for chat in chats for each in chat.questions[::3]]


def fit(lives: Sequence[Life], written: list[tuple[str, str]]) -> RequestHeads:
    probes = [(each.text, each.sort.replace("unknown", "fact")) for life in lives for each in life.probes]
    return RequestHeads(_purposes([*written, *probes]), *_needs([*map(_of_life, lives), *_of_situations()]))


def _purposes(examples: list[tuple[str, str]]) -> np.ndarray:
    labels = [PURPOSES.index(purpose) for _, purpose in examples]
    balance = dict(enumerate((len(labels) / np.bincount(labels) / len(PURPOSES)) ** 0.5))
    model = LogisticRegression(C=_INVERSE_PENALTY, class_weight=balance, max_iter=300)
    model.fit(_vectors([text for text, _ in examples]).numpy(), labels)
    return np.vstack([model.coef_.T, model.intercept_]).astype(np.float32)


def _needs(crowds: list[Crowd]) -> tuple[np.ndarray, np.ndarray]:
    """A softmax over each message's facts. It starts from the cosine, and the penalty pulls it back there."""
    sizes = ((384 + 1, 384), (384 + 1, len(TOPICS)), ())
    direction, topics, sharpness = (torch.zeros(size, requires_grad=True) for size in sizes)
    pad = torch.nn.utils.rnn.pad_sequence
    messages = pad([functional.pad(_vectors(each.messages), (0, 1), value=1) for each in crowds], batch_first=True)
    vectors = pad([_vectors(each.facts) for each in crowds], batch_first=True)
    marks = pad([torch.tensor([[name in own for name in TOPICS] for own in each.topics]) for each in crowds], True)
    targets = torch.zeros(len(crowds), messages.shape[1], vectors.shape[1])
    for row, each in enumerate(crowds):
        targets[row, : len(each.messages), : len(each.facts)] = torch.from_numpy(each.targets)
    targets /= targets.sum(2, keepdim=True).clamp(min=1)
    absent = -1e4 * (vectors.abs().sum(2) == 0)[:, None, :]

    def whole_direction() -> torch.Tensor:
        return direction + (10 + 10 * sharpness) * torch.eye(*direction.shape)

    optimiser = torch.optim.LBFGS([direction, topics, sharpness], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = messages @ whole_direction() @ vectors.mT + messages @ topics @ marks.float().mT + absent
        total = -(targets * scores.log_softmax(2)).sum() / targets.sum()
        total = total + _DIRECTION_RIDGE * direction.square().sum() + _TOPIC_RIDGE * topics.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return whole_direction().detach().numpy(), topics.detach().numpy()


def _of_life(life: Life) -> Crowd:
    held = [each for each in life.facts.values() if each.retired_by is None]
    probes = [each for each in life.probes if each.sort in ("fact", "task", "profile", "upcoming")]
    targets = [[(fact.number in each.need) or ON_TOPIC * (fact.number in each.ok) for fact in held] for each in probes]
    texts = [data.memory_text(life, each) for each in held]
    return Crowd([each.text for each in probes], texts, list(map(_topics, held)), np.array(targets, np.float32))


def _topics(fact: Fact) -> set[str]:
    return {f"type {fact.type}", *(attribute for attribute, _ in fact.values)}


def _of_situations(at_once: int = 5) -> Iterator[Crowd]:
    """Their facts have no marks, so they teach the direction alone."""
    lines = [line.partition(": ")[2].split(" > ") for line in facts.read_lines("situations.txt")]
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


def _vectors(texts: Sequence[str]) -> torch.Tensor:
    return torch.from_numpy(np.array([vector_of(text) for text in texts], np.float32))
