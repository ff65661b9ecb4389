"""`memsieve check`."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from memsieve.interfaces.cli import options, output


def check(
    paths: Annotated[list[Path] | None, Argument(help="Default: this folder.")] = None,
    report_format: Annotated[Literal["text", "json", "sarif"], Option("--format")] = "text",
    as_json: options.Json = False,
) -> None:
    """Check instruction files for dead paths and commands, secrets, injection and conflicts."""
    from memsieve.check import to_sarif
    from memsieve.sieve import Sieve

    options.start_logging()
    report = Sieve.check(*paths or ())
    if as_json or report_format == "json":
        output.show_json(report)
    elif report_format == "sarif":
        print(json.dumps(to_sarif(report), indent=2))
    else:
        output.show(*(f"{f.file}:{f.line}: {f.check}: {f.reason}" for f in report.findings))
        findings = output.count(len(report.findings), "finding")
        output.show(f"{findings} in {output.count(report.files, 'file')}.")
    output.warn(*report.warnings)
    raise Exit(1 if report.findings else 0)
