import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld.admin_key import new_key
from recalld.text.secrets import redact, redact_json


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length - 1)) + "7"


def pem(edge):
    return f"-----{edge} RSA PRIVATE " + "KEY-----"


CARD = "4" + "1" * 15
GROUPED_CARD = " ".join(CARD[start : start + 4] for start in range(0, 16, 4))
SECRETS = [
    ("my key is {}", "sk-" + noise(40), "api_key"),
    ("use {}.", "sk-proj-" + noise(20) + "_" + noise(60), "api_key"),
    ("密钥是{}", "ghp_" + noise(36), "api_key"),
    ("id {} here", "AKIA" + noise(16, string.ascii_uppercase), "api_key"),
    ("AWS_SECRET_ACCESS_KEY={}", noise(20) + "/" + noise(19), "api_key"),
    ("The API key for the weather service is {}.", noise(32, "abcdef012345"), "api_key"),
    ("Authorization: Bearer {}", noise(30), "token"),
    ("https://example.com/?access_token={}&page=2", noise(24), "token"),
    ("cookie {}", f"eyJ{noise(20)}.eyJ{noise(30)}.{noise(43)}", "token"),
    ("here:\n{}\nthanks", f"{pem('BEGIN')}\n{noise(64)}\n{noise(8)}==\n{pem('END')}", "private_key"),
    ("cut off: {}", f"{pem('BEGIN')}\n{noise(64)}\n{noise(63)}", "private_key"),
    ("my password is {}, keep it safe", noise(9) + "!", "password"),
    ("My password is {}.", "marzipan", "password"),
    ('the wifi password is "{}"', "green horse on stilts", "password"),
    ("I changed my bank password to {} today", noise(8), "password"),
    ("log in with password {} please", noise(8), "password"),
    ('{{"db_password": "{}"}}', noise(10), "password"),
    ("postgresql://app:{}@db/main", noise(12), "password"),
    ("my password is {}", "brave otter paints tulips", "password"),
    ("My password is {} and my name is Bo", "marzipan", "password"),
    ("my new password will be {}", f"Pass({noise(4)})", "password"),
    ("{} is my password.", noise(8), "password"),
    ("DB_PASS={}", noise(10), "password"),
    ("我的密码是{}。", noise(8), "password"),
    ("WEATHER_KEY={}", noise(32), "api_key"),
    ("use this token {} for now", noise(32), "token"),
    ("my PIN is {}", "4" * 4, "password"),
    ("my recalld key: {}", "rk_" + noise(48, "abcdef012345"), "api_key"),
    ("try {} instead", new_key(), "api_key"),
    ("The verification code is {}.", "482 913", "password"),
    ('{{"pin": {}}}', "7305", "password"),
    ("La contraseña de mi correo es {}.", noise(9), "password"),
    ("Cambié mi clave a {} ayer", noise(9), "password"),
    ("Mi PIN es {}", "7305", "password"),
    ("A minha senha do banco é {}", noise(9), "password"),
    ("Mon mot de passe, c'est {}", noise(9), "password"),
    ("mot de passe : « {} »", "cheval vert", "password"),
    ("Mein WLAN-Kennwort lautet {}.", "Sonnenblume", "password"),
    ("Meine Geheimzahl ist {}.", "7305", "password"),
    ("La mia password è {}", noise(9), "password"),
    ("Mijn wachtwoord voor de bank is {}", noise(9), "password"),
    ("Moje hasło do poczty to {}", noise(9), "password"),
    ("Мой пароль от почты {}", noise(9), "password"),
    ("Пароль: {}", "солнышко", "password"),
    ("Мой пин-код — {}", "7305", "password"),
    ("Şifrem {}", noise(9), "password"),
    ("验证码是{}，快点", "482913", "password"),
    ("我的WiFi密码是{}", noise(9), "password"),
    ("我把密碼改成{}了", noise(9), "password"),
    ("私のパスワードは{}です。", noise(9), "password"),
    ("暗証番号は{}です", "7305", "password"),
    ("제 비밀번호는 {}입니다", noise(9), "password"),
    ("كلمة المرور الخاصة بي هي {}", noise(9), "password"),
    ("كلمة السر للبريد هي {}", noise(9), "password"),
    ("मेरा पासवर्ड {} है", noise(9), "password"),
    ("charge my card {}", CARD, "card_number"),
    ("use {} 12/29", GROUPED_CARD, "card_number"),
]
HARMLESS = [
    "The password policy requires 8 characters",
    "I forgot my password. The password is too short, and my password was stolen.",
    "Your password is incorrect.",
    "My password is pretty much useless. The password is SHA-256 hashed.",
    "PWD=/home/me/project",
    "next_page_token=" + noise(25),
    "Boarding pass: LH1234X. Forgot password - help",
    "The password is 12 characters long",
    "password = os.environ['DB_PASSWORD']",
    "password: ${DB_PASSWORD}",
    'api_key = "YOUR_API_KEY_GOES_HERE_1"',
    f"My order number is {CARD}",
    f"Paid by card, order {GROUPED_CARD}",
    f"It printed {CARD}",
    "commit " + noise(40, "abcdef0123456789"),
    "the key is 123e4567-e89b-12d3-a456-426614174000",
    "sk-learn-compatible-estimators-and-pipelines",
    "The secret is patience-and-more-patience",
    "http://localhost:8420/v1/users/@me",
    "The cache key is user:77:profile:v3, and the benchmark_0123456789abcdef0123456789abcdef01 run used it.",
    "My door code is 1111. The verification code is 6 digits. Set the pin to 1024.",
    "La contraseña es incorrecta. La clave es practicar.",
    "A senha é obrigatória. Preciso da senha para Office365.",
    "Mon mot de passe est expiré. Le mot de passe est trop court.",
    "Mein Passwort ist sicher. Das Passwort ist abgelaufen.",
    "La password è scaduta. Mijn wachtwoord is verlopen. Hasło jest nieprawidłowe.",
    "Я забыл пароль от Office365. Пароль — это важно.",
    "Şifremi unuttum. Şifre 12 karakter olmalı.",
    "密码是什么？密码8-16位。我的密码是2024年改的。",
    "パスワードは1Passwordで管理しています。パスワードは8文字以上です。",
    "비밀번호를 2024년에 바꿨어요. نسيت كلمة المرور. मैं पासवर्ड भूल गया",
]


