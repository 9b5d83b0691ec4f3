"""A small stored database of each format, with its export. `python -m tests.formats` adds the current format's."""

from pathlib import Path

FOLDER = Path(__file__).parent
