"""Describes a route once, and gives it to each client as a blocking or an awaited method.

A route's request shape lends the method its keywords. The service checks them, so a refusal reads the same everywhere.
"""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, cast, overload
from urllib.parse import quote

import httpx
from pydantic import BaseModel, TypeAdapter, ValidationError

from recalld.client.calls import Parts
from recalld.client.connections import AsyncConnection, Connection
from recalld.client.replies import foreign
from recalld.errors import Invalid
from recalld.schemas.common import Page

Fields = ParamSpec("Fields")
Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True)
class Route(Generic[Fields, Shape]):
    """A descriptor that gives a client one API route as a method."""

    method: str
    path: str
    takes: Callable[Fields, object]
    gives: type[Shape]
    repeatable: bool = False
    """Sending it twice does no more than sending it once."""

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: Connection, owner: type) -> Callable[Fields, Shape]: ...
    @overload
    def __get__(self, client: AsyncConnection, owner: type) -> Callable[Fields, Coroutine[Any, Any, Shape]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        return self if client is None else partial(self.send if isinstance(client, Connection) else self.asend, client)

    def send(self, client: Connection, /, *ids: str, **fields: Any) -> Shape:
        return self._read(client.request(self.method, self._path(ids), **self._parts(fields)))

    async def asend(self, client: AsyncConnection, /, *ids: str, **fields: Any) -> Shape:
        return self._read(await client.request(self.method, self._path(ids), **self._parts(fields)))

    def _path(self, ids: tuple[str, ...]) -> str:
        if len(ids) != self.path.count("{}"):
            first = "an id, and then" if "{}" in self.path else "only"
            raise TypeError(f'{self.method} {self.path} takes {first} keywords, such as user_id="u1"')
        return self.path.format(*map(path_segment, ids))

    def _parts(self, fields: dict[str, Any]) -> Parts:
        if self.method in ("GET", "DELETE"):
            return {"params": fields}
        return {"json": _only_what_is_set(fields), "repeatable": self.repeatable}

    @cached_property
    def _reader(self) -> TypeAdapter[Shape]:
        return TypeAdapter(self.gives)

    def _read(self, response: httpx.Response) -> Shape:
        try:
            return self._reader.validate_json(response.content or b"{}")
        except ValidationError as error:
            raise foreign(response) from error


@dataclass(frozen=True)
class Listing(Generic[Fields, Shape]):
    """Yields the items of every page. `limit` is the size of a page."""

    route: Route[Fields, Page[Shape]]

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: Connection, owner: type) -> Callable[Fields, Iterator[Shape]]: ...
    @overload
    def __get__(self, client: AsyncConnection, owner: type) -> Callable[Fields, AsyncIterator[Shape]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        walk = self._walk if isinstance(client, Connection) else self._awalk
        return self if client is None else partial(walk, client)

    def _walk(self, client: Connection, /, **fields: Any) -> Iterator[Shape]:
        while True:
            page = self.route.send(client, **fields)
            yield from page.items
            if not page.next_cursor:
                return
            fields["cursor"] = page.next_cursor

    async def _awalk(self, client: AsyncConnection, /, **fields: Any) -> AsyncIterator[Shape]:
        while True:
            page = await self.route.asend(client, **fields)
            for item in page.items:
                yield item
            if not page.next_cursor:
                return
            fields["cursor"] = page.next_cursor


def listing(path: str, takes: Callable[Fields, object], gives: type[Page[Shape]]) -> Listing[Fields, Shape]:
    """Describe a paged GET route."""
    return Listing(Route("GET", path, takes, gives))


def by_id(takes: Callable[Fields, object]) -> Callable[Concatenate[str, Fields], object]:
    """Type a route's method as taking an id before its keywords."""
    return cast("Callable[Concatenate[str, Fields], object]", takes)


def path_segment(id: str) -> str:
    """Quote an id for a path, and refuse one that would reach another route."""
    # Each of these would reach the route above, such as that which erases a whole chat.
    if id in ("", ".", "..") or "/" in id:
        raise Invalid("id: this is no id. Take one from a reply or a listing.")
    return quote(id, safe="")


def _only_what_is_set(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_unset=True)
    if isinstance(value, dict):
        return {name: _only_what_is_set(item) for name, item in value.items()}
    return [_only_what_is_set(item) for item in value] if isinstance(value, list) else value
