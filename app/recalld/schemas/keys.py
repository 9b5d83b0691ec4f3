"""API keys."""

from datetime import datetime

from recalld.schemas.common import Name, Names, Reply, Request, examples

DEFAULT_TENANT = "default"


class NewKey(Request):
    """A key that names a user or a space is bound: it reaches those owners and no other."""

    model_config = examples({"tenant": "default", "user_id": "u1", "read_space_ids": ["handbook"]})

    tenant: Name = DEFAULT_TENANT
    user_id: Name | None = None
    space_ids: Names = []
    """Spaces that it may read and write."""
    read_space_ids: Names = []
    """Spaces that it may only read."""
    read_only: bool = False


class Grant(Reply):
    """What a key may do."""

    id: str
    tenant: str
    user_id: str | None
    space_ids: list[str]
    read_space_ids: list[str]
    read_only: bool


class Key(Grant):
    created_at: datetime


class IssuedKey(Key):
    key: str
    """Shown this once: only its hash is stored."""
