"""Feed the parsers random, damaged and repetitive input: no crash, no span outside the text, and no slow case."""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import partial
from itertools import count
from typing import Any

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bench.client import Client, RefusedError
from bench.report import print_table
from bench.service import serve
from recalld.domain.facts import Turn
from recalld.errors import RecalldError
from recalld.formats import mem0
from recalld.formats.chats import chatgpt
from recalld.formats.questions import read_cases
from recalld.text.dates import find_periods, with_absolute_dates
from recalld.text.secrets import redact
from recalld.understanding import read_message

_VOCABULARY = """
I I'm I've my me we our you she his is am are was were not don't never no longer used to would if maybe and but or then
now also just moved live work love hate have had allergic name called sister dog at in on from since until of for a the
Oslo Acme Mr. last next this ago before after yesterday tomorrow tonight day days week weekend month months year years
Monday Fri May March Sept Feb summer Christmas two twenty few half 0 1 12 29 31 31st 99 2024 0001 9999 99999999999
29.02.2023 1/2/03 2024-13-45 10:30 pm password key token secret sk- Bearer -----BEGIN = : // @ . , ; ? ! - ' " ( ) ’ İ ß
٣ ² 花生 昨天 🙂
"""
WORDS = _VOCABULARY.split()
PIECES = st.sampled_from(WORDS) | st.sampled_from(WORDS).map(str.upper) | st.text(max_size=3)
JOINTS = st.sampled_from([" ", " ", " ", " ", "", "\n"])
TEXTS = st.lists(
    st.tuples(st.one_of(*[st.sampled_from(WORDS)] * 3, PIECES), JOINTS).map("".join), min_size=1, max_size=25
).map("".join)
ZONES = st.sampled_from([UTC, timezone(timedelta(hours=-12)), timezone(timedelta(hours=14))])
TIMES = st.datetimes(datetime(2, 1, 1), datetime(9998, 12, 31), timezones=ZONES)  # noqa: DTZ001 (bounds must be naive)
EDGES = st.sampled_from(
    [2**31, 2**63, -1, 1e308, "", "\x00", "\ud800", "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59Z"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | EDGES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=4,
)
_NUMBERS = st.integers(-1, 12) | st.sampled_from([86_400, 2**31, 2**53, 2**63])
_STRINGS = st.sampled_from(["0002-01-01T00:00:00+23:59", "9998-12-31T23:59:59-23:59", "replace", "forget", " ", "u"])
ALIKE = {
    bool: st.booleans(),
    int: _NUMBERS,
    float: _NUMBERS | st.floats(),
    str: _STRINGS | TEXTS,
    type(None): _NUMBERS | _STRINGS,
}
"""Values that are likely to pass as the type that they replace, and so to reach the code behind the checks."""
NOW = datetime(2025, 3, 9, tzinfo=UTC)
SHORT, LONG = 2_000, 16_000

_MESSAGE = {"author": {"role": "user"}, "create_time": 1.7e9, "content": {"content_type": "text", "parts": ["Hello"]}}
_NODES = {"a": {"parent": None, "message": None}, "b": {"parent": "a", "message": _MESSAGE | {"metadata": {}}}}
CHATGPT = [{"id": "c", "title": "Hi", "create_time": 1.7e9, "current_node": "b", "mapping": _NODES}]
_SCOPE = {"user_id": "u", "agent_id": "a", "run_id": "r", "metadata": {"k": 1}, "categories": ["food"]}
MEM0 = {"results": [{"id": "1", "memory": "Likes tea", "created_at": "2024-01-01T10:00:00-08:00"} | _SCOPE]}
QUESTIONS = b'question,expected_id,now\n"Where, then?",m1,2025-03-09\n'


def read_dates(text: str, now: datetime = NOW) -> None:
    for period in find_periods(text, now):
        assert 0 <= period.span[0] < period.span[1] <= len(text) and period.start <= period.end, period
    with_absolute_dates(text, now)


def read_facts(text: str) -> None:
    for fact in read_message(Turn(text, NOW)).facts:
        assert 0 <= fact.span[0] < fact.span[1] <= len(text), fact


def grows_with_the_text(parse: Callable[[str], Any], unit: str) -> None:
    """Eight times the text may take twenty times the CPU time, where a quadratic parser would take 64."""

    def seconds(length: int) -> float:
        started = time.thread_time()
        parse((unit * length)[:length])
        return time.thread_time() - started

    assert any(seconds(LONG) < 20 * seconds(SHORT) + 0.05 for _ in range(3))


@st.composite
def damaged(draw: st.DrawFn, value: Any) -> Any:
    """The JSON value with one part, at any depth, replaced, repeated or taken out."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 19)) == 19:
        return draw(ALIKE.get(type(value), VALUES) if draw(st.integers(0, 3)) < 3 else VALUES)
    copy, key = value.copy(), draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    change = draw(st.sampled_from(["damage"] * 12 + ["remove", "repeat"]))
    if change == "remove":
        del copy[key]
    elif change == "repeat" and isinstance(copy, list):
        copy.append(copy[key])
    else:
        copy[key] = draw(damaged(copy[key]))
    return copy


def spliced(content: bytes) -> st.SearchStrategy[bytes]:
    places, noise = st.integers(0, len(content)), st.binary(max_size=6) | st.sampled_from([b'"', b";", b"\r", b"{"])
    return st.builds(lambda start, middle, end: content[:start] + middle + content[end:], places, noise, places)


def read_or_refuse(read: Callable[[Any], Any], content: Any) -> None:
    with suppress(RecalldError):
        list(read(content))


def sample_export(admin: Client) -> list[Any]:
    owner = {"user_id": "u"}
    admin.post("/v1/events", owner | {"session_id": "s", "messages": [{"role": "user", "content": "I live in Oslo."}]})
    admin.post("/v1/consolidations", owner)
    memory = admin.post("/v1/memories", owner | {"text": "I moved to Lyon.", "keywords": ["home"]})
    admin.post("/v1/memories", owner | {"text": "I have a dog.", "key": "pet", "links": [memory["id"]]})
    admin.post("/v1/documents", owner | {"name": "a.md", "text": "# Returns\n\nWe refund for 30 days."})
    answer = admin.post("/v1/queries", owner | {"text": "Where do I live?"})
    admin.post("/v1/feedback", {"id": memory["id"], "signal": 1, "query_id": answer["id"]})
    return [json.loads(line) for line in admin.send("GET", "/v1/export", **owner).splitlines()]


def import_and_use(admin: Client, tenants: Iterator[int], lines: Any) -> None:
    """What an import accepts must also be safe to read, search and export."""
    client = Client(admin.port, admin.post("/v1/keys", {"tenant": f"fuzz-{next(tenants)}"})["key"])
    content = "\n".join(map(json.dumps, lines if isinstance(lines, list) else [lines])).encode()
    try:
        client.send("POST", "/v1/import", content, from_tenant="default")
        client.post("/v1/context", {"user_id": "u", "text": "Where do I live?"})
        client.post("/v1/consolidations", {"user_id": "u"})
        for memory in client.get("/v1/memories", user_id="u", status="all")["items"]:
            client.get(f"/v1/memories/{memory['id']}/history")
        client.send("GET", "/v1/export", all="true")
    except RefusedError as error:
        assert error.status < 500, error
    finally:
        client.close()


TEXT_PARSERS = {"dates": read_dates, "secrets": redact}
TARGETS = {name: (parse, TEXTS) for name, parse in TEXT_PARSERS.items()} | {
    "dates from any day": (lambda case: read_dates(*case), st.tuples(TEXTS, TIMES)),
    "messages": (read_facts, TEXTS),
    "ChatGPT": (partial(read_or_refuse, lambda chat: chatgpt.read_chat(chat, "chat").messages), damaged(CHATGPT[0])),
    "mem0": (partial(read_or_refuse, partial(mem0.memory_lines, owner={})), damaged(MEM0)),
    "questions": (partial(read_or_refuse, read_cases), spliced(QUESTIONS)),
}


def fuzz(check: Callable[[Any], Any], inputs: st.SearchStrategy[Any], cases: int) -> int:
    """How many cases ran. A fault raises, with the smallest input that shows it."""
    ran = count()

    @settings(max_examples=cases, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(inputs)
    def run(case: Any) -> None:
        next(ran)
        check(case)

    run()
    return next(ran)


def fuzz_import(admin: Client, cases: int) -> int:
    return fuzz(partial(import_and_use, admin, count()), damaged(sample_export(admin)), cases)


def fuzz_service(cases: int) -> int:
    with serve() as service:
        return fuzz_import(service.client, cases)


def main() -> None:
    units = st.lists(st.tuples(st.sampled_from(WORDS), JOINTS).map("".join), min_size=1, max_size=4).map("".join)
    runs = {name: partial(fuzz, *target) for name, target in TARGETS.items()}
    for name, parse in TEXT_PARSERS.items():
        runs[f"{name}, repetitive"] = lambda cases, parse=parse: fuzz(
            partial(grows_with_the_text, parse), units, cases // 20
        )
    runs["messages"] = lambda cases: fuzz(*TARGETS["messages"], cases // 10)
    runs["import"] = lambda cases: fuzz_service(cases // 4)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=10_000, help="for each parser; the slow targets get fewer")
    parser.add_argument("--targets", nargs="+", choices=runs, default=list(runs))
    arguments = parser.parse_args()
    print_table(
        "Fuzzing", [{"target": name, "cases passed": runs[name](arguments.cases)} for name in arguments.targets]
    )


if __name__ == "__main__":
    main()
