import secrets

import pytest
from pydantic import ValidationError

from memsieve.domain.providers import EmbeddingSettings, LlmSettings, is_on_this_machine

KEY = secrets.token_hex(12)


def test_settings_are_read_from_strings_and_blank_means_unset():
    settings = LlmSettings(provider="openai", model=" m ", base_url="", api_key=" ", timeout="2.5")
    assert settings == LlmSettings(provider="openai", model="m", timeout=2.5)


def test_a_key_is_trimmed_and_never_printed():
    settings = EmbeddingSettings(model="m", base_url="http://a.test/v1/", api_key=f"{KEY}\n")
    assert settings.api_key.get_secret_value() == KEY
    assert settings.base_url == "http://a.test/v1"
    assert KEY not in repr(settings) + settings.model_dump_json()


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ({"provider": "ollama"}, "'openai', 'anthropic' or 'codex'"),
        ({"model": ""}, "needs a model"),
        ({"provider": "codex", "api_key": KEY}, "ChatGPT login"),
        ({"base_url": "localhost:11434"}, "http or https URL"),
        ({"base_url": f"http://a.test:{KEY}x"}, "http or https URL"),
        ({"base_url": f"https://me:{KEY}@a.test"}, "a key goes in api_key"),
        ({"base_url": f"https://a.test?key={KEY}"}, "a key goes in api_key"),
        ({"api_key": f"{KEY}\n{KEY}"}, "one line"),
        ({"apikey": KEY}, "not permitted"),
        ({"timeout": "0"}, "greater than 0"),
        ({"timeout": "nan"}, "finite"),
    ],
)
def test_a_mistake_is_explained_without_quoting_a_key(mistake, advice):
    with pytest.raises(ValidationError, match=advice) as caught:
        LlmSettings(**{"provider": "openai", "model": "m", **mistake})
    assert KEY not in str(caught.value)


def test_every_way_to_name_this_machine_is_known_so_that_no_proxy_gets_its_text():
    own = ["localhost", "cognee.localhost", "127.0.0.1", "[::1]", "0.0.0.0"]
    hosts = [*own, "localhost.example.test", "192.0.2.1"]
    assert [host for host in hosts if is_on_this_machine(f"http://{host}:8000")] == own
