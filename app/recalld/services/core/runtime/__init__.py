"""What one process holds while it serves. None of it is state that matters."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from secrets import token_hex
from threading import Lock
from typing import TYPE_CHECKING

from recalld.admin_key import find_admin_key, make_admin_key
from recalld.domain.records import new_id
from recalld.errors import StartupError
from recalld.inference.embedding import Embedder, load_embedder
from recalld.ranking.tuning import Tuning, tuning_for
from recalld.services.core.runtime.accesses import Accesses
from recalld.services.core.runtime.phrases import Phrases
from recalld.services.core.runtime.pools import Pools
from recalld.services.core.runtime.rates import RateLimiter
from recalld.services.core.runtime.reservations import Reservations
from recalld.services.core.runtime.turns import Turns
from recalld.settings import Settings
from recalld.store import state
from recalld.store.database import Connection, Database, open_database
from recalld.store.dialects.sqlite import SQLite
from recalld.store.jobs import Job
from recalld.store.migrate import migrate
from recalld.understanding import reading_for

if TYPE_CHECKING:
    from recalld.inference.llm import LLM

MODEL_STATE = "embedding_model"


@dataclass(frozen=True, kw_only=True)
class Runtime:
    """What the requests and jobs of one process share: settings, database, models and pools."""

    settings: Settings
    database: Database
    embedder: Embedder
    tuning: Tuning
    llm: "LLM | None"
    admin_key: str
    secret: bytes
    """Random, and the same for every worker on this database."""
    pools: Pools
    phrases: Phrases
    rates: RateLimiter
    accesses: Accesses = field(default_factory=Accesses)
    key_uses: dict[str, float] = field(default_factory=dict)
    """When each key was used, until that is stored."""
    reservations: Reservations = field(default_factory=Reservations)
    worker: str = field(default_factory=new_id)
    running_jobs: dict[tuple[int, int], Job] = field(default_factory=dict)
    turns: defaultdict[str, Turns] = field(default_factory=lambda: defaultdict(Turns))
    """By the kind of job."""
    unreadable_logged: Lock = field(default_factory=Lock)
    """Taken, and never released, by the write that logs the warning."""

    def halt(self) -> None:
        """Make all unfinished work fail soon with `Stopping`. No transaction begins to commit after this."""
        self.pools.stopping.set()
        self.embedder.stop()
        self.database.stop_writing()


@contextmanager
def open_store(settings: Settings) -> Iterator[Database]:
    """Open the database, creating it if need be, and migrate it to this release's format."""
    with ExitStack() as stack:
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            database = stack.enter_context(closing(open_database(settings)))
            migrate(database)
        except OSError as error:
            cause = f"The data folder {settings.data_dir} cannot be used: {error.strerror}."
            raise StartupError(f"{cause} Mend that, or set RECALLD_DATA_DIR to another.") from error
        yield database


def ensure_admin_key(settings: Settings, database: Database) -> str:
    """Return the admin key, creating it on the first start."""
    with database.alone("migration"):
        return find_admin_key(settings) or make_admin_key(settings)


@contextmanager
def open_runtime(settings: Settings, tuning: Tuning | None = None) -> Iterator[Runtime]:
    """Open the database and load the models. Raise `StartupError` if they do not belong together.

    The scripts that replace the fitted files give a `tuning` of their own.
    """
    tuning = tuning or tuning_for(settings.embedding_model)
    with ExitStack() as stack:
        stack.enter_context(reading_for(settings.embedding_model))
        database = stack.enter_context(open_store(settings))
        embedder = load_embedder(settings.embedding_model)

        def has_our_model(conn: Connection) -> bool:
            return state.get(conn, MODEL_STATE) == embedder.name

        if not stack.enter_context(database.in_use(alone=False, still_usable=has_our_model)):
            raise StartupError("`recalld reindex` is working on this database. Start when it has ended.")
        with database.write() as conn:
            _check_model(state.set_default(conn, MODEL_STATE, embedder.name), embedder.name)
            secret = bytes.fromhex(state.set_default(conn, "secret", token_hex(32)))
        yield Runtime(
            settings=settings,
            database=database,
            embedder=embedder,
            tuning=tuning,
            llm=stack.enter_context(closing(_open_llm(settings))) if settings.llm_base_url else None,
            admin_key=ensure_admin_key(settings, database),
            secret=secret,
            pools=stack.enter_context(
                closing(Pools(settings.queue_limit, local_database=settings.database_url is None))
            ),
            phrases=Phrases(embedder),
            rates=RateLimiter(settings.rate_limit),
        )


def _check_model(stored: str, configured: str) -> None:
    if stored != configured:
        raise StartupError(
            f"The database holds vectors of {stored}, but RECALLD_EMBEDDING_MODEL is {configured}. "
            "Set it back, or run `recalld reindex` to move to the new model."
        )


def _open_llm(settings: Settings) -> "LLM":
    from recalld.inference.llm import LLM

    if not (settings.llm_base_url and settings.llm_model):
        raise StartupError("RECALLD_LLM_BASE_URL is set, so set RECALLD_LLM_MODEL too.")
    key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else None
    return LLM(
        settings.llm_base_url, settings.llm_model, key, settings.llm_timeout_seconds, extra_body=settings.llm_extra_body
    )


@contextmanager
def existing_database(settings: Settings) -> Iterator[Database]:
    """Never creates one: a mistyped folder would then look like a healthy, empty store."""
    with closing(open_database(settings)) as database:
        if isinstance(database, SQLite) and not database.path.is_file():
            raise StartupError(f"{settings.data_dir} holds no database. Set RECALLD_DATA_DIR to the service's folder.")
        yield database
