"""What the commands on a store share: `--namespace`, `--json`, and opening and closing it."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial, wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType
from typer import BadParameter

from memsieve.interfaces.cli import options, output

if TYPE_CHECKING:
    from pydantic import BaseModel

    from memsieve.interfaces.cli.remote import HookedServer
    from memsieve.served import ServedSieve

_Command = Callable[..., None]

_NAMESPACE = Parameter(
    "namespace", Parameter.KEYWORD_ONLY, default="default", annotation=options.Namespace
)
_JSON = Parameter("as_json", Parameter.KEYWORD_ONLY, default=False, annotation=options.Json)
_REMOTE = Parameter("remote", Parameter.KEYWORD_ONLY, default=None, annotation=options.Remote)
_LOCAL = Parameter("local", Parameter.KEYWORD_ONLY, default=False, annotation=options.Local)


class Invocation(ExitStack):
    def __init__(
        self, namespace: str, in_project: bool, as_json: bool, remote: str | None = None
    ) -> None:
        super().__init__()
        self.remote = remote
        self._namespace, self._in_project, self.as_json = namespace, in_project, as_json

    @cached_property
    def sieve(self) -> "ServedSieve":
        """Opened on first use, so that bad usage is refused without making a store."""
        return self.enter_context(options.open_sieve(self._namespace, in_project=self._in_project))

    @cached_property
    def sieve_or_server(self) -> "ServedSieve | HookedServer":
        if self.remote is None:
            return self.sieve
        from memsieve.interfaces.cli.remote import HookedServer

        server = HookedServer(self.remote)
        output.aside(f"On {server.url}")
        return server

    def report(self, result: "BaseModel", *parts: RenderableType) -> None:
        """The result for a program, or else `parts` for a person."""
        self.close()  # finishes what waits to be written, before it is said to be done
        output.report(result, self.as_json, *parts)


def _server(named: str | None, is_local: bool) -> str | None:
    if named is not None and is_local:
        raise BadParameter("give --remote or --local, not both")
    if named is not None or is_local:
        return named
    from memsieve.clients.hooked import server_of_hooks
    from memsieve.domain.settings import load_settings

    return server_of_hooks(Path.cwd(), load_settings().home)


def _invoked(command: _Command, shared: list[Parameter], in_project: bool = False) -> _Command:
    """The command is handed an Invocation first. Typer sees the `shared` options instead, last."""

    @wraps(command)
    def run(as_json: bool, **given: Any) -> None:
        namespace = given.pop("namespace") if _NAMESPACE in shared else "default"
        remote = _server(given.pop("remote"), given.pop("local")) if _REMOTE in shared else None
        with Invocation(namespace, in_project, as_json, remote) as invocation:
            command(invocation, **given)

    _, *own = signature(command).parameters.values()
    run.__signature__ = Signature([*own, *shared])  # type: ignore[attr-defined]
    return run


in_project = partial(_invoked, shared=[_NAMESPACE, _JSON], in_project=True)
where_hooks_are = partial(_invoked, shared=[_REMOTE, _LOCAL, _NAMESPACE, _JSON], in_project=True)
in_namespace = partial(_invoked, shared=[_NAMESPACE, _JSON])
on_store = partial(_invoked, shared=[_JSON])
