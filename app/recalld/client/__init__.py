"""The Python client."""

from recalld.client.operations import AsyncClient, Client
from recalld.client.replies import Unreachable

__all__ = ["AsyncClient", "Client", "Unreachable"]
