"""Secrets that only a question or a label gives away."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recalld.text.secrets import Dialogue, redact
from tests.proxied import Proxy, proxying
from tests.service import succeeded

MARK = "[redacted password]"
SECRET = "Plum7!orchard"
QUESTION = "Which password do you use? I need it to sign you in."
ANSWERS = [
    ("What is your password?", "{}", SECRET),
    ("Thanks, Bo. Please enter your **account password** below.", "Sure, it's {}.", "marzipan"),
    ("What's the wifi password?", 'It is "{}", I think', "green horse on stilts"),
    ("What is your passphrase?", "{}", "brave otter paints tulips"),
    ("Could you give me the password for the router?", "The one on the sticker says {} but it may be old", SECRET),
    ("What are your username and password?", "My username is bo1987 and the other is {}", SECRET),
    ("What would you like your new password to be?", "Make it {}", "p@ssword"),
    ("Password:", "{}", "90817263"),
    ("And your PIN?", "{}", "1987"),
    ("Can I have your PIN, please?", "ok {} thanks", "7 3 0 5"),
    ("What's the CVV on the back?", "{}", "318"),
    ("Please type the 6-digit code we sent you.", "I got {} just now", "482913"),
    ("¿Cuál es tu contraseña?", "Es {}", SECRET),
    ("Qual é a sua senha?", "{}", SECRET),
    ("Quel est votre mot de passe ?", "C'est {}", SECRET),
    ("Bitte geben Sie Ihr Passwort ein.", "{}", SECRET),
    ("Wie lautet Ihre PIN?", "Die ist {}", "7305"),
    ("Qual è la tua password?", "{}", SECRET),
    ("Wat is je wachtwoord?", "{}", SECRET),
    ("Podaj swoje hasło.", "{}", SECRET),
    ("Какой у вас пароль?", "Вот: {}", SECRET),
    ("Şifreniz nedir?", "{}", SECRET),
    ("请问您的密码是多少？", "是{}。", SECRET),
    ("パスワードを教えてください。", "{}です", SECRET),
    ("비밀번호가 무엇인가요?", "{}입니다", SECRET),
    ("ما هي كلمة المرور الخاصة بك؟", "هي {}", SECRET),
    ("आपका पासवर्ड क्या है?", "{} है", SECRET),
]
NO_ANSWERS = [
    *(
        ("What is your password?", reply)
        for reply in (
            *("I forgot it", "Forgotten.", "Nope", "Why?", "Seriously?", "It's in 1Password", "Bitwarden", "cancel"),
            *("No idea, I set it in 2019", "Write to bo77@example.com", "It's 12 characters long", "rather not say"),
            *("I get error 40312", "Vergessen", "No sé", "Забыл", "我忘了", "It is saved on my iPhone15"),
        )
    ),
    ("What is your PIN?", "Blocked"),
    ("What is your password manager?", "Enpass"),
    ("What is a good password length?", "128"),
    ("Did you change your password?", "Tuesday"),
    ("Never share your password.", "Gotcha"),
    ("What error do you get when you enter your password?", "E40312"),
    ("Enter your password. Which router do you have?", "RTAX88U"),
    ("What is your postal code?", "90210"),
    ("What is your locker combination?", "4471"),
    ("Which pin drives the motor?", "GPIO17"),
]


def after(*turns):
    dialogue = Dialogue()
    return [dialogue.redact(redact(turn)[0])[0] for turn in turns]


def bot(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def exported(api):
    return api.http.get("/v1/export", params={"all": True}).text


@pytest.mark.parametrize(("question", "answer", "secret"), ANSWERS, ids=range(len(ANSWERS)))
def test_the_answer_to_a_question_for_a_secret_is_redacted(question, answer, secret):
    assert after(question, answer.format(secret)) == [question, answer.format(MARK)]


@pytest.mark.parametrize(("question", "reply"), NO_ANSWERS, ids=range(len(NO_ANSWERS)))
def test_a_reply_without_a_secret_stays(question, reply):
    assert after(question, reply) == [question, reply]


def test_a_question_stays_open_for_a_delay_or_a_second_try_but_not_past_another_question():
    assert after(QUESTION, "One moment", SECRET, "That failed. Try again?", "Pear8!grove")[2::2] == [MARK, MARK]
    assert after(QUESTION, "I forgot it", "What is your order number?", "AB12345")[-1] == "AB12345"


PIECES = [*(part for each in ANSWERS for part in (each[0], each[2])), MARK, "my password is", '"', ",", "x" * 390]


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(), max_size=5).map(" ".join), max_size=5))
def test_a_second_pass_over_a_chat_changes_nothing(turns):
    once = after(*turns)
    assert after(*once) == once


@pytest.mark.parametrize("session_id", ["s", None])
def test_an_answer_is_redacted_whichever_request_brought_the_question(api, session_id):
    together = api.say(bot(QUESTION), SECRET, bot(f"I tried {SECRET}."), session_id=session_id)
    api.say(bot("What is your PIN?"), session_id=session_id)
    [elsewhere], [apart] = api.say("2468", session_id="other"), api.say("73051", session_id=session_id)
    api.finish_jobs()

    assert [(each["text"], each["redacted"]) for each in (together[1], apart)] == [(MARK, ["password"])] * 2
    assert elsewhere["text"] == "2468"
    assert SECRET not in exported(api)


def test_an_answer_that_is_sent_again_or_edited_stays_redacted(api):
    answer = {"role": "user", "content": SECRET, "external_id": "2"}
    api.say(bot(QUESTION, external_id="1"), answer, *[bot("Anything else?"), "No."] * 3, session_id="s")

    for content in (SECRET, "Pear8!grove"):
        assert api.say(answer | {"content": content}, session_id="s")[0]["text"] == MARK


def test_the_proxy_redacts_an_answer_and_passes_it_on_as_it_is(new_settings):
    with proxying(new_settings) as (service, upstream):
        proxy = Proxy(service.tenant(), upstream)
        history = [QUESTION, SECRET]
        proxy.send(*history, reply="What is your PIN?")
        proxy.send(*history, "What is your PIN?", "7305", reply="I have 7305.")

        assert proxy.sent["messages"][-1]["content"] == "7305"
        assert proxy.chats() == [[MARK, "What is your PIN?", MARK, f"I have {MARK}."]]


def test_an_import_redacts_answers_and_labelled_memories(api):
    lines = [
        {"kind": "event", "id": "1", "session_id": "a", "role": "assistant", "text": QUESTION},
        {"kind": "event", "id": "2", "session_id": "b", "role": "user", "text": "AB12345"},
        {"kind": "event", "id": "3", "session_id": "a", "role": "user", "text": SECRET},
        {"kind": "memory", "id": "4", "key": "mail password", "text": SECRET, "metadata": {"pin": 7305}},
        {"kind": "change", "record": "4", "at": "2025-01-01", "action": "edited", "reason": "Edited."}
        | {"previous": {"text": SECRET}},
    ]
    body = "".join(f"{json.dumps(line | {'user_id': 'u'})}\n" for line in lines)

    assert succeeded(api.http.post("/v1/import", content=body))["redacted"] == ["password"]
    assert (SECRET in exported(api), "AB12345" in exported(api)) == (False, True)
    assert api.memories()[0]["metadata"] == {"pin": MARK}


@pytest.mark.parametrize(
    ("label", "text", "secret"),
    [
        ({"key": "wifi password"}, "{}", SECRET),
        ({"key": "bank_pin"}, "It is {}.", "7305"),
        ({"key": "Passwort für die Bank"}, "{}", "Sonnenblume"),
        ({"type": "password"}, "The guest network takes {} now", SECRET),
        ({"keywords": ["router", "adminPassword"]}, "{}", SECRET),
    ],
)
def test_a_memorys_label_names_its_text_as_a_secret(api, label, text, secret):
    memory = api.remember(text.format(secret), **label)
    assert (memory["text"], memory["redacted"]) == (text.format(MARK), ["password"])


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("password manager", "Enpass"),
        ("password_policy", "NIST800"),
        ("wifi password", "It is on the fridge"),
        ("door code", "1111"),
        ("led pin", "GPIO17"),
    ],
)
def test_a_memory_about_a_secret_stays(api, key, text):
    assert api.remember(text, key=key)["text"] == text


def test_redacted_memories_under_two_keys_stay_two(api):
    for key in ("wifi password", "mail password"):
        api.remember(SECRET, key=key)
    assert len(api.memories()) == 2


@pytest.mark.parametrize(
    ("stored", "edit"),
    [({"text": "Not set yet", "key": "wifi password"}, {"text": SECRET}), ({"text": SECRET}, {"key": "wifi password"})],
)
def test_an_edit_of_the_text_or_the_label_redacts_the_memory_and_its_history(api, stored, edit):
    edited = api.patch(f"/v1/memories/{api.remember(**stored)['id']}", **edit)

    assert (edited["text"], edited["redacted"]) == (MARK, ["password"])
    assert SECRET not in exported(api)


@pytest.mark.parametrize("wrong", [{"text": "Pear8!grove", "key": "wifi password"}, {"text": "My password is Pear8!x"}])
def test_a_correction_of_a_secret_is_redacted(api, wrong):
    right = api.post("/v1/feedback", id=api.remember(**wrong)["id"], correction=f"No, it's {SECRET}")["correction"]

    assert right["redacted"] == ["password"]
    assert SECRET not in exported(api)


def test_our_own_keys_are_redacted(api):
    [event] = api.say(f"Use {api.key} or else {api.service.runtime.admin_key}.")
    assert event["text"] == "Use [redacted api key] or else [redacted api key]."
