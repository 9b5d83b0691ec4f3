"""Makes one epoch's examples from the lives, each time with other noise and other additions."""

import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from recalld.domain.facts import EarlierTurn
from recalld.inference.embedding import DEFAULT_MODEL, MULTILINGUAL_MODEL, load_embedder
from recalld.text.terms import terms, word_count
from recalld.understanding.reader import inputs, labels
from recalld.understanding.reader.inputs import MESSAGE, MessageWindow, Tokenizer
from recalld.understanding.reader.network import Network
from recalld.understanding.reader.wording import full_stop
from training.marks import Fact, Life, Message, Span
from training.reader import data
from training.reader.data import Pair
from training.reader.swaps import names_by_type, renamed, swapped_pairs

IGNORED = -100
ADDITIONS_PER_FACT = 2
_SHORT_CHARACTERS = 45
_ENVELOPES = (
    "[{h}:{m}] ",
    "[2026-0{d}-1{d} {h}:{m} UTC] ",
    "@bot{d} ",
    "<@U{m}K{h}X> ",
    "ok so ",
    "btw ",
    "Hi! ",
    "Also, ",
    "um ",
    "FYI: ",
)
_NEIGHBOURS = dict(zip("aeiostrnlcdm", "swoidrtmkxfn", strict=True))


@dataclass
class Pooled:
    """A label for the mean of a head over some tokens."""

    head: str
    tokens: list[int]
    target: int | list[float]


@dataclass
class Example:
    key: Hashable
    """The same in every epoch."""
    ids: list[int]
    relations: tuple[str, ...] = ()
    tags: dict[str, np.ndarray] = field(default_factory=dict)
    pooled: list[Pooled] = field(default_factory=list)
    pointers: list[tuple[list[int], np.ndarray]] = field(default_factory=list)
    """The tokens of a fact, and for each token of the input whether the fact points to it."""
    teacher: Callable[[], np.ndarray] | None = None
    """Gives another network's logits for a pair. It is called late, as many examples are skipped."""


def epoch(
    tokenizer: Tokenizer, lives: Sequence[Life], rng: random.Random, share: float = 1, teacher: Network | None = None
) -> list[Example]:
    """Return examples from about that share of the lives, which are all in English or all in other languages."""
    drawn, is_english = [each for each in lives if rng.random() < share], lives[0].language == "en"
    written = [*data.written_pairs()] if is_english else []
    sentences = data.rows(data.FOLDER / "reader" / "sentences.tsv") if is_english else []
    pairs = [each for each in (*written, *swapped_pairs(lives, rng)) if rng.random() < share]
    pairs += [pair for life in drawn for pair in _pairs_of(life, rng)]
    # The other languages have few requests to forget, and a misread one costs much, so none is left out.
    pairs += [pair for life in (drawn if is_english else lives) for pair in _pairs_to_forget(life, rng)]
    requests = [(life, at) for life in lives for at, each in enumerate(life.messages) if each.forgets]
    return [
        *(each for life, at in ([] if is_english else requests) for each in _of_message(tokenizer, life, at, rng)),
        *_of_messages(tokenizer, drawn, rng),
        *_of_sentences(tokenizer, [each for each in sentences if rng.random() < share], rng),
        *_of_pairs(tokenizer, pairs, names_by_type(lives), rng, teacher),
    ]


def _of_messages(tokenizer: Tokenizer, lives: Sequence[Life], rng: random.Random) -> Iterator[Example]:
    for life in lives:
        for position, message in enumerate(life.messages):
            if message.role != "assistant":
                yield from _of_message(tokenizer, life, position, rng)
        for fact in life.facts.values():
            if not fact.references and "remember" not in fact.flags and rng.random() < 0.2:
                yield from _as_tidy_sentence(tokenizer, life, fact)


def _of_sentences(tokenizer: Tokenizer, rows: Sequence[dict[str, str]], rng: random.Random) -> Iterator[Example]:
    for row in rows:
        text = _with_noise(row["text"], rng)
        for window in inputs.message_windows(tokenizer, text + rng.choice(["", "."])):
            example = _untagged(row["text"], window)
            if row["keep"] == "1":
                _tag_run(example.tags["span"], _covering(window, (0, len(text.rstrip(".!")))), 1)
            yield example


def _of_pairs(
    tokenizer: Tokenizer,
    pairs: Sequence[Pair],
    names: dict[str, list[str]],
    rng: random.Random,
    teacher: Network | None,
) -> Iterator[Example]:
    for pair in pairs:
        sides = [_as_typed(text, rng) for text in renamed(pair, names, rng)[:2]]
        taught = teacher and partial(teacher.run, "relations", inputs.pair_ids(teacher.tokenize, *sides))
        yield Example(pair, inputs.pair_ids(tokenizer, *sides), pair.relations, teacher=taught)


