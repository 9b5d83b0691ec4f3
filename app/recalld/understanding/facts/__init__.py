"""Reads one chat message into the facts that are worth keeping, each worded to stand alone."""

from recalld.domain.facts import PINNED_TYPES, Fact, Turn
from recalld.understanding.facts.commands import is_command, to_forget
from recalld.understanding.facts.extraction import extract

__all__ = ["PINNED_TYPES", "Fact", "Turn", "extract", "is_command", "to_forget"]
