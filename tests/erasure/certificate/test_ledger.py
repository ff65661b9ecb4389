import csv
import io
import json
import re
from contextlib import closing

import apsw
import pytest
from support import files_holding

from memsieve import ForbiddenError, InvalidInputError, NotFoundError, Sieve, StoreError


def tamper(home, sql):
    with closing(apsw.Connection(str(home / "memsieve.db"))) as db:
        db.execute(sql)


def test_a_certificate_verifies_with_its_receipt_and_is_kept_as_issued(sieve, certify):
    for issued in (certify(), certify(evidence=[])):
        certificate, receipt = json.loads(json.dumps([issued.certificate, issued.receipt]))
        assert Sieve.verify(certificate, sieve.public_key(), receipt).valid
        assert sieve.certificate(certificate["id"]) == certificate
        assert certificate["verdict"] == "verified"
    assert sieve.certificates().valid


def test_only_the_receipt_holds_the_person_or_a_salt(sieve, agent, certify, home):
    issued = certify(by=agent("olga-operator", "admin", namespace="tenant-petrov"))
    assert not re.search("(?i)ingrid|halvorsen|olga-|petrov", json.dumps(issued.certificate))
    assert issued.receipt["request"]["value"]["name"] == "Ingrid Halvorsen"
    assert files_holding(home, issued.certificate["id"])
    for trace in ("Halvorsen", "fjord.example", issued.receipt["request"]["salt"]):
        assert not files_holding(home, trace)


def test_the_same_request_never_gives_the_same_commitment(certify):
    issued = [certify(evidence=[{"same": 1}] * 2) for _ in range(2)]
    assert len({c for each in issued for c in each.certificate["commitments"]}) == 6


def test_evidence_without_a_canonical_form_is_refused_and_nothing_is_appended(sieve, certify):
    with pytest.raises(InvalidInputError, match="canonical"):
        certify(evidence=[{"score": float("nan")}])
    assert sieve.certificates().certificates == []


def test_each_namespace_has_a_ledger_of_its_own(sieve, agent, certify):
    other = agent("boss", "admin", namespace="other")
    first, theirs, second = certify(), certify(by=other), certify()
    assert sieve.certificates().certificates == [first.certificate, second.certificate]
    assert (theirs.certificate["position"], theirs.certificate["previous_hash"]) == (1, None)
    assert sieve.certificates().valid
    for certificate_id in (first.certificate["id"], "\ud800"):
        with pytest.raises(NotFoundError):
            other.certificate(certificate_id)


def test_only_an_admin_reads_the_ledger_but_anyone_verifies(agent, certify):
    certificate, writer = certify().certificate, agent("bot")
    for read in (writer.certificates, writer.certificates_csv):
        with pytest.raises(ForbiddenError):
            read()
    for read in (writer.certificate, writer.certificate_page):
        with pytest.raises(ForbiddenError):
            read(certificate["id"])
    assert writer.verify_certificate(certificate).valid


@pytest.mark.parametrize("sql", ["DELETE FROM certificates", "UPDATE certificates SET body = ''"])
@pytest.mark.embedded
def test_the_database_refuses_to_change_the_ledger(certify, home, sql):
    certify()
    with pytest.raises(apsw.ConstraintError, match="append-only"):
        tamper(home, sql)


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ("UPDATE certificates SET body = replace(body, 'person', 'record')", "2:signature 3:link"),
        ("UPDATE certificates SET body = '{'", "2:format 3:link"),
        ("DELETE FROM certificates", "2:position 2:link"),
    ],
)
@pytest.mark.embedded
def test_a_change_behind_the_databases_back_is_found(sieve, certify, home, change, failed):
    ids = [certify().certificate["id"] for _ in range(3)]
    triggers = "DROP TRIGGER certificates_keep; DROP TRIGGER certificates_stay"
    tamper(home, f"{triggers}; {change} WHERE position = 2")
    ledger = sieve.certificates()
    assert (ledger.valid, ledger.failed) == (False, failed.split())
    rows = list(csv.DictReader(io.StringIO(sieve.certificates_csv())))
    assert [row["valid"] for row in rows[:2]] == ["true", "false"]
    with pytest.raises((StoreError, NotFoundError)):
        sieve.certificate_page(ids[1])


@pytest.mark.parametrize(
    "change",
    [
        "body = replace(body, 'incomplete', 'verified')",
        "body = json_set(body, '$.verdict', 'verified', '$.key_id', printf('%064d', 0))",
        "position = 7",
    ],
)
@pytest.mark.embedded
def test_an_altered_entry_is_invalid_wherever_it_shows(sieve, certify, home, cli, change):
    issued = certify(verdict="incomplete").certificate["id"]
    tamper(home, f"DROP TRIGGER certificates_stay; UPDATE certificates SET {change}")
    assert [entry.is_invalid for entry in sieve.certificates().entries] == [True]
    assert "verdict" not in sieve.certificate(issued)
    (row,) = csv.DictReader(io.StringIO(sieve.certificates_csv()))
    assert (row["verdict"], row["valid"]) == ("invalid", "false")
    listed = cli("certificates", "list", status=1).stdout
    assert ("INVALID" in listed, "verified" in listed) == (True, False)
    assert "invalid" in cli("certificates", "show", issued, status=1).stderr


@pytest.mark.embedded
def test_a_certificate_whose_key_the_home_lacks_still_verifies_elsewhere(sieve, certify, home):
    issued, key = certify().certificate["id"], sieve.public_key()
    sieve.rotate_signing_key()
    (home / "signing" / "public-keys.pem").unlink()
    shown = sieve.certificate(issued)
    assert shown["failed"] == ["key"]
    assert Sieve.verify(shown, key).valid
    assert not Sieve.verify(shown | {"verdict": "verified"}, key).valid


@pytest.mark.embedded
def test_an_entry_cut_off_the_end_is_missed(sieve, home):
    sieve.remember("Wen Halloran holds a season pass.", kind="record", person="c3")
    sieve.erase("Wen Halloran", person="c3")
    tamper(home, "DROP TRIGGER certificates_keep; DELETE FROM certificates")
    assert sieve.certificates().failed == ["1:missing"]


def test_no_cell_of_the_csv_is_a_formula_whatever_the_separator(sieve, certify):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1", 'a,"=1', "a\n=1", "＝1"]
    for name in [*names, "plain-bot"]:
        certify(agents_handed=[name])
    text = sieve.certificates_csv()
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(text), delimiter=separator):
            assert not [cell for cell in row if cell.strip().startswith(tuple("=+-@＝"))]
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["agents_handed"].replace("'", "") for row in rows[:-1]] == names
    assert (rows[-1]["agents_handed"], rows[-1]["before_leaks"]) == ("plain-bot", "15")


def test_the_page_is_escaped_and_loads_nothing(sieve, certify):
    markup = '"><img src=x>{{ 7*7 }}'
    issued = certify(verdict=markup, mode=markup, checked=[markup], agents_handed=[markup])
    page = sieve.certificate_page(issued.certificate["id"])
    assert "&lt;img src=x&gt;{{ 7*7 }}" in page
    assert not re.search(r"<(img|script|link)|url\(|@import|https?:", page)
    assert issued.certificate["merkle_root"] in page


def test_the_page_of_a_failed_erasure_does_not_say_verified(sieve, certify):
    page = sieve.certificate_page(certify(verdict="incomplete").certificate["id"])
    assert "Erasure incomplete" in page
    assert "Erasure verified" not in page
