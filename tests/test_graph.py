"""Entities and relations, through the API."""

from string import ascii_lowercase

import pytest

from tests.scripted_llm import ScriptedLLM, says


def entities(api, **parameters):
    return {each["name"]: each for each in api.every("/v1/entities", user_id="u", **parameters)}


def detail(api, name, **parameters):
    return api.get(f"/v1/entities/{entities(api)[name]['id']}", **parameters)


def relations(api, name, **parameters):
    found = detail(api, name, **parameters)
    names = {each["id"]: each["name"] for each in [found, *found["neighbours"]]}
    return {(names[each["subject_id"]], each["type"], names[each["object_id"]]): each for each in found["relations"]}


def test_memories_give_typed_entities_and_relations_with_their_sources(api):
    memory = api.remember("Odile works at Fernhill Labs.")
    api.remember("Odile lives in Nantes.")
    assert {name: each["type"] for name, each in entities(api).items()} == {
        "Odile": "person",
        "Fernhill Labs": "organisation",
        "Nantes": "place",
    }
    assert relations(api, "Odile")["Odile", "employer", "Fernhill Labs"]["source_ids"] == [memory["id"]]
    assert list(entities(api, type="place")) == list(entities(api, search="NANT")) == ["Nantes"]
    assert list(entities(api, limit=1)) == ["Fernhill Labs", "Nantes", "Odile"]


def test_a_role_a_first_name_and_a_full_name_are_one_person(api):
    for text in (
        "My sister is called Odile.",
        "Odile R. plays the oboe.",
        "Odile Roux lives in Nantes.",
        "My sister is a vet.",
    ):
        api.remember(text)
    [odile] = entities(api, search="odile").values()
    assert (odile["name"], odile["mentions"]) == ("Odile Roux", 4)
    assert "my sister" in odile["aliases"]


@pytest.mark.parametrize(
    "texts",
    [
        ("Odile Roux lives in Nantes.", "Odile Bauer lives in Graz."),
        ("My sister is called Odile.", "My colleague Odile Bauer likes golf."),
        ("My sister Odile lives in Nantes.", "My dentist Odile plays golf."),
    ],
)
def test_two_people_with_one_first_name_stay_apart(api, texts):
    for text in texts:
        api.remember(text)
    assert len(api.get("/v1/entities", user_id="u", search="odile")["items"]) == 2


def test_a_wrong_merge_can_be_split(api):
    api.remember("Odile lives in Nantes.")
    other = api.remember("Odile repairs clocks.")
    merged = entities(api)["Odile"]
    new = api.post(f"/v1/entities/{merged['id']}/splits", source_ids=[other["id"]])
    assert [each["id"] for each in new["timeline"]] == [other["id"]]
    assert [each["type"] for each in api.get(f"/v1/entities/{merged['id']}")["relations"]] == ["home"]
    assert api.http.post(f"/v1/entities/{merged['id']}/splits", json={"source_ids": [other["id"]]}).status_code == 422


def test_a_split_can_be_retried(api):
    source = api.remember("Maya works at Acme.")
    api.remember("I met Maya in Oslo.")
    path, body = f"/v1/entities/{entities(api)['Maya']['id']}/splits", {"source_ids": [source["id"]]}
    first, again = (api.http.post(path, json=body, headers={"Idempotency-Key": "once"}) for _ in range(2))
    assert (again.status_code, again.json()) == (201, first.json())


@pytest.mark.parametrize("name", ["Maya", "Nora", "Lena", "Zoë"])
def test_an_id_stays_with_its_person_when_a_namesake_comes_and_goes(api, name):
    api.remember(f"My sister {name} works at Acme.")
    alone = entities(api)[name]["id"]
    namesake = api.remember(f"My dentist {name} lives in Oslo.")
    sister = api.get(f"/v1/entities/{alone}")
    assert sister["aliases"] == ["my sister"]
    api.delete(f"/v1/memories/{namesake['id']}")
    assert api.get(f"/v1/entities/{sister['id']}")["aliases"] == ["my sister"]


def test_an_id_follows_its_name_when_that_is_split_off(api):
    source = api.remember("My colleague Maya Chen works at Acme.")
    api.remember("I met Maya in Oslo.")
    merged = entities(api)["Maya Chen"]["id"]
    split = api.post(f"/v1/entities/{merged}/splits", source_ids=[source["id"]])
    assert api.get(f"/v1/entities/{merged}")["id"] == split["id"]


