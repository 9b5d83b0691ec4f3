"""RECALLD_EMBEDDING_MODEL=multilingual."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld.inference.embedding import MULTILINGUAL_MODEL, load_embedder
from recalld.understanding.reader.multilingual import MultilingualNetwork
from tests.commands import run_on_store
from tests.service import days_ago, running

# An allergy and its word, a home, a move and its town, and the question for it.
CHATS = {
    "es": (
        "Soy alérgica a las gambas",
        "gambas",
        "Vivo en Madrid",
        "Me he mudado a Valencia",
        "Valencia",
        "¿Dónde vivo?",
    ),
    "de": (
        "Ich bin gegen Sellerie allergisch",
        "Sellerie",
        "Ich wohne in Kiel",
        "Ich bin nach Ulm gezogen",
        "Ulm",
        "Wo wohne ich?",
    ),
    "ru": ("У меня аллергия на мёд", "мёд", "Я живу в Омске", "Я переехал в Самару", "Самар", "Где я живу?"),
    "zh": ("我对芒果过敏", "芒果", "我住在北京", "我搬到上海了", "上海", "我住在哪里？"),
    "ja": (
        "そばアレルギーがあります",
        "そば",
        "札幌に住んでいます",
        "福岡に引っ越しました",
        "福岡",
        "私はどこに住んでいますか？",
    ),
    "it": (
        "Sono allergico alle arachidi",
        "arachidi",
        "Abito a Torino",
        "Mi sono trasferito a Bari",
        "Bari",
        "Dove abito?",
    ),
}


@pytest.fixture(scope="module")
def service(new_settings):
    with running(new_settings(embedding_model=MULTILINGUAL_MODEL)) as shared:
        yield shared


def tell(api, *texts, days=0, **fields):
    """Each text is a chat of its own, a day after the last."""
    for day, text in enumerate(texts):
        ago = days + len(texts) - day
        api.say({"role": "user", "content": text, "occurred_at": days_ago(ago)}, session_id=f"chat {ago}", **fields)
    api.finish_jobs()


def current(api):
    return " ".join(memory["text"] for memory in api.memories())


@pytest.mark.parametrize(("allergy", "allergen", "home", "move", "town", "question"), CHATS.values(), ids=CHATS)
def test_an_allergy_is_pinned_and_a_move_replaces_the_home(api, allergy, allergen, home, move, town, question):
    tell(api, allergy, home, move)

    assert [allergen in each["text"] for each in api.memories() if each["pinned"]] == [True]
    assert home not in current(api)
    for text in (question, "Where do I live?"):
        assert town in api.found(text)[0]
        assert town in api.post("/v1/context", user_id="u", text=text)["text"]
    assert not api.get("/v1/stats", user_id="u")["unreadable"]["texts"]


def test_a_change_may_be_told_in_another_language_and_an_addition_changes_nothing(api):
    tell(api, "I work at Siemens", "Tengo un perro que se llama Toby", "También tengo una gata")
    tell(api, "Ahora trabajo en Iberdrola", days=-1)

    assert [name in current(api) for name in ("Siemens", "Iberdrola", "Toby", "gata")] == [False, True, True, True]


def test_facts_are_cut_out_of_a_request_in_a_script_without_spaces(api):
    tell(api, "我在一家医院当护士，帮我写一封请假邮件", "天空为什么是蓝色的？")

    assert [each["text"] for each in api.memories()] == ["我在一家医院当护士。"]


def test_two_texts_that_differ_late_in_a_run_of_characters_are_no_repeat(api):
    texts = ["我最喜欢的运动项目是网球", "我最喜欢的运动项目是排球"]

    assert [api.remember(text)["text"] for text in texts] == texts


@pytest.mark.parametrize(
    ("secret", "other", "request_"),
    [
        ("Mi número de teléfono es 612 345 678", "Tengo un perro que se llama Toby", "Olvida mi número de teléfono"),
        ("Ich verdiene 4200 Euro im Monat", "Ich spiele Cello", "Bitte vergiss mein Gehalt"),
        ("我的手机号是13800001111", "我养了一只猫", "请忘掉我的手机号"),
        ("Mi hermana Lucía vive en Cádiz", "Trabajo de carpintero", "Olvida todo lo que te conté de mi hermana"),
    ],
)
def test_a_request_to_forget_takes_what_it_names_and_no_more(api, secret, other, request_):
    tell(api, secret, other, request_)

    assert current(api).rstrip(".。") == other


@pytest.mark.parametrize(
    ("request_", "left"),
    [("Bitte vergiss mein Gehalt", "Ich spiele Cello."), ("Bitte vergiss das wieder", "Ich verdiene 4200 Euro.")],
)
def test_what_was_just_said_is_forgotten_only_if_nothing_else_is_named(api, request_, left):
    api.say("Ich verdiene 4200 Euro", "Ich spiele Cello", request_, session_id="one chat")
    api.finish_jobs()

    assert current(api) == left


def test_everything_can_be_forgotten(api):
    tell(api, "Mieszkam w Radomiu", "Gram na skrzypcach", "Zapomnij wszystko, co o mnie wiesz")

    assert len(api.memories(status="all")) == 2
    assert not current(api)


def test_the_profile_and_the_verdict(api):
    tell(api, "Je m'appelle Maëlle", "J'habite à Rennes")

    profile = str(api.get("/v1/profile", user_id="u"))
    assert "'name'" in profile
    assert "'home'" in profile
    assert api.ask("J'habite où ?")["verdict"] == "clear"
    assert api.ask("Comment fonctionne un moteur à réaction ?")["verdict"] == "none"
    assert not api.post("/v1/context", user_id="u", text="Pourquoi le ciel est-il bleu ?")["items"]


def test_reindex_moves_a_store_and_can_capture_what_was_missed(new_settings):
    english = new_settings()
    with running(english) as before:
        before.admin.remember("Mieszkam w Lublinie")
        tell(before.admin, "Mam alergię na orzechy laskowe", capture=False)

    run_on_store(english, "reindex", "--capture", RECALLD_EMBEDDING_MODEL=MULTILINGUAL_MODEL)

    with running(english.model_copy(update={"embedding_model": MULTILINGUAL_MODEL})) as after:
        after.admin.finish_jobs()
        assert ["orzechy" in each["text"] for each in after.admin.memories() if each["pinned"]] == [True]
        assert "'home'" in str(after.admin.get("/v1/profile", user_id="u"))
        assert after.admin.found("Where do I live?")[0] == "Mieszkam w Lublinie"


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from(["<s>", "</s>", "\n", " ", "\u200b", "①", "😀", "住在", "año", "。"]) | st.text(max_size=5)
    )
)
def test_any_text_can_be_read(service, parts):
    api, text = service.admin, f"Hola {''.join(parts)}".replace("\0", "")

    [event] = api.say(text, user_id="any")
    api.finish_jobs()

    assert api.get(f"/v1/events/{event['id']}")["text"].strip() == text.strip()
    assert not api.get("/v1/stats")["jobs"]["failed"]


def test_it_needs_no_torch_and_the_package_has_only_what_was_trained(service):
    program = (
        "import sys; from recalld.inference.embedding import load_embedder; from recalld import understanding\n"
        "with understanding.reading_for('multilingual'): load_embedder('multilingual').embed(['hola'])\n"
        "sys.exit('torch' in sys.modules)"
    )

    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
    assert sum(file.stat().st_size for file in MultilingualNetwork.files.path.iterdir()) < 30e6


def test_the_vectors_agree_with_those_of_sentence_transformers():
    pytest.importorskip("sentence_transformers", reason="It needs the sentence-transformers extra, with torch.")
    texts = [each[0] for each in CHATS.values()]
    ours = load_embedder(MULTILINGUAL_MODEL).embed(texts)
    theirs = load_embedder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2").embed(texts)

    assert np.all((ours * theirs).sum(axis=1) > 0.99)
