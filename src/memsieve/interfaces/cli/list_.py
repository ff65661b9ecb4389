"""List memories with their verdicts, newest first."""

from memsieve.interfaces.cli import options, output


def list_(
    limit: options.Limit = 100,
    cursor: options.Cursor = None,
    scope: options.Scope = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    with options.open_sieve(namespace) as sieve:
        page = sieve.memories(scope=scope, limit=limit, cursor=cursor)
    if as_json:
        output.show_json(page)
    elif not page.memories:
        output.show("No memories here yet. Try `memsieve import .` or `memsieve remember TEXT`.")
    else:
        output.show(output.verdicts(page.memories))
        if page.next_cursor:
            output.show(f"There are more: --cursor {page.next_cursor}")
