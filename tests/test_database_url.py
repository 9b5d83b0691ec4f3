"""The ways to reach PostgreSQL: libpq's URLs, and PgBouncer."""

from contextlib import closing

import pytest
from sqlalchemy import make_url

from bench.pgbouncer import PROGRAM, behind_pgbouncer
from recalld.errors import StartupError
from recalld.services.core.runtime import open_store
from recalld.store.database import open_database
from recalld.store.dialects.postgresql_url import engine_url
from tests.service import free_port, running


@pytest.fixture
def url(new_settings, only_postgresql):
    return new_settings().database_url.get_secret_value()


@pytest.fixture
def pgbouncer(url):
    if not PROGRAM:
        pytest.skip("PgBouncer is not installed.")
    return lambda mode: behind_pgbouncer(url, mode)


def test_the_service_works_behind_pgbouncer_as_it_comes(pgbouncer, new_settings):
    with pgbouncer("session") as pooled, running(new_settings(database_url=pooled)) as service:
        api, database = service.admin, service.runtime.database
        for city in ("Oslo", "Lyon"):
            api.remember(f"I live in {city}.", key="home")
        api.say("I am allergic to peanuts.")
        api.finish_jobs()
        # A statement is prepared after its fifth run.
        assert {api.found("Where do I live?")[0] for _ in range(8)} == {"I live in Lyon."}
        assert api.delete("/v1/owners", user_id="u", scrub=True)["memories"] == 3
        with database.read() as conn:
            assert [conn.exec_driver_sql(f"SHOW {name}").scalar() for name in ("enable_seqscan", "jit")] == ["off"] * 2
        with database.in_use(alone=True) as granted:
            assert not granted


def test_pgbouncer_in_transaction_mode_is_refused(pgbouncer, new_settings):
    with (
        pgbouncer("transaction") as pooled,
        pytest.raises(StartupError, match="pool_mode to session"),
        open_store(new_settings(database_url=pooled)),
    ):
        pass


def test_of_several_hosts_the_one_that_answers_is_used(url, new_settings):
    several = url.replace("@", f"@127.0.0.1:{free_port()},")
    with closing(open_database(new_settings(database_url=several))) as database, database.read() as conn:
        assert conn.exec_driver_sql("SELECT current_database()").scalar() == make_url(url).database


@pytest.mark.parametrize(("option", "named"), [("pgbouncer=true", "pgbouncer"), ("connect_timeout=x", "timeout")])
def test_an_option_that_libpq_does_not_take_is_named(new_settings, option, named):
    settings = new_settings(database_url=f"postgresql://u:hush@127.0.0.1:{free_port()}/x?{option}")
    with pytest.raises(StartupError, match=f"RECALLD_DATABASE_URL.*{named}") as refusal, open_store(settings):
        pass
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "password", "host", "port"),
    [
        ("postgres://u:a,b/c@one:1,[::1]:2/x", "a,b/c", "one,::1", "1,2"),
        ("postgresql://one,two:2/x?sslmode=disable", None, "one,two", ",2"),
        ("postgresql://u:a,b@one/x", "a,b", None, None),
    ],
)
def test_a_list_of_hosts_is_told_from_a_password(text, password, host, port):
    url = engine_url(text)
    assert (url.password, url.database, url.query.get("host"), url.query.get("port")) == (password, "x", host, port)
