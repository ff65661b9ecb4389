"""demo, serve and mcp."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memsieve.domain.errors import NotFoundError
from memsieve.interfaces.cli.options import Json, Namespace, open_sieve, start_logging

if TYPE_CHECKING:
    from memsieve.domain.erasure import Erasure
    from memsieve.sieve import Sieve

app = typer.Typer()

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]

_LOOPBACK = "127.0.0.1"
_DEMO_KEY = "demo-visitor"


@app.command()
def demo(
    serve: Annotated[bool, typer.Option(help="Afterwards, serve the sample over HTTP.")] = True,
    port: Port = 8000,
    as_json: Json = False,
) -> None:
    """Audit a sample project, and show raw recall beside the trusted pack."""
    from memsieve.interfaces.cli import output

    with open_sieve(in_project=False) as sieve:
        result = sieve.seed_demo()
        if as_json:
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
                sieve.revoke_key(_DEMO_KEY, namespace=result.namespace)
            key = sieve.create_key(_DEMO_KEY, "writer", namespace=result.namespace).key
            return (
                f"{_console_link(sieve, url, result.namespace)}\n"
                f"Or try the API, with a key that opens only the sample:\n"
                f"  curl {url}/pack -H 'Authorization: Bearer {key}' "
                f"""-H 'Content-Type: application/json' -d '{{"query": "How do I deploy?"}}'"""
            )

        _serve(sieve, _LOOPBACK, port, public_demo=False, invitation=invitation)


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = _LOOPBACK,
    port: Port = 8000,
    public_demo: Annotated[
        bool, typer.Option("--public-demo", help="Let anyone read the demo namespace.")
    ] = False,
) -> None:
    """Serve the console, REST and MCP over HTTP."""
    with open_sieve(in_project=False) as sieve:
        if public_demo and not sieve._as_guest().memories(limit=1).memories:
            sieve.seed_demo()

        def invitation(url: str) -> str:
            hint = "Make a key with `memsieve keys create NAME --role writer`."
            return f"{_console_link(sieve, url, sieve.whoami().namespace)}\n{hint}"

        _serve(sieve, host, port, public_demo=public_demo, invitation=invitation)


@app.command()
def mcp(
    agent: Annotated[str, typer.Option(help="The name that this client goes by.")] = "agent",
    tools: Annotated[
        str | None, typer.Option(help="The tool sets to offer: core (default), hub, impact.")
    ] = None,
    remote: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Pass calls to this server, with MEMSIEVE_API_KEY."),
    ] = None,
    project: Annotated[
        Path,
        typer.Option(help="A folder of the project whose scope to use.", show_default=False),
    ] = Path(),
    scope: Annotated[
        str | None, typer.Option(help="Work in this scope instead. `*` reads every project's.")
    ] = None,
    namespace: Namespace = "default",
) -> None:
    """Serve MCP over stdio, for an agent client to start."""
    start_logging()
    with suppress(KeyboardInterrupt):
        if remote is None:
            from memsieve.interfaces.mcp.stdio import run_stdio

            run_stdio(agent, namespace, tools or "core", project, scope)
        else:
            from memsieve.interfaces.mcp.bridge import run_bridge

            key = os.environ.get("MEMSIEVE_API_KEY", "").strip()
            run_bridge(remote, key, tools, scope or project)


def _console_link(sieve: "Sieve", url: str, namespace: str) -> str:
    from memsieve.interfaces.console.access import link

    # Browsers refuse to open the address that stands for every interface.
    origin = url.replace("//0.0.0.0:", f"//{_LOOPBACK}:").replace("//[::]:", "//[::1]:")
    address = link(origin, sieve._make_link(namespace))
    return f"Open the console as its admin. The link works once, within an hour:\n  {address}"


def _erasure_rows(erasures: "list[Erasure]") -> Iterator[tuple[str, ...]]:
    before = erasures[0].before
    yield "Before", f"{before.leaks} of {before.probes}"
    for each in erasures:
        leaks = f"{each.after.leaks} of {each.after.probes}"
        yield f"After `{each.mode}`", leaks, str(each.removed), str(each.redacted), each.verdict


def _serve(
    sieve: "Sieve", host: str, port: int, *, public_demo: bool, invitation: Callable[[str], str]
) -> None:
    from memsieve.interfaces.rest.app import build_server, create_app, listen

    server = build_server(create_app(sieve, host, public_demo=public_demo))
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        banner = f"\nServing on {url} (MCP at /mcp, reference at /docs). Ctrl-C stops it."
        if sieve._settings.log_format == "json":
            # No invitation: a way to sign in must not reach a log collector.
            logging.getLogger(__name__).info("Serving on %s", url)
        else:
            print(banner, invitation(url), sep="\n", file=sys.stderr, flush=True)
        # Having finished its requests, uvicorn raises the signal again. The store must yet close.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.run([listener])
