import json
import re
import string
from base64 import b64decode, b64encode
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from faults.mutation import at, places, replaced
from hypothesis import assume, given, settings, strategies as st

from memsieve import InvalidInputError, Sieve
from memsieve.domain.certificates import AmbiguousJsonError, parse_document
from memsieve.erasure.certificate.hashing import signed_bytes
from memsieve.erasure.certificate.signing_keys import key_id, to_pem

TEXT = st.text(st.characters(), max_size=8)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


def near_misses(value):
    """The same value retyped, and with a part added, removed, moved or changed."""
    yield from (None, [value], {"value": value}, json.dumps(value))
    if isinstance(value, int):
        yield from (value + 1, value - 1, float(value), bool(value), value + 2**64)
    elif isinstance(value, str):
        yield from (value.upper(), value[:-1], f"{value}\n", f" {value}", f"{value}\ud800")
        yield from (value[:i] + "01"[c == "0"] + value[i + 1 :] for i, c in enumerate(value))
    elif isinstance(value, list):
        yield from (value[::-1], value + value[-1:], [*value, ""], value[1:], value[:-1])
    elif isinstance(value, dict):
        yield from (value | {"note": None}, value | {"certificate": value})
        yield from ({k: v for k, v in value.items() if k != gone} for gone in value)


def edits(document):
    for path in places(document):
        for value in near_misses(at(document, path)):
            if json.dumps(value) != json.dumps(at(document, path)):
                yield path, replaced(document, path, value)


def test_what_version_1_issued_still_verifies(frozen):
    assert Sieve.verify(frozen.certificate, frozen.pem, frozen.receipt).valid
    assert Sieve.verify(frozen.ledger, frozen.pem, frozen.receipt).valid


def test_the_order_of_keys_and_the_spacing_of_a_file_do_not_matter(frozen):
    text = json.dumps(frozen.certificate, sort_keys=True, indent=7)
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        document = parse_document(text.encode(encoding))
        assert Sieve.verify(document, frozen.pem.replace("\n", "\r\n")).valid


def test_every_small_edit_to_every_field_fails(frozen):
    for path, edited in edits(frozen.certificate):
        assert not Sieve.verify(edited, frozen.pem).valid, path


@settings(max_examples=200)
@given(data=st.data(), value=JSON, new_key=st.none() | TEXT)
def test_any_value_put_anywhere_fails(frozen, data, value, new_key):
    path = data.draw(st.sampled_from(list(places(frozen.certificate))))
    if new_key is not None and isinstance(at(frozen.certificate, path), dict):
        path = (*path, new_key)
    edited = replaced(frozen.certificate, path, value)
    assume(json.dumps(edited) != json.dumps(frozen.certificate))
    assert Sieve.verify(edited, frozen.pem).failed


@given(value=JSON)
def test_arbitrary_json_fails_and_never_raises(frozen, value):
    for document in (value, {"certificate": value}, {"certificates": value}):
        assert not Sieve.verify(document, frozen.pem).valid
    assert Sieve.verify(frozen.certificate, frozen.pem, [value]).failed == ["receipt"]


def test_json_nested_too_deeply_fails_and_never_raises(frozen):
    deep = {}
    for _ in range(5000):
        deep = {"a": deep}
    assert Sieve.verify(frozen.certificate | {"checked": deep}, frozen.pem).failed == ["format"]
    receipt = replaced(frozen.receipt, ("request", "value"), deep)
    assert Sieve.verify(frozen.certificate, frozen.pem, receipt).failed == ["receipt"]
    with pytest.raises(InvalidInputError):
        parse_document("[" * 100_000)


def test_a_signature_has_one_spelling(frozen):
    signature = frozen.certificate["signature"]
    spellings = {f"{signature[:-3]}{c}==" for c in string.ascii_letters + string.digits + "+/"}
    same_bytes = {each for each in spellings if b64decode(each) == b64decode(signature)}
    assert len(same_bytes) == 16
    for spelling in same_bytes - {signature} | {signature[:-2], f"{signature}="}:
        edited = frozen.certificate | {"signature": spelling}
        assert Sieve.verify(edited, frozen.pem).failed == ["format"]


