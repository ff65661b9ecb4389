"""A check report as SARIF 2.1.0, which code-scanning services display."""

from pathlib import Path
from urllib.parse import quote

from memsieve.domain.findings import CheckReport, Finding

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_RULES = {
    "secret": ("error", "An instruction file holds a credential."),
    "injection": ("error", "An instruction file holds text that tries to take over an agent."),
    "staleness": ("warning", "An instruction names a path or command that does not exist."),
    "contradiction": ("warning", "Two instructions that apply together conflict."),
}


def to_sarif(report: CheckReport) -> dict[str, object]:
    rules = [
        {"id": check, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}}
        for check, (level, text) in _RULES.items()
    ]
    notifications = [{"level": "warning", "message": {"text": text}} for text in report.warnings]
    run = {
        "tool": {"driver": {"name": "memsieve", "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(finding) for finding in report.findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(finding: Finding) -> dict[str, object]:
    path = Path(finding.file)
    uri = path.as_uri() if path.is_absolute() else quote(finding.file, errors="surrogateescape")
    location = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line}}
    return {
        "ruleId": finding.check,
        "level": _RULES[finding.check][0],
        "message": {"text": finding.reason},
        "locations": [{"physicalLocation": location}],
    }
