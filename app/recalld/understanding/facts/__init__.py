"""Reads one chat message into the facts that are worth keeping, each worded to stand alone."""

from recalld.understanding.facts.commands import is_command
from recalld.understanding.facts.commands import to_forget
from recalld.understanding.facts.extraction import extract
from recalld.understanding.facts.fact import PINNED_TYPES
from recalld.understanding.facts.fact import Fact
from recalld.understanding.facts.fact import Turn

__all__ = ["PINNED_TYPES", "Fact", "Turn", "extract", "is_command", "to_forget"]
