"""What a later statement or memory can mean for an earlier one."""

from enum import Enum
from typing import Literal

Relation = Literal["repeat", "replace", "dispute", "add"]


class Outcome(Enum):
    SAME = "repeat", "It says the same again."
    BOTH_HOLD = "add", "Both can hold."
    SAME_KEY = "replace", "A later memory has the same key."
    CHANGED = "replace", "A later memory tells of a change to it."
    DENIED = "replace", "A later memory denies it, or says that it has ended."
    NEW_VALUE = "replace", "A later memory gives a new value where only one can hold."
    OTHER_VALUE = "replace", "A later memory says the same with another value."
    NEW_MEASURE = "replace", "A later memory gives another amount or time for the same thing."
    ANNOUNCED = "replace", "A later memory announces a change to it."
    NEW_HOLDER = "replace", "A later memory puts someone else in that place."
    PARTLY_DENIED = "dispute", "A later memory conflicts with a part of it."
    DATED_BACK = "dispute", "A later memory tells of a change, but dates it years back."
    MAY_BE_NESTED = "dispute", "A later memory names another place or employer, which may be a part of this one."
    UNSURE = "dispute", "A later memory may change it, or both may hold."

    def __init__(self, relation: Relation, reason: str) -> None:
        self.relation = relation
        self.reason = reason
