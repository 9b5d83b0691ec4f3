import pytest

from recalld.services.core import query_ids
from recalld.services.core.access import Caller
from recalld.services.feedback import service as feedback
from recalld.store import lessons, owners

QUESTION = "What is Alex's phone number?"
CHEN, ROMERO = "Alex Chen's phone number is 555-0142", "Alex Romero's phone number is 555-0199"
TEAM = {"space_ids": ["team"]}


def rate(api, record, signal=1, **fields):
    return api.post("/v1/feedback", id=record["id"], signal=signal, **fields)


def pick_second(api, question=QUESTION, **fields):
    answer = api.ask(question, **fields)
    rate(api, answer["results"][1], query_id=answer["id"])
    return answer["results"][1]["text"]


def stored_lessons(api):
    with api.service.runtime.database.read() as conn:
        found = owners.page(conn, api.tenant, only=None)
        return [lesson for owner in found for lesson in lessons.page(conn, owner.number, None, 100)]


@pytest.fixture
def tie(api):
    return [api.remember(text) for text in (CHEN, ROMERO)]


@pytest.fixture
def team(api):
    return [api.remember(text, space_id="team") for text in (CHEN, ROMERO)]


@pytest.mark.parametrize(("signal", "weight"), [(1, 0.61), (0, 0.39)])
def test_five_signals_move_the_weight_by_the_delta_rule(api, signal, weight):
    memory = api.remember("I play the cello")

    replies = [rate(api, memory, signal) for _ in range(5)]

    assert round(replies[-1]["weight"], 2) == weight
    history = api.get(f"/v1/memories/{memory['id']}/history")["items"]
    assert [each["action"] for each in history].count("feedback") == 5
    assert api.get("/v1/stats")["feedback"] == 5


def test_a_confirmation_is_an_access_and_promotes_a_candidate(api):
    api.say({"role": "user", "content": "I love playing the cello.", "occurred_at": "2024-01-01"})
    api.finish_jobs()
    [candidate] = api.memories()

    rated = rate(api, candidate)

    assert (candidate["status"], rated["status"]) == ("candidate", "active")
    assert rated["strength"] == pytest.approx(0.525)


def test_a_pick_settles_the_question_and_its_paraphrase_but_no_near_miss(api, tie):
    robin = api.remember("Robin's phone number is 555-0777")

    picked = pick_second(api)

    for question in (QUESTION, "Give me the phone number for Alex"):
        answer = api.ask(question)
        assert (answer["verdict"], answer["results"][0]["text"]) == ("clear", picked)
    assert api.found("What is Robin's phone number?")[0] == robin["text"]
    assert [api.found(f"What is Alex {name}'s phone number?")[0] for name in ("Chen", "Romero")] == [CHEN, ROMERO]


def test_a_later_pick_outranks_an_earlier(api, tie):
    first, second = pick_second(api), pick_second(api)

    assert api.found(QUESTION) == [second, first]


def test_a_wrong_answer_drops_for_that_question_alone(api):
    sister = api.remember("My sister's birthday is on 9 October")
    answer = api.ask("When is my wife's birthday?")

    rate(api, sister, 0, query_id=answer["id"])

    assert api.ask("When is my wife's birthday?")["verdict"] == "none"
    assert api.ask("When is my sister's birthday?")["verdict"] == "clear"


def test_a_lesson_brings_a_record_that_the_search_misses_unless_a_filter_forbids(api):
    api.say(*(f"The printer on floor {number} is jammed" for number in range(60)), capture=False)
    odd = api.remember("Ask Bea", namespace="odd")

    rate(api, odd, query_id=api.ask("printer jammed")["id"])

    assert api.found("printer jammed", limit=1) == ["Ask Bea"]
    assert "Ask Bea" not in api.found("printer jammed", kinds=["event"])


def test_a_lesson_passes_to_the_successor_and_goes_with_its_record(api):
    api.remember("The printer is jammed")
    old = api.remember("Ask Bea", key="helper")
    rate(api, old, query_id=api.ask("printer jammed")["id"])

    api.remember("Ask Ola", key="helper")

    assert api.found("printer jammed")[0] == "Ask Ola"
    api.delete(f"/v1/memories/{old['id']}")
    assert stored_lessons(api) == []


def test_a_lesson_does_not_bury_a_better_answer_that_came_later(api):
    old = api.remember("The key is somewhere in the shed", namespace="a")
    rate(api, old, query_id=api.ask("Where is the spare key?")["id"])

    new = api.remember("The spare key is under the blue pot", namespace="b")

    assert api.found("Where is the spare key?") == [new["text"], old["text"]]


