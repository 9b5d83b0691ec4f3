"""API keys."""

from datetime import datetime
from typing import Self

from pydantic import model_validator

from recalld.schemas.common import Name, Names, Reply, Request, Time, examples

DEFAULT_TENANT = "default"


class NewKey(Request):
    """A key that names a user or a space is bound: it reaches those owners and no other."""

    model_config = examples({"tenant": "default", "user_id": "u1", "read_space_ids": ["handbook"]})

    name: Name | None = None
    """What it is for, to tell it from others in the listing."""
    tenant: Name = DEFAULT_TENANT
    user_id: Name | None = None
    space_ids: Names = []
    """Spaces that it may read and write."""
    read_space_ids: Names = []
    """Spaces that it may only read."""
    read_only: bool = False
    metrics_only: bool = False
    """It reads `/metrics`, which covers all tenants, and can do nothing else."""
    expires_at: Time | None = None
    """From then on it is refused."""

    @model_validator(mode="after")
    def _reaches_metrics_or_owners(self) -> Self:
        if self.metrics_only and (self.user_id or self.space_ids or self.read_space_ids):
            raise ValueError("a metrics_only key reaches no user or space; leave those out")
        return self

    @model_validator(mode="after")
    def _not_unbound_by_accident(self) -> Self:
        named = self.model_fields_set & {"user_id", "space_ids", "read_space_ids"}
        if named and not (self.user_id or self.space_ids or self.read_space_ids):
            raise ValueError(f"{min(named)} binds the key to nobody; leave it out for a key to the whole tenant")
        return self


class Grant(Reply):
    """What a key may do."""

    id: str
    tenant: str
    user_id: str | None
    space_ids: list[str]
    read_space_ids: list[str]
    read_only: bool


class Key(Grant):
    name: str | None
    metrics_only: bool
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None
    """To within a minute."""


class IssuedKey(Key):
    key: str
    """Shown this once: only its hash is stored."""
