"""Distil lessons that keep coming up into rules."""

from memsieve.interfaces.cli import options, output


def improve(
    scope: options.Scope = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    with options.open_sieve(namespace) as sieve:
        result = sieve.improve(scope=scope)
    if result.rules:
        output.report(result, as_json, output.verdicts(result.rules), f"{result.created} new.")
    else:
        output.report(result, as_json, "No lesson has come up more than once yet.")
