"""A check report as workflow commands, which GitHub Actions shows on the lines concerned."""

from collections.abc import Iterator

from memsieve.domain.findings import CheckReport

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def to_annotations(report: CheckReport) -> Iterator[str]:
    for finding in report.findings:
        file = finding.repository_path or finding.file
        fields = {"title": f"memsieve ({finding.check})", "file": file, "line": finding.line}
        if finding.column and finding.name:
            fields |= {"col": finding.column, "endColumn": finding.column + len(finding.name)}
        listed = ",".join(
            f"{key}={str(each).translate(_IN_PROPERTY)}" for key, each in fields.items()
        )
        # The log shows only the message, so that names the place too.
        message = f"{file}:{finding.line}: {finding.check}: {finding.reason}"
        yield f"::error {listed}::{message.translate(_IN_MESSAGE)}"
    for warning in report.warnings:
        yield f"::warning title=memsieve::{warning.translate(_IN_MESSAGE)}"
