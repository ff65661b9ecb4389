"""Options that several commands take, and the Sieve that they open."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from memsieve.domain.errors import InvalidInputError
from memsieve.domain.limits import STDIN_BYTES
from memsieve.text.decoding import decode

if TYPE_CHECKING:
    from memsieve.served import ServedSieve

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Scope = Annotated[
    str | None, Option(help="A project or topic. In a git repository: that repository.")
]
Person = Annotated[
    str | None, Option(metavar="ID", help="Only this person's memories and the shared ones.")
]
Owner = Annotated[
    str | None, Option("--person", metavar="ID", help="Only what is this person's own.")
]
Namespace = Annotated[str, Option(envvar="MEMSIEVE_NAMESPACE", help="The tenant.")]
Remote = Annotated[
    str | None,
    Option(metavar="URL", help="Ask this server, with MEMSIEVE_API_KEY. Default: your hooks'."),
]
Local = Annotated[bool, Option("--local", help="Use this machine's store, whatever the hooks do.")]
MemoryId = Annotated[str, Argument(metavar="ID", help="A memory's id.")]
Limit = Annotated[int, Option(help="The most to show.")]
Cursor = Annotated[str | None, Option(help="Where the previous page ended.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]
Task = Annotated[str, Argument(help="What the agent is about to do; - reads stdin.")]
TopK = Annotated[int, Option(help="The most memories to return.")]
AsOf = Annotated[str | None, Option(metavar="DATE", help="Read the store as it stood then.")]
Agents = Annotated[
    list[str] | None, Option("--agent", help="Reserve it for this agent. Repeatable.")
]
Expiry = Annotated[str | None, Option(metavar="DATE", help="When it stops being true.")]
Environment = Annotated[str | None, Option(help="Such as PROD or DEV.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")]


def start_logging() -> None:
    from memsieve.domain.settings import load_settings
    from memsieve.interfaces.logs import configure_logging

    settings = load_settings()
    configure_logging(settings.log_level, settings.log_format)


def open_sieve(namespace: str = "default", *, in_project: bool = True) -> "ServedSieve":
    from memsieve.served import ServedSieve

    start_logging()
    return ServedSieve.open(namespace=namespace, project=Path.cwd() if in_project else None)


def text_argument(value: str) -> str:
    """`-` reads standard input. Bytes that the locale could not decode are read as a file's are."""
    if value == "-":
        raw = sys.stdin.buffer.read(STDIN_BYTES + 1)
        if len(raw) > STDIN_BYTES:
            raise BadParameter(f"standard input holds more than {STDIN_BYTES >> 20} MB")
    elif any("\udc80" <= char <= "\udcff" for char in value):
        raw = os.fsencode(value)
    else:
        return value
    try:
        return decode(raw)
    except InvalidInputError as error:
        raise BadParameter(f"the text {error}") from None
