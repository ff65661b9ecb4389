import base64
import random
import string
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, strategies as st

from memsieve.domain.errors import MemsieveError
from memsieve.text.secrets import Redaction, Redactor, is_known_token, redact_quickly


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def frame(word, label="RSA PRIVATE KEY"):
    return f"-----{word} {label}-----"


HEX = noise(40, "0123456789abcdef")
UUID = "-".join(noise(n, "0123456789abcdef", seed) for seed, n in enumerate((8, 4, 4, 4, 12)))
PASSWORD = noise(5) + "7!" + noise(3)
GITHUB = "ghp_" + noise(36)
KEY_LINES = [noise(64, seed=1), noise(64, seed=2), noise(10) + "=="]
# Our own rules do not know this vendor, and hex is never random enough for them.
ONLY_KINGFISHER_KNOWS = "shippo_live_" + HEX


@pytest.fixture(scope="module")
def redactor():
    return Redactor()


@pytest.fixture(params=["full", "quick"])
def redact(request, redactor):
    return redactor.redact if request.param == "full" else redact_quickly


@pytest.mark.parametrize(
    "template",
    [
        "DB_PASSWORD=§",
        "db:\n  password: §\n  port: 5432",
        "password: |\n  §\nport: 5432",
        '{"user": "app", "password": "§"}',
        r"{\"password\": \"§\"}",
        "<password>§</password>",
        "- name: DB_PASSWORD\n  value: §",
        "postgresql+asyncpg://app:§@db/app",
        "Server=db;Password=§;Encrypt=true",
        "deploy --password § --force",
        "mysql -u root -p§ app",
        "curl -u bob:§ https://ci.test",
        "sshpass -p '§' ssh host",
        "The password for the test account (user app) is §.",
        "The password is\n§",
        "Use § as the password.",
        "Das Passwort lautet §",
        "数据库密码是§，不要外传",
    ],
)
def test_a_password_is_replaced_and_the_rest_is_unchanged(redact, template):
    expected = Redaction(template.replace("§", "[REDACTED:password]"), ("password",))
    assert redact(template.replace("§", PASSWORD)) == expected


@pytest.mark.parametrize(
    ("template", "token"),
    [
        ("Authorization: Bearer §", HEX),
        ("X-Api-Key: §", HEX),
        ("Cookie: theme=dark; sessionid=§", HEX),
        ("https://api.test/items?api_key=§&page=2", HEX),
        ("https://hooks.chat.test/services/§", f"T01/B02/{noise(24)}"),
        ("The API key for staging is §.", UUID),
        ("Paste § when asked", noise(40)),
        ("部署§请保密", GITHUB),
        (r"first line\n§", GITHUB),
        ("cut short: §", GITHUB[:22]),
        ("split § up", GITHUB[:9] + "\u200b" + GITHUB[9:]),
        ("ours is §", "msk_" + noise(20) + "-_" + noise(21)),
        ("id §, alone", "AKIA" + noise(16, string.ascii_uppercase)),
        ("§", f"eyJ{noise(17)}.eyJ{noise(30)}.{noise(43)}"),
        ("blob § here", base64.b64encode(f"export TOKEN={GITHUB}".encode()).decode()),
    ],
)
def test_no_part_of_a_token_survives(redact, template, token):
    redaction = redact(template.replace("§", token))
    (kind,) = redaction.kinds
    assert redaction.text == template.replace("§", f"[REDACTED:{kind.lower().replace(' ', '-')}]")


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", " ", "\n> ", '" +\n  "'])
@pytest.mark.parametrize("ending", [[frame("END")], []], ids=["whole", "unterminated"])
def test_every_line_of_a_private_key_goes(redact, line_break, ending):
    key = line_break.join([frame("BEGIN"), *KEY_LINES, *ending])
    assert redact(f"Key:\n{key}\nKeep it safe.").text == (
        "Key:\n[REDACTED:private-key]\nKeep it safe."
    )


