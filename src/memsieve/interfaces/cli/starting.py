"""The commands under "Get started"."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from memsieve.domain.errors import NotFoundError
from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project, on_store
from memsieve.interfaces.cli.serving import LOOPBACK, console_link, run_server

if TYPE_CHECKING:
    from memsieve.domain.erasure import Erasure

_WOULD = {"created": "Would create", "updated": "Would update", "deleted": "Would delete"}
_DEMO_KEY = "demo-visitor"


def connect(
    client: Annotated[
        str, Argument(help="claude-code, codex, cursor, windsurf, devin, cline or gemini-cli.")
    ],
    hooks: Annotated[
        bool, Option("--hooks", help="Also inject packs and capture (Claude Code, Codex).")
    ] = False,
    project: Annotated[
        bool, Option("--project", help="Edit this project's config, not your own.")
    ] = False,
    remote: Annotated[
        str | None, Option(metavar="URL", help="Use this server, with MEMSIEVE_API_KEY.")
    ] = None,
    agent: Annotated[
        str | None, Option(help="The name that it goes by. Default: the client's.")
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Take out the entry and hooks.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show, and change nothing.")] = False,
    as_json: options.Json = False,
) -> None:
    """Add Memsieve to an agent client's config."""
    from memsieve import clients

    request = clients.Request.of(
        client=client,
        agent=agent,
        remote=remote,
        project=Path.cwd() if project else None,
        hooks=hooks,
        remove=remove,
        dry_run=dry_run,
    )
    result = clients.connect(request)
    if as_json:
        return output.show_json(result)
    for file in result.files:
        verb = _WOULD.get(file.action) if dry_run else None
        backup = f" (backup: {file.backup})" if file.backup else ""
        output.show(f"{verb or file.action.capitalize()} {file.path}{backup}")
    if dry_run and result.server:
        output.show(f"Server: {json.dumps(result.server, ensure_ascii=False, indent=2)}")
    if dry_run and result.hook_command:
        output.show(f"Hooks run: {result.hook_command}")
    return output.show(*result.notes)


@in_project
def import_(
    cli: Invocation,
    paths: Annotated[list[Path], Argument(help="Files, or folders to search.")],
    at: Annotated[
        str | None, Option(metavar="DATE", help="The file's date. Default: git, or mtime.")
    ] = None,
    source: Annotated[
        str | None, Option(help="The file's name. Default: its path in its repository.")
    ] = None,
    file_format: Annotated[
        str | None,
        Option(
            "--format",
            help="Default: told from each file's content. With `cognee`, each path is a dataset.",
        ),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Count, and store nothing.")] = False,
    scope: options.Scope = None,
) -> None:
    """Import instruction files, transcripts, exports, and CSV or JSON of memories."""
    from rich.markup import escape

    bar = output.progress_bar()
    task = bar.add_task("Reading", total=None)

    def advance(path: Path, done: int, total: int) -> None:
        bar.start()  # not earlier: the model's download has a bar of its own
        bar.update(
            task, description=escape(output.printable(path.name)), completed=done, total=total
        )

    try:
        result = cli.sieve.import_paths(
            *paths,
            scope=scope,
            at=at,
            source=source,
            format=file_format,
            dry_run=dry_run,
            progress=advance,
        )
    finally:
        bar.live.stop()
    files = output.count(result.files, "dataset" if file_format == "cognee" else "file")
    summary = (
        f"{'Would store' if dry_run else 'Stored'} {result.stored} from {files} "
        f"({result.blocked} blocked); "
        f"{result.merged} merged, {result.skipped} skipped, {result.retired} retired."
    )
    if result.events:
        events = output.count(result.events, "event")
        summary += f" {events} in {output.count(result.sessions, 'session')}."
    redacted = f"{output.count(result.redacted, 'text')} mentioned an erased person, now redacted."
    cli.report(result, summary, *([redacted] if result.redacted else []))
    output.warn(*result.problems)
    raise Exit(1 if result.problems else 0)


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


@on_store
def demo(
    cli: Invocation,
    serve: Annotated[bool, Option(help="Afterwards, serve the sample over HTTP.")] = True,
    port: options.Port = 8000,
) -> None:
    """Audit a sample project, and show raw recall beside the trusted pack."""
    result = cli.sieve.seed_demo()
    if cli.as_json:
        output.show_json(result)
    else:
        output.show(output.plain(f"Task: {result.task}", "bold"))
        output.show_comparison(result.pack)
        run = result.impact
        output.show(output.plain(f"\nA schema change: {run.title} ({run.severity})", "bold"))
        effects = ((each.effect, each.name, each.reason) for each in run.affected)
        output.show(output.table("Effect", "Asset", "Why", rows=effects))
        output.show(output.plain(f"\nErasing a customer: {result.erased}", "bold"))
        headers = ("", "Probes that leak", "Deleted", "Redacted", "Verdict")
        output.show(output.table(*headers, rows=_erasure_rows(result.erasures)))
    if not serve:
        return

    def invitation(url: str) -> str:
        with suppress(NotFoundError):
            cli.sieve.revoke_key(_DEMO_KEY, namespace=result.namespace)
        key = cli.sieve.create_key(_DEMO_KEY, "writer", namespace=result.namespace).key
        return (
            f"{console_link(cli.sieve, url, result.namespace)}\n"
            f"Or try the API, with a key that opens only the sample:\n"
            f"  curl {url}/pack -H 'Authorization: Bearer {key}' "
            f"""-H 'Content-Type: application/json' -d '{{"query": "How do I deploy?"}}'"""
        )

    run_server(cli.sieve, LOOPBACK, port, public_demo=False, invitation=invitation)


def _erasure_rows(erasures: "list[Erasure]") -> Iterator[tuple[object, ...]]:
    before = erasures[0].before
    yield "Before", f"{before.leaks} of {before.probes}"
    for each in erasures:
        leaks = f"{each.after.leaks} of {each.after.probes}"
        yield f"After `{each.mode}`", leaks, each.removed, each.redacted, each.verdict
