"""Where a memory with mem0's ids is kept. The importer and the API under `/mem0` both go by it."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from recalld.domain.records import SESSION_NAMESPACE
from recalld.errors import Invalid

SPACE = "mem0"
"""Holds the memories of agents, apps and runs that name no user."""
APP_MARK = "app:"
_APP = re.compile(f"(?:^| ){APP_MARK}")


class Ids(NamedTuple):
    user_id: str | None = None
    agent_id: str | None = None
    app_id: str | None = None
    run_id: str | None = None

    @property
    def owner(self) -> dict[str, str]:
        return {"user_id": self.user_id} if self.user_id else {"space_id": SPACE}

    def fields(self) -> dict[str, str]:
        """Return the scope, session and namespace. A run's memories are a chat's own notes, so runs stay apart."""
        scope = " ".join(filter(None, [self.agent_id, self.app_id and APP_MARK + self.app_id]))
        if len(_APP.findall(scope)) > bool(self.app_id):
            raise Invalid(f"agent_id, app_id: no word in them may start with {APP_MARK!r}, which marks the app.")
        run = {"session_id": self.run_id, "namespace": SESSION_NAMESPACE} if self.run_id else {}
        return run | ({"scope": scope} if scope else {})


def agent_and_app(scope: str | None) -> tuple[str | None, str | None]:
    """Return the ids that a scope stands for."""
    agent, *app = _APP.split(scope or "", maxsplit=1)
    return agent or None, app[0] if app else None


def end_of(expiration: date | datetime | None) -> datetime | None:
    """Return the `lapses_at` for an expiration date.

    mem0 hides a memory after its last day but keeps it, whereas `expires_at` would erase it.
    """
    if expiration is None or isinstance(expiration, datetime):
        return expiration
    return datetime.combine(expiration + timedelta(1), time(), UTC) if expiration.year < 9998 else None
