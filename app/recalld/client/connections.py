"""The two ways to send a call: blocking, and awaited."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Self, Unpack

import httpx

from recalld.client.address import find_address, http_options
from recalld.client.calls import Call, Parts
from recalld.client.replies import unreachable

TIMEOUT = 120
RETRIES = 3


class Connection:
    """A blocking connection to the service, with retries."""

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float | None = TIMEOUT, retries: int = RETRIES
    ) -> None:
        """Connect by default to `RECALLD_URL`, with `RECALLD_API_KEY` or else the key in the data folder."""
        self._http = httpx.Client(**http_options(*find_address(url, key), timeout))
        self._retries = retries

    @property
    def url(self) -> str:
        """The service's address, without any credentials or closing slash."""
        return str(self._http.base_url.copy_with(userinfo=b"")).rstrip("/")

    def request(self, method: str, path: str, **parts: Unpack[Parts]) -> httpx.Response:
        """Send a request to any route. A refusal is raised as one of `recalld.errors`."""
        return self._send(Call(self._http, self._retries, method, path, **parts), stream=False)

    @contextmanager
    def stream(self, method: str, path: str, **parts: Unpack[Parts]) -> Iterator[httpx.Response]:
        """Like `request`, with the reply's body still to be read."""
        response = self._send(Call(self._http, self._retries, method, path, **parts), stream=True)
        try:
            yield response
        except httpx.TransportError as error:
            raise unreachable(response.url, error) from error
        finally:
            response.close()

    def _send(self, call: Call, *, stream: bool) -> httpx.Response:
        while True:
            try:
                response = self._http.send(call.request, stream=stream)
                if response.is_success:
                    return response
                response.read()
                time.sleep(call.wait_after_refusal(response))
            except httpx.TransportError as error:
                time.sleep(call.wait_after_error(error))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncConnection:
    """An asynchronous connection to the service, with retries."""

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float | None = TIMEOUT, retries: int = RETRIES
    ) -> None:
        """Connect by default to `RECALLD_URL`, with `RECALLD_API_KEY` or else the key in the data folder."""
        self._http = httpx.AsyncClient(**http_options(*find_address(url, key), timeout))
        self._retries = retries

    async def request(self, method: str, path: str, **parts: Unpack[Parts]) -> httpx.Response:
        """Send a request to any route. A refusal is raised as one of `recalld.errors`."""
        return await self._send(Call(self._http, self._retries, method, path, **parts), stream=False)

    @asynccontextmanager
    async def stream(self, method: str, path: str, **parts: Unpack[Parts]) -> AsyncIterator[httpx.Response]:
        """Like `request`, with the reply's body still to be read."""
        response = await self._send(Call(self._http, self._retries, method, path, **parts), stream=True)
        try:
            yield response
        except httpx.TransportError as error:
            raise unreachable(response.url, error) from error
        finally:
            await response.aclose()

    async def _send(self, call: Call, *, stream: bool) -> httpx.Response:
        from anyio import sleep

        while True:
            try:
                response = await self._http.send(call.request, stream=stream)
                if response.is_success:
                    return response
                await response.aread()
                await sleep(call.wait_after_refusal(response))
            except httpx.TransportError as error:
                await sleep(call.wait_after_error(error))

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
