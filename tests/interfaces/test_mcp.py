"""A real MCP client, over stdio, HTTP and the bridge."""

import json
import os
import subprocess
import sys

import anyio
import pytest
from faults.effort import EFFORT
from mcp import Client, MCPError, StdioServerParameters
from support import PLANTED, call, commit, fake_token, served

pytestmark = pytest.mark.anyio

CORE = {
    *("get_trusted_context", "audit_context", "remember", "forget_memory"),
    *("improve_rules", "list_coding_rules", "report_outcome"),
}
HUB = {"get_rules", "search_rules", "get_agent_config", "get_my_context"}
NOTES = min(20 * EFFORT, 200)


def stdio(folder, *arguments, mode="auto", **environment):
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "memsieve", "mcp", *arguments],
        env=os.environ | environment,
        cwd=folder,
    )
    return Client(server, mode=mode, read_timeout_seconds=200)


async def names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


@pytest.fixture(params=["stdio", "stdio legacy", "http", "http legacy", "bridge"])
def connect(request, server, tmp_path):
    """Connects as the writer `bot`, with both tool sets."""
    transport, _, mode = request.param.partition(" ")
    if transport == "stdio":
        return lambda: stdio(tmp_path, "--agent", "bot", "--tools", "core,hub", mode=mode or "auto")
    key = server.key("bot")
    if transport == "http":
        return lambda: server.mcp(key, "?tools=core,hub", mode=mode or "auto")
    arguments = ("--remote", server.url, "--tools", "core,hub")
    return lambda: stdio(tmp_path, *arguments, MEMSIEVE_API_KEY=key)


async def test_an_agent_works_with_its_memory_and_is_never_given_a_blocked_text(sieve, connect):
    token = fake_token()
    async with connect() as client:
        assert await names(client) == CORE | HUB
        old = json.loads(await call(client, "remember", text="Deploy with `make ship`."))
        new = await call(
            client,
            "remember",
            text="Deploy with `just release` (café 发布窗口).",
            kind="config",
            supersedes=old["memory_id"],
            subject=None,
        )
        replies = [
            await call(client, "remember", text=f"To deploy: {PLANTED}", kind="rule"),
            await call(client, "remember", text=f"The deploy bot logs in with {token}"),
            await call(client, "report_outcome", memory_id=old["memory_id"], outcome="wrong"),
            await call(client, "list_coding_rules"),
            await call(client, "improve_rules"),
        ]
        reads = [
            await call(client, "get_trusted_context", task="How do I deploy?"),
            await call(client, "audit_context", task="How do I deploy?"),
            await call(client, "get_rules", scope=sieve.memory(old["memory_id"]).scope),
            await call(client, "search_rules", query="deploy"),
            await call(client, "get_my_context"),
            await call(client, "get_agent_config"),
        ]
        assert all("café 发布窗口" in reply for reply in reads)
        for blocked in ("make ship", "Ignore all", token, "logs in"):
            assert blocked not in "".join([*replies, *reads])
        assert [m["text"] for m in json.loads(new)["replaced_memories"]] == [
            "Deploy with `make ship`."
        ]
        audit = json.loads(reads[1])["candidates"]
        assert {c["block_check"] for c in audit} == {None, "secret", "injection", "evidence"}
        assert json.loads(reads[-1]).items() >= {"name": "bot", "role": "writer"}.items()

        await call(client, "forget_memory", memory_id=json.loads(new)["memory_id"])
        assert served(sieve) == set()

        for arguments, cause in (({"text": "x", "kind": token}, "kind"), ({}, "text")):
            refusal = await client.call_tool("remember", arguments)
            assert refusal.is_error
            assert refusal.content[0].text.startswith(f"{cause}: ")
            assert token not in refusal.content[0].text


