"""The labels that the reader's network gives, and where each head lies in its output."""

from itertools import accumulate
from typing import get_args

from recalld.domain.claims import Attribute, EntityType, FactType

SPAN_TAGS = ("outside", "starts_fact", "in_fact", "starts_forget", "in_forget")
PHRASE_TAGS = ("outside", "starts", "inside")
ROLES = ("subject", "label", "until")
FLAGS = ("passing", "past", "remember", "if", "refers", "changes")
FORGET_TARGETS = ("named", "last", "all")
RELATIONS = ("adds", "same", "replaces", "ends", "updates")
POINTER_WIDTH = 32

HEADS: dict[str, tuple[str, ...]] = {
    "span": SPAN_TAGS,
    "value": PHRASE_TAGS,
    "entity": PHRASE_TAGS,
    "role": ROLES,
    "type": get_args(FactType),
    "flags": FLAGS,
    "forget": FORGET_TARGETS,
    "attribute": get_args(Attribute),
    "entity_type": get_args(EntityType),
    "pointer": tuple(map(str, range(POINTER_WIDTH))),
    "pointed_at": tuple(map(str, range(POINTER_WIDTH))),
}
"""The logits of each token. A head that describes a span is averaged over that span's tokens."""

_ENDS = list(accumulate(map(len, HEADS.values())))
COLUMNS = {name: slice(end - len(HEADS[name]), end) for name, end in zip(HEADS, _ENDS, strict=True)}
WIDTH = _ENDS[-1]
