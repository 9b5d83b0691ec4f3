import json
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from recalld.domain.records import Format
from recalld.errors import Invalid
from recalld.formats.reading import LARGEST_FILE, MEDIA_TYPES, SUFFIXES, format_of
from recalld.routers.guard import TheCaller, TheRuntime, api_router, options
from recalld.schemas.common import Page
from recalld.schemas.documents import Document, DocumentFields, DocumentListing, NewDocument, Passage, PassageListing
from recalld.schemas.erasure import Erased, Erasing
from recalld.services.documents import service as documents
from recalld.services.erasure import service as erasure

router = api_router("documents")

Fields = TypeVar("Fields", bound=DocumentFields)
_ROOM_FOR_FIELDS = 2**20
_JSON_BODY = NewDocument.model_json_schema()
_FORM_BODY = {
    "type": "object",
    "required": ["file"],
    "additionalProperties": False,
    "properties": {
        "file": {"type": "string", "format": "binary"},
        "user_id": {"type": "string"},
        "space_id": {"type": "string"},
        "scope": {"type": "string"},
        "author": {"type": "string"},
        "name": {"type": "string", "description": "Defaults to the file's name."},
        "format": {"enum": list(MEDIA_TYPES.values())},
        "metadata": {"type": "string", "description": "A JSON object."},
    },
}
_BODIES = {"application/json": {"schema": _JSON_BODY}, "multipart/form-data": {"schema": _FORM_BODY}}


@router.post(
    "/v1/documents",
    status_code=201,
    responses={
        200: {"model": Document, "description": "The document said this already"},
        202: {"model": Document, "description": "A job builds the version; read its progress by the id"},
    },
    openapi_extra={"requestBody": {"required": True, "content": _BODIES}},
)
@options(body_bytes=LARGEST_FILE + _ROOM_FOR_FIELDS, retried=True)
async def store_document(request: Request, response: Response, runtime: TheRuntime, caller: TheCaller) -> Document:
    """Store a text, a spreadsheet or slides as passages. The same name replaces the document in one step."""
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    posted = await (_from_form(request) if is_form else _from_json(request))
    work = partial(documents.post, runtime, caller, *posted)
    document, changed = await runtime.pools.run("bulk", caller.tenant, work)
    response.status_code = 202 if document.status == "processing" else 201 if changed else 200
    return document


@router.get("/v1/documents")
def list_documents(
    listing: Annotated[DocumentListing, Query()], runtime: TheRuntime, caller: TheCaller
) -> Page[Document]:
    """An owner's documents, in the order of their names."""
    return documents.page(runtime, caller, listing)


@router.get("/v1/documents/{id}")
def get_document(id: str, runtime: TheRuntime, caller: TheCaller) -> Document:
    """A document with its versions, and the progress of the job that is building one."""
    return documents.get(runtime, caller, id)


@router.get("/v1/documents/{id}/passages")
def list_passages(
    id: str, listing: Annotated[PassageListing, Query()], runtime: TheRuntime, caller: TheCaller
) -> Page[Passage]:
    """The passages of one version, in the document's order."""
    return documents.passages(runtime, caller, id, listing)


@router.delete("/v1/documents/{id}")
def erase_document(id: str, request: Annotated[Erasing, Query()], runtime: TheRuntime, caller: TheCaller) -> Erased:
    """Erase every version of a document."""
    return erasure.erase_document(runtime, caller, id, request)


async def _from_json(request: Request) -> tuple[DocumentFields, str, Format]:
    body = _validated(NewDocument, _parsed(await request.body(), "body: send JSON or a multipart file"))
    return body, body.text, body.format or format_of(body.name) or "markdown"


async def _from_form(request: Request) -> tuple[DocumentFields, bytes, Format]:
    try:
        form = await request.form(max_files=1, max_fields=len(DocumentFields.model_fields) + 1)
    except HTTPException as error:
        raise Invalid(f"body: {error.detail}") if error.status_code == 400 else error from None
    try:
        if not isinstance(file := form.get("file"), UploadFile):
            raise Invalid("file: send the document as a file in this field.")
        fields = _validated(DocumentFields, {"name": file.filename} | _form_fields(form))
        return fields, await file.read(), _format(fields, file)
    finally:
        await form.close()


def _form_fields(form: FormData) -> dict[str, Any]:
    fields: dict[str, Any] = {name: value for name, value in form.items() if name != "file"}
    if "metadata" in fields:
        fields["metadata"] = _parsed(fields["metadata"], "metadata: send a JSON object")
    return fields


def _format(fields: DocumentFields, file: UploadFile) -> Format:
    by_type = MEDIA_TYPES.get((file.content_type or "").partition(";")[0].lower())
    if known := fields.format or format_of(file.filename or "") or format_of(fields.name) or by_type:
        return known
    raise Invalid(f"file: its name ends in none of {', '.join(SUFFIXES)}. Convert it, or give `format`.")


def _parsed(text: str | bytes, advice: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Invalid(f"{advice}; this is not valid JSON.") from None


def _validated(shape: type[Fields], value: Any) -> Fields:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        raise RequestValidationError([fault | {"loc": ("body", *fault["loc"])} for fault in error.errors()]) from None
