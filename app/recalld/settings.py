"""Every setting, read from `RECALLD_*` environment variables."""

import json
import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from recalld.errors import StartupError
from recalld.locations import DEFAULT_URL, default_data_dir

PREFIX = "RECALLD_"
# The test suite's own, and those that Kubernetes sets for a service called recalld.
_NOT_SETTINGS = re.compile(r"TEST_DATABASE_URL|SERVICE_(?:HOST|PORT\w*)|PORT_\d+_\w+")


def _request_fields(value: Any) -> Any:
    try:
        fields = json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError('must be a JSON object, such as {"reasoning_effort": "none"}') from None
    if isinstance(fields, dict) and ("messages" in fields or fields.get("stream")):
        raise ValueError("cannot set messages or stream")
    return fields


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )

    data_dir: Path = Field(default_factory=default_data_dir)
    """Holds the database and the admin key. Defaults to the user's data folder."""
    api_key: SecretStr | None = None
    """The admin key. If unset, one is made at first start and kept in the data folder."""
    url: str = DEFAULT_URL
    """Where the command line and the Python client find the service."""
    database_url: SecretStr | None = None
    """`postgresql://...` to use PostgreSQL in place of SQLite in the data folder."""
    embedding_model: str = "all-MiniLM-L6-v2"
    """`multilingual` reads other languages too. Any hub name or folder needs the `sentence-transformers` extra."""

    half_life_days: float = Field(default=69, gt=0)
    """Days without access after which a memory's strength has halved."""
    learning_rate: float = Field(default=0.05, gt=0, le=1)
    """How far one feedback moves a weight towards its signal."""
    candidate_days: float = Field(default=30, gt=0)
    """Days after which a candidate that nothing supports goes dormant."""
    expiry_grace_days: float = Field(default=7, ge=0)
    """Days between a memory's `expires_at` and its erasure."""
    event_retention_days: float | None = Field(default=None, gt=0)
    """Erase events this long after they occurred, unless their owner sets another period."""
    upkeep_seconds: float = Field(default=3600, gt=0)
    """Time between passes of decay, expiry and consolidation."""
    scrub_seconds: float = Field(default=300, gt=0)
    """The longest wait between an erasure and the start of its scrub."""

    summary_l0_tokens: int = Field(default=50, gt=0)
    """The budget of an `l0` summary."""
    summary_l1_tokens: int = Field(default=500, gt=0)
    """The budget of an `l1` summary."""

    llm_base_url: str | None = None
    """An OpenAI-compatible server for capture, disputes and summaries. Unset: no LLM is called."""
    llm_model: str | None = None
    """The model to ask for there."""
    llm_api_key: SecretStr | None = None
    """Its key, if it needs one."""
    llm_extra_body: Annotated[dict[str, Any] | None, NoDecode, BeforeValidator(_request_fields)] = None
    """A JSON object of fields for each request to it, such as `{"reasoning_effort": "none"}`. `null` drops a field."""
    llm_timeout_seconds: float = Field(default=60, gt=0)
    """How long to wait for one reply of the LLM."""
    proxy_base_url: str | None = None
    """The chat proxy's upstream. Unset: the proxy is off."""
    proxy_api_key: SecretStr | None = None
    """The upstream's key."""

    rate_limit: int = Field(default=5000, gt=0)
    """Requests a second that one key may send to one worker."""
    queue_limit: int = Field(default=256, gt=0)
    """Requests of one sort that may wait in one worker before more get 503."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """At `info`, each request is logged."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Strip each value, as a pasted key or a file with CRLF line ends leaves blanks. A blank value is unset."""
        values = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
        # A folder that exists under that very name may hold the store, and must not be swapped for an empty one.
        if isinstance(folder := given.get("data_dir"), str) and folder.strip() and Path(folder).is_dir():
            values["data_dir"] = folder
        return {name: value for name, value in values.items() if value != ""}


def load_settings() -> Settings:
    """Read the settings from the environment, or raise `StartupError` naming the invalid ones."""
    try:
        return Settings()
    except ValidationError as error:
        faults = [f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors()]
        raise StartupError("; ".join(faults)) from None


def unknown_variables() -> list[str]:
    """Return a warning for each `RECALLD_*` variable that is no setting, with the nearest name that is one."""
    known = [name.upper() for name in Settings.model_fields]
    warnings = []
    for variable in sorted(os.environ):
        name = variable.upper().removeprefix(PREFIX)
        if variable.upper().startswith(PREFIX) and name not in known and not _NOT_SETTINGS.fullmatch(name):
            [nearest] = get_close_matches(name, known, n=1, cutoff=0)
            warnings.append(f"{variable} is not a setting, so it is ignored. The nearest is {PREFIX}{nearest}.")
    return warnings
