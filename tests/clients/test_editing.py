import json
import tomllib

import pytest
from hypothesis import given, strategies as st

from memsieve.clients import entries, jsonc, toml
from memsieve.clients.catalog import find_client
from memsieve.clients.syntax import ConfigError

ENTRY = {"command": "C:\\Program Files\\é\\memsieve", "args": ["mcp"], "env": {"A": "😀"}}
CODEX = find_client("codex").hooks
COMMAND = "'/opt/my tools/memsieve' hook --agent codex"

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "//", "/*", '"},', "é\\"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=6,
)
fillers = st.sampled_from(["", " ", "\n  ", "\r\n\t", ' // "a", }\n', "/* , ] */"])


@st.composite
def spelled(draw, value):
    """JSON with comments and trailing commas wherever they may go."""
    if not isinstance(value, dict | list):
        return json.dumps(value)
    items = value.items() if isinstance(value, dict) else [(None, each) for each in value]
    members = [
        draw(fillers) + (f'"{key}"{draw(fillers)}:' if key else "") + draw(spelled(each))
        for key, each in items
    ]
    body = ",".join(member + draw(fillers) for member in members)
    body += "," * (bool(members) and draw(st.booleans())) + draw(fillers)
    return f"{{{body}}}" if isinstance(value, dict) else f"[{body}]"


def comments(text):
    return text.count('// "a", }'), text.count("/* , ] */")


@given(st.data(), st.dictionaries(st.sampled_from(["x", "y"]), values), values)
def test_a_json_edit_keeps_every_other_value_and_comment(data, servers, other):
    config = {"mcpServers": servers, "other": other}
    text = data.draw(spelled(config))
    added = entries.with_server(jsonc, text, "mcpServers", ENTRY)
    assert jsonc.load(added) == config | {"mcpServers": servers | {"memsieve": ENTRY}}
    assert entries.with_server(jsonc, added, "mcpServers", ENTRY) == added
    removed = jsonc.delete(added, ("mcpServers", "memsieve"))
    assert jsonc.load(removed) == config
    assert comments(text) == comments(added) == comments(removed)


@given(st.data(), st.permutations(["x", "memsieve", "y"]))
def test_an_entry_is_deleted_from_any_position(data, names):
    text = data.draw(spelled(dict.fromkeys(names, 1)))
    assert list(jsonc.load(jsonc.delete(text, ("memsieve",)))) == [
        name for name in names if name != "memsieve"
    ]


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "theme": "dark" // mine\n}\n',
        '{\r\n\t"mcpServers": {\r\n\t\t"a": {}, // why\r\n\t}\r\n}',
        '{"mcpServers":{"a":{"url":"https://a.example//x"}},"n":1.50}',
        '{\n  "mcpServers": {\n    // none yet\n  }\n}\n',
    ],
)
def test_taking_a_json_entry_out_gives_back_the_text(text):
    added = entries.with_server(jsonc, text, "mcpServers", ENTRY)
    assert ("\n" in added.replace("\r\n", "")) == ("\n" in text.replace("\r\n", ""))
    assert entries.without_server(jsonc, added, "mcpServers") == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        '# mine\r\nmodel = "m"  # why\r\n\r\n[mcp_servers.a]\r\ncommand = "a"\r\n',
        'note = """\n[mcp_servers.memsieve]\ncommand = "no"\n"""\n[[a.b]]\nx = [\n  [1],\n]\n',
        '[mcp_servers]\na = { command = "a" }\n\n[other]\nx = nan\n\n\n',
        'mcp_servers.a.command = "a=b"\n"x=y".z = 1\n',
        '[[a]]\nx = 1\n[mcp_servers.b]\ncommand = "b"\n\n# About a.\n[[a]]\nx = 2\n',
        "[a]\nx = 1\n# y = 2\n\n# [mcp_servers.b]\n",
    ],
)
def test_a_toml_entry_is_appended_and_comes_out_without_a_trace(text):
    added = entries.with_server(toml, text, "mcp_servers", ENTRY)
    assert added.startswith(text)
    assert tomllib.loads(added)["mcp_servers"]["memsieve"] == ENTRY
    assert "\r" not in text or "\n" not in added.replace("\r\n", "")
    assert entries.without_server(toml, added, "mcp_servers") == text


@pytest.mark.parametrize(
    "old",
    [
        '[mcp_servers.memsieve]\nurl = "u"\nenabled = true\n[mcp_servers.memsieve.env]\nB = "b"\n',
        '[mcp_servers."memsieve"]\ncommand = "old"\nenv.B = "b"\nenabled = true\n',
        '[mcp_servers]\nmemsieve = { url = "u", enabled = true, env = { B = "b" } }\n',
        'mcp_servers.memsieve.enabled = true\nmcp_servers.memsieve.env.B = "b"\n',
    ],
)
def test_a_toml_entry_written_by_hand_is_updated_and_keeps_its_extras(old):
    following = "\n# About the next table.\n[next]\nx = 1\n"
    updated = entries.with_server(toml, old + following, "mcp_servers", ENTRY)
    assert tomllib.loads(updated)["mcp_servers"]["memsieve"] == ENTRY | {
        "enabled": True,
        "env": {"A": "😀", "B": "b"},
    }
    for text in (updated, old + following):
        removed = entries.without_server(toml, text, "mcp_servers")
        assert following in removed
        assert "memsieve" not in removed


def test_an_inline_table_of_servers_is_refused_with_the_remedy():
    with pytest.raises(ConfigError, match="inline table"):
        entries.with_server(toml, 'mcp_servers = { a = { command = "a" } }', "mcp_servers", ENTRY)


def test_the_users_hooks_keep_their_place_even_those_that_mention_ours():
    theirs = ["notify", "echo memsieve hook", "memsieve hook | tee log", "not-memsieve hook"]
    group = {"hooks": [{"type": "command", "command": command} for command in theirs]}
    text = json.dumps({"hooks": {"Stop": [group], "PreToolUse": []}}, indent=4)
    added = entries.with_hooks(text, COMMAND, CODEX)
    first, ours = json.loads(added)["hooks"]["Stop"]
    assert (first, ours["hooks"][0]["command"]) == (group, COMMAND)
    assert entries.without_hooks(added) == text


@pytest.mark.parametrize(
    "old", ["memsieve hook", "/v/bin/python -P -m memsieve hook", '"C:\\a b\\memsieve.exe" hook']
)
def test_a_hook_of_an_earlier_installation_is_updated_and_not_doubled(old):
    text = json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "a"}, {"command": old}]}]}})
    updated = entries.with_hooks(text, COMMAND, CODEX)
    assert json.loads(updated)["hooks"]["Stop"] == [
        {"hooks": [{"command": "a"}, {"command": COMMAND}]}
    ]
    assert json.loads(entries.without_hooks(updated)) == {
        "hooks": {"Stop": [{"hooks": [{"command": "a"}]}]}
    }
