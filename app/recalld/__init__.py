"""Long-term memory for chatbots."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recalld.client import AsyncClient, Client

__version__ = "0.1.0"
__all__ = ["AsyncClient", "Client"]


def __getattr__(name: str) -> Any:
    # The service and `recalld --help` import this package too, and need no HTTP client.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from recalld import client

    return getattr(client, name)