@pytest.mark.parametrize(("template", "secret", "kind"), SECRETS, ids=[template for template, *_ in SECRETS])
def test_a_secret_is_replaced_by_a_mark(template, secret, kind):
    assert redact(template.format(secret)) == (template.format(f"[redacted {kind.replace('_', ' ')}]"), [kind])


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_lookalikes_are_left_alone(text):
    assert redact(text) == (text, [])


def test_a_field_name_labels_its_value():
    value = {"login": [{"password": noise(9), "attempts": 3}], "note": "sk-" + noise(40), "token": "word"}
    clean = {
        "login": [{"password": "[redacted password]", "attempts": 3}],
        "note": "[redacted api key]",
        "token": "word",
    }
    assert redact_json(value) == (clean, ["password", "api_key"])
    assert redact_json(clean) == (clean, [])


@pytest.mark.parametrize(
    ("shape", "secret", "kind"),
    [
        (lambda value: {"pin": value}, 7305, "password"),
        (lambda value: {"CVV": value}, 318, "password"),
        (lambda value: {"userPassword": value}, 90817263, "password"),
        (lambda value: {"card_number": value}, int(CARD), "card_number"),
        (lambda value: {"card": {"number": value, "year": 2031}}, int(CARD), "card_number"),
        (lambda value: {"password": {"value": value, "updated_at": 1700000000}}, "marzipan", "password"),
        (lambda value: {"passwords": {"router": [value], "hint": "Rex2015"}}, noise(9), "password"),
        (lambda value: {"fields": [{"name": "PIN", "value": value}]}, 7305.0, "password"),
        (lambda value: {"senha": value}, noise(9), "password"),
        (lambda value: {"api_key": {"value": value}}, noise(24), "api_key"),
    ],
)
def test_a_number_or_a_nested_value_is_labelled_too(shape, secret, kind):
    clean = shape(f"[redacted {kind.replace('_', ' ')}]")
    assert redact_json(shape(secret)) == (clean, [kind])
    assert redact_json(clean) == (clean, [])


def test_fields_about_a_secret_are_left_alone():
    value = {
        "pin": 13,
        "gpio_pin": 1024,
        "spin": 7305,
        "has_password": True,
        "password_length": 128,
        "password": {"min_length": 100, "strength": "medium", "algorithm": "sha256"},
        "order": int(CARD),
        "card": {"last4": 1111},
    }
    assert redact_json(value) == (value, [])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(SECRETS) | st.tuples(st.sampled_from(HARMLESS) | st.text(), st.none(), st.none())))
def test_no_secret_survives_and_a_second_pass_changes_nothing(lines):
    text, _ = redact("\n\n\n".join(line.format(secret) if secret else line for line, secret, _ in lines))
    assert not any(secret in text for _, secret, kind in lines if secret and kind != "card_number")
    assert redact(text) == (text, [])
