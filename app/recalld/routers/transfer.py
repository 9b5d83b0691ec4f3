import json
from collections.abc import AsyncIterator, Generator, Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Annotated, Any, TypeVar

from fastapi import Query, Request, Response
from fastapi.responses import StreamingResponse

from recalld.errors import Forbidden, Invalid, RecalldError
from recalld.routers.guard import TheCaller, TheRuntime, api_router, options
from recalld.routers.problems import describe
from recalld.schemas.documents import Progress
from recalld.schemas.transfer import Exporting, Imported, Importing
from recalld.services.core.access import Caller
from recalld.services.core.runtime import Runtime
from recalld.services.transfer import exporting, importing
from recalld.services.transfer.spool import disk_errors

router = api_router("export and import")

T = TypeVar("T")
Steps = Generator[Progress | Imported, None, None]
MEDIA_TYPE = "application/x-ndjson"
LARGEST_IMPORT = 4 * 2**30
_LINES: dict[str, Any] = {MEDIA_TYPE: {"schema": {"type": "string"}}}


@router.get("/v1/export", response_class=StreamingResponse, responses={200: {"content": _LINES}})
def export_records(request: Annotated[Exporting, Query()], runtime: TheRuntime, caller: TheCaller) -> Response:
    """Everything that one owner or the whole tenant has stored and decided, as JSON Lines."""
    chunks = _in_bulk_pool(runtime, caller, exporting.export(runtime, caller, request))
    headers = {"Content-Disposition": 'attachment; filename="recalld-export.jsonl"'}
    return StreamingResponse(chunks, media_type=MEDIA_TYPE, headers=headers)


@router.post(
    "/v1/import",
    response_model=Imported,
    responses={200: {"content": _LINES}},
    openapi_extra={"requestBody": {"required": True, "content": _LINES}},
)
@options(body_bytes=LARGEST_IMPORT)
async def import_records(
    asked: Annotated[Importing, Query()], request: Request, runtime: TheRuntime, caller: TheCaller
) -> Any:
    """Store an export in the key's tenant, whole or not at all. Records that are there already stay as they are."""
    if caller.read_only:
        raise Forbidden("This key is read-only. Import with one that may write.")
    with disk_errors(), TemporaryFile(dir=runtime.settings.data_dir) as file:
        await _receive(request, file)
        steps = importing.import_file(runtime, caller, asked, file)
        checked = await runtime.pools.run("bulk", caller.tenant, partial(next, steps))
    if asked.progress:
        return StreamingResponse(_reports(runtime, caller, checked, steps), media_type=MEDIA_TYPE)
    return [step async for step in _in_bulk_pool(runtime, caller, steps)][-1]


async def _receive(request: Request, file: IO[bytes]) -> None:
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise Invalid("body: send the lines themselves, as with `curl --data-binary @FILE`, not a form.")
    async for chunk in request.stream():
        file.write(chunk)
    file.seek(0)


async def _in_bulk_pool(runtime: Runtime, caller: Caller, steps: Iterator[T]) -> AsyncIterator[T]:
    """Run an iterator in the bulk pool one step at a time, so that long transfers take turns."""
    while (step := await runtime.pools.run("bulk", caller.tenant, lambda: next(steps, None))) is not None:
        yield step
        if isinstance(step, Imported):
            return  # It is stored, so no refusal of a further step may fail the request.


async def _reports(runtime: Runtime, caller: Caller, first: Progress | Imported, steps: Steps) -> AsyncIterator[str]:
    yield f"{first.model_dump_json()}\n"
    try:
        async for step in _in_bulk_pool(runtime, caller, steps):
            yield f"{step.model_dump_json()}\n"
    except RecalldError as error:
        yield f"{json.dumps(describe(error).model_dump())}\n"
