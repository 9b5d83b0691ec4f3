"""Every setting, read from `RECALLD_*` environment variables."""

from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from recalld.errors import StartupError

PREFIX = "RECALLD_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("recalld", appauthor=False))
    """Holds the database and the admin key. Defaults to the user's data folder."""
    api_key: SecretStr | None = None
    """The admin key. If unset, one is made at first start and kept in the data folder."""
    url: str = "http://127.0.0.1:8420"
    """Where the command line and the Python client find the service."""
    database_url: SecretStr | None = None
    """`postgresql://...` to use PostgreSQL in place of SQLite in the data folder."""
    embedding_model: str = "all-MiniLM-L6-v2"
    """A hub name or a folder. Any but the default needs the `sentence-transformers` extra."""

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


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = [f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors()]
        raise StartupError("; ".join(faults)) from None
