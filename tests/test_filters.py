"""Metadata operators, the filters of listings, and erasure by them."""

import json
import operator

import pytest
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st

from recalld.cli import main
from recalld.services.search import candidates

VALUES = [
    0,
    1,
    1.0,
    2.5,
    10,
    10**400,
    True,
    None,
    "",
    "1",
    "B",
    "a",
    "é",
    "😀",
    [],
    [1, "a"],
    [[1]],
    {"x": 1, "y": [2]},
]
STORED = [{}, *({"k": value, 'j."é': VALUES[-at]} for at, value in enumerate(VALUES))]
RANGES = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}

values = st.sampled_from([*VALUES, {"y": [2.0], "x": 1}])
comparisons = st.one_of(
    values,
    st.dictionaries(st.sampled_from(["$eq", "$ne"]), values, min_size=1),
    st.dictionaries(st.sampled_from(list(RANGES)), st.sampled_from([0, 1, 2.5, "B", "a", "z"]), min_size=1, max_size=2),
    st.dictionaries(st.sampled_from(["$in", "$nin"]), st.lists(values, max_size=4), min_size=1),
    st.fixed_dictionaries({"$exists": st.booleans()}),
)
filters = st.recursive(
    st.dictionaries(st.sampled_from(["k", 'j."é', "other"]), comparisons, min_size=1, max_size=2),
    lambda inner: st.dictionaries(
        st.sampled_from(["$and", "$or"]), st.lists(inner, min_size=1, max_size=3), min_size=1, max_size=1
    ),
    max_leaves=4,
)


def matches(metadata, filter):
    return all(
        (all if name == "$and" else any)(matches(metadata, each) for each in wanted)
        if name in ("$and", "$or")
        else all(holds(metadata, name, *pair) for pair in as_operators(wanted).items())
        for name, wanted in filter.items()
    )


def as_operators(wanted):
    return wanted if isinstance(wanted, dict) and "x" not in wanted else {"$eq": wanted}


def holds(metadata, name, test, operand):
    held = [metadata[name], *(metadata[name] if isinstance(metadata[name], list) else ())] if name in metadata else []
    if test == "$exists":
        return bool(held) == operand
    if test in RANGES:
        alike = (str,) if isinstance(operand, str) else (int, float)
        return any(type(each) in alike and RANGES[test](each, operand) for each in held)
    wanted = operand if test in ("$in", "$nin") else [operand]
    found = any(each == other and (each is True) == (other is True) for each in held for other in wanted)
    return found == (test in ("$eq", "$in"))


def nested(depth):
    return {"$or" if depth % 2 else "$and": [nested(depth - 1), {"k": {"$ne": depth}}]} if depth else {"k": 1}


@pytest.fixture(scope="module")
def filled(service):
    api = service.tenant()
    api.say(
        *({"role": "user", "content": f"Note {at}", "metadata": each} for at, each in enumerate(STORED)), capture=False
    )
    return api


@settings(max_examples=60)
@given(filters)
@example(nested(15))
def test_queries_and_listings_apply_the_operators_as_documented(filled, filter):
    expected = {f"Note {at}" for at, each in enumerate(STORED) if matches(each, filter)}
    assert set(filled.found("Note", metadata=filter, limit=50)) == expected
    assert {each["text"] for each in filled.every("/v1/events", user_id="u", metadata=json.dumps(filter))} == expected


@pytest.mark.parametrize(
    "filter",
    [
        {"year": {"gte": 2024}},
        {"year": {"$gte": 1, "lt": 2}},
        {"year": {"$GTE": 1}},
        {"year": {">=": 1}},
        {"year": {"$regex": "2"}},
        {"a": {"b": {"$gt": 1}}},
        {"OR": [{"a": 1}]},
        {"$not": {"a": 1}},
        {"$and": [{"and": [{"a": 1}]}]},
    ],
)
def test_an_operator_in_another_spelling_is_refused_with_ours(filled, filter):
    asked = filled.http.post("/v1/queries", json={"user_id": "u", "text": "Note", "metadata": filter})
    erasing = filled.http.delete("/v1/memories", params={"user_id": "u", "metadata": json.dumps(filter)})
    for response in (asked, erasing):
        assert (response.status_code, "$gte, $lt" in response.text, "$or" in response.text) == (422, True, True)


