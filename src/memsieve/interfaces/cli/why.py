"""`memsieve why`."""

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, where_hooks_are


@where_hooks_are
def why(cli: Invocation, memory_id: options.MemoryId, person: options.Owner = None) -> None:
    """Tell a memory's story: its checks, sources and evidence, and who was handed it."""
    story = cli.sieve_or_server.memory(memory_id, person=person)
    sections: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Check", "", ""): [
            (c.check.value, "passed" if c.passed else "FAILED", c.reason) for c in story.checks
        ],
        ("Stored as",): [(story.stored_text,)] if story.stored_text else [],
        ("History (UTC)", ""): [(output.moment(h.at), h.detail) for h in story.history],
        ("Evidence", ""): [(event.event_id, event.content) for event in story.evidence],
        ("Relies on",): [(citation,) for citation in story.citations],
        ("Handed to", "First", "Last", "Times"): [
            (d.agent, output.moment(d.first_at), output.moment(d.last_at), d.times)
            for d in story.handed_to
        ],
    }
    tables = (output.table(*headers, rows=rows) for headers, rows in sections.items() if rows)
    cli.report(story, output.verdicts([story]), *(part for each in tables for part in ("", each)))
