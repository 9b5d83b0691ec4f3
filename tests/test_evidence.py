"""The short forms of the stress tests in bench/."""

from contextlib import closing

import pytest

from bench import conformance, crash, fuzz, scrub, soak, state_machine
from bench.client import Client
from bench.service import serve
from bench.workload import faults_of, totals


@pytest.fixture
def store(new_settings):
    """An empty data folder, and the settings that name its database."""
    settings = new_settings()
    return settings.data_dir, {
        "database_url": settings.database_url.get_secret_value()
    } if settings.database_url else {}


@pytest.fixture
def admin(start_service):
    service = start_service()
    with closing(Client(int(service.url.rpartition(":")[2]), service.runtime.admin_key)) as client:
        yield client


def test_kill_9_loses_nothing_and_revives_nothing(store):
    folder, settings = store
    workers = crash.run(folder, kills=2, **settings)
    assert faults_of(workers) + crash.doctor_faults(folder, **settings) == []
    assert totals(workers)["records acknowledged"] > 0


@pytest.mark.parametrize("processes", [1, 2])
def test_many_clients_cause_no_error_and_no_duplicate(store, processes):
    folder, settings = store
    with serve(folder, workers=processes, **crash.BUSY_SCHEDULER, **settings) as service:
        workers, _ = soak.run(service, clients=8, seconds=1.5, pause=0)
        assert faults_of(workers) + soak.duplicates(service.client) + service.logged_errors() == []
    assert totals(workers)["records acknowledged"] > 0


def test_a_restore_and_a_scrub_leave_none_of_hundreds_of_erased_strings(only_sqlite):
    with serve() as service:
        counts, faults = scrub.run(service, marks=600, restores=1)
    assert faults == []
    assert counts["erased"] > 300
    assert counts["erased, found before the scrub"] > 0
    assert counts["kept, found"] > 0.9 * counts["kept"]


def test_the_service_agrees_with_a_simple_model(admin):
    assert state_machine.run(admin, sequences=3, length=12) > 30


@pytest.mark.parametrize("parser", fuzz.TARGETS)
def test_a_parser_reads_or_refuses_any_input(parser):
    assert fuzz.fuzz(*fuzz.TARGETS[parser], cases=100) == 100


def test_a_damaged_export_is_refused_or_safe_to_use(admin):
    assert fuzz.fuzz_import(admin, cases=50) == 50


def test_generated_requests_get_replies_that_fit_the_schema(start_service):
    service = start_service()
    result = conformance.run(service.url, service.runtime.admin_key, "--phases=examples,fuzzing", "-n2", "--seed=0")
    assert result.returncode == 0, result.stdout