@pytest.mark.parametrize(
    "filter",
    [
        {"a": {"$in": 1}},
        {"a": {"$gt": True}},
        {"a": {"$exists": 1}},
        {"$or": []},
        {"$or": [{}]},
        {str(at): 1 for at in range(201)},
    ],
)
def test_a_wrong_operand_is_refused(filled, filter):
    assert filled.http.post("/v1/queries", json={"user_id": "u", "text": "Note", "metadata": filter}).status_code == 422


@pytest.mark.parametrize("most_listed", [1, 1000])
def test_filters_and_scopes_apply_before_the_shortlist_of_a_large_owner(api, monkeypatch, most_listed):
    for name, value in {
        "SMALL_OWNER_PARTS": 8,
        "_BY_TERMS": 4,
        "_BY_MEANING": 4,
        "_FOR_NAMES": 2,
        "_MOST_LISTED": most_listed,
    }.items():
        monkeypatch.setattr(candidates, name, value)
    for scope, count in ((None, 2), ("small", 3), ("medium", 12), ("large", 40)):
        messages = [{"role": "user", "content": f"Tea in {scope}, {at}", "metadata": {"n": at}} for at in range(count)]
        api.say(*messages, scope=scope, capture=False)
    for scope in ("small", "medium"):
        found = api.ask("Tea in large", scopes=[scope], limit=5)["results"]
        assert (len(found), {each["scope"] for each in found} - {None}) == (5, {scope})
    assert api.found("Tea, 3", scopes=["large"], metadata={"n": {"$gt": 38}}) == ["Tea in large, 39"]


def test_a_pin_is_judged_only_by_the_fields_that_it_has(api):
    pins = {"I am allergic to peanuts.": {}, "Answer in French.": {"app": "a"}, "Be brief.": {"app": "b"}}
    for text, metadata in pins.items():
        api.remember(text, pinned=True, metadata=metadata)
    for filter in (
        {"app": "a"},
        {"app": {"$ne": "b"}},
        {"app": "a", "n": {"$gt": 1}},
        {"$or": [{"app": "a"}, {"shared": True}]},
    ):
        items = api.post("/v1/context", user_id="u", text="Plan my dinner.", metadata=filter)["items"]
        assert {each["text"] for each in items} == pins.keys() - {"Be brief."}


def say(api, text, **metadata):
    [event] = api.say({"role": "user", "content": text, "metadata": metadata})
    api.finish_jobs()
    return event


def test_a_captured_memory_inherits_metadata_which_does_not_keep_it_from_changing(api):
    say(api, "I live in Oslo.", message=1)
    say(api, "I live in Lyon now.", message=2)
    repeat = say(api, "I live in Lyon now.", message=3, device="Pixel")
    assert [each["metadata"] for each in api.memories()] == [{"message": 2, "device": "Pixel"}]
    api.delete(f"/v1/events/{repeat['id']}")
    assert "Pixel" not in api.http.get("/v1/export", params={"user_id": "u"}).text
    assert api.found("Where do I live?", kinds=["memory"], metadata={"message": 2, "device": {"$exists": False}})


def test_filters_follow_an_edit_and_a_new_version(api):
    memory = api.remember("I play the oboe.", metadata={"n": 1})
    api.patch(f"/v1/memories/{memory['id']}", metadata={"n": 2})
    for n in (1, 2):
        api.post("/v1/documents", user_id="u", name="oboe.md", text="Oboes have reeds.", metadata={"n": n})
    assert [len(api.found("oboe", metadata={"n": n})) for n in (1, 2)] == [0, 2]
    assert [len(api.get("/v1/documents", user_id="u", metadata=f'{{"n": {n}}}')["items"]) for n in (1, 2)] == [0, 1]


