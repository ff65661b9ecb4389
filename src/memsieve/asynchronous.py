"""AsyncSieve. Each call takes its signature and docstring from `Sieve`, and runs in a thread."""

from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import anyio.to_thread

from memsieve.domain.errors import ForbiddenError
from memsieve.remote.client import RemoteSieve
from memsieve.sieve import Sieve

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _threaded(
    call: Callable[Concatenate[Sieve, _Arguments], _Result],
) -> Callable[Concatenate["AsyncSieve", _Arguments], Coroutine[Any, Any, _Result]]:
    async def threaded(self: "AsyncSieve", /, *ordered: Any, **named: Any) -> Any:
        return await anyio.to_thread.run_sync(partial(self._own(call.__name__), *ordered, **named))

    return wraps(call)(threaded)


def _opening(
    call: Callable[_Arguments, Sieve],
) -> Callable[_Arguments, Coroutine[Any, Any, "AsyncSieve"]]:
    async def opening(*ordered: Any, **named: Any) -> "AsyncSieve":
        return AsyncSieve(await anyio.to_thread.run_sync(partial(call, *ordered, **named)))

    return wraps(call)(opening)


class AsyncSieve:
    """The calls of a `Sieve` or a `RemoteSieve` as coroutines, for asyncio or Trio.

    A call that has begun runs to its end even if its task is cancelled, so no write is half done.
    """

    def __init__(self, sieve: Sieve | RemoteSieve) -> None:
        self.sync = sieve
        """The same store, for code that may block."""

    open = staticmethod(_opening(Sieve.open))
    close = _threaded(Sieve.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with anyio.CancelScope(shield=True):
            await self.close()

    async def with_key(self, key: str) -> Self:
        """The same open store, as the holder of an API key sees it."""
        return type(self)(await anyio.to_thread.run_sync(self._own("with_key"), key))

    async def export(self, *, scope: str | None = None) -> list[str]:
        """JSON Lines, each without its line break, that `import_paths` restores."""
        return await anyio.to_thread.run_sync(lambda: list(self._own("export")(scope=scope)))

    remember = _threaded(Sieve.remember)
    update = _threaded(Sieve.update)
    forget = _threaded(Sieve.forget)
    feedback = _threaded(Sieve.feedback)
    rate_answer = _threaded(Sieve.rate_answer)
    settle = _threaded(Sieve.settle)

    pack = _threaded(Sieve.pack)
    audit = _threaded(Sieve.audit)
    ask = _threaded(Sieve.ask)
    screen = _threaded(Sieve.screen)
    digest = _threaded(Sieve.digest)
    rules = _threaded(Sieve.rules)

    memories = _threaded(Sieve.memories)
    memory = _threaded(Sieve.memory)
    lookup = _threaded(Sieve.lookup)
    scopes = _threaded(Sieve.scopes)
    review = _threaded(Sieve.review)
    sessions = _threaded(Sieve.sessions)
    timeline = _threaded(Sieve.timeline)
    graph = _threaded(Sieve.graph)
    activity = _threaded(Sieve.activity)

    import_paths = _threaded(Sieve.import_paths)
    ingest = _threaded(Sieve.ingest)
    share_session = _threaded(Sieve.share_session)
    delete_session = _threaded(Sieve.delete_session)
    prune = _threaded(Sieve.prune)
    improve = _threaded(Sieve.improve)
    write_rules = _threaded(Sieve.write_rules)

    erase = _threaded(Sieve.erase)
    audit_person = _threaded(Sieve.audit_person)
    lift_suppression = _threaded(Sieve.lift_suppression)
    certificates = _threaded(Sieve.certificates)
    certificates_csv = _threaded(Sieve.certificates_csv)
    certificate = _threaded(Sieve.certificate)
    certificate_page = _threaded(Sieve.certificate_page)
    public_key = _threaded(Sieve.public_key)
    rotate_signing_key = _threaded(Sieve.rotate_signing_key)
    verify_certificate = _threaded(Sieve.verify_certificate)

    import_catalog = _threaded(Sieve.import_catalog)
    assets = _threaded(Sieve.assets)
    asset = _threaded(Sieve.asset)
    impact = _threaded(Sieve.impact)
    impact_diff = _threaded(Sieve.impact_diff)
    impact_runs = _threaded(Sieve.impact_runs)
    impact_run = _threaded(Sieve.impact_run)
    approve_impact = _threaded(Sieve.approve_impact)
    reject_impact = _threaded(Sieve.reject_impact)
    check_datahub = _threaded(Sieve.check_datahub)

    whoami = _threaded(Sieve.whoami)
    create_key = _threaded(Sieve.create_key)
    keys = _threaded(Sieve.keys)
    revoke_key = _threaded(Sieve.revoke_key)

    status = _threaded(Sieve.status)
    health = _threaded(Sieve.health)
    doctor = _threaded(Sieve.doctor)
    backup = _threaded(Sieve.backup)
    restore = _threaded(Sieve.restore)
    migrate = _threaded(Sieve.migrate)
    seed_demo = _threaded(Sieve.seed_demo)

    def _own(self, name: str) -> Any:
        if not hasattr(self.sync, name):
            raise ForbiddenError(f"`{name}` works only on the store's own machine")
        return getattr(self.sync, name)


AnySieve = Sieve | RemoteSieve | AsyncSieve


def blocking(sieve: AnySieve) -> Sieve | RemoteSieve:
    return sieve.sync if isinstance(sieve, AsyncSieve) else sieve
