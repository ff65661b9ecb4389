"""`memsieve demo`."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option

from memsieve.domain.errors import NotFoundError
from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, on_store
from memsieve.interfaces.cli.serve import LOOPBACK, console_link, run_server

if TYPE_CHECKING:
    from memsieve.domain.erasure import Erasure
_DEMO_KEY = "demo-visitor"


@on_store
def demo(
    cli: Invocation,
    serve: Annotated[bool, Option(help="Afterwards, serve the sample over HTTP.")] = True,
    port: options.Port = 8000,
) -> None:
    """Audit a sample project, and show raw recall beside the trusted pack.

    It first empties the `demo` namespace, so keep nothing of your own there.
    """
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
