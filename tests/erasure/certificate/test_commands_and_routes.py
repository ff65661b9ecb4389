import json

import pytest
from typer.testing import CliRunner

from memsieve import InvalidInputError
from memsieve.interfaces.cli.app import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setattr("memsieve.interfaces.logs.configure_logging", lambda *_: None)

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout

    return invoke


@pytest.mark.embedded
def test_verify_needs_no_home_and_makes_none(cli, frozen, home):
    key = ("--public-key", frozen.folder / "public-keys.pem")
    receipt = ("--receipt", frozen.folder / "receipt.json")
    done = cli("verify", frozen.folder / "certificate.json", *key, *receipt)
    assert "has the verdict verified" in done.stdout
    assert "cannot read" in cli("verify", "missing.json", *key, status=2).stderr
    assert not home.exists()


def test_verify_exits_1_and_names_the_failing_step(run, frozen, tmp_path):
    file, key = tmp_path / "file.json", ("--public-key", frozen.folder / "public-keys.pem")
    text = json.dumps(frozen.certificate)
    for edited, step in (
        (text.replace('"removed": 3', '"removed": 4'), "signature"),
        (text.replace("{", '{"verdict": "incomplete", ', 1), "format"),
        (json.dumps({"certificates": [frozen.certificate]}), "position"),
        ("null", "format"),
    ):
        file.write_text(edited, encoding="utf-8")
        assert f"{step}: " in run("verify", file, *key, status=1)
    certificate = frozen.folder / "certificate.json"
    result = run("verify", certificate, *key, "--receipt", file, "--json", status=1)
    assert json.loads(result) == {"valid": False, "failed": ["receipt"]}


@pytest.mark.parametrize("content", [b"", b"{", b"\xff\x00\xfe", b'{"removed": NaN}'])
def test_a_file_that_is_not_json_or_not_pem_is_bad_input(run, frozen, tmp_path, content):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InvalidInputError, match="not JSON"):
        run("verify", "bad", "--public-key", frozen.folder / "public-keys.pem")
    with pytest.raises(InvalidInputError, match="no Ed25519 public key"):
        run("verify", frozen.folder / "certificate.json", "--public-key", "bad")


def test_what_the_commands_print_verifies_after_a_rotation(run, sieve, certify, tmp_path):
    first = certify().certificate["id"]
    assert run("certificates", "rotate-key") == sieve.public_key()
    certify()
    (tmp_path / "keys.pem").write_text(run("certificates", "public-key"), encoding="utf-8")
    for command in (["export"], ["list", "--json"], ["show", first]):
        (tmp_path / "out.json").write_text(run("certificates", *command), encoding="utf-8")
        assert "Valid" in run("verify", "out.json", "--public-key", "keys.pem")
    assert first in run("certificates", "list")
    assert run("certificates", "show", first, "--html") == sieve.certificate_page(first)
    exported = run("certificates", "export", "--format", "csv")
    assert exported.splitlines() == sieve.certificates_csv().splitlines()


def test_anyone_gets_the_public_key_and_a_verification(server, certify, frozen):
    certificate, http = certify().certificate, server.client()

    def verify(body):
        headers = {"Content-Type": "application/json"}
        return http.post("/certificates/verify", content=body, headers=headers)

    body = json.dumps({"certificate": certificate})
    assert http.get("/certificates/public-key").text == server.sieve.public_key()
    assert verify(body).json() == {"valid": True, "failed": []}
    for edited, step in (
        (body.replace("verified", "incomplete"), "signature"),
        (body.replace('"mode":', '"mode": "record", "mode":'), "format"),
        (body.replace("Backups", "\\ud800"), "format"),
        (json.dumps({"certificate": frozen.certificate}), "key"),
        ('{"certificate": [7]}', "format"),
    ):
        assert verify(edited).json() == {"valid": False, "failed": [step]}
    assert [verify(bad).status_code for bad in ("{}", "{", "")] == [422] * 3


def test_the_ledger_is_served_to_admins_alone(server, certify):
    certificate = certify().certificate
    admin, writer = server.client(server.key("boss", "admin")), server.client(server.key("bot"))
    one = f"/certificates/{certificate['id']}"
    for path, media_type in (
        ("/certificates", "application/json"),
        ("/certificates?format=csv", "text/csv"),
        (one, "application/json"),
        (f"{one}?format=html", "text/html"),
    ):
        assert admin.get(path).headers["content-type"].startswith(media_type)
        assert certificate["id"] in admin.get(path).text
        assert [http.get(path).status_code for http in (writer, server.client())] == [403, 401]
    assert admin.get(one).json() == certificate
    assert admin.get("/certificates/cert_0").status_code == 404
    assert admin.get("/certificates?format=xml").status_code == 422
