"""Show the verdict on each memory that a task recalls."""

from memsieve.interfaces.cli import options, output


def audit(
    task: options.Task,
    top_k: options.TopK = 12,
    as_of: options.AsOf = None,
    scope: options.Scope = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    with options.open_sieve(namespace) as sieve:
        result = sieve.audit(options.text_argument(task), top_k=top_k, scope=scope, as_of=as_of)
    summary = f"{result.passed_count} passed, {result.blocked_count} blocked"
    output.report(result, as_json, output.verdicts(result.candidates), summary)
