"""Servers and hooks that start outside any repository."""

import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters
from support import call, commit, git, served

from memsieve import Sieve

pytestmark = [pytest.mark.anyio, pytest.mark.embedded]

SHARED, SHOP = "Deploys are announced in the chat.", "Deploy the shop with `just release`."
NOTE = "Deploy the thesis by printing it."


@pytest.fixture
def shop(sieve, home, tmp_path):
    sieve.remember(SHARED)
    with Sieve.open(home, project=commit(tmp_path / "shop", {"README.md": ""})) as opened:
        opened.remember(SHOP)
        yield opened


def started_in(folder, *arguments, **environment):
    command = ["-m", "memsieve", "mcp", "--tools=core,hub", *arguments]
    server = StdioServerParameters(
        command=sys.executable, args=command, env=os.environ | environment, cwd=folder
    )
    return Client(server, read_timeout_seconds=200)


async def told(client, **scope):
    replies = [
        await call(client, "get_trusted_context", task="deploy", **scope),
        await call(client, "audit_context", task="deploy", **scope),
        await call(client, "search_rules", query="deploy", **scope),
        await call(client, "get_my_context", **scope),
    ]
    return {text for text in (SHARED, SHOP, NOTE) if text in "".join(replies)}


async def test_a_plain_folder_is_a_project_of_its_own_and_stays_it_under_git(shop, home, tmp_path):
    (thesis := tmp_path / "thesis").mkdir()
    async with started_in(thesis) as client:
        await call(client, "remember", text=NOTE)
        assert await told(client) == {SHARED, NOTE}
        assert await told(client, scope=shop.whoami().project) == {SHOP}
    assert served(shop) == {SHARED, SHOP}
    with Sieve.open(home, agent="bot", project=tmp_path) as elsewhere:
        assert served(elsewhere) == {SHARED}
    git(thesis, "init")
    with Sieve.open(home, project=thesis) as there:
        assert served(there) == {SHARED, NOTE}


@pytest.mark.parametrize("start", ["root", "home"])
async def test_a_server_started_for_all_projects_stores_only_what_names_one(shop, tmp_path, start):
    folder = tmp_path if start == "home" else tmp_path.anchor
    async with started_in(folder, HOME=str(tmp_path)) as client:
        refusal = await client.call_tool("remember", {"text": NOTE})
        assert refusal.is_error
        assert refusal.content[0].text.startswith("scope: nothing was stored")
        assert "name it as `scope`" in await call(client, "get_trusted_context", task="deploy")
        path = str(tmp_path / "shop")
        await call(client, "remember", text=NOTE, scope=path)
        assert await told(client) == {SHARED}
        assert await told(client, scope=path) == {SHARED, SHOP, NOTE}
        assert NOTE in await call(client, "get_rules", scope=path)
    assert served(shop, scope=shop.whoami().project) == {SHOP, NOTE}


async def test_every_project_is_read_when_that_is_asked_for(shop, tmp_path, server):
    async with started_in(tmp_path, "--scope=*") as client:
        assert await told(client) == {SHARED, SHOP}
    async with server.mcp(server.key("bot"), "?scope=*&tools=core,hub") as client:
        assert await told(client) == {SHARED, SHOP}


async def test_a_remote_client_without_a_project_neither_reads_nor_reaches_one(shop, server):
    async with server.mcp(server.key("bot"), "?tools=core,hub") as client:
        await call(client, "remember", text=NOTE)
        assert await told(client) == {SHARED, NOTE}
    assert served(shop) == {SHARED, SHOP}
    key = server.key("both", scopes=["default", shop.whoami().project])
    async with server.mcp(key, "?tools=core,hub") as client:
        assert await told(client) == {SHARED, SHOP}
        assert (await client.call_tool("remember", {"text": NOTE})).is_error


def test_a_hook_is_told_of_the_folder_that_its_client_started_in(shop, home, tmp_path, cli):
    (chapter := tmp_path / "thesis" / "chapter").mkdir(parents=True)
    with Sieve.open(home, agent="bot", project=chapter.parent) as there:
        there.remember(NOTE)
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(chapter), "prompt": "Deploy it"}
    started = {"CLAUDE_PROJECT_DIR": str(chapter.parent)}
    pack = cli("hook", stdin=json.dumps(event), env=started).stdout
    assert [text in pack for text in (SHARED, NOTE, SHOP)] == [True, True, False]


def test_a_transcript_imported_from_elsewhere_goes_to_its_own_project(shop, sieve, tmp_path):
    rule = "From now on, always run the linter before you commit."
    said = {"type": "user", "uuid": "1", "sessionId": "one", "cwd": str(tmp_path / "shop")}
    said |= {"timestamp": "2026-01-01T10:00:00Z", "message": {"role": "user", "content": rule}}
    (path := tmp_path / "one.jsonl").write_text(json.dumps(said) + "\n")
    assert sieve.import_paths(path).stored == 1
    assert served(sieve, scope="default") == {SHARED}
    assert len(served(shop)) == 3