def earlier_turns(life: Life, position: int) -> list[EarlierTurn]:
    """Return the turns before a message in its chat."""
    message = life.messages[position]
    before = [each for each in life.messages[:position] if each.chat == message.chat][-inputs.CONTEXT_TURNS :]
    return [EarlierTurn(each.text, (each.role, each.speaker) == (message.role, message.speaker)) for each in before]


def _of_message(tokenizer: Tokenizer, life: Life, position: int, rng: random.Random) -> Iterator[Example]:
    message = life.messages[position]
    points_back = any(at != position for fact in message.facts for at, _ in fact.references)
    leans = points_back or message.traps or message.forgets or len(message.text) < _SHORT_CHARACTERS
    # A chat has first messages too, and examples without context train twice as fast.
    earlier = (
        earlier_turns(life, position) if message.role == "user" and rng.random() < (0.85 if leans else 0.4) else []
    )
    envelope = rng.choice(_ENVELOPES).format(h=rng.randint(10, 23), m=rng.randint(10, 59), d=rng.randint(1, 9))
    prefix = envelope if rng.random() < 0.05 and message.role == "user" else ""
    size = rng.choice([24, 40]) if rng.random() < 0.1 else inputs.WINDOW_TOKENS
    windows = inputs.message_windows(tokenizer, prefix + _with_noise(message.text, rng), earlier, size)
    for window in windows:
        shifted = MessageWindow([_shifted(token, len(prefix)) for token in window.tokens], window.first)
        yield _tagged((life.name, position), shifted, life, position, message, len(earlier))


def _as_tidy_sentence(tokenizer: Tokenizer, life: Life, fact: Fact) -> Iterator[Example]:
    words = life.messages[fact.message].text[slice(*fact.span)]
    if word_count(words) > 2:
        for window in inputs.message_windows(tokenizer, f"{words[0].upper()[0]}{words[1:]}{full_stop(words)}"):
            shifted = MessageWindow([_shifted(token, -fact.span[0]) for token in window.tokens], window.first)
            alone = replace(life.messages[fact.message], facts=[fact], forgets=[])
            yield _tagged((life.name, "alone", fact.number), shifted, life, fact.message, alone, 0)


def _untagged(key: Hashable, window: MessageWindow) -> Example:
    tags = {head: np.full(len(window.tokens), IGNORED) for head in ("span", "value", "entity")}
    tags["span"][window.first :] = 0
    return Example(key, window.ids, tags=tags | {"role": np.full((len(window.tokens), len(labels.ROLES)), IGNORED)})


def _tagged(key: Hashable, window: MessageWindow, life: Life, position: int, message: Message, turns: int) -> Example:
    example = _untagged(key, window)
    for span, forgotten in message.forgets:
        if tokens := _covering(window, span):
            _tag_run(example.tags["span"], tokens, 3)
            target = forget_target(life, position, span, forgotten)
            example.pooled.append(Pooled("forget", tokens, labels.FORGET_TARGETS.index(target)))
    for fact in message.facts:
        if tokens := _covering(window, fact.span):
            _tag_fact(example, window, fact, tokens)
            pointed = np.zeros(len(window.tokens), np.float32)
            for at, span in fact.references:
                pointed[
                    _covering(window, span, MESSAGE if at == position else turns - (position - at), everywhere=True)
                ] = 1
            if fact.references:
                example.pointers.append((tokens, pointed))
    return example


def forget_target(life: Life, position: int, span: Span, forgotten: list[int]) -> str:
    """Return whether a request to forget covers everything, what was just said, or what it names."""
    message = life.messages[position]
    if message.forgets_all:
        return "all"
    last = max((each.message for each in life.facts.values() if each.message <= position), default=-1)
    just_said = {fact.number for fact in life.messages[last].facts} if position - last <= 2 else set()
    said = terms(" ".join(data.memory_text(life, life.facts[number]) for number in just_said))
    names_it = not set(terms(message.text[slice(*span)])).isdisjoint(said)
    return "last" if just_said and just_said == set(forgotten) and not names_it else "named"


def _tag_fact(example: Example, window: MessageWindow, fact: Fact, tokens: list[int]) -> None:
    tags = example.tags
    _tag_run(tags["span"], tokens, 1)
    tags["value"][tokens] = tags["entity"][tokens] = tags["role"][tokens] = 0
    for head, kinds, marked in (("value", "attribute", fact.values), ("entity", "entity_type", fact.entities)):
        for name, span in marked:
            if inner := _covering(window, span):
                _tag_run(tags[head], inner, 1)
                example.pooled.append(Pooled(kinds, inner, labels.HEADS[kinds].index(name)))
    for column, spans in enumerate(([fact.subject], fact.labels, [fact.until])):
        for span in filter(None, spans):
            tags["role"][_covering(window, span), column] = 1
    flags = fact.flags | ({"refers"} if fact.references else set()) | ({"passing"} if fact.until else set())
    flags |= {"changes"} if {"replaces", "ends", "updates"} & set(fact.relations.values()) else set()
    example.pooled.append(Pooled("type", tokens, labels.HEADS["type"].index(fact.type)))
    example.pooled.append(Pooled("flags", tokens, [float(name in flags) for name in labels.FLAGS]))


