import json

import pytest
from click.testing import CliRunner

from recalld.cli import main

TABLE = """question,expected_id,expected_text
Which café do I like?,m1,
Which pets do I have?,,a dog
Which pets do I have?,,a parrot
"""


@pytest.fixture(scope="module")
def owner(service):
    api = service.tenant()
    texts = ["I like the Café Flore.", "We have a dog called Rex.", "The train was late.", "Education is costly."]
    api.say(
        *({"role": "user", "content": text, "external_id": f"m{n}"} for n, text in enumerate(texts, 1)), capture=False
    )
    api.post("/v1/documents", space_id="shop", name="returns.md", text="We refund purchases for 30 days.")
    return api


@pytest.fixture
def evaluate(service, owner, tmp_path):
    def run(content, *options):
        path = tmp_path / "questions"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return CliRunner().invoke(main, ["eval", str(path), "--url", owner.url, "--key", owner.key, *options])

    return run


def report(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_it_scores_three_methods_and_names_the_misses(evaluate):
    found = report(evaluate(TABLE, "--user", "u", "--json"))
    assert list(found["scores"]) == ["recalld", "keyword only", "vector only"]
    assert found["scores"]["recalld"] == {"R@1": 0.75, "R@5": 0.75, "R@10": 0.75, "MRR": 1}
    assert found["scores"]["vector only"]["R@1"] == 0.75
    assert found["misses"] == [{"line": 3, "question": "Which pets do I have?", "missed": ["a parrot"]}]
    assert "75.0" in evaluate(TABLE, "--user", "u").stdout


@pytest.mark.parametrize(
    "content",
    [
        TABLE.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace(",", "\t").encode("utf-16"),
        "My questions,,\n\n" + TABLE.replace("question,expected_id", "Question , Expected ID") + ",,\n",
        "Query,expected text 1,expected text 2,expected_id,Notes\n"
        "Which café do I like?,,,m1,ok\nWhich pets do I have?,A DOG,a parrot\n",
        '{"question": "Which café do I like?", "expected_id": "m1"}\r\n\r\n'
        '{"question": "Which pets do I have?", "expected_text": ["a dog", "a parrot"]}',
    ],
)
def test_the_way_that_a_file_was_saved_changes_no_score(evaluate, content):
    assert (
        report(evaluate(content, "-u", "u", "--json"))["scores"]
        == report(evaluate(TABLE, "-u", "u", "--json"))["scores"]
    )


def test_a_row_may_name_its_owner_and_a_document(evaluate):
    found = report(
        evaluate("question,space_id,expected_id\nCan I get my money back?,shop,returns.md", "-u", "u", "--json")
    )
    assert found["scores"]["recalld"]["R@1"] == 1


def test_expected_text_matches_whole_words(evaluate):
    assert report(evaluate("question,expected_text\nWhat is costly?,cat", "-u", "u", "--json"))["misses"]


def test_a_mistyped_owner_or_column_is_pointed_out(evaluate):
    result = evaluate("question,expected_id,usr\nWhich café?,m1,u", "--user", "nobody")
    assert "not read: usr" in result.stderr
    assert "line 2 has no records" in result.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,answer\nWhy?,Because", "No row names the columns"),
        ("question,expected_id\n", "no questions"),
        ('[{"question": "Why?", "expected_id": "m1"}]', "one JSON array"),
        ("question,expected_id\nWhy?,m1", "Line 2 names no owner"),
        ("question,expected_id\nWhy?,", "Line 2 expects nothing"),
        ("question,expected_id\nWhy, then?,m1", "Line 2 has more cells"),
        ('question,expected_id\n"Why?,m1\nHow?,m2', "Line 2 is not valid CSV"),
        ("question,expected_id,now\nWhy?,m1,01/02/2024", "Line 2: now"),
        ("question,expected_text,user\nWhy?,-,u", "no letter or digit"),
        ('{"question": "Why?", "expected_id": "m1"}\n{"question": ', "Line 2"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(evaluate, content, message):
    result = evaluate(content)
    assert result.exit_code == 1
    assert message in result.stderr
