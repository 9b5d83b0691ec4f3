"""A query's id is a sealed note of what was asked. So it works at once on any worker, and there is no log to erase."""

import json
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import NamedTuple

from nacl.exceptions import CryptoError
from nacl.secret import Aead

from recalld.domain.lessons import LONGEST_QUESTION
from recalld.domain.records import DAY
from recalld.errors import Invalid
from recalld.services.core.access import Caller
from recalld.services.core.runtime import Runtime
from recalld.text.secrets import redact

VALID_DAYS = 30


class Asked(NamedTuple):
    """What a query's id carries: the question, who asked it, of which owners and when."""

    question: str
    user_id: str | None
    owners: list[int]
    key_id: str
    at: float
    as_of: float | None = None


def kept_form(text: str) -> str:
    """Redact and shorten a question to the form that a lesson keeps."""
    # A secret that the cut goes through would no longer look like one, so redaction sees more than is kept.
    return redact(text.strip()[: 3 * LONGEST_QUESTION])[0][:LONGEST_QUESTION]


def seal(runtime: Runtime, caller: Caller, asked: Asked) -> str:
    """Encrypt what was asked into a query's id."""
    note = json.dumps(asked, ensure_ascii=False, separators=(",", ":")).encode()
    return urlsafe_b64encode(Aead(runtime.secret).encrypt(note, caller.tenant.encode())).decode().rstrip("=")


def unseal(runtime: Runtime, caller: Caller, query_id: str) -> Asked:
    """Decrypt a query's id, and refuse one that is too old or was given to another caller."""
    refusal = Invalid("query_id: this key was given no such id. Send the `id` of one of its queries, unchanged.")
    try:
        note = Aead(runtime.secret).decrypt(urlsafe_b64decode(query_id + "=="), caller.tenant.encode())
    except (CryptoError, ValueError):
        raise refusal from None
    asked = Asked(*json.loads(note))
    if caller.bound_to and asked.key_id != caller.id and (caller.user_id is None or caller.user_id != asked.user_id):
        raise refusal
    if time.time() - asked.at > VALID_DAYS * DAY:
        raise Invalid(f"query_id: it is over {VALID_DAYS} days old. Ask again, or leave it out.")
    return asked
