"""The model server behind the proxy. It gets the body and its own key, and none of the client's headers."""

import httpx

from recalld.client.address import parse_url, transport_options
from recalld.errors import Invalid, RecalldError
from recalld.settings import Settings

_TIMEOUT = httpx.Timeout(600, connect=10).as_dict()
_NOT_PASSED_ON = frozenset(
    {"connection", "keep-alive", "transfer-encoding", "content-length", "content-encoding", "upgrade", "trailer"}
    | {"date", "server", "set-cookie", "alt-svc", "strict-transport-security", "location", "x-request-id"}
)


class UpstreamFailed(RecalldError):
    """The model server gave no whole reply, or its URL is invalid."""

    status = 502


class Upstream:
    """The HTTP client for the model server."""

    def __init__(self, settings: Settings) -> None:
        base = _parse(settings.proxy_base_url or "")
        paths = ("chat/completions", "responses", "embeddings", "models")
        self._urls = {path: base.copy_with(path=f"{base.path.rstrip('/')}/{path}") for path in paths}
        self._headers = {"Content-Type": "application/json", "User-Agent": "recalld"}
        if settings.proxy_api_key:
            self._headers["Authorization"] = f"Bearer {settings.proxy_api_key.get_secret_value().strip()}"
        # Each reply holds a connection for as long as the model writes, so the pool has no cap.
        self._http = httpx.AsyncClient(limits=httpx.Limits(max_keepalive_connections=20), **transport_options(base))

    async def send(
        self, method: str, path: str, body: bytes | None = None, *, may_stream: bool = True
    ) -> httpx.Response:
        """Send a request and return the response, which has been read whole unless it may be, and is, a stream."""
        # Built apart from the client, which would add one user's cookies to the next one's request.
        request = httpx.Request(
            method, self._urls[path], headers=self._headers, content=body, extensions={"timeout": _TIMEOUT}
        )
        try:
            response = await self._http.send(request, stream=True)
            if not (may_stream and is_stream(response)):
                await response.aread()
        except httpx.RequestError as error:
            raise failure(error) from error
        return response

    async def close(self) -> None:
        await self._http.aclose()


def is_stream(response: httpx.Response) -> bool:
    return response.is_success and response.headers.get("content-type", "").startswith("text/event-stream")


def passed_on(response: httpx.Response) -> dict[str, str]:
    """Return the upstream's headers that may go to the client."""
    headers = {name.decode().lower(): value.decode("latin-1") for name, value in response.headers.raw}
    return {
        name: value
        for name, value in headers.items()
        if name not in _NOT_PASSED_ON and not name.startswith("access-control-")
    }


def failure(error: httpx.RequestError) -> UpstreamFailed:
    """Convert a transport error to one that the client may see.

    The error's own text may quote the upstream's address or key, which are not the client's to see.
    """
    return UpstreamFailed(
        f"The model server gave no whole reply ({type(error).__name__}). Check that it runs at RECALLD_PROXY_BASE_URL."
    )


def _parse(url: str) -> httpx.URL:
    try:
        return parse_url(url)
    except Invalid:
        raise UpstreamFailed("RECALLD_PROXY_BASE_URL must look like http://127.0.0.1:11434/v1.") from None