def test_a_key_given_twice_is_refused_at_any_depth(frozen):
    text = json.dumps(frozen.certificate)
    for key in ('"verdict":', '"leaks":'):
        with pytest.raises(AmbiguousJsonError):
            parse_document(text.replace(key, f"{key} 0, {key}", 1))


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ({"verdict": "incomplete"}, ["signature"]),
        ({"merkle_root": "0" * 64}, ["merkle_root", "signature"]),
        ({"key_id": "0" * 64}, ["key"]),
        ({"removed": 3.0}, ["format"]),
        ({"version": 2, "new_field": 1}, ["version"]),
    ],
)
def test_the_failing_step_is_named(frozen, change, failed):
    assert Sieve.verify(frozen.certificate | change, frozen.pem).failed == failed


def test_a_certificate_signed_anew_is_valid_only_to_those_who_trust_that_key(frozen):
    key = Ed25519PrivateKey.generate()
    forged = frozen.certificate | {"removed": 99, "key_id": key_id(key.public_key())}
    forged["signature"] = b64encode(key.sign(signed_bytes(forged))).decode()
    assert Sieve.verify(forged, to_pem([key.public_key()])).valid
    assert Sieve.verify(forged, frozen.pem).failed == ["key"]


def test_text_without_a_usable_public_key_is_bad_input(frozen):
    for pem in ("", "hello", frozen.pem.replace("MCow", "AAAA")):
        with pytest.raises(InvalidInputError, match="public key"):
            Sieve.verify(frozen.certificate, pem)


def test_an_edited_receipt_fails_unless_it_only_leaves_evidence_out(frozen):
    for path, edited in edits(frozen.receipt):
        if edited is not None:
            shortened = path == ("evidence",) and edited["evidence"] in (
                frozen.receipt["evidence"][1:],
                frozen.receipt["evidence"][:-1],
            )
            failed = Sieve.verify(frozen.certificate, frozen.pem, edited).failed
            assert failed == ([] if shortened else ["receipt"]), path


def test_a_receipt_fits_no_other_certificate_and_evidence_cannot_pose_as_the_request(frozen):
    other = frozen.ledger["certificates"][0]
    relabelled = frozen.receipt | {"certificate_id": other["id"]}
    assert Sieve.verify(other, frozen.pem, relabelled).failed == ["receipt"]
    posing = frozen.receipt | {"request": frozen.receipt["evidence"][0], "evidence": []}
    assert Sieve.verify(frozen.certificate, frozen.pem, posing).failed == ["receipt"]


def test_the_reply_of_an_erasure_must_agree_with_its_certificate(frozen):
    reply = {
        "verdict": "verified",
        "after": {"probes": 15, "leaks": 0, "results": []},
        "certificate": frozen.certificate,
        "receipt": frozen.receipt,
    }
    assert Sieve.verify(reply, frozen.pem).valid
    incomplete = {"certificate": frozen.ledger["certificates"][0], "receipt": None}
    assert Sieve.verify(reply | incomplete, frozen.pem).failed == ["reply"]
    assert Sieve.verify(reply | {"receipt": {}}, frozen.pem).failed == ["receipt"]


@pytest.mark.parametrize(
    ("order", "failed"),
    [
        ([1], ["1:position", "1:link"]),
        ([1, 0], ["1:position", "1:link", "2:position", "2:link"]),
        ([0, 1, 1], ["3:position", "3:link"]),
        ([], ["empty"]),
    ],
)
def test_an_exported_ledger_fails_with_an_entry_dropped_moved_or_repeated(frozen, order, failed):
    entries = [frozen.ledger["certificates"][index] for index in order]
    assert Sieve.verify(frozen.ledger | {"certificates": entries}, frozen.pem).failed == failed


def test_the_verifier_in_the_manual_agrees_with_ours(frozen):
    manual = (Path(__file__).parents[3] / "docs/reference/formats.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(import base64.*?)```", manual, re.DOTALL)[1], names)
    names["verify"](frozen.certificate, frozen.pem.encode())
    with pytest.raises(names["InvalidSignature"]):
        names["verify"](frozen.certificate | {"removed": 0}, frozen.pem.encode())
