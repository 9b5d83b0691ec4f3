"""Asking for an export or an import, and what an import did."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from recalld.domain.records import OwnerName
from recalld.schemas.common import Name, Reply, Request
from recalld.schemas.filters import ScopeFilter


class _OfOwners(Request):
    user_id: Name | None = None
    space_id: Name | None = None
    all: bool = False
    """Every owner that the key reaches."""

    @property
    def owner(self) -> OwnerName | None:
        if self.user_id:
            return OwnerName("user", self.user_id)
        return OwnerName("space", self.space_id) if self.space_id else None

    @property
    def choices(self) -> int:
        return sum(map(bool, (self.user_id, self.space_id, self.all)))


class Exporting(ScopeFilter, _OfOwners):
    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if self.choices != 1:
            raise ValueError("name exactly one of user_id, space_id and all=true")
        return self


class Importing(_OfOwners):
    """With `user_id` or `space_id`, the file's first owner is stored under that name. It may hold no second user."""

    scope: Name | None = None
    """The scope for the records and documents of the file that have none."""
    from_tenant: Name | None = None
    """The tenant that the file was exported from. It is needed if that is not the key's own."""
    filename: Annotated[str, Field(min_length=1, max_length=1024)] | None = None
    """The file's name. With it, the body may also be an export of mem0 or of a chat app, as `recalld import` reads."""
    speaker: Name | None = None
    """For a chat among people: the speaker who is the user. It is needed unless the file says so."""
    keep_speakers: bool = False
    """For a chat among people: none of them is the user."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """Of WhatsApp's dates. It is needed if they leave it open."""
    timezone: Name = "UTC"
    """Of the times that a chat app's export gives without one, such as `Europe/Oslo`."""
    dry_run: bool = False
    """Check the file and count what is new, but store nothing."""
    progress: bool = False
    """Reply in JSON Lines: `{done, total}` as records are embedded, and then the result or a problem."""

    @model_validator(mode="after")
    def _at_most_one_choice(self) -> Self:
        if self.choices > 1:
            raise ValueError("name at most one of user_id, space_id and all=true")
        return self


class Imported(Reply):
    """Counts what was new."""

    tenant: str
    """The tenant that was filled, which is the key's."""
    owners: int = 0
    events: int = 0
    memories: int = 0
    passages: int = 0
    documents: int = 0
    skipped: int = 0
    """Records that were stored already, and were left as they are."""
    erased: int = 0
    """Records that were erased here before, and stay so. Only an export of recalld's own brings them back."""
    unwritable_space_ids: list[str] = []
    """Spaces in a user's own export that this key may not write to. Their lines were left out."""
    redacted: list[str] = []
    warnings: list[str] = []
    """What was passed over or assumed in reading another program's export."""
    dry_run: bool = False
