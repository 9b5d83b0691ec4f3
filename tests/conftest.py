import os
from contextlib import ExitStack
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

from recalld.settings import Settings
from tests.databases import POSTGRESQL_URL, scratch_database
from tests.proxied import Proxy, proxying
from tests.service import running

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _without_the_developers_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in Settings.model_fields:
            patch.delenv(f"RECALLD_{name.upper()}", raising=False)
        yield


@pytest.fixture(scope="session")
def new_settings(tmp_path_factory):
    """Settings with an empty data folder and database, unless the keywords name others."""
    with ExitStack() as stack:

        @cache
        def database_for(_data_dir):
            return stack.enter_context(scratch_database(POSTGRESQL_URL)) if POSTGRESQL_URL else None

        def make(**values):
            if "data_dir" not in values:
                values["data_dir"] = tmp_path_factory.mktemp("data")
            return Settings(**{"database_url": database_for(str(values["data_dir"])), **values})

        yield make


@pytest.fixture(scope="session")
def service(new_settings):
    with running(new_settings()) as shared:
        yield shared


@pytest.fixture
def api(service):
    """A tenant of its own on the shared service."""
    yield service.tenant()
    service.close_clients()


@pytest.fixture(scope="module")
def behind(new_settings):
    """A service with the proxy on, and its scripted upstream."""
    with proxying(new_settings) as pair:
        yield pair


@pytest.fixture
def proxy(behind):
    yield Proxy(behind[0].tenant(), behind[1])
    behind[0].close_clients()


@pytest.fixture
def start_service(new_settings):
    """For a test that needs other settings or the whole store."""
    with ExitStack() as stack:
        yield lambda **values: stack.enter_context(running(new_settings(**values)))


@pytest.fixture
def only_sqlite():
    if POSTGRESQL_URL:
        pytest.skip("It runs only on SQLite.")


@pytest.fixture
def only_postgresql():
    if not POSTGRESQL_URL:
        pytest.skip("It runs only on PostgreSQL: set RECALLD_TEST_DATABASE_URL to a server with pgvector.")


@pytest.fixture
def environment(new_settings, service):
    """For `tests.processes.serving`. It depends on `service` so that the model is in the cache."""
    settings = new_settings()
    url = settings.database_url.get_secret_value() if settings.database_url else ""
    values = {"DATA_DIR": str(settings.data_dir), "DATABASE_URL": url, "API_KEY": "test-key"}
    return os.environ | {f"RECALLD_{name}": value for name, value in values.items()}


@pytest.fixture(scope="module")
def browser_context():
    """Not for the whole session: while Playwright runs, its event loop occupies the main thread."""
    from bench.browser import chromium

    with chromium() as browser, browser.new_context(viewport={"width": 1360, "height": 860}) as shared:
        yield shared


@pytest.fixture
def page(browser_context):
    """A tab, in which no script may fail."""
    faults = []
    with browser_context.new_page() as tab:
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
        yield tab
    assert not faults
