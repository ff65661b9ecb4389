"""`memsieve status`."""

from datetime import datetime
from typing import TYPE_CHECKING

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, where_hooks_are
from memsieve.interfaces.cli.output import count

if TYPE_CHECKING:
    from memsieve.domain.status import Waiting

_WHERE = {
    "this": "",
    "other": " (uses another home or namespace, so it is not counted here)",
    "remote": " (uses a server, so it is not counted here: add --remote URL)",
}
_NOT_THERE = " (uses a store on this machine, so it is not counted here)"
_ON_A_SERVER = {"this": _NOT_THERE, "other": _NOT_THERE, "remote": ""}
_NO_HOOKS = "none found; `memsieve connect CLIENT --hooks` adds them"


@where_hooks_are
def status(cli: Invocation, scope: options.Scope = None) -> None:
    """Show what the hooks captured, served and withheld this week, and the tokens spent."""
    week = cli.sieve_or_server.status(scope=scope)
    captured, served = week.captured, week.served
    checks = ", ".join(f"{number} {check}" for check, number in sorted(week.withheld.items()))
    where = _ON_A_SERVER if cli.remote else _WHERE
    captured_at = _when(week.last_capture) if week.last_capture else "never"
    rows = {
        "Hooks": ", ".join(h.client + where[h.store] for h in week.hooks or ()) or _NO_HOOKS,
        "Last ran": f"{_when(week.last_run)}; last captured: {captured_at}",
        "Captured": f"{count(captured.events, 'event')} of {count(captured.sessions, 'session')}, "
        f"which gave {count(captured.records, 'record')} and {_memories(captured.memories)}",
        "Served": f"{_memories(served.memories)} and {count(served.excerpts, 'excerpt')}; "
        f"the hooks spoke in {served.answered} of {count(served.runs, 'run')}",
        "Warned": f"of {count(served.warnings, 'outdated line')} in instruction files",
        "Withheld": _memories(sum(week.withheld.values())) + (checks and f": {checks}"),
        "Tokens": f"about {served.tokens:,}" if served.tokens else "0",
    }
    if week.review:
        rows["Review"] = _waiting(week.review)
    if week.unsent:
        rows["Unsent"] = f"{count(week.unsent, 'conversation')}, to go with the next capture"
    title = f"{week.scope or 'All scopes'}, in the last 7 days"
    cli.report(week, title, *(f"{label:<10}{value}" for label, value in rows.items()))


def _memories(number: int) -> str:
    return f"{number} {'memory' if number == 1 else 'memories'}"


def _when(at: datetime | None) -> str:
    return f"{output.moment(at)} UTC" if at else "not in 90 days"


def _waiting(queue: "Waiting") -> str:
    if not (queue.disputes or queue.held):
        return "nothing waits"
    waiting = f"{count(queue.disputes, 'dispute')} and {_memories(queue.held)} held"
    return f"{'more than ' * queue.truncated}{waiting}; see `memsieve review`"
