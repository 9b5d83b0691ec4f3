"""What one statement can mean for another."""

from enum import Enum
from typing import Literal

Relation = Literal["repeat", "replace", "dispute", "add"]


class Outcome(Enum):
    SAME = "repeat", "It says the same again."
    DENIED = "replace", "A later memory denies it, or says that it has ended."
    NEW_VALUE = "replace", "A later memory gives a new value where only one can hold."
    NEW_MEASURE = "replace", "A later memory gives another amount or time for the same thing."
    ANNOUNCED = "replace", "A later memory announces a change to it."
    NEW_HOLDER = "replace", "A later memory puts someone else in that place."
    PARTLY_DENIED = "dispute", "A later memory conflicts with a part of it."
    DATED_BACK = "dispute", "A later memory tells of a change, but dates it years back."
    LIKE_A_CHANGE = "dispute", "A later memory announces a change to something like it."
    UNSURE = "dispute", "A later memory gives another value, and both may hold."

    def __init__(self, relation: Relation, reason: str) -> None:
        self.relation = relation
        self.reason = reason
