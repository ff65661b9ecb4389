"""`memsieve serve`."""

import logging
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option

from memsieve.interfaces.cli import options

if TYPE_CHECKING:
    from memsieve.served import ServedSieve

LOOPBACK = "127.0.0.1"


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
