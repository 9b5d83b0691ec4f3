"""Names the scope of a repository."""

import os
import re
from pathlib import Path

from recalld import limits

# Both of git's forms, scheme://user@host:port/path and user@host:path. A user's part may hold a token.
_REMOTE = re.compile(
    r"(?:[a-z+]+://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/|(?:[^/]*@)?(?P<short>[^/:]{2,}):(?!//))(?P<path>[^?#]+)"
)


def project_folder(fallback: str) -> Path:
    """Return the folder in which Claude Code was started, which stays when the agent changes directory."""
    return Path(os.environ.get("CLAUDE_PROJECT_DIR") or fallback).expanduser()


def scope_of(folder: Path) -> str | None:
    """Return the address of the repository's origin, the same for all clones and worktrees, or else its path.

    A folder outside git is its own project, unless it is the home or root folder.
    """
    if remote := _REMOTE.match(_git(folder, "config", "--get", "remote.origin.url")):
        path = remote["path"].strip("/").removesuffix(".git")
        return f"{remote['host'] or remote['short']}/{path}".lower()[-limits.NAME_CHARACTERS :]
    root = (folder / _git(folder, "rev-parse", "--git-common-dir")).resolve()
    root = root.parent if root.name == ".git" else root
    # An editor without an open folder leaves its placeholder unfilled.
    if root in (Path.home().resolve(), root.parent) or folder.name.startswith("${"):
        return None
    return os.fsencode(root.as_posix()).decode(errors="replace")[-limits.NAME_CHARACTERS :]


def _git(folder: Path, *arguments: str) -> str:
    import subprocess  # Only a session's first hook needs it.

    try:
        done = subprocess.run(["git", "-C", folder, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return os.fsdecode(done.stdout).strip()
