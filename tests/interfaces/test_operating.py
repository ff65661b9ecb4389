"""What an operator relies on: metrics, logs, a shared signing key and a clean stop."""

import json
import logging
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time

import anyio
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from prometheus_client.parser import text_string_to_metric_families

from memsieve import ConflictError, Sieve, StoreError
from memsieve.interfaces import logs
from memsieve.interfaces.rest.app import create_app

pytestmark = pytest.mark.embedded

NAME = "Zofia Quenneville"


def private_pem():
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return Ed25519PrivateKey.generate().private_bytes(*form, serialization.NoEncryption()).decode()


def test_metrics_count_requests_by_pattern_and_need_a_key_of_the_default_namespace(server):
    client = server.client(server.key("scraper", "reader"))
    for path in ("/memories/zofia", "/memories/quenneville", "/no/such/zofia"):
        client.get(path)
    text = client.get("/metrics").text

    samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
    counts = {s.labels["route"]: s.value for s in samples if s.name == "memsieve_requests_total"}
    assert counts == {"/memories/{memory_id}": 2, "none": 1}
    assert "zofia" not in text
    assert server.client().get("/metrics").status_code == 401
    tenant = server.client(server.key("boss", "admin", namespace="acme"))
    assert tenant.get("/metrics").status_code == 403


@pytest.mark.skipif(os.name != "posix", reason="SIGTERM is a POSIX matter")
def test_a_stopped_server_finishes_its_request_and_logs_json_without_the_text(sieve, tmp_path):
    key = sieve.create_key("bot", "writer").key
    body = json.dumps({"text": f"{NAME} owns the kiln."}).encode()
    process = subprocess.Popen(
        [sys.executable, "-m", "memsieve", "serve", "--port", "0"],
        env=os.environ | {"MEMSIEVE_LOG_FORMAT": "json"},
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )
    try:
        banner = json.loads(process.stderr.readline())["message"]
        address = ("127.0.0.1", int(re.search(r"127.0.0.1:(\d+)", banner)[1]))
        with socket.create_connection(address, timeout=120) as caller:
            caller.sendall(
                f"POST /remember HTTP/1.1\r\nHost: localhost\r\nX-API-Key: {key}\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
                "Expect: 100-continue\r\n\r\n".encode()
            )
            assert b"100 Continue" in caller.recv(1024)
            process.send_signal(signal.SIGTERM)
            caller.sendall(body)
            reply = caller.makefile("rb").read().decode()
        logged = process.communicate(timeout=60)[1].splitlines()
    finally:
        process.kill()

    assert [line for line in logged if not line.startswith("{")] == []
    lines = list(map(json.loads, logged))
    assert (process.returncode, reply.split()[1]) == (0, "200")
    (request,) = [line for line in lines if line["message"] == "request"]
    assert (request["route"], request["status"]) == ("/remember", 200)
    assert f"x-request-id: {request['id']}" in reply
    assert "Quenneville" not in str(lines)


def test_a_stopping_server_waits_for_the_models_that_it_is_loading(sieve, monkeypatch):
    stopping, loaded = threading.Event(), threading.Event()

    def load():
        stopping.wait()
        time.sleep(0.2)
        loaded.set()

    async def start_and_stop(app):
        async with app.router.lifespan_context(app):
            stopping.set()

    monkeypatch.setattr(sieve, "warm_up", load)
    anyio.run(start_and_stop, create_app(sieve))
    assert loaded.is_set()


@pytest.mark.parametrize("formatter", [logs._Text(), logs._Json()])
def test_a_logged_failure_names_its_place_and_not_the_text_that_it_quotes(formatter):
    try:
        int(NAME)
    except ValueError:
        record = logging.makeLogRecord({"msg": "It failed.", "exc_info": sys.exc_info()})
    line = formatter.format(record)
    assert "ValueError" in line
    assert "test_operating.py" in line
    assert NAME not in line


@pytest.mark.parametrize("form", ["text", "one line", "file"])
def test_servers_with_one_signing_key_verify_each_others_certificates(
    sieve, tmp_path, monkeypatch, form
):
    pem = private_pem()
    (tmp_path / "key.pem").write_text(pem)
    forms = {"text": pem, "one line": pem.replace("\n", "\\n"), "file": str(tmp_path / "key.pem")}
    monkeypatch.setenv("MEMSIEVE_SIGNING_KEY", forms[form])
    with Sieve.open(tmp_path / "a") as first, Sieve.open(tmp_path / "b") as second:
        first.remember(f"{NAME} ordered a lamp.", kind="record", person="c-1")
        certificate = first.erase(NAME, person="c-1").certificate
        assert second.verify_certificate(certificate).valid
        assert not sieve.verify_certificate(certificate).valid
        with pytest.raises(ConflictError, match="signing_key"):
            first.rotate_signing_key()
        monkeypatch.setenv("MEMSIEVE_SIGNING_KEY", private_pem() + first.public_key())
    with Sieve.open(tmp_path / "b") as rotated:
        assert rotated.verify_certificate(certificate).valid


def test_a_signing_key_that_cannot_sign_stops_an_erasure_before_it_starts(sieve, monkeypatch):
    sieve.remember(f"{NAME} ordered a lamp.", kind="record", person="c-1")
    monkeypatch.setenv("MEMSIEVE_SIGNING_KEY", "no-such-file.pem")
    with Sieve.open() as misconfigured, pytest.raises(StoreError, match="signing_key"):
        misconfigured.erase(NAME, person="c-1")
    assert len(sieve.memories().memories) == 1
