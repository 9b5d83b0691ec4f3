"""Reads one chat message into the facts that are worth keeping, each worded to stand alone."""

from recalld.language.facts.commands import is_command, to_forget
from recalld.language.facts.extraction import extract
from recalld.language.facts.fact import PINNED_TYPES, Fact, Turn

__all__ = ["PINNED_TYPES", "Fact", "Turn", "extract", "is_command", "to_forget"]