def test_a_relation_ends_with_its_memory(api):
    api.remember("Odile lives in Nantes.", occurred_at="2020-01-01")
    api.remember("Odile moved to Graz.", occurred_at="2022-01-01")
    found = relations(api, "Odile")
    assert found["Odile", "home", "Nantes"]["valid_until"].startswith("2022-01-01")
    assert [key[2] for key, each in found.items() if each["current"]] == ["Graz"]
    assert [key[2] for key, each in relations(api, "Odile", as_of="2021-01-01").items() if each["current"]] == [
        "Nantes"
    ]


def test_neighbours_reach_as_far_as_the_depth(api):
    api.remember("My sister is called Odile.")
    api.remember("Odile lives in Nantes.")
    assert [each["name"] for each in detail(api, "Me")["neighbours"]] == ["Odile"]
    assert {each["name"]: each["distance"] for each in detail(api, "Me", depth=2)["neighbours"]} == {
        "Odile": 1,
        "Nantes": 2,
    }


def test_events_and_passages_are_mentions(api):
    api.say("Had lunch with Odile today.", capture=False)
    api.post("/v1/documents", user_id="u", name="notes", text="Ask Odile about the keys.")
    assert [each["kind"] for each in detail(api, "Odile")["timeline"]] == ["event", "passage"]
    api.post("/v1/documents", user_id="u", name="notes", text="The keys are lost.")
    assert [each["kind"] for each in detail(api, "Odile")["timeline"]] == ["event"]


def test_no_name_outlives_an_erasure_or_an_edit(api):
    api.say("My sister is called Odile.", capture=False)
    erased, edited = api.remember("My sister is called Odile."), api.remember("Bruno lives in Graz.")
    assert {"Odile", "Bruno"} <= entities(api).keys()
    api.delete(f"/v1/memories/{erased['id']}")
    api.patch(f"/v1/memories/{edited['id']}", text="Carla lives in Graz.")
    assert list(entities(api)) == ["Carla", "Graz"]


def test_a_graph_is_its_owners_alone(api, service):
    api.remember("Odile lives in Nantes.")
    api.remember("Odile lives in Graz.", user_id="v")
    path = f"/v1/entities/{entities(api)['Odile']['id']}"
    assert list(relations(api, "Odile")) == [("Odile", "home", "Nantes")]
    assert service.tenant().http.get(path).status_code == api.with_key(user_id="v").http.get(path).status_code == 404
    assert api.with_key(read_only=True).http.post(f"{path}/splits", json={"source_ids": ["x"]}).status_code == 403


@pytest.mark.parametrize(
    ("bridge", "fact", "question"),
    [
        ("My sister is called Odile.", "Odile works at the planetarium.", "where does my sister work?"),
        ("I work at Fernhill.", "Fernhill is based in Nantes.", "Where is the company I work for based?"),
        ("Odile is my sister.", "My sister works at the planetarium.", "Where does Odile work?"),
    ],
)
def test_a_question_that_needs_two_facts_gets_both_first(api, bridge, fact, question):
    others = [f"{name} works at the {place}." for name in ("Bruno", "Carla", "Dmitri") for place in ("mill", "school")]
    texts = [*others, "Quillon is based in Graz.", "My brother works nights.", bridge, fact]
    api.post(
        "/v1/memories/batch", memories=[{"user_id": "u", "text": text, "key": str(n)} for n, text in enumerate(texts)]
    )
    answer = api.ask(question)
    assert [each["text"] for each in answer["results"][:2]] == [fact, bridge]
    assert answer["verdict"] == "clear"


def test_an_llm_adds_the_relations_whose_ends_are_in_the_memory(start_service):
    def found(target):
        return {
            "subject": "Odile",
            "subject_type": "person",
            "relation": "Founded",
            "object": target,
            "object_type": "organisation",
        }

    with ScriptedLLM(says({"relations": [found("Fernhill"), found("Quillon")]})) as llm:
        api = start_service(llm_base_url=llm.base_url, llm_model="tiny").tenant()
        api.remember("Odile: the mind behind Fernhill?")
        api.post("/v1/consolidations", user_id="u")
    assert list(relations(api, "Odile")) == [("Odile", "founded", "Fernhill")]


def test_pages_of_entities_hold_each_once_in_the_order_of_names(api):
    people = [f"{first}{second}" for first in ("Al", "Bo", "Cy", "Di", "Ev", "Fa") for second in ascii_lowercase]
    api.post("/v1/memories/batch", memories=[{"user_id": "u", "text": f"I met {name}ix today."} for name in people])
    api.post("/v1/consolidations", user_id="u")
    listed = [each["name"] for each in api.every("/v1/entities", user_id="u", limit=70, search="ix")]
    assert listed == [f"{name}ix" for name in people]