def test_a_correction_supersedes_a_memory_and_inherits_its_place(api):
    wrong = api.remember("The retro is on Fridays", namespace="project", metadata={"team": 1}, pinned=True)

    rated = api.post("/v1/feedback", id=wrong["id"], correction="Tuesdays", query_id=api.ask("retro day")["id"])

    right = rated["correction"]
    assert (rated["status"], rated["superseded_by"]) == ("superseded", right["id"])
    assert right.items() >= {"namespace": "project", "metadata": {"team": 1}, "pinned": True}.items()
    assert api.found("retro day") == ["Tuesdays"]


def test_a_correction_in_the_same_words_retires_nothing(api):
    memory = api.remember("i play the cello")

    rated = api.post("/v1/feedback", id=memory["id"], correction="I play the cello")

    assert (rated["status"], rated["text"], rated["correction"]["id"]) == ("active", "I play the cello", memory["id"])


@pytest.mark.parametrize("kind", ["event", "passage"])
def test_a_correction_outdates_an_event_or_a_passage_until_it_is_erased(api, kind):
    if kind == "event":
        api.say({"role": "assistant", "content": "Refunds take 14 days."})
    else:
        api.post("/v1/documents", user_id="u", name="terms", text="Refunds take 14 days.")
    [wrong] = api.ask("How long do refunds take?")["results"]

    rated = api.post("/v1/feedback", id=wrong["id"], correction="It is a month now.")

    results = api.ask("How long do refunds take?")["results"]
    assert (rated["kind"], rated["weight"]) == (kind, 0.475)
    assert [(each["kind"], each["outdated"]) for each in results] == [("memory", False), (kind, True)]
    assert "14" not in api.post("/v1/context", user_id="u", text="How long do refunds take?")["text"]
    assert api.get(f"/v1/memories/{rated['correction']['id']}/history")["periods"]
    api.delete(f"/v1/memories/{rated['correction']['id']}")
    assert [each["outdated"] for each in api.ask("refunds")["results"]] == [False]


def test_secrets_reach_neither_a_lesson_nor_a_correction(api, tie):
    secret = "sk-" + "a8Kq2ZxP0wLm5Tn7Vb3Ye9Rc4Hd6Js1Ug8Fo2Xi5"
    answer = api.ask(f"{'Hello. ' * 54} My key is {secret}")

    rated = api.post("/v1/feedback", id=tie[0]["id"], query_id=answer["id"], correction=f"Use {secret}")

    assert rated["correction"]["redacted"]
    assert stored_lessons(api)
    assert secret[:8] not in str([rated, stored_lessons(api)])


def test_a_retry_counts_once(api, tie):
    body, headers = {"id": tie[0]["id"], "correction": "Alex has no phone"}, {"Idempotency-Key": "k"}

    first, again = (api.http.post("/v1/feedback", json=body, headers=headers).json() for _ in range(2))

    assert (again["weight"], again["correction"]["id"]) == (0.475, first["correction"]["id"])


def test_a_query_id_is_useless_to_others_and_expires(api, team, service):
    ana, ben = (api.with_key(user_id=name, space_ids=["team"]) for name in ("ana", "ben"))
    query_id = ana.ask(QUESTION, **TEAM)["id"]
    caller = Caller(id="any", tenant=api.tenant)
    old = query_ids.unseal(service.runtime, caller, query_id)._replace(at=0)
    stranger = service.tenant()
    refused = [
        (ben, team[0], query_id),
        (stranger, stranger.remember("tea", space_id="team"), query_id),
        (api, api.remember("tea"), query_id),
        (api, team[0], query_ids.seal(service.runtime, caller, old)),
        *((api, team[0], bad) for bad in (query_id[:-3], "x", "né", "AAAA")),
    ]
    for client, record, given in refused:
        response = client.http.post("/v1/feedback", json={"id": record["id"], "signal": 1, "query_id": given})
        assert (response.status_code, response.json()["detail"][:9]) == (422, "query_id:")
    assert rate(api, team[0], query_id=query_id)["weight"] == 0.525


@pytest.mark.parametrize(("fields", "status"), [({}, 422), ({"signal": 2}, 422), ({"signal": 1, "id": "none"}, 404)])
def test_bad_feedback_is_refused(api, tie, fields, status):
    assert api.http.post("/v1/feedback", json={"id": tie[0]["id"]} | fields).status_code == status


