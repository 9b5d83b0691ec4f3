"""Requests to the service through the standard library, as importing the Python client takes longer than a hook may."""

import json
import os
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from recalld.errors import Invalid, RecalldError
from recalld.locations import DEFAULT_URL, default_data_dir, key_for

_TIMEOUT_SECONDS = 3


class HookConnection:
    """One connection to the service, which is found as the Python client finds it."""

    def __init__(self, url: str | None, key: str | None) -> None:
        own_url, folder = _setting("URL") or DEFAULT_URL, _setting("DATA_DIR")
        url = (url or own_url).strip()
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise Invalid(f"The service's URL must look like {DEFAULT_URL}.")
        key = key or _setting("API_KEY") or key_for(url, own_url, Path(folder) if folder else default_data_dir())
        kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._http = kind(parts.hostname, parts.port, timeout=_TIMEOUT_SECONDS)
        self._prefix = parts.path.rstrip("/")
        self._headers = {"Authorization": f"Bearer {key.strip()}", "Content-Type": "application/json"}

    def call(self, path: str, **body: Any) -> Any:
        """POST the body or, without one, GET. Return the reply, or raise `RecalldError`."""
        try:
            sent = json.dumps(body).encode() if body else None
            self._http.request("POST" if body else "GET", self._prefix + path, sent, self._headers)
            response = self._http.getresponse()
            reply = json.loads(response.read())
        except (OSError, HTTPException, ValueError):
            address = f"{self._http.host}:{self._http.port}"
            raise RecalldError(f"The service at {address} does not answer. Is `recalld serve` running?") from None
        if response.status >= 300:
            raise RecalldError(reply.get("detail") or f"The service answered {response.status}.")
        return reply

    def close(self) -> None:
        self._http.close()


def _setting(name: str) -> str:
    return os.environ.get(f"RECALLD_{name}", "").strip()
