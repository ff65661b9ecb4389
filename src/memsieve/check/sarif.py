"""A check report as SARIF 2.1.0, which code-scanning services display."""

from pathlib import Path
from urllib.parse import quote

from memsieve.domain.findings import CheckReport, Finding

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_RULES = {
    "secret": ("error", "An instruction file holds a credential."),
    "injection": ("error", "An instruction file holds text that tries to take over an agent."),
    "staleness": ("warning", "An instruction names something that the repository no longer has."),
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
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in report.findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(finding: Finding) -> dict[str, object]:
    file = finding.repository_path or finding.file
    path = Path(file)
    artifact = {
        "uri": path.as_uri() if path.is_absolute() else quote(file, errors="surrogateescape")
    }
    region = {"startLine": finding.line}
    if finding.column and finding.name:
        region |= {"startColumn": finding.column, "endColumn": finding.column + len(finding.name)}
    result: dict[str, object] = {
        "ruleId": finding.check,
        "level": _RULES[finding.check][0],
        "message": {"text": finding.reason},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
    }
    if finding.replacement:
        edit = {"deletedRegion": region, "insertedContent": {"text": finding.replacement}}
        result["fixes"] = [
            {
                "description": {"text": f"Replace with `{finding.replacement}`."},
                "artifactChanges": [{"artifactLocation": artifact, "replacements": [edit]}],
            }
        ]
    return result