def test_a_writer_teaches_every_member(api, team):
    writer, reader = api.with_key(user_id="w", space_ids=["team"]), api.with_key(user_id="r", read_space_ids=["team"])

    picked = pick_second(writer, **TEAM)

    assert reader.found(QUESTION, **TEAM)[0] == picked
    assert QUESTION not in reader.http.get("/v1/export", params={"space_id": "team"}).text


def test_a_reader_teaches_nobody_else_and_cannot_correct(api, team):
    reader, other = (api.with_key(user_id=name, read_space_ids=["team"]) for name in ("r", "o"))

    picked = pick_second(reader, **TEAM)

    assert reader.found(QUESTION, **TEAM)[0] == api.found(QUESTION, user_id="r", **TEAM)[0] == picked
    assert other.found(QUESTION, **TEAM)[0] != picked
    assert [api.memory(each)["weight"] for each in team] == [0.5, 0.5]
    assert reader.http.post("/v1/feedback", json={"id": team[0]["id"], "correction": "No"}).status_code == 403
    assert api.with_key(read_only=True).http.post("/v1/feedback", json={"id": "a", "signal": 1}).status_code == 403


def test_a_readers_signal_weighs_for_that_reader_alone(api, team):
    reader = api.with_key(user_id="r", read_space_ids=["team"])

    rate(reader, team[0], 0)

    own, shared = (client.ask("Chen's phone", **TEAM)["results"][0] for client in (reader, api))
    assert own["score"] < shared["score"] == shared["relevance"]


def test_a_member_has_one_vote_however_often_and_under_whatever_name(api, team):
    rate(api, team[0], author="ana")
    member = api.with_key(space_ids=["team"])

    weights = [rate(member, team[0], number % 2, author=f"n{number}")["weight"] for number in range(10)]
    weights += [rate(member, team[0])["weight"] for _ in range(3)]

    assert {round(weight, 5) for weight in weights} == {0.49875, 0.54875}


def test_members_outvote_one_who_teaches_a_wrong_answer_again_and_again(api, team):
    for author, record in [("a", team[0]), ("b", team[0]), *[("flood", team[1])] * 5]:
        rate(api, record, author=author, query_id=api.ask(QUESTION, **TEAM)["id"])

    assert api.found(QUESTION, user_id="other", **TEAM)[0] == CHEN
    assert api.found(QUESTION, user_id="flood", **TEAM)[0] == ROMERO


def test_a_member_keeps_only_so_many_lessons(api, team, monkeypatch):
    monkeypatch.setattr(feedback, "MOST_LESSONS_OF_A_MEMBER", 2)

    for number in range(4):
        rate(api, team[0], author="ana", query_id=api.ask(f"question {number}", **TEAM)["id"])

    assert sorted(lesson.question for lesson in stored_lessons(api)) == ["question 2", "question 3"]


def test_erasing_a_user_takes_back_their_feedback_in_spaces(api, team):
    pick_second(api, user_id="ana", **TEAM)

    api.delete("/v1/owners", user_id="ana")

    assert stored_lessons(api) == []
    assert [api.memory(each)["weight"] for each in team] == [0.5, 0.5]
    assert api.ask(QUESTION, **TEAM)["verdict"] == "ambiguous"


@pytest.mark.parametrize(
    ("taught", "other", "applies"),
    [
        ("When did my dad retire?", "What year did my father retire?", True),
        ("When did my dad retire?", "When did my mother retire?", False),
        ("When did Nora win her third race?", "When did Nora win her fourth race?", False),
        ("When did Nora return from Lisbon?", "What was Nora doing in Lisbon?", False),
        ("What does Nora like to cook for her guests?", "What does Nora dislike about her job?", False),
        ("Has Nora tried surfing?", "Has Imre tried surfing?", False),
    ],
)
def test_a_lesson_reaches_a_paraphrase_and_no_other_question_on_the_topic(api, taught, other, applies):
    picked = api.remember("See the blue notebook")

    rate(api, picked, query_id=api.ask(taught)["id"])

    assert (api.ask(other)["results"][0]["score"] > 1) == applies


@pytest.mark.parametrize("question", ["Marla's phone number", "what is marla's phone number?"])
def test_a_lesson_does_not_reach_a_name_that_only_looks_the_same(api, question):
    number = api.remember("Marta's phone number is 555-0101")
    rate(api, number, query_id=api.ask("What is Marta's phone number?")["id"])

    assert "lesson" in api.ask("marta's phone number", explain=True)["results"][0]["explain"]
    assert "lesson" not in api.ask(question, explain=True)["results"][0]["explain"]
