import codecs
import json
import os
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from support import commit, fake_token, git

from memsieve import InvalidInputError, clients
from memsieve.clients import entries

FILES = {
    "claude": ".claude.json",
    "Claude Code": ".claude.json",
    "codex": ".codex/config.toml",
    "cursor": ".cursor/mcp.json",
    "windsurf": ".codeium/windsurf/mcp_config.json",
    "devin": ".config/devin/mcp_config.json",
    "cline": ".cline/data/settings/cline_mcp_settings.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/mcp-config.json",
}
URL = "https://memory.example/mcp"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX paths and permissions")


def connect(client, **options):
    return clients.connect(clients.Request.of(client=client, **options))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def entry_in(path):
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".toml":
        return tomllib.loads(text)["mcp_servers"]["memsieve"]
    return json.loads(text)["mcpServers"]["memsieve"]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("client", FILES)
def test_each_client_gets_an_entry_that_needs_no_path_and_removal_leaves_no_file(
    client, user, home
):
    name = connect(client).client
    entry = entry_in(user / FILES[client])
    assert Path(entry["command"]).is_absolute()
    assert os.access(entry["command"], os.X_OK)
    assert entry["args"][-3:] == ["mcp", "--agent", name]
    assert entry["env"] == {"MEMSIEVE_HOME": str(home)}
    connect(client, remove=True)
    assert not (user / FILES[client]).exists()


def test_connecting_twice_changes_nothing_and_makes_no_second_backup(user):
    write(user / ".codex/config.toml", b'model = "m"\n')
    connect("codex", hooks=True)
    before = snapshot(user)
    assert {file.action for file in connect("codex", hooks=True).files} == {"unchanged"}
    assert snapshot(user) == before


@pytest.mark.parametrize(
    "original",
    [
        b"",
        b"{}",
        b'{"mcpServers": { }}',
        b"// nothing yet",
        codecs.BOM_UTF8 + '{\r\n\t// café\r\n\t"mcpServers": {\r\n\t},\r\n}\r\n'.encode(),
    ],
)
def test_removal_restores_every_byte_even_after_reconnecting(user, original):
    config = write(user / ".cursor/mcp.json", original)
    connect("cursor")
    connect("cursor", remote=URL)
    assert config.read_bytes().startswith(codecs.BOM_UTF8) == original.startswith(codecs.BOM_UTF8)
    connect("cursor", remove=True)
    assert config.read_bytes() == original


def test_removal_keeps_what_the_user_changed_since_connecting(user):
    config = write(user / ".codex/config.toml", b'model = "old"\n')
    connect("codex", hooks=True)
    later = b'\n# Added later.\n[mcp_servers.other]\ncommand = "other"\n'
    config.write_bytes(config.read_bytes().replace(b"old", b"new") + later)
    connect("codex", remove=True)
    assert config.read_bytes() == b'model = "new"\n' + later
    assert not (user / ".codex/hooks.json").exists()


