"""Gathers a page's characters into phrases, and marks those that are raised, lowered or struck out."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from recalld.formats.notation import styled
from recalld.formats.pdf.geometry import SMALL_TYPE, PlacedPhrase
from recalld.formats.tables import one_line

# Gaps, as shares of the type's size. A space is about 0.3 wide, and 0.6 in a typewriter's font.
_WORD_GAP, _CELL_GAP = 0.15, 0.75
_CELL_GAP_WITHOUT_SPACE = 0.25
_LEAST_SHIFT = 0.08
_UNMAPPED = re.compile(r"\(cid:\d+\)")  # pdfminer's text for a glyph whose font does not say what it is.

Shape = dict[str, Any]
"""A character, a line or a rectangle, as pdfplumber describes it."""


@dataclass(slots=True)
class _Glyph:
    text: str
    shift: int
    is_struck: bool


class PhraseReader:
    """Reads one page. `has_marks` then tells whether it found anything that plain text would lose."""

    def __init__(self, characters: Sequence[Shape], edges: Sequence[Shape]) -> None:
        self._characters = characters
        self._struck = _struck(characters, edges)
        # Where a page draws its spaces, even a small gap without one lies between cells.
        self._draws_spaces = sum(each["text"] == " " for each in characters) > len(characters) / 50
        self.has_marks = False

    def phrases(self) -> list[PlacedPhrase]:
        found = [self._phrase(characters, glyphs) for characters, glyphs in self._runs()]
        for order, phrase in enumerate(found):
            phrase.order = order
        return found

    def _runs(self) -> Iterator[tuple[list[Shape], list[_Glyph]]]:
        characters: list[Shape] = []
        glyphs: list[_Glyph] = []
        base, has_space = self._characters[0] if self._characters else {}, False
        for character in self._characters:
            if not character["text"].strip():
                has_space = True
                continue
            if characters and not self._follows(character, characters[-1], base, has_space):
                yield characters, glyphs
                characters, glyphs = [], []
            shift = _shift(character, base) if characters else 0
            glyph = _Glyph(_UNMAPPED.sub("\ufffd", character["text"]), shift, id(character) in self._struck)
            if characters and (has_space or character["x0"] - characters[-1]["x1"] > _WORD_GAP * base["size"]):
                glyphs.append(_Glyph(" ", 0, glyph.is_struck and glyphs[-1].is_struck))
            base, has_space = base if shift else character, False
            characters.append(character)
            glyphs.append(glyph)
        if characters:
            yield characters, glyphs

    def _follows(self, character: Shape, last: Shape, base: Shape, has_space: bool) -> bool:
        if not (character["upright"] and last["upright"]):
            is_near = abs(character["x0"] - last["x0"]) < last["width"] / 2
            return is_near and not (character["upright"] or last["upright"])
        size = max(base["size"], character["size"])
        widest = _CELL_GAP_WITHOUT_SPACE if self._draws_spaces and not has_space else _CELL_GAP
        is_level = abs(character["bottom"] - base["bottom"]) < 0.7 * size
        return bool(is_level and -size < character["x0"] - last["x1"] < widest * size)

    def _phrase(self, characters: list[Shape], glyphs: list[_Glyph]) -> PlacedPhrase:
        text = ""
        for (shift, is_struck), run in groupby(glyphs, lambda glyph: (glyph.shift, glyph.is_struck)):
            plain = "".join(glyph.text for glyph in run)
            written = styled(plain, text, shift=shift, is_struck=is_struck)
            self.has_marks |= written != plain
            text += written
        largest = max(characters, key=lambda each: each["size"])
        extent = characters if not largest["upright"] else [largest]
        return PlacedPhrase(
            one_line(text),
            min(each["x0"] for each in characters),
            max(each["x1"] for each in characters),
            min(each["top"] for each in extent),
            max(each["bottom"] for each in extent),
            largest["size"],
            all("bold" in each["fontname"].lower() for each in characters),
        )


def _struck(characters: Sequence[Shape], edges: Sequence[Shape]) -> set[int]:
    """Return the `id`s of the characters under a line that starts and ends with them. A longer one is a rule."""
    lines = sorted({(each["top"], each["x0"], each["x1"]) for each in edges if each["orientation"] == "h"})
    crossed = defaultdict(list)
    for each in characters if lines else ():
        baseline = each["bottom"] + each["y0"] - each["matrix"][5]
        first, last = (bisect_left(lines, (baseline - share * each["height"],)) for share in (0.48, 0.15))
        for _, left, right in lines[first:last]:
            if each["upright"] and left < (each["x0"] + each["x1"]) / 2 < right:
                crossed[round(each["top"]), left, right].append(each)
    return {
        id(each)
        for (_, left, right), run in crossed.items()
        if max(min(each["x0"] for each in run) - left, right - max(each["x1"] for each in run)) < run[0]["size"] / 2
        for each in run
    }


def _shift(character: Shape, base: Shape) -> int:
    """Return 1 if the character is a superscript to `base`, -1 if it is a subscript, and else 0."""
    if not character["upright"] or character["size"] > SMALL_TYPE * base["size"]:
        return 0
    # Small capitals and smaller type on the same baseline end a little higher, as their descent is less.
    rise = (base["bottom"] - character["bottom"]) / base["size"] - 0.2 * (1 - character["size"] / base["size"])
    return 1 if rise > 2 * _LEAST_SHIFT else -1 if rise < -_LEAST_SHIFT else 0