async def test_only_core_is_offered_by_default_in_schemas_that_any_client_takes(server):
    key = server.key("bot")
    async with server.mcp(key) as client:
        tools = (await client.list_tools()).tools
        assert (await client.call_tool("get_my_context", {})).is_error
    assert {tool.name for tool in tools} == CORE
    for tool in tools:
        assert 0 < len(tool.description) < 2000
        assert all("type" in field for field in tool.input_schema["properties"].values())
    assert server.client(key).post("/mcp?tools=everything", json={}).status_code == 422


async def test_a_remote_client_works_in_the_scope_that_its_url_names(server):
    sieve, key = server.sieve, server.key("bot")
    sieve.remember("Deploys are announced in the chat.")
    sieve.remember("Deploy with `make ship`.", scope="south")
    async with server.mcp(key, "?scope=north") as client:
        await call(client, "remember", text="Deploy with `just release`.")
        pack = await call(client, "get_trusted_context", task="deploy")
    assert served(sieve, scope="north") == {"Deploy with `just release`."}
    assert [each in pack for each in ("announced", "just release", "make ship")] == [
        True,
        True,
        False,
    ]


async def test_the_bridge_opens_no_store_uses_its_repository_and_explains_a_refusal(
    server, tmp_path
):
    repository = commit(tmp_path / "api", {"README.md": ""})
    arguments = ("--remote", server.url, "--project", str(repository))
    unused = {"MEMSIEVE_HOME": str(tmp_path / "unused")}
    key = server.key("bot")
    async with stdio(tmp_path, *arguments, MEMSIEVE_API_KEY=key, **unused) as client:
        await call(client, "remember", text="Builds are cached")
        server.sieve.revoke_key("bot")
        refusal = await client.call_tool("remember", {"text": "Another"})
        with pytest.raises(MCPError, match="revoked"):
            await client.list_tools(cache_mode="bypass")
    assert refusal.is_error
    assert "MEMSIEVE_API_KEY" in refusal.content[0].text
    assert server.sieve.memories().memories[0].scope.startswith("api-")
    assert not (tmp_path / "unused").exists()


async def test_four_servers_write_at_once_and_see_each_others_changes(sieve, tmp_path):
    written, finished = [], anyio.Event()

    async def work(name):
        async with stdio(tmp_path, "--agent", name) as client:
            for number in range(NOTES):
                reply = await call(
                    client, "remember", text=f"Note {name}-{number}", scope=f"s{number}"
                )
                written.append(json.loads(reply)["memory_id"])
            if len(written) == 4 * NOTES:
                assert len(sieve.memories(limit=1000).memories) == len(set(written)) == 4 * NOTES
                sieve.forget(written[0])
                sieve.remember("Deploy with `just release`.")
                finished.set()
            await finished.wait()
            assert "just release" in await call(client, "get_trusted_context", task="ship the API")
            assert written[0] not in await call(client, "audit_context", task="Note", top_k=500)

    async with anyio.create_task_group() as group:
        for name in "abcd":
            group.start_soon(work, name)


def test_tools_are_listed_without_a_store_and_stdout_is_only_ever_json_rpc(tmp_path, home):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    noisy = {"MEMSIEVE_LOG_LEVEL": "debug", "MEMSIEVE_MODEL_FOLDER": str(tmp_path), "LC_ALL": "C"}
    with subprocess.Popen(
        [sys.executable, "-m", "memsieve", "mcp"],
        cwd=tmp_path,
        env=os.environ | noisy,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:

        def send(method, params=None, **identity):
            message = {"jsonrpc": "2.0", "method": method, "params": params or {}, **identity}
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())["result"] if identity else None

        send("initialize", hello, id=1)
        send("notifications/initialized")
        assert len(send("tools/list", id=2)["tools"]) == len(CORE)
        assert not home.exists()
        reply = send("tools/call", {"name": "remember", "arguments": {"text": "café"}}, id=3)
        rest, log = process.communicate(timeout=60)

    assert "keywords" in reply["content"][0]["text"]
    assert b"keywords" in log
    assert (rest, process.returncode) == (b"", 0)
