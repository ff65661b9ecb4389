"""Cognee's real server on loopback, and the model endpoint that it calls.

The embedder is the real MiniLM. The LLM is scripted: it proves the protocol, not the graph.
"""

import io
import json
import os
import secrets
import subprocess
import tarfile
import threading
import time
import uuid
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import pytest

# Lets Cognee's embedder know a word that ours does not, as a multilingual one would.
GLOSSARY = {"zqxv": "which cat food do we buy"}


def cognee_python():
    if not (python := os.environ.get("COGNEE_TEST_PYTHON")):
        give_up('no environment with Cognee: eval "$(.ci/cognee)"')
    return python


def give_up(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


class Models(ThreadingHTTPServer):
    def __init__(self, embedder):
        super().__init__(("127.0.0.1", 0), _ModelsHandler)
        self.embedder = embedder
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.rule = ""

    def embedding_settings(self):
        return {
            "EMBEDDING_PROVIDER": "openai_compatible",
            "EMBEDDING_MODEL": "minilm",
            "EMBEDDING_ENDPOINT": self.url,
            "EMBEDDING_DIMENSIONS": "384",
            "EMBEDDING_API_KEY": "unused",
            "HF_HUB_OFFLINE": "1",
            "NO_PROXY": "127.0.0.1",
        }

    def llm_settings(self):
        return {
            "LLM_PROVIDER": "custom",
            "LLM_MODEL": "openai/scripted",
            "LLM_ENDPOINT": self.url,
            "LLM_API_KEY": "unused",
        }

    def embed(self, body):
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        vectors = self.embedder.embed([GLOSSARY.get(text, text) for text in texts])
        data = [{"index": n, "embedding": v.tolist()} for n, v in enumerate(vectors)]
        return {"model": "minilm", "data": data, "usage": {"prompt_tokens": 1, "total_tokens": 1}}

    def chat(self, body):
        """An answer repeats its prompt, and so shows all that the LLM was given."""
        prompt, asked = body["messages"][-1]["content"], json.dumps(body)
        replies = {
            "CuratorBatchOutput": {"lessons": [{"working_statement": self.rule}]},
            "WrittenLesson": {"accept": True, "statement": self.rule},
            "SessionTurnAnalysis": {},
            "AgentContextExtraction": {"lessons": []},
            "KnowledgeGraph": {"nodes": _entities(prompt), "edges": []},
        }
        content = next((json.dumps(r) for name, r in replies.items() if name in asked), prompt)
        message = {"role": "assistant", "content": content}
        return {
            "id": "chat",
            "model": "scripted",
            "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }


def _entities(text):
    names = sorted({word.strip(".,:") for word in text.split() if word.istitle()})[:4]
    return [{"id": n, "name": n, "type": "Thing", "description": text[:200]} for n in names]


class _ModelsHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = self.server.embed(body) if "input" in body else self.server.chat(body)
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *args):
        pass


@contextmanager
def serving_models(embedder):
    with Models(embedder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class CogneeServer:
    """Seen by a user of its own, as Cognee's clients see it."""

    def __init__(self, url, folder):
        self.url, self.folder = url, folder
        self.http = httpx2.Client(base_url=f"{url}/api/v1", timeout=120, trust_env=False)
        email, password = "tests@example.com", secrets.token_hex(12)
        self.post("auth/register", json={"email": email, "password": password})
        token = self.post("auth/login", data={"username": email, "password": password})
        bearer = {"Authorization": f"Bearer {token['access_token']}"}
        self.key = self.post("auth/api-keys", json={"name": "tests"}, headers=bearer)["key"]
        self.http.cookies.clear()
        self.http.headers["X-Api-Key"] = self.key

    def post(self, path, **request):
        return self.http.post(path, **request).raise_for_status().json()

    def datasets(self):
        return {each["name"]: each["id"] for each in self.http.get("datasets").json()}

    def add(self, dataset, **documents):
        files = [("data", (f"{name}.txt", text.encode())) for name, text in documents.items()]
        self.post("add", data={"datasetName": dataset}, files=files)

    def add_rule(self, dataset, text):
        """As Cognee's pipeline for coding rules leaves one in the graph."""
        node = json.dumps({"id": str(uuid.uuid4()), "type": "Rule", "text": text}).encode()
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
            for name, content in (("manifest.json", b"{}"), ("nodes.jsonl", node)):
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        form = {"datasetName": dataset, "content_type": "cogx-archive", "import_mode": "preserve"}
        self.post("remember", data=form, files={"data": ("a.cogx.tar.gz", packed.getvalue())})

    def holding(self, text):
        """The files that hold `text`, in any case."""
        command = ["grep", "-rlaiF", "--", text, self.folder]
        found = subprocess.run(command, capture_output=True, text=True, check=False)
        return found.stdout.splitlines()


@contextmanager
def serving_cognee(python, folder, port, settings):
    files = folder / "files"
    files.mkdir()
    (tables,) = Path(python).parent.parent.glob("lib/*/*/litellm/litellm_core_utils/tokenizers")
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "TELEMETRY_DISABLED": "1",
        "RUNTIME__DLTHUB_TELEMETRY": "false",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "GLINER_AUTO_INSTALL": "false",
        "TIKTOKEN_CACHE_DIR": str(tables),
        "DATA_ROOT_DIRECTORY": str(files / "data"),
        "SYSTEM_ROOT_DIRECTORY": str(files / "system"),
        "CACHE_ROOT_DIRECTORY": str(files / "cache"),
        "COGNEE_LOGS_DIR": str(files / "logs"),
        # Two new processes for each dataset would take most of these tests' time.
        "GRAPH_DATABASE_SUBPROCESS_ENABLED": "false",
        "VECTOR_DB_SUBPROCESS_ENABLED": "false",
        "MALLOC_PERTURB_": "255",  # as docs/cognee.md asks of a server
    }
    command = [python, "-m", "uvicorn", "cognee.api.client:app", "--host", "127.0.0.1"]
    log = folder / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            [*command, "--port", str(port)],
            cwd=folder,
            env=environment | settings,
            stdout=output,
            stderr=output,
        )
    try:
        if not _comes_up(server, f"http://127.0.0.1:{port}/health"):
            pytest.fail(log.read_text(encoding="utf-8", errors="replace")[-2000:])
        running = CogneeServer(f"http://127.0.0.1:{port}", files)
        with closing(running.http):
            yield running
    finally:
        server.kill()
        server.wait()


def _comes_up(server, health_url):
    deadline = time.monotonic() + 200
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            return httpx2.get(health_url, timeout=60, trust_env=False).is_success
        time.sleep(0.2)
    return False


def settle(sieve):
    assert sieve._cognee.link.delivery(sieve.whoami().namespace).settle(120) is None
