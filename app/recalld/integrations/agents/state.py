"""What one run of the hook leaves for the next in the same session. It holds nothing that was said."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import TypedDict

from recalld.locations import user_folder

_KEPT_SECONDS = 7 * 86400


class SessionState(TypedDict, total=False):
    has_warned: bool
    """The user has been told of the present failure."""
    is_compacted: bool
    """The agent has lost the session's earlier turns."""
    has_prompt: bool
    """The latest prompt has been recorded, or was not the user's."""
    turn: str
    scopes: dict[str, str | None]
    """The scope of each folder, so that git is asked once."""
    pins: list[str]
    """The pinned memories that the agent has been given."""


@contextmanager
def session_state(*names: object) -> Iterator[SessionState]:
    """Yield a session's state, and save it afterwards. A cache that cannot be read or written is done without."""
    path = user_folder("cache") / "hooks" / sha256(ascii(names).encode()).hexdigest()[:32]
    state: SessionState = {}
    with suppress(OSError, ValueError, TypeError):
        state.update(json.loads(path.read_bytes()))
    yield state
    with suppress(OSError):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            _remove_old(path.parent)
        path.write_text(json.dumps(state))


def _remove_old(folder: Path) -> None:
    for path in folder.iterdir():
        if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
            path.unlink(missing_ok=True)