def _tag_run(tags: np.ndarray, tokens: list[int], starts: int) -> None:
    tags[tokens], tags[tokens[:1]] = starts + 1, starts


def _covering(window: MessageWindow, span: Span, source: int = MESSAGE, *, everywhere: bool = False) -> list[int]:
    """The tokens that overlap a span. One that begins with a space begins after it."""
    return [
        at
        for at, token in enumerate(window.tokens)
        if token.source == source
        and (everywhere or at >= window.first)
        and token.end > span[0]
        and token.start < span[1]
    ]


def _shifted(token: inputs.Piece, by: int) -> inputs.Piece:
    return token._replace(start=token.start - by, end=token.end - by) if token.source == MESSAGE else token


def _with_noise(text: str, rng: random.Random) -> str:
    """Change the case, drop punctuation or mistype a letter, and keep the length."""
    chance = rng.random()
    if chance < 0.15:
        text = "".join(each.lower()[0] for each in text)
    if chance < 0.06:
        text = text.replace(", ", "  ").replace(". ", "  ")
    if chance > 0.9 and len(text) > 12:
        at = rng.randrange(len(text) - 1)
        if text[at : at + 2].isalpha():
            slip = text[at + 1] + text[at] if rng.random() < 0.5 else _NEIGHBOURS.get(text[at], text[at]) + text[at + 1]
            text = text[:at] + slip + text[at + 2 :]
    return text


def _as_typed(text: str, rng: random.Random) -> str:
    text = text.lower() if rng.random() < 0.1 else text
    return text.rstrip(".。") if rng.random() < 0.15 else text


def _pairs_of(life: Life, rng: random.Random) -> Iterator[Pair]:
    """All pairs with a relation, and a draw of the additions that favours those that look most like changes."""
    texts = {number: data.memory_text(life, fact) for number, fact in life.facts.items()}
    additions: list[tuple[float, Pair]] = []
    for fact in life.facts.values():
        for earlier in data.current_before(life, fact.message, fact.number):
            if relation := fact.relations.get(earlier.number):
                yield Pair(texts[earlier.number], texts[fact.number], (relation,))
            elif earlier.retired_by != fact.message:
                pair = Pair(texts[earlier.number], texts[fact.number], ("adds",))
                additions.append((_likeness(life, pair) + _shared_marks(life, earlier, fact), pair))
    ranked = sorted(additions, key=lambda each: -each[0] - rng.gauss(0, 0.17))
    yield from (pair for _, pair in ranked[: round(ADDITIONS_PER_FACT * len(life.facts))])


def _pairs_to_forget(life: Life, rng: random.Random) -> Iterator[Pair]:
    """Each request with what it names, with the two likeliest facts that it spares, and with a few others."""
    texts = {number: data.memory_text(life, fact) for number, fact in life.facts.items()}
    for position, message in enumerate(life.messages):
        for span, forgotten in message.forgets:
            if forget_target(life, position, span, forgotten) == "named":
                request, held = data.request_text(life, position, span), data.current_before(life, position)
                yield from (Pair(texts[each.number], request, ("ends",)) for each in held if each.number in forgotten)
                spared = [Pair(texts[each.number], request, ("adds",)) for each in held if each.number not in forgotten]
                spared.sort(key=lambda pair: -_likeness(life, pair) - rng.gauss(0, 0.1))
                yield from (*spared[:2], *rng.sample(spared[2:], min(len(spared[2:]), 3)))


def _shared_marks(life: Life, earlier: Fact, later: Fact) -> float:
    def names(fact: Fact) -> set[str]:
        return {life.messages[fact.message].text[slice(*span)].lower() for _, span in fact.entities}

    attributes = {name for name, _ in earlier.values} & {name for name, _ in later.values} - {"other"}
    is_change = bool(set(later.relations.values()) - {"same"})
    return 0.25 * bool(attributes) + 0.1 * bool(names(earlier) & names(later)) + 0.2 * is_change


def _likeness(life: Life, pair: Pair) -> float:
    model = DEFAULT_MODEL if life.language == "en" else MULTILINGUAL_MODEL
    return float(vector_of(pair.earlier, model) @ vector_of(pair.later, model))


@cache
def vector_of(text: str, model: str = DEFAULT_MODEL) -> np.ndarray:
    return _embedder(model).embed([text])[0]


_embedder = cache(load_embedder)
