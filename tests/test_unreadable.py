"""The default model, given text in languages that it does not know."""

import logging

import pytest

from recalld.text.language import language_of

SETTING = "RECALLD_EMBEDDING_MODEL=multilingual"
CHATS = {
    "es": (
        ["Vivo en Madrid con mi pareja.", "Mi perro se llama Toby.", "Trabajo de enfermera en el turno de noche."],
        "Me acabo de mudar a Valencia, por fin.",
        ("¿Dónde vivo?", "¿Cómo se llama mi perro?", "¿Por qué el cielo es de color azul?"),
    ),
    "de": (
        ["Ich wohne in Hamburg.", "Mein Hund heißt Bello.", "Ich arbeite als Lehrerin an einer Grundschule."],
        "Wir sind endlich nach Leipzig umgezogen.",
        ("Wo wohne ich?", "Wie heißt mein Hund?", "Warum ist der Himmel blau?"),
    ),
    "pl": (
        ["Mieszkam w Krakowie.", "Mój pies wabi się Burek.", "Pracuję jako księgowa w małej firmie."],
        "Przeprowadziłam się do Gdańska.",
        ("Gdzie mieszkam?", "Jak wabi się mój pies?", "Skąd się bierze tęcza?"),
    ),
    "zh": (
        ["我住在北京。", "我的狗叫豆豆。", "我在一家医院当护士。"],
        "上个月搬到上海了。",
        ("我住在哪里？", "我的狗叫什么？", "天空为什么是蓝色的？"),
    ),
}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("donde vivo", "es"),
        ("ICH WOHNE JETZT IN BERLIN", "de"),
        ("przeprowadzilem sie do Gdanska", "pl"),
        ("Ik ben verhuisd naar Utrecht", "nl"),
        ("saya alergi kacang", "id"),
        ("帮我看看 useEffect 的问题", "zh"),
        ("来週は大阪に行く", "ja"),
        ("ฉันชอบกินมะม่วง", "und"),
        ("wifi pwd?", "en"),
        ("I am live in Łódź since two year with Wojciech Szczęsny", "en"),
        ("My favourite dish is pasta alla norma", "en"),
        ("I grew up in 北京", "en"),
        ("kubectl get pods -n prod | grep nginx", "en"),
        ("ERR_4012 🎻 12:30", "en"),
        ("", "en"),
    ],
)
def test_the_language_is_told_from_the_words(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(("earlier", "move", "questions"), CHATS.values(), ids=CHATS)
def test_only_shared_words_count_and_an_old_statement_is_not_clear(api, earlier, move, questions):
    home, dog, unrelated = questions
    api.say(*earlier, session_id="first")
    api.say(move, session_id="second")
    api.finish_jobs()

    assert api.ask(unrelated)["verdict"] == "none"
    assert [each for each in api.post("/v1/context", user_id="u", text=unrelated)["items"] if not each["pinned"]] == []
    assert api.ask(home)["verdict"] == "ambiguous"
    assert "may have changed" in api.post("/v1/context", user_id="u", text=home)["text"]
    assert earlier[1][:-1] in api.post("/v1/context", user_id="u", text=dog)["text"]


def test_a_later_statement_that_fits_too_is_a_rival(api):
    old, new = api.remember("Vivo en Madrid con mi pareja."), api.remember("Ahora vivo en Valencia con mi pareja.")

    assert set(api.ask("¿Dónde vivo?")["ambiguity"]["ids"]) == {old["id"], new["id"]}
    assert [api.memory(each)["status"] for each in (old, new)] == ["active", "active"]


def test_a_later_message_counts_although_many_earlier_ones_rank_above_it(api):
    earlier = ["Vivo en Madrid.", *(f"¿Dónde compro {number} sellos?" for number in range(30))]
    api.say(*({"role": "user", "content": each, "occurred_at": "2025-01-01"} for each in earlier), capture=False)
    api.say("Por fin terminamos la mudanza.", session_id="later", capture=False)

    assert api.ask("¿Dónde vivo?")["verdict"] == "ambiguous"


def test_a_question_is_no_search_for_words_although_the_statement_has_all_its_terms(api):
    api.say("Ich verdiene 64k.", "Ab Juli gibt es endlich 70k.", capture=False)

    assert api.ask("Was verdiene ich?")["verdict"] == "ambiguous"


def test_the_latest_statement_a_key_and_a_search_for_its_words_are_clear(api):
    api.remember("Mi coche es un Seat rojo.", key="car")
    api.remember("Soy alérgica a los cacahuetes.")
    api.remember("Mi perro se llama Toby.")

    for text in ("¿Cuál es mi coche?", "alérgica a los cacahuetes", "¿Cómo se llama mi perro?"):
        assert api.ask(text)["verdict"] == "clear", text


@pytest.mark.parametrize(
    "message",
    [
        "Olvida todo lo que te dije del examen",
        "Vergiss nicht, was ich dir über meinen Hund gesagt habe",
        "delete la carpeta que te dije y dime qué queda",
        "Please forget my old job",
    ],
)
def test_no_guess_at_a_request_forgets_anything(api, message):
    kept = [api.remember(text) for text in ("Trabajo de enfermera en un hospital.", "Mein Hund heißt Bello.")]
    api.say(message)
    api.finish_jobs()

    assert [api.memory(each)["status"] for each in kept] == ["active", "active"]


def test_a_command_in_english_forgets_what_it_quotes(api):
    meant, other = api.remember("Trabajo de enfermera en un hospital."), api.remember("Trabajo mucho los sábados.")
    api.say("Forget that trabajo de enfermera en un hospital")

    assert [api.memory(each)["status"] for each in (meant, other)] == ["superseded", "active"]


def test_the_stats_and_one_log_line_name_the_setting(start_service, caplog):
    api = start_service().tenant()
    api.say("Merci!", "I had dinner with Wojciech Szczęsny in Łódź", capture=False)
    assert api.get("/v1/stats")["unreadable"] == {"texts": 0, "advice": None}

    with caplog.at_level(logging.WARNING):
        api.say("Tengo alergia a los cacahuetes.", {"role": "assistant", "content": "Vale, lo tendré en cuenta."})
        api.remember("我住在北京。")
        api.finish_jobs()

    unreadable = api.get("/v1/stats")["unreadable"]
    assert unreadable["texts"] == 2 and SETTING in unreadable["advice"]
    assert api.get("/v1/stats", user_id="another")["unreadable"]["texts"] == 0
    assert caplog.text.count(SETTING) == 1
