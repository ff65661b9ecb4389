"""Tell a memory's story: its checks, sources and evidence, and who was handed it."""

from memsieve.interfaces.cli import options, output


def why(
    memory_id: options.MemoryId,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    with options.open_sieve(namespace) as sieve:
        story = sieve.memory(memory_id)
    if as_json:
        return output.show_json(story)
    output.show(output.verdicts([story]))
    sections: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Check", "", ""): [
            (c.check.value, "passed" if c.passed else "FAILED", c.reason) for c in story.checks
        ],
        ("History (UTC)", ""): [(output.moment(h.at), h.detail) for h in story.history],
        ("Evidence", ""): [(event.event_id, event.content) for event in story.evidence],
        ("Relies on",): [(citation,) for citation in story.citations],
        ("Handed to", "First", "Last", "Times"): [
            (d.agent, output.moment(d.first_at), output.moment(d.last_at), d.times)
            for d in story.handed_to
        ],
    }
    for headers, rows in sections.items():
        if rows:
            output.show("", output.table(*headers, rows=rows))
    return None
