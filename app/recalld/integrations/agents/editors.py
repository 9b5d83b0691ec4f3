"""The settings that connect Claude Code, Claude Desktop, Cursor and VS Code, and how they are merged into a file."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import mkstemp
from typing import Any, NamedTuple

from platformdirs import user_config_path

from recalld.errors import Invalid
from recalld.integrations.agents.hook import EVENTS

Json = dict[str, Any]

_OUR_HOOK = re.compile(r"\brecalld(?:\.exe)?['\"]? hook\b")
_HOOK_SECONDS = 15


class Launch(NamedTuple):
    """How an editor is to start recalld."""

    options: Sequence[str]
    variables: Mapping[str, str]
    is_scope_given: bool

    def server(self, *repository: str) -> Json:
        command, *arguments = self._command("mcp")
        arguments += () if self.is_scope_given else repository
        return {"command": command, "args": arguments, **({"env": dict(self.variables)} if self.variables else {})}

    def hook(self) -> Json:
        assignments = [f"{name}={shlex.quote(value)}" for name, value in self.variables.items()]
        line = " ".join([*assignments, shlex.join(self._command("hook"))])
        return {"type": "command", "command": line, "timeout": _HOOK_SECONDS}

    def _command(self, name: str) -> list[str]:
        # An editor lacks the shell's PATH. Without -P, Python would import modules from the repository that is open.
        return [Path(sys.executable).as_posix(), "-P", "-m", "recalld", name, *self.options]


def _claude_code(launch: Launch) -> dict[Path, Json]:
    folder = os.environ.get("CLAUDE_CONFIG_DIR")
    hooks = {event: [{"hooks": [launch.hook()]}] for event in EVENTS}
    server = {"type": "stdio", **launch.server("--repository", ".")}
    return {
        Path(folder or Path.home() / ".claude") / "settings.json": {"hooks": hooks},
        Path(folder or Path.home()) / ".claude.json": {"mcpServers": {"recalld": server}},
    }


def _claude_desktop(launch: Launch) -> dict[Path, Json]:
    return {_app_folder("Claude") / "claude_desktop_config.json": {"mcpServers": {"recalld": launch.server()}}}


def _cursor(launch: Launch) -> dict[Path, Json]:
    server = {"type": "stdio", **launch.server("--repository", "${workspaceFolder}")}
    return {Path.home() / ".cursor" / "mcp.json": {"mcpServers": {"recalld": server}}}


def _vscode(launch: Launch) -> dict[Path, Json]:
    # It starts a server in the workspace's folder, and could not resolve ${workspaceFolder} in an empty window.
    server = {"type": "stdio", **launch.server("--repository", ".")}
    return {_app_folder("Code") / "User" / "mcp.json": {"servers": {"recalld": server}}}


def _app_folder(name: str) -> Path:
    return user_config_path(name, appauthor=False, roaming=True)


EDITORS: dict[str, Callable[[Launch], dict[Path, Json]]] = {
    "claude-code": _claude_code,
    "claude-desktop": _claude_desktop,
    "cursor": _cursor,
    "vscode": _vscode,
}


def merged(path: Path, ours: Json) -> Json:
    """Return the file's settings with ours in place of any earlier ones of ours, or raise `Invalid`."""
    content = path.read_bytes() if path.exists() else b""
    try:
        settings: Json = json.loads(content) if content.strip() else {}
        for section, entries in ours.items():
            present = settings.setdefault(section, {})
            for name, entry in entries.items():
                present[name] = [*_others_hooks(present.get(name, [])), *entry] if section == "hooks" else entry
    except (ValueError, TypeError, AttributeError, KeyError):
        raise Invalid(
            f"{path} has comments, is not valid JSON or has another shape, so nothing was changed. "
            "Run this without --write, and add the settings by hand."
        ) from None
    return settings


def save(path: Path, settings: Json) -> None:
    """Replace the file, or the one that it links to, in one step. Only its owner can read it, as it may hold a key."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", errors="backslashreplace") as file:
            file.write(json.dumps(settings, indent=2, ensure_ascii=False) + "\n")
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def _others_hooks(groups: list[Json]) -> list[Json]:
    kept = (
        {**group, "hooks": [hook for hook in group["hooks"] if not _OUR_HOOK.search(hook.get("command", ""))]}
        for group in groups
    )
    return [group for group in kept if group["hooks"]]
