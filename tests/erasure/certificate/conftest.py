import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from memsieve.domain.certificates import Statement
from memsieve.erasure.certificate.issuing import issue

STATEMENT = {
    "verdict": "verified",
    "mode": "person",
    "removed": 2,
    "redacted": 3,
    "ambiguous": 0,
    "before": {"probes": 15, "leaks": 15},
    "after": {"probes": 15, "leaks": 0},
    "checked": ["Every table"],
    "not_covered": ["Backups"],
    "agents_handed": ["support-bot"],
}
REQUEST = {"name": "Ingrid Halvorsen", "identifiers": ["ingrid@fjord.example"]}
EVIDENCE = [{"query": "Where does Ingrid Halvorsen live?", "score": 0.25}, {"remaining": []}]


@pytest.fixture
def certify(sieve):
    """Issues a certificate, as the local admin or as `by`."""

    def run(by=sieve, evidence=EVIDENCE, **changes):
        with by._firewall.writing() as txn:
            statement = Statement(**STATEMENT | changes)
            return issue(txn, by.settings, statement, REQUEST, evidence, bytes(32))

    return run


@pytest.fixture(scope="session")
def frozen():
    """Issued by version 1, with a rotation between its two entries. Never make these anew."""
    folder = Path(__file__).parent / "v1"
    documents = {
        path.stem: json.loads(path.read_text(encoding="utf-8")) for path in folder.glob("*.json")
    }
    pem = (folder / "public-keys.pem").read_text(encoding="utf-8")
    return SimpleNamespace(folder=folder, pem=pem, **documents)
