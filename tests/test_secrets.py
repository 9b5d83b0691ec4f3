import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld.language.secrets import redact, redact_json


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


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(SECRETS) | st.tuples(st.sampled_from(HARMLESS) | st.text(), st.none(), st.none())))
def test_no_secret_survives_and_a_second_pass_changes_nothing(lines):
    text, _ = redact("\n\n\n".join(line.format(secret) if secret else line for line, secret, _ in lines))
    assert not any(secret in text for _, secret, kind in lines if secret and kind != "card_number")
    assert redact(text) == (text, [])
