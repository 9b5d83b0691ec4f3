"""Rules about the code that import-linter cannot check."""

import ast
from collections import defaultdict
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import Double, false, literal, select

import recalld
from recalld.domain.records import Record, holds
from recalld.store import records
from recalld.store.listings import status_at

# Each framework's adapter has these, and users import them by name.
PUBLIC_TWINS = {"RecalldMemory", "RecalldRetriever"}
TIMES = st.none() | st.integers(0, 4).map(float)


def test_no_class_name_is_defined_twice():
    files = defaultdict(list)
    for path in Path(recalld.__file__).parent.rglob("*.py"):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef):
                files[node.name.lstrip("_")].append(path.name)
    assert {name: found for name, found in files.items() if len(found) > 1 and name not in PUBLIC_TWINS} == {}


@given(st.fixed_dictionaries(dict.fromkeys(("superseded_at", "lapses_at", "expires_at"), TIMES)), st.integers(0, 4))
def test_python_and_sql_agree_on_what_holds(service, ends, time):
    record = Record(kind="memory", text="", occurred_at=0, created_at=0, last_accessed_at=0, **ends)
    columns = [literal(value, Double).cast(Double).label(name) for name, value in ends.items()]
    row = select(*columns, false().label("dormant"), false().label("candidate")).subquery()
    with service.runtime.database.read() as conn:
        in_sql = conn.execute(select(records.holds(time, row), status_at(time, row), records.ends_at(row))).one()
    assert tuple(in_sql) == (holds(record, time), record.status(time), record.ends_at)
