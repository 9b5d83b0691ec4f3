"""Rows are found by their owner, so that cost follows the request and the tables can be distributed."""

import re
import threading
from contextlib import contextmanager

from sqlalchemy import PrimaryKeyConstraint, UniqueConstraint, event

from recalld.store.tables import whole_schema

OWNED = {name: table for name, table in whole_schema().tables.items() if "owner" in table.c}


@contextmanager
def statements_of_requests(engine):
    """The scheduler looks for due work among all owners, on threads of its own."""
    seen = set()

    def note(_conn, _cursor, statement, *_):
        if not threading.current_thread().name.startswith("ThreadPoolExecutor"):
            seen.add(" ".join(statement.split()))

    event.listen(engine, "before_cursor_execute", note)
    try:
        yield seen
    finally:
        event.remove(engine, "before_cursor_execute", note)


def test_every_unique_key_holds_the_owner():
    unique = PrimaryKeyConstraint | UniqueConstraint
    keys = [each for table in OWNED.values() for each in table.constraints if isinstance(each, unique)]
    keys += [index for table in OWNED.values() for index in table.indexes if index.unique]
    assert [key.name for key in keys if "owner" not in key.columns] == []


def test_writes_jobs_and_queries_name_their_owner_in_every_table(api, service):
    api.http.headers["Idempotency-Key"] = "one"
    oslo = api.remember("I live in Oslo.")
    api.http.headers["Idempotency-Key"] = "two"
    with statements_of_requests(service.runtime.database.engine) as statements:
        api.remember("I live in Lyon now.", links=[oslo["id"]])
        api.say("My sister is called Maya.", "Maya works at the observatory.", session_id="s1")
        api.post("/v1/documents", user_id="u", name="notes.md", text="The observatory opens at dusk.")
        api.finish_jobs()
        api.ask("Where does my sister work?", exclude_ids=[oslo["id"]])
        api.post("/v1/context", user_id="u", text="Where do I live?")
    read = [(name, statement) for statement in statements for name in tables_searched_by(statement)]
    assert {"records", "index_parts", "jobs", "receipts", "assertions"} <= {name for name, _ in read}
    assert [each for each in read if not re.search(rf"\b{each[0]}(_\d+)?\.owner (=|IN) ", each[1])] == []


def test_erasing_a_record_finds_what_goes_with_it_without_scanning_its_owner(service, only_sqlite):
    with service.runtime.database.read() as conn:
        plan = conn.exec_driver_sql("EXPLAIN QUERY PLAN DELETE FROM records WHERE owner = 1 AND number = 1").all()
    assert any("assertions" in step.detail for step in plan)
    assert [step.detail for step in plan if "(owner=? AND " not in step.detail] == []


def test_a_query_reads_only_the_rulings_on_its_results(api, service, only_sqlite):
    api.say("I live in Oslo.")
    api.finish_jobs()
    with statements_of_requests(service.runtime.database.engine) as statements:
        api.ask("Where do I live?")
    with service.runtime.database.read() as conn:
        plans = [conn.exec_driver_sql(f"EXPLAIN QUERY PLAN {s}", (1,) * s.count("?")).all() for s in statements]
    steps = [step.detail for plan in plans for step in plan if " rulings " in step.detail]
    assert steps
    assert [step for step in steps if "(owner=? AND " not in step] == []


def tables_searched_by(statement):
    return OWNED.keys() & re.findall(r"\b(?:FROM|JOIN|UPDATE) (\w+)", statement)
