"""Documents, their versions and their passages."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from recalld.domain.records import Format
from recalld.schemas.common import Metadata, Name, Owned, Paged, Reply, examples
from recalld.schemas.filters import RecordFilter

LONGEST_NAME = 1024
DocumentName = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]


class DocumentFields(Owned):
    name: DocumentName
    """Posting the same name again, in the same scope, replaces the document."""
    scope: Name | None = None
    """A name of yours, such as a repository or an agent. Only requests that name it in `scopes` see its passages."""
    format: Format | None = None
    """By default, what the file's or the name's ending says. JSON text without a known ending is Markdown."""
    metadata: Metadata = {}
    """Given to every passage, so that queries can filter by it. By default, that of the last version."""
    author: Name | None = None
    """The user behind a write in a space. That user's export and erasure cover this version."""


class NewDocument(DocumentFields):
    model_config = examples({"space_id": "team", "name": "returns.md", "text": "# Returns\n\nWe refund for 30 days."})

    text: str


class DocumentListing(Paged, RecordFilter, Owned):
    prefix: DocumentName | None = None
    """Only documents whose name starts with this."""


class PassageListing(Paged):
    version: int | None = Field(default=None, ge=1, lt=2**31)
    """Defaults to the current one."""


class Progress(Reply):
    done: int
    total: int
    """Passages."""


class DocumentVersion(Reply):
    version: int
    format: str
    sha256: str | None
    """Of the file, or of `text` in UTF-8. Null if it held a secret, which could be guessed from its hash."""
    passages: int
    metadata: dict[str, Any]
    author: str | None
    warnings: list[str]
    """What could not be read, such as scanned pages."""
    created_at: datetime


class Document(Reply):
    """Describes the version that queries find. Until there is one, `version` is 0."""

    id: str
    user_id: str | None
    space_id: str | None
    name: str
    scope: str | None = None
    status: Literal["ready", "processing", "failed"] = "ready"
    """Of the version posted last. While it is not `ready`, queries find the one before."""
    progress: Progress | None = None
    """Null unless a job is building a version."""
    error: str | None = None
    version: int
    format: str
    sha256: str | None
    passages: int
    metadata: dict[str, Any]
    author: str | None
    warnings: list[str]
    created_at: datetime
    updated_at: datetime
    versions: list[DocumentVersion]
    redacted: list[str] = []
    """In the reply to a write: the kinds of secret that were taken out."""


class Passage(Reply):
    id: str
    kind: Literal["passage"] = "passage"
    text: str
    heading: str | None
    page: int | None
    offset: int | None
    location: str | None = None
    """In a spreadsheet or a presentation: "row 12", "rows 2-9" or "slide 3". `heading` starts with the sheet's name."""
    weight: float
