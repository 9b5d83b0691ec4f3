"""Takes secrets out of text. It cannot be undone, so each rule asks for a known form, a label or a question."""

from recalld.text.secrets.answers import OPEN_TURNS, Dialogue
from recalld.text.secrets.labels import expected_under, redact_json
from recalld.text.secrets.rule import mark
from recalld.text.secrets.text import redact
from recalld.text.secrets.values import Expected, redact_expected

__all__ = ["OPEN_TURNS", "Dialogue", "Expected", "expected_under", "mark", "redact", "redact_expected", "redact_json"]