@pytest.mark.parametrize(
    ("filter", "expected"),
    [
        ({"type": "home"}, ["I live in Oslo.", "I live in Lyon."]),
        ({"type": "home", "status": "active"}, ["I live in Lyon."]),
        ({"since": "2022-01-01", "until": "2023-01-01"}, ["I live in Lyon.", "I play the oboe."]),
        ({"scope": "a"}, ["I play the oboe."]),
        ({"namespace": "project", "unscoped": True}, ["I play the oboe."]),
        ({"metadata": '{"tags": "old"}'}, ["I live in Oslo."]),
    ],
)
def test_erasure_takes_what_its_dry_run_and_the_listing_show(api, filter, expected):
    api.remember("I live in Oslo.", type="home", occurred_at="2021-01-01", metadata={"tags": ["old"]})
    api.remember("I live in Lyon.", type="home", occurred_at="2022-01-01")
    api.remember("I play the oboe.", scope="a", occurred_at="2023-01-01")
    for namespace in ("profile", "project"):
        api.remember("I play the oboe.", namespace=namespace)
    before, listed = api.memories(status="all"), api.memories(**{"status": "all"} | filter)[::-1]
    assert [each["text"] for each in listed] == expected
    tried = api.delete("/v1/memories", user_id="u", dry_run=True, **filter)
    assert (tried["memory_ids"], tried["dry_run"]) == ([each["id"] for each in listed], True)
    assert len(api.memories(status="all")) == len(before)
    assert api.delete("/v1/memories", user_id="u", **filter)["memories"] == tried["memories"] == len(expected)
    assert {each["id"] for each in api.memories(status="all")} == {each["id"] for each in before} - {
        *tried["memory_ids"]
    }


def test_erasure_by_a_filter_blanks_the_sources_of_many_memories_at_once(api):
    lockers = [f"Locker {number} holds the {number}th ledger." for number in range(100, 205)]
    api.post(
        "/v1/memories/batch", memories=[{"user_id": "u", "text": text, "key": text, "type": "old"} for text in lockers]
    )
    api.say(*lockers[::10], "Nice weather.", capture=False)
    erased = api.delete("/v1/memories", user_id="u", type="old")
    assert (erased["memories"], len(erased["blanked_ids"])) == (105, 11)
    left = api.http.get("/v1/export", params={"user_id": "u"}).text
    assert ("ledger" in left, "Nice weather." in left) == (False, True)


@pytest.mark.parametrize(
    "request_",
    [
        "memories?",
        "memories?scope=",
        "memories?metadata={}",
        "memories?type=a&metadata=",
        "memories?disputed=false",
        "owners?scope=",
    ],
)
def test_an_erasure_without_a_usable_filter_is_refused(api, request_):
    api.remember("I play the oboe.", type="a")
    assert api.http.delete(f"/v1/{request_}&user_id=u").status_code == 422
    assert len(api.memories()) == 1


def test_erasing_a_scope_leaves_the_rest_of_the_owner(api):
    for scope, word in (("a", "Maya"), ("b", "Ines"), (None, "Runa")):
        api.say(f"My sister is called {word}.", scope=scope)
        api.remember(f"{word} plays the oboe.", scope=scope, metadata={"who": word})
        api.post("/v1/documents", user_id="u", scope=scope, name="notes.md", text=f"Notes on {word}.")
    api.finish_jobs()
    erased = api.delete("/v1/owners", user_id="u", scope="a")
    assert (erased["events"], erased["memories"], erased["passages"]) == (1, 2, 1)
    left = api.http.get("/v1/export", params={"user_id": "u"}).text
    assert ("Maya" in left, len(api.memories()), len(api.get("/v1/documents", user_id="u")["items"])) == (False, 4, 2)


def test_the_commands_take_scopes_and_filters(api, tmp_path):
    def run(*arguments, answer=None):
        return (
            CliRunner()
            .invoke(main, [*map(str, arguments), "-u", "u", "--url", api.url, "--key", api.key], input=answer)
            .output
        )

    (tmp_path / "a.md").write_text("Oboes have reeds.")
    for scope in (["--scope", "a"], []):
        assert "1 stored" in run("ingest", tmp_path, *scope)
    (tmp_path / "a.md").rename(tmp_path / "b.md")
    assert "1 erased" in run("ingest", tmp_path, "--prune")
    run("remember", "I play the oboe.", "--scope", "a")
    assert ("I play" in run("query", "oboe"), run("query", "oboe", "--scope", "a").count("(in a)")) == (False, 2)
    assert "I play" in run("export", "--scope", "a")
    assert "give a JSON object" in run("list", "--metadata", "[1]")
    assert "would be erased: 1" in run("erase", "--scope", "a", "--dry-run")
    assert "Aborted" in run("erase", "--scope", "a", answer="n\n")
    assert "Memories erased: 1" in run("erase", "--scope", "a", answer="y\n")
    assert "No memories" in run("list")
