"""The commands under "Serve"."""

import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_namespace, on_store

if TYPE_CHECKING:
    from memsieve.served import ServedSieve

LOOPBACK = "127.0.0.1"

Name = Annotated[str, Argument(help="The agent's name.")]

keys = Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = LOOPBACK,
    port: options.Port = 8000,
    public_demo: Annotated[
        bool, Option("--public-demo", help="Let anyone read the demo namespace.")
    ] = False,
) -> None:
    """Serve the console, REST and MCP over HTTP."""
    with options.open_sieve(in_project=False) as sieve:
        if public_demo and not sieve.as_guest().memories(limit=1).memories:
            sieve.seed_demo()

        def invitation(url: str) -> str:
            hint = "Make a key with `memsieve keys create NAME --role writer`."
            return f"{console_link(sieve, url, sieve.whoami().namespace)}\n{hint}"

        run_server(sieve, host, port, public_demo=public_demo, invitation=invitation)


def console_link(sieve: "ServedSieve", url: str, namespace: str) -> str:
    from memsieve.interfaces.console.access import link

    # Browsers refuse to open the address that stands for every interface.
    origin = url.replace("//0.0.0.0:", f"//{LOOPBACK}:").replace("//[::]:", "//[::1]:")
    address = link(origin, sieve.make_link(namespace))
    return f"Open the console as its admin. The link works once, within an hour:\n  {address}"


def run_server(
    sieve: "ServedSieve",
    host: str,
    port: int,
    *,
    public_demo: bool,
    invitation: Callable[[str], str],
) -> None:
    from memsieve.interfaces.rest.app import build_server, create_app, listen

    server = build_server(create_app(sieve, host, public_demo=public_demo))
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        banner = f"\nServing on {url} (MCP at /mcp, reference at /docs). Ctrl-C stops it."
        if sieve.settings.log_format == "json":
            # No invitation: a way to sign in must not reach a log collector.
            logging.getLogger(__name__).info("Serving on %s", url)
        else:
            print(banner, invitation(url), sep="\n", file=sys.stderr, flush=True)
        # Having finished its requests, uvicorn raises the signal again. The store must yet close.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.run([listener])


@keys.command()
@in_namespace
def create(
    cli: Invocation,
    name: Name,
    role: Annotated[str, Option(help="reader, writer or admin.")],
    scope: Annotated[list[str] | None, Option(help="Grant only this scope. Repeatable.")] = None,
) -> None:
    """Make a key. It is shown once, and only its hash is stored."""
    result = cli.sieve.create_key(name, role, scopes=scope or ())
    if cli.as_json:
        output.show_json(result)
    else:
        print(result.key)
        output.aside("Keep this key now: it cannot be shown again.")


@keys.command("list")
@on_store
def list_keys(cli: Invocation) -> None:
    """List the keys of every namespace."""
    result = cli.sieve.keys()
    rows = []
    for key in result.keys:
        state = "revoked" if key.revoked_at else ""
        rows.append((key.name, key.role, key.namespace, ", ".join(key.scopes) or "all", state))
    cli.report(result, output.table("Name", "Role", "Namespace", "Scopes", "", rows=rows))


@keys.command()
@on_store
def revoke(
    cli: Invocation,
    name: Name,
    namespace: Annotated[
        str | None, Option(help="Needed only if several namespaces have that name.")
    ] = None,
) -> None:
    """Revoke a key. Running servers refuse it from their next request on."""
    result = cli.sieve.revoke_key(name, namespace=namespace)
    cli.report(result, f"Revoked {result.name} in {result.namespace}.")


def mcp(
    agent: Annotated[str, Option(help="The name that this client goes by.")] = "agent",
    tools: Annotated[
        str | None, Option(help="The tool sets to offer: core (default), hub, impact.")
    ] = None,
    remote: Annotated[
        str | None, Option(metavar="URL", help="Pass calls to this server, with MEMSIEVE_API_KEY.")
    ] = None,
    project: Annotated[
        Path, Option(help="A folder of the project whose scope to use.", show_default=False)
    ] = Path(),
    scope: Annotated[
        str | None, Option(help="Work in this scope instead. `*` reads every project's.")
    ] = None,
    namespace: options.Namespace = "default",
) -> None:
    """Serve MCP over stdio, for an agent client to start."""
    options.start_logging()
    with suppress(KeyboardInterrupt):
        if remote is None:
            from memsieve.interfaces.mcp.stdio import run_stdio

            run_stdio(agent, namespace, tools or "core", project, scope)
        else:
            from memsieve.interfaces.mcp.bridge import run_bridge

            key = os.environ.get("MEMSIEVE_API_KEY", "").strip()
            run_bridge(remote, key, tools, scope or project)


def hook(context: Context) -> None:
    """`main` normally runs the hook before any parsing. This serves `memsieve -- hook`."""
    from memsieve.interfaces.hooks.handle import run

    run(context.args)
