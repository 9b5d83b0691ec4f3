"""What the readers of spreadsheets share."""

from recalld.formats.headers import tables_in_sheet
from recalld.formats.passages import Splitter
from recalld.formats.reading import listed
from recalld.formats.tables import Grid

COMMENTS_WARNING = "Comments on cells were left out."
DRAWINGS_WARNING = "Charts, pictures and text boxes were left out."


def warn_of_hidden(splitter: Splitter, sheets: list[str]) -> None:
    """Name the hidden sheets that were left out, if there are any."""
    if sheets:
        splitter.document.warn(f"Hidden sheets were left out: {listed('sheet', sheets)}.")


def add_sheet(splitter: Splitter, name: str, grid: Grid) -> None:
    """Add a sheet's tables, cited by its name and their rows."""
    splitter.start_part(name)
    for table in tables_in_sheet(grid.rows()):
        splitter.add_table(table, cite_rows=True)
