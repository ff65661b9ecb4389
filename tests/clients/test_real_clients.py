"""The real clients, which `.ci/clients` installs, in a scratch home and with a stand-in model."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from memsieve import clients

PROGRAMS = os.environ.get("MEMSIEVE_TEST_CLIENTS")
MEMORY = "Deploy the café API with `just release`."
QUIET = {
    "DISABLE_TELEMETRY": "1",
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "GEMINI_CLI_NO_RELAUNCH": "true",
    "CLINE_NO_AUTO_UPDATE": "1",
    "CLINE_TELEMETRY_DISABLED": "1",
}
CODEX_CONFIG = """\
# The user's own.
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }
"""
CLAUDE_REPLY = [
    {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": {}}},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Done."}},
    {"type": "content_block_stop", "index": 0},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {}},
    {"type": "message_stop"},
]

pytestmark = pytest.mark.skipif(not PROGRAMS, reason="run .ci/clients to install the real clients")


class Model(BaseHTTPRequestHandler):
    """Also the clients' proxy. It implements no CONNECT, so they reach nothing else."""

    def do_POST(self):
        self.server.asked.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in CLAUDE_REPLY:
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(tmp_path, tmp_path_factory, monkeypatch, model, home):
    user, project = tmp_path / "user", tmp_path / "user" / "project"
    project.mkdir(parents=True)
    gemini = {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}}
    files = {
        ".claude.json": json.dumps({"projects": {str(project): {"hasTrustDialogAccepted": True}}}),
        ".codex/config.toml": CODEX_CONFIG,
        ".gemini/settings.json": f"// The user's own.\n{json.dumps(gemini)}",
        ".gemini/trustedFolders.json": json.dumps({str(project): "TRUST_FOLDER"}),
        ".cline/data/settings/global-settings.json": json.dumps({"telemetryOptOut": True}),
    }
    for name, text in files.items():
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_text(text, encoding="utf-8")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "huggingface")
    shared = {
        "HOME": str(user),
        "PATH": os.pathsep.join([PROGRAMS, os.environ["PATH"]]),
        "HF_HOME": os.environ.get("HF_HOME", str(cache)),
    }
    environment = {
        **shared,
        **QUIET,
        **dict.fromkeys(["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"], model.url),
        "NO_PROXY": "127.0.0.1",
        "MEMSIEVE_WARM_SECONDS": "0",
        "PYTHONPYCACHEPREFIX": str(tmp_path_factory.getbasetemp() / "bytecode"),
    }

    def connected(client, options, *command, **variables):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", shared | {"MEMSIEVE_HOME": str(home)})
            clients.connect(clients.Request.of(client=client, **options))
        done = subprocess.run(
            [Path(PROGRAMS, client), *command],
            cwd=project,
            env=environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout if "--json" in command else done.stdout + done.stderr

    return connected


def status(listing):
    [line] = [line for line in listing.splitlines() if "memsieve:" in line]
    return line.split()[-1]


@pytest.mark.parametrize("client", ["claude", "gemini"])
def test_the_client_starts_the_local_server(run, client):
    assert status(run(client, {}, "mcp", "list")) == "Connected"


@pytest.mark.parametrize("client", ["claude", "gemini"])
def test_the_client_reaches_a_server_with_the_key_from_its_environment(run, server, client):
    key = server.key("laptop")
    listing = run(client, {"remote": server.url}, "mcp", "list", MEMSIEVE_API_KEY=key)
    assert status(listing) == "Connected"


def test_codex_reads_both_kinds_of_entry(run, home, server):
    [local] = json.loads(run("codex", {}, "mcp", "list", "--json"))
    assert (local["name"], local["enabled"]) == ("memsieve", True)
    assert local["transport"]["env"] == {"MEMSIEVE_HOME": str(home)}
    [remote] = json.loads(run("codex", {"remote": server.url}, "mcp", "list", "--json"))
    assert remote["transport"]["url"] == f"{server.url}/mcp"
    assert remote["transport"]["bearer_token_env_var"] == "MEMSIEVE_API_KEY"


def test_cline_reads_the_entry(run):
    [entry] = json.loads(run("cline", {}, "config", "mcp", "--json"))
    assert (entry["name"], entry["transportType"]) == ("memsieve", "stdio")


def test_claude_code_hands_the_pack_to_its_model(run, sieve, model):
    sieve.remember(MEMORY)
    provider = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "none"}
    command = ["-p", "How do I deploy the API?", "--no-session-persistence"]
    run("claude", {"hooks": True}, *command, **provider)
    assert MEMORY in json.dumps(model.asked, ensure_ascii=False)
