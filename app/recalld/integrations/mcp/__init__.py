"""MCP on the official SDK. The tools run in the service, and the stdio server forwards to it."""

from importlib.util import find_spec

from recalld.errors import NotFound


def require_sdk() -> None:
    """Raise `NotFound` unless the MCP SDK is installed."""
    if not find_spec("mcp"):
        raise NotFound('MCP needs the `mcp` extra. In recalld\'s folder, run: pip install ".[mcp]"')
