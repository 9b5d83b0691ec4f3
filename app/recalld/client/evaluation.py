"""Measures how well a running service finds the records that questions expect."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from recalld.client.operations import Client
from recalld.errors import Invalid
from recalld.formats.questions import Case
from recalld.schemas.queries import Method, Result

# Letters outside ASCII count one by one, since many scripts have no spaces to mark a word's end.
_TOKEN = re.compile(r"[a-z0-9]+|[^\W_]|[+#]")


@dataclass(frozen=True, slots=True)
class QuestionResult:
    """The ranks at which one question's expected records were found."""

    case: Case
    results: int
    ranks: list[tuple[str, int | None]]
    """Each expected id or text, with the rank of the first result that matched it."""

    def recall(self, within: int) -> float:
        """Return the share of the expected records that are among the first `within` results."""
        return mean(rank is not None and rank <= within for _, rank in self.ranks)

    @property
    def reciprocal_rank(self) -> float:
        return max((1 / rank for _, rank in self.ranks if rank), default=0)

    @property
    def missed(self) -> list[str]:
        return [expected for expected, rank in self.ranks if rank is None]


def answer(client: Client, case: Case, owner: dict[str, str], method: Method, limit: int) -> QuestionResult:
    """Ask a case's question, and return the ranks of what it expects.

    `owner` stands in where the case names none. The query is not an access, so it changes no strength.
    """
    user_id, space_id = case.user_id, case.space_id
    if not (user_id or space_id):
        user_id, space_id = owner.get("user_id"), owner.get("space_id")
    spaces = [space_id] if space_id else []
    results = client.query(
        user_id=user_id, space_ids=spaces, text=case.question, now=case.now, method=method, limit=limit, touch=False
    ).results
    names = [_names(result) for result in results] if case.ids else []
    texts = [_comparable(result.text) for result in results] if case.texts else []
    ranks = [(name, _rank([name in each for each in names])) for name in sorted(case.ids)]
    ranks += [(text, _rank([_comparable(text) in each for each in texts])) for text in sorted(case.texts)]
    return QuestionResult(case, len(results), ranks)


def check(cases: Sequence[Case], owner: dict[str, str]) -> None:
    """Refuse before the first query what would fail later or match every record."""
    for case in cases:
        if not (owner or case.user_id or case.space_id):
            raise Invalid(
                f"Line {case.line} names no owner. Give it a `user_id` or `space_id`, or pass --user or --space."
            )
        if any(_comparable(text).isspace() for text in case.texts):
            raise Invalid(f"Line {case.line}: `expected_text` holds no letter or digit. Quote words of the record.")


def _names(result: Result) -> set[str | None]:
    """Return the ids and names by which a case may expect this result.

    A captured memory also stands for the first event that it came from.
    """
    names = {result.id, result.external_id}
    if result.document:
        names |= {result.document.id, result.document.name}
    if result.sources:
        names |= {result.sources[0].id, result.sources[0].external_id}
    return names


def _comparable(text: str) -> str:
    return f" {' '.join(_TOKEN.findall(unicodedata.normalize('NFKC', text).casefold()))} "


def _rank(matches: list[bool]) -> int | None:
    return matches.index(True) + 1 if True in matches else None
