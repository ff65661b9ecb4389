"""Show who read and wrote what, newest first."""

from memsieve.interfaces.cli import options, output


def activity(
    limit: options.Limit = 100,
    cursor: options.Cursor = None,
    scope: options.Scope = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    with options.open_sieve(namespace) as sieve:
        feed = sieve.activity(scope=scope, limit=limit, cursor=cursor)
    rows = []
    for e in feed.activity:
        action = f"read: {e.note}" if e.action == "read" else e.action
        rows.append((output.moment(e.at), e.agent, action, len(e.memory_ids), len(e.blocked)))
    headers = ("When (UTC)", "Agent", "Action", "Memories", "Blocked")
    output.report(feed, as_json, output.table(*headers, rows=rows))
