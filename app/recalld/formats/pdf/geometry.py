"""Text with its place on a page. Distances are in points, from the top left."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from recalld.formats.tables import GridRow, Table

SMALL_TYPE = 0.85
"""Type under this share of its neighbour's size may be a superscript or a subscript."""


@dataclass(slots=True)
class PlacedPhrase:
    """Words that follow each other on a line, or on the lines of one cell."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    size: float
    is_bold: bool = False
    order: int = 0
    """Its position in the order in which the page is drawn, which is as a rule the order of reading."""

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def is_level_with(self, other: "PlacedPhrase") -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) > 0.3 * min(self.size, other.size)

    def shares_columns_with(self, other: "PlacedPhrase") -> bool:
        return self.left < other.right and other.left < self.right


@dataclass(frozen=True, slots=True)
class FoundTable:
    """A table on one page, before its header is told from its data."""

    rows: list[GridRow]
    width: int
    phrases: list[PlacedPhrase]


@dataclass(slots=True)
class Layout:
    """What a page's geometry says."""

    phrases: list[PlacedPhrase]
    has_pictures: bool
    parts: list[str | Table] = field(default_factory=list)
    """Text and tables in order. Empty if the plain text of the page says it all."""
    is_unsure: bool = False
    """Whether a table may have been misread."""


def joined(lines: Sequence[PlacedPhrase]) -> PlacedPhrase:
    """Return the lines of one cell as one phrase. A line that ends in a hyphen runs on, as "P-" and "100" do."""
    text = lines[0].text
    for before, line in pairwise(lines):
        runs_on = before.text.endswith("-") and before.text[-2:-1].isalnum()
        text += line.text if runs_on else f" {line.text}"
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    top, bottom = min(line.top for line in lines), max(line.bottom for line in lines)
    return PlacedPhrase(
        text, left, right, top, bottom, lines[0].size, all(line.is_bold for line in lines), lines[0].order
    )