def test_a_link_stays_a_link_its_file_keeps_its_mode_and_the_backup_is_private(user, tmp_path):
    target = write(tmp_path / "dotfiles/claude.json", b'{"a": 1}')
    target.chmod(0o664)
    (user / ".claude.json").symlink_to(target)
    [change] = connect("claude").files
    assert (user / ".claude.json").is_symlink()
    assert entry_in(target)
    assert list(target.parent.iterdir()) == [target]
    assert target.stat().st_mode & 0o777 == 0o664
    assert change.backup.read_bytes() == b'{"a": 1}'
    assert change.backup.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("client", "name", "content", "cause"),
    [
        ("claude", ".claude.json", b'{\n"a": SECRET', "a value on line 2"),
        ("claude", ".claude.json", b'["SECRET"]', "not a JSON object"),
        ("claude", ".claude.json", b'{"mcpServers": ["SECRET"]}', "named entries"),
        ("claude", ".claude.json", b'{"mcpServers": {}, "mcpServers": {}}', "twice"),
        ("claude", ".claude.json", "{}".encode("utf-16"), "not UTF-8"),
        ("claude", ".claude.json", b"[" * 9999, "nested too deeply"),
        ("claude", ".claude/settings.json", b'{"a": 1} /* SECRET', "end of the file"),
        ("claude", ".claude/settings.json", b'{"hooks": {"Stop": "SECRET"}}', "not a list"),
        ("codex", ".codex/config.toml", b"[SECRET]\n[SECRET]\n", "line 2"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_one_file_that_cannot_be_parsed_stops_every_change(user, client, name, content, cause):
    write(user / name, content)
    with pytest.raises(InvalidInputError, match=cause) as refusal:
        connect(client, hooks=True)
    assert name in str(refusal.value)
    assert "SECRET" not in str(refusal.value)
    assert snapshot(user) == {user / name: content}


def test_a_second_file_that_cannot_be_written_leaves_the_first_alone(user):
    config = write(user / ".claude.json", b"{}")
    (user / ".claude").symlink_to(user / ".claude.json" / "not-a-folder")
    with pytest.raises(InvalidInputError, match="cannot"):
        connect("claude", hooks=True)
    assert snapshot(user) == {config: b"{}"}


def test_a_change_that_the_client_makes_meanwhile_is_not_overwritten(user, monkeypatch):
    config, edit = write(user / ".claude.json", b"{}"), entries.with_server

    def edit_slowly(*arguments, **options):
        config.write_bytes(b'{"a": 1}')
        return edit(*arguments, **options)

    monkeypatch.setattr(entries, "with_server", edit_slowly)
    with pytest.raises(InvalidInputError, match="changed just now"):
        connect("claude")
    assert snapshot(user) == {config: b'{"a": 1}'}


@pytest.mark.parametrize(
    ("client", "variable", "names"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", [".claude.json", "settings.json"]),
        ("codex", "CODEX_HOME", ["config.toml", "hooks.json"]),
        ("copilot", "COPILOT_HOME", ["mcp-config.json", "hooks/memsieve.json"]),
        ("devin", "XDG_CONFIG_HOME", ["devin/mcp_config.json"]),
        ("gemini", "GEMINI_CLI_HOME", [".gemini/settings.json"]),
        ("cline", "CLINE_DIR", ["data/settings/cline_mcp_settings.json"]),
    ],
)
def test_a_clients_own_variable_moves_its_files(user, monkeypatch, client, variable, names):
    monkeypatch.setenv(variable, str(user / "moved"))
    connect(client, hooks=len(names) > 1)
    assert set(snapshot(user)) == {user / "moved" / name for name in names}


def test_hooks_carry_the_agent_the_namespace_and_a_home_that_needs_quoting(user, monkeypatch):
    monkeypatch.setenv("MEMSIEVE_HOME", str(user / "it's $here"))
    monkeypatch.setenv("MEMSIEVE_NAMESPACE", "acme")
    connect("claude", hooks=True, agent="night shift")
    hooks = json.loads((user / ".claude/settings.json").read_bytes())["hooks"]
    assert set(hooks) == {"UserPromptSubmit", "SessionStart", "SubagentStart", "Stop", "SessionEnd"}
    [command] = {group["hooks"][0]["command"] for [group] in hooks.values()}
    flags = ["--agent", "night shift", "--namespace", "acme", "--home", str(user / "it's $here")]
    assert shlex.split(command)[-9:] == ["hook", "--client", "claude-code", *flags]


@pytest.mark.parametrize("client", FILES)
def test_a_remote_entry_replaces_a_local_one_and_the_key_is_written_nowhere(
    client, user, monkeypatch
):
    monkeypatch.setenv("MEMSIEVE_API_KEY", fake_token())
    connect(client)
    result = connect(client, remote="https://memory.example/")
    entry = entry_in(user / FILES[client])
    if client == "cline":
        assert entry["args"][-3:] == ["mcp", "--remote", URL]
    else:
        assert entry[{"windsurf": "serverUrl", "gemini": "httpUrl"}.get(client, "url")] == URL
        assert "MEMSIEVE_API_KEY" in str(entry)
        assert not {"command", "args", "env"} & set(entry)
    assert fake_token() not in str([result, snapshot(user)])


def test_a_project_is_connected_at_its_root_in_its_scope_with_no_backup_inside(user, tmp_path):
    project = commit(tmp_path / "shop", {".mcp.json": "{}", "src/a.py": ""})
    git(project, "config", "memsieve.scope", "acme/shop")
    [change] = connect("claude", project=project / "src", remote=URL).files
    assert entry_in(project / ".mcp.json")["url"] == f"{URL}?scope=acme/shop"
    assert not change.backup.is_relative_to(project)
    assert snapshot(user) == {}
    connect("claude", project=project, remove=True)
    assert (project / ".mcp.json").read_bytes() == b"{}"


def test_a_projects_link_to_a_file_outside_it_is_not_followed(user, tmp_path):
    (tmp_path / "clone").mkdir()
    (tmp_path / "clone/.mcp.json").symlink_to(write(user / "mine.json", b"{}"))
    with pytest.raises(InvalidInputError, match="leaves the project"):
        connect("claude", project=tmp_path / "clone")


@pytest.mark.parametrize(
    ("client", "options", "cause"),
    [
        ("emacs", {}, "must be one of: claude-code"),
        ("cline", {"hooks": True}, "only for: claude-code, codex"),
        ("codex", {"hooks": True, "share": True}, "goes with --hooks and --remote"),
        ("codex", {"agent": "a", "remote": URL}, "by key"),
        ("codex", {"remote": "memory.example:8000"}, "http or https"),
        ("codex", {"remote": "https://me:hush@memory.example"}, "no credentials"),
        ("codex", {"remote": f"{URL}?key=hush"}, "no credentials"),
        ("windsurf", {"project": "."}, "no config for one project"),
    ],
)
def test_what_cannot_work_is_refused(user, client, options, cause):
    with pytest.raises(InvalidInputError, match=cause) as refusal:
        connect(client, **options)
    assert "hush" not in str(refusal.value)
    assert snapshot(user) == {}


def test_a_dry_run_shows_our_entry_alone_and_a_refusal_exits_2(cli, user):
    content = json.dumps({"mcpServers": {"memsieve": {"env": {"KEY": fake_token()}}}}).encode()
    config = write(user / ".claude.json", content)
    shown = cli("connect", "claude", "--hooks", "--dry-run", "--json").stdout
    assert [file["action"] for file in json.loads(shown)["files"]] == ["updated", "created"]
    assert fake_token() not in shown
    assert snapshot(user) == {config: content}
    config.write_bytes(content[:-1])
    assert "Nothing was changed" in cli("connect", "claude", status=2).stderr