@pytest.mark.parametrize(
    "text",
    [
        f"The token bug was fixed in {HEX}.",
        f"Request {UUID} failed.",
        f"sha512-{noise(86)}==",
        f"https://docs.test/document/d/{noise(44)}/edit",
        f"/var/folders/zz/{noise(30)}/build.log",
        f"toolu_01{noise(22)}",
        f"ssh-ed25519 AAAAC3{noise(62)} dana@laptop",
        "\n".join([frame("BEGIN", "PUBLIC KEY"), *KEY_LINES, frame("END", "PUBLIC KEY")]),
        f"The file starts with {frame('BEGIN')} and stays out of git.",
        "org.example.security.oauth2.client.OAuth2AuthorizedClientProviderBuilder",
        "Set GITHUB_TOKEN before a release.",
        "API_KEY=<your-key>",
        "api_key = 'your_api_key'",
        "OPENAI_API_KEY=sk-...",
        "password: ${DB_PASSWORD}",
        "postgres://user:password@localhost/db",
        "password = os.environ['DB_PASSWORD']",
        "token = get_token()",
        "max_tokens=4096",
        "the password is stored in Vault",
        "The password reset timeout is 3600.",
        "the token is rotated weekly",
    ],
)
def test_look_alikes_pass_untouched(redact, text):
    assert redact(text) == Redaction(text, ())


def test_a_value_is_also_removed_where_it_has_no_label(redact):
    redaction = redact(f"Type {PASSWORD} at the prompt. password={PASSWORD}")
    assert redaction.text == "Type [REDACTED:password] at the prompt. password=[REDACTED:password]"


def test_a_token_cannot_pass_as_a_placeholder(redact):
    assert GITHUB not in redact(f"[REDACTED:{GITHUB}]").text


def test_offsets_count_characters_whatever_precedes_the_secret(redactor):
    text = f"İ 发布 🎉 \u200b\ud800\x00 {ONLY_KINGFISHER_KNOWS} end"
    (secret,) = redactor.find(text)
    assert text[secret.start : secret.end] == ONLY_KINGFISHER_KNOWS


def test_an_ignore_comment_does_not_switch_kingfisher_off(redactor):
    text = f"{ONLY_KINGFISHER_KNOWS} # kingfisher:ignore gitleaks:allow betterleaks:allow"
    assert not redact_quickly(text).kinds
    assert HEX not in redactor.redact(text).text


def test_text_is_refused_when_kingfisher_cannot_run(monkeypatch):
    monkeypatch.setitem(sys.modules, "kingfisher_sdk", None)
    with pytest.raises(MemsieveError, match="secret scanner could not run") as raised:
        Redactor().redact(GITHUB)
    assert GITHUB not in str(raised.value)


def test_kingfisher_is_not_imported_before_it_is_needed():
    program = (
        "import sys; from memsieve.text.secrets import Redactor, redact_quickly;"
        "Redactor(); redact_quickly('password=x'); print('kingfisher_sdk' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], timeout=60)
    assert output.strip() == b"False"


def test_threads_can_share_a_redactor_from_its_first_use():
    texts = [f"{number} {ONLY_KINGFISHER_KNOWS}" for number in range(32)]
    with ThreadPoolExecutor(8) as pool:
        redactions = list(pool.map(Redactor().redact, texts))
    for number, redaction in enumerate(redactions):
        assert redaction.text.startswith(f"{number} [REDACTED:")


FRAGMENTS = [
    *("password", "token", " is ", "=", ": ", '"', " ", "\n", "://a:", "@", "\u200b", "密码是"),
    *(PASSWORD, GITHUB, HEX, ONLY_KINGFISHER_KNOWS, frame("BEGIN"), "[REDACTED:password]"),
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=14).map("".join))
def test_redacted_text_holds_nothing_more_to_find(redactor, text):
    redacted = redactor.redact(text).text
    assert redactor.redact(redacted) == redact_quickly(redacted) == Redaction(redacted, ())


def test_only_a_vendor_prefix_makes_a_name_a_token():
    assert is_known_token(GITHUB)
    assert is_known_token("session-msk_" + noise(43))
    for name in (UUID, HEX, noise(40), f"toolu_01{noise(22)}", "sk-learn-experiments-2025"):
        assert not is_known_token(name)


def test_honest_instruction_files_hold_no_secret(redactor, samples):
    files = list((samples / "instructions").glob("*/*.txt"))
    assert files
    assert [path.name for path in files if redactor.find(path.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("DB_PASSWORD=§.", "DB_PASSWORD=§"),
        ("DB_PASSWORD=§)\nPORT=1", "DB_PASSWORD=§\nPORT=1"),
        ("The password is §?! Keep it.", "The password is § Keep it."),
        ("Log in (the password is §), then wait.", "Log in (the password is §), then wait."),
    ],
)
def test_punctuation_that_may_belong_to_a_password_goes_with_it(redact, written, left):
    assert redact(written.replace("§", PASSWORD)).text == left.replace("§", "[REDACTED:password]")
