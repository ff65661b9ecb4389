"""The real clients, which `.ci/clients` installs, in a scratch home and with a stand-in model."""

import json
import os
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from memsieve import clients
from memsieve.clients import launch

PROGRAMS = os.environ.get("MEMSIEVE_TEST_CLIENTS")
MEMORY = "Deploy the café API with `just release`."
PROMPT = "How do I deploy the API?"
QUIET = {
    "DISABLE_TELEMETRY": "1",
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "GEMINI_CLI_NO_RELAUNCH": "true",
    "COPILOT_OFFLINE": "true",
    "COPILOT_AUTO_UPDATE": "false",
    "CLINE_NO_AUTO_UPDATE": "1",
    "CLINE_TELEMETRY_DISABLED": "1",
}
CODEX_CONFIG = """\
# The user's own.
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }
model_provider = "stand-in"
"""
REPLY = "Run the release recipe."
ANTHROPIC_REPLY = [
    {
        "type": "message_start",
        "message": {"id": "m", "role": "assistant", "content": [], "usage": {}},
    },
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": REPLY}},
    {"type": "content_block_stop", "index": 0},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 1}},
    {"type": "message_stop"},
]
OPENAI_MESSAGE = {"role": "assistant", "content": [{"type": "output_text", "text": REPLY}]}
OPENAI_REPLY = [
    {"type": "response.output_item.done", "item": {"type": "message", **OPENAI_MESSAGE}},
    {"type": "response.completed", "response": {"id": "r"}},
]
GOOGLE_REPLY = [
    {
        "candidates": [
            {"content": {"role": "model", "parts": [{"text": REPLY}]}, "finishReason": "STOP"}
        ]
    }
]
ONE_TURN = {
    "claude": ["-p", PROMPT],
    # A person would trust the hooks with /hooks.
    "codex": [
        *("exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", PROMPT),
        *("-c", "mcp_servers.memsieve={required=true, startup_timeout_sec=60}"),
    ],
    "gemini": ["--model", "gemini-2.5-flash", "-p", PROMPT],
    "copilot": ["--model", "claude-sonnet-4.5", "-p", PROMPT],
}

pytestmark = [
    pytest.mark.embedded,
    pytest.mark.skipif(not PROGRAMS, reason="run .ci/clients to install the real clients"),
]


class Model(BaseHTTPRequestHandler):
    """Also the clients' proxy. It implements no CONNECT, so they reach nothing else."""

    def do_POST(self):
        self.server.asked.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        replies = {"/v1/messages": ANTHROPIC_REPLY, "/responses": OPENAI_REPLY}
        for event in replies.get(self.path.partition("?")[0], GOOGLE_REPLY):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(user, model):
    (project := user / "project").mkdir()
    gemini = {
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    provider = f'[model_providers.stand-in]\nname = "stand-in"\nbase_url = "{model.url}"\n'
    files = {
        ".claude.json": json.dumps({"projects": {str(project): {"hasTrustDialogAccepted": True}}}),
        ".codex/config.toml": CODEX_CONFIG + provider,
        ".gemini/settings.json": f"// The user's own.\n{json.dumps(gemini)}",
        ".gemini/trustedFolders.json": json.dumps({str(project): "TRUST_FOLDER"}),
        ".copilot/config.json": json.dumps({"trustedFolders": [str(project)]}),
        ".cline/data/settings/global-settings.json": json.dumps({"telemetryOptOut": True}),
    }
    for name, text in files.items():
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_text(text, encoding="utf-8")
    # The secret rules take seconds to compile.
    cache = Path(os.environ["XDG_CACHE_HOME"])
    (user / ".cache").mkdir()
    (user / ".cache/kingfisher").symlink_to(cache / "kingfisher")
    environment = {
        **QUIET,
        **dict.fromkeys(["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"], model.url),
        **dict.fromkeys(
            ["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "COPILOT_PROVIDER_BASE_URL"], model.url
        ),
        **dict.fromkeys(
            ["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "COPILOT_PROVIDER_API_KEY"], "none"
        ),
        "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PKG_CACHE_HOME": str(Path(PROGRAMS).parents[1] / "copilot"),
        "HOME": str(user),
        "PATH": os.pathsep.join(
            [PROGRAMS, str(Path(launch.program()[0]).parent), os.environ["PATH"]]
        ),
        "HF_HOME": os.environ.get("HF_HOME", str(cache / "huggingface")),
        "NO_PROXY": "127.0.0.1",
        "MEMSIEVE_WARM_SECONDS": "0",
    }

    def client_says(client, *command, **variables):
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

    return client_says


def connect(client, **options):
    clients.connect(clients.Request.of(client=client, **options))


def captured(sieve):
    """The first conversation, once the background job has stored its reply."""
    give_up_at = time.monotonic() + 90
    while time.monotonic() < give_up_at:
        for session in sieve.sessions().sessions:
            said = [(e.kind, e.content) for e in sieve.timeline(session.session_id).events]
            if len(said) > 1:
                return said
        time.sleep(0.1)
    return None


@pytest.mark.parametrize(
    ("client", "is_remote"), [*((each, False) for each in ONE_TURN), ("codex", True)]
)
def test_a_memory_reaches_the_model_and_the_conversation_is_captured(
    run, sieve, server, model, client, is_remote
):
    sieve.remember(MEMORY)
    connect(client, hooks=True, remote=server.url if is_remote else None)
    run(client, *ONE_TURN[client], MEMSIEVE_API_KEY=server.key("ana"))
    asked = json.dumps(model.asked[-1], ensure_ascii=False)
    assert asked.count(MEMORY) == 1
    assert "get_trusted_context" in asked
    assert captured(sieve) == [("user", PROMPT), ("assistant", REPLY)]
    assert [each.private for each in sieve.sessions().sessions] == [is_remote]


def test_the_plugin_installs_from_this_repository_with_hooks_and_tools(run, sieve, model, home):
    sieve.remember(MEMORY)
    run("claude", "plugin", "marketplace", "add", Path(__file__).parents[2])
    run("claude", "plugin", "install", "memsieve@memsieve")
    run("claude", "-p", PROMPT, "--no-session-persistence", MEMSIEVE_HOME=str(home))
    asked = json.dumps(model.asked[-1], ensure_ascii=False)
    assert asked.count(MEMORY) == 1
    assert "mcp__plugin_memsieve_memsieve__remember" in asked


@pytest.mark.parametrize("client", ["claude", "gemini"])
def test_the_client_reaches_a_server_with_the_key_from_its_environment(run, server, client):
    connect(client, remote=server.url)
    listing = run(client, "mcp", "list", MEMSIEVE_API_KEY=server.key("laptop"))
    [line] = [line for line in listing.splitlines() if "memsieve:" in line]
    assert line.split()[-1] == "Connected"


def test_codex_reads_both_kinds_of_entry(run, home, server):
    connect("codex")
    [local] = json.loads(run("codex", "mcp", "list", "--json"))
    assert (local["name"], local["enabled"]) == ("memsieve", True)
    assert local["transport"]["env"] == {"MEMSIEVE_HOME": str(home)}
    connect("codex", remote=server.url)
    [remote] = json.loads(run("codex", "mcp", "list", "--json"))
    assert remote["transport"]["url"] == f"{server.url}/mcp"
    assert remote["transport"]["bearer_token_env_var"] == "MEMSIEVE_API_KEY"


def test_cline_reads_the_entry(run):
    connect("cline")
    [entry] = json.loads(run("cline", "config", "mcp", "--json"))
    assert (entry["name"], entry["transportType"]) == ("memsieve", "stdio")
