"""Settings as the environment gives them."""

import platformdirs
import pytest

from recalld.settings import load_settings, unknown_variables
from tests.processes import serving


def test_a_service_takes_a_key_with_blanks_and_names_a_mistyped_variable(environment, tmp_path):
    given = {"RECALLD_API_KEY": " test-key \r", "RECALLD_HALFLIFE_DAYS": "never-shown"}

    with serving(environment | given, log := tmp_path / "log") as (_, client):
        assert client.get("/v1/owners").status_code == 200

    warning = "RECALLD_HALFLIFE_DAYS is not a setting, so it is ignored. The nearest is RECALLD_HALF_LIFE_DAYS."
    assert warning in log.read_text()
    assert "never-shown" not in log.read_text()


def test_blanks_are_stripped_from_every_setting_and_a_blank_one_is_unset(monkeypatch, tmp_path):
    given = {
        "LOG_LEVEL": "debug\r",
        "DATA_DIR": f"{tmp_path} ",
        "LLM_API_KEY": "\tk\n",
        "API_KEY": " ",
        "RATE_LIMIT": "\r",
    }
    for name, value in given.items():
        monkeypatch.setenv(f"RECALLD_{name}", value)

    settings = load_settings()

    assert (settings.log_level, settings.data_dir, settings.llm_api_key.get_secret_value()) == ("debug", tmp_path, "k")
    assert (settings.api_key, settings.rate_limit) == (None, 5000)


@pytest.mark.parametrize("given", [None, "", " ", "relative", "/srv/my data", "/srv/data ", " /srv/data"])
def test_the_default_data_folder_is_the_one_that_platformdirs_names(monkeypatch, given):
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    if given is not None:
        monkeypatch.setenv("XDG_DATA_HOME", given)
    assert load_settings().data_dir == platformdirs.user_data_path("recalld", appauthor=False)


def test_an_existing_data_folder_keeps_the_blanks_in_its_name(monkeypatch, tmp_path):
    (folder := tmp_path / "data ").mkdir()
    monkeypatch.setenv("RECALLD_DATA_DIR", str(folder))

    assert load_settings().data_dir == folder


@pytest.mark.parametrize("name", ["RECALLD_URL", "recalld_url", "RECALLD_TEST_DATABASE_URL", "RECALLD_SERVICE_HOST"])
def test_a_variable_that_has_a_use_is_not_named(monkeypatch, name):
    monkeypatch.setenv(name, "x")

    assert not any(warning.startswith(name) for warning in unknown_variables())
