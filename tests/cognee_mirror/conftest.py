import socket
from contextlib import ExitStack

import pytest
from cognee_mirror.deployment import cognee_python, serving_cognee, serving_models
from ports import reserved_port

from memsieve import Sieve


@pytest.fixture(scope="session")
def models(loaded):
    with serving_models(loaded.embedder) as running:
        yield running


@pytest.fixture(scope="session")
def cognee(models, tmp_path_factory):
    settings = models.embedding_settings() | models.llm_settings()
    python, folder = cognee_python(), tmp_path_factory.mktemp("cognee")
    with reserved_port() as port, serving_cognee(python, folder, port, settings) as running:
        yield running


@pytest.fixture
def opened_with(sieve, home):
    """Opens the test's store once more, with Cognee's settings. `sieve` itself has none."""
    with ExitStack() as stack:

        def open_with(namespace="default", **settings):
            with pytest.MonkeyPatch.context() as patch:
                for name, value in settings.items():
                    patch.setenv(f"MEMSIEVE_COGNEE_{name.upper()}", str(value))
                return stack.enter_context(Sieve.open(home, namespace=namespace))

        yield open_with


@pytest.fixture
def connect(opened_with, cognee):
    """Without the graph unless a test asks for it, since that is several times quicker."""
    usual = {"url": cognee.url, "api_key": cognee.key, "folder": cognee.folder}
    usual |= {"cognify": False, "recall_timeout": 60, "timeout": 120}
    return lambda **settings: opened_with(**usual | settings)


@pytest.fixture
def dead_url():
    """A port of our own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
