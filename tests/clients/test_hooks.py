"""Each client's hooks as `connect` writes them, and the plugin's."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from memsieve import clients
from memsieve.clients import entries, inspection, launch
from memsieve.clients.catalog import find_client
from memsieve.interfaces.hooks.doubles import is_double
from memsieve.interfaces.hooks.event import Event

PLUGIN = Path(__file__).parents[2] / "plugin"
CLAUDE = find_client("claude").hooks
FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/hooks/memsieve.json",
    "cursor": ".cursor/hooks.json",
}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX paths and shells")


def connect(client, **options):
    return clients.connect(clients.Request.of(client=client, **options))


@pytest.mark.parametrize("client", FILES)
@pytest.mark.parametrize("theirs", [None, b'{"version": 1, "hooks": {"x": [{"command": "a"}]}}'])
def test_hooks_are_added_once_and_removed_without_a_trace(user, home, client, theirs):
    config = user / FILES[client]
    if theirs:
        config.parent.mkdir(parents=True)
        config.write_bytes(theirs)
    connect(client, hooks=True)
    assert {file.action for file in connect(client, hooks=True).files} == {"unchanged"}
    [connected] = clients.connected_clients(home, None)
    assert connected.detail.endswith("with hooks")
    connect(client, remove=True)
    assert (config.read_bytes() if config.exists() else None) == theirs


def test_cursor_gets_bare_hooks_in_a_file_with_a_version(user):
    command = connect("cursor", hooks=True).hook_command
    events = ["sessionStart", "beforeSubmitPrompt", "stop", "sessionEnd"]
    assert json.loads((user / FILES["cursor"]).read_bytes()) == {
        "version": 1,
        "hooks": dict.fromkeys(events, [{"type": "command", "command": command, "timeout": 30}]),  # noqa: RUF024
    }


@pytest.mark.parametrize("theirs", [[], [{"command": "notify"}]])
def test_the_start_hook_of_the_first_release_is_widened_and_the_users_is_not(theirs):
    ours = {"type": "command", "command": "memsieve hook", "timeout": 30}
    old = {"hooks": {"SessionStart": [{"matcher": "clear|compact", "hooks": [ours, *theirs]}]}}
    new = json.loads(entries.with_hooks(json.dumps(old), "memsieve hook", CLAUDE))
    kept = [{"matcher": "clear|compact", "hooks": theirs}] if theirs else []
    assert new["hooks"]["SessionStart"] == [*kept, {"hooks": [ours]}]


def test_on_windows_the_program_is_quoted_so_that_powershell_and_bash_both_run_it(monkeypatch):
    program = r"C:\Users\Ann O'Lee\$bin\memsieve.exe"
    with monkeypatch.context() as patch:
        patch.setattr(launch, "program", lambda: [program])
        patch.setattr(sys, "platform", "win32")
        command = launch.hook_command("codex", "codex", None)
    assert command.startswith("""C:/Users/Ann" O'Lee/"'$'"bin/memsieve.exe" hook""")
    words = subprocess.check_output(["/bin/sh", "-c", f"printf '%s\n' {command}"], text=True)
    assert words.splitlines()[:2] == [program.replace("\\", "/"), "hook"]
    text = entries.with_hooks("", command, CLAUDE)
    assert entries.hook_commands(json.loads(text))[0] == words.splitlines()


def test_the_plugin_has_the_hooks_that_connect_writes():
    command = "memsieve hook --client claude-code --agent claude-code"
    expected = json.loads(entries.with_hooks("", command, CLAUDE))
    assert json.loads((PLUGIN / "hooks/hooks.json").read_bytes()) == expected


@pytest.mark.parametrize("in_project", [False, True])
@pytest.mark.parametrize(
    ("client", "variables", "fields"),
    [
        ("claude", {"CLAUDE_PLUGIN_ROOT": str(PLUGIN)}, {}),
        ("copilot", {"COPILOT_PROJECT_DIR": "."}, {}),
        ("cursor", {}, {"cursor_version": "3"}),
    ],
)
def test_a_second_hook_is_silent_only_while_the_clients_own_is_there(
    tmp_path, monkeypatch, client, variables, fields, in_project
):
    def is_silent(named):
        raw = json.dumps({"hook_event_name": "Stop", "cwd": str(tmp_path)} | fields).encode()
        return is_double(Event.parse(raw, named, os.environ), named)

    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    connect(client)
    assert not is_silent("claude-code")
    files = connect(client, hooks=True, project=tmp_path if in_project else None).files
    assert is_silent("claude-code")
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_PLUGIN_ROOT", str(tmp_path / "another-plugin"))
        assert not is_silent(find_client(client).hooks.dialect)
    hooks = files[-1].path
    hooks.write_bytes(hooks.read_bytes().replace(launch.program()[0].encode(), b"/gone/memsieve"))
    assert not is_silent("claude-code")


def test_the_plugins_server_gives_way_only_to_one_that_can_start(user, tmp_path):
    assert not inspection.has_server("claude", tmp_path)
    [change] = connect("claude").files
    assert inspection.has_server("claude", tmp_path)
    change.path.write_bytes(b'{"mcpServers": {"memsieve": {"command": "/gone/memsieve"}}}')
    assert not inspection.has_server("claude", tmp_path)
